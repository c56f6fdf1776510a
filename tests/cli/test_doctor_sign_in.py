import pytest

from reviewer.config.settings import CONFIG_PATH
from tests.fakes.vendor_clouds import WORKFLOW
from tests.providers.conftest import clouds  # noqa: F401 - a fixture
from tests.providers.test_clouds import FEDERATION

pytestmark = pytest.mark.usefixtures("clouds")


@pytest.mark.parametrize(
    ("environ", "level", "words"),
    [
        (WORKFLOW, "ok", "is available"),
        ({}, "FAIL", "id-token: write"),
        (
            WORKFLOW | {"ACTIONS_ID_TOKEN_REQUEST_TOKEN": "another-runners"},
            "FAIL",
            "identity token from GitHub (HTTP 401: The runner's token is not valid.)",
        ),
    ],
)
def test_the_step_that_failed_is_named_with_its_reason(command, repo, environ, level, words):
    repo.write({CONFIG_PATH: "reviewers: [{provider: anthropic, auth: oidc}]"})
    result = command("doctor", environ=FEDERATION | environ)
    _, line = result.out.splitlines()
    assert (result.code, line.split()[0]) == (0 if level == "ok" else 2, level)
    assert words in line
