import pytest

from tests.action.conftest import github, project  # noqa: F401 - fixtures
from tests.fakes.github_organisation import add_repository


@pytest.fixture
def policy(github, tmp_path):  # noqa: F811
    """The private repository acme/policy."""
    return add_repository(github, "acme/policy", tmp_path / "policy")


@pytest.fixture
def signed_in(github, policy):  # noqa: F811
    return {"GITHUB_SERVER_URL": github.url, "GH_TOKEN": policy.token, "no_proxy": "127.0.0.1"}
