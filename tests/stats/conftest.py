import pytest

from tests.action.conftest import github, project  # noqa: F401 - fixtures
from tests.fakes.github_survey import Survey


@pytest.fixture
def survey(github, project):  # noqa: F811
    return Survey(github)


@pytest.fixture
def stats(command, survey):
    def run(*args, repo="acme/shop", form="json", **environ):
        return command("stats", "--repo", repo, "--format", form, *args, environ=survey.environ | environ)

    return run
