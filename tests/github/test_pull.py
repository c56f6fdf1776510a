import json

import pytest

from reviewer.cli.main import main
from reviewer.errors import InputError
from reviewer.github.fetch import open_remote
from reviewer.github.pull import open_pull_request
from tests.fakes.scripted import ORDERS


@pytest.fixture
def environ(github):
    github.commit("main", {"README.md": "# Shop\n"})
    github.commit("feature", {"orders.py": ORDERS})
    github.open_pull("feature")
    github.commit("main", {"later.py": "LATER = 1\n"})
    return {"GITHUB_SERVER_URL": github.url, "GH_TOKEN": github.token({"contents": "read"})}


def test_a_pull_request_is_reviewed_from_a_terminal_and_nothing_is_posted(
    github, environ, vendors, monkeypatch, capsys
):
    for name, value in (environ | vendors.environ_for("openai")).items():
        monkeypatch.setenv(name, value)
    assert main(["run", "--pr", "acme/shop#1", "--format", "json"]) == 0
    assert [file["path"] for file in json.loads(capsys.readouterr().out)["files"]] == ["orders.py"]
    assert {request.method for request in github.requests} == {"GET"}


def test_the_trusted_tree_is_the_base_branch_as_it_is_now(environ):
    with open_pull_request("acme/shop#1", environ) as snapshot:
        assert (snapshot.trusted.read("later.py"), snapshot.head.read("later.py")) == ("LATER = 1\n", None)


def test_git_is_refused_a_token_that_cannot_read_the_code(github):
    with pytest.raises(InputError, match="contents: read"), open_remote(github.client({})) as remote:
        remote.tip("main")


@pytest.mark.parametrize(
    ("reference", "token", "message"),
    [
        ("acme/shop", None, "OWNER/REPO#NUMBER"),
        ("acme/shop#2", None, "Check the number"),
        ("acme/shop#1", "", "set GITHUB_TOKEN"),
        ("acme/shop#1", "expired", "Check the GitHub token"),
    ],
)
def test_a_mistake_is_named(environ, reference, token, message):
    environ |= {} if token is None else {"GH_TOKEN": token}
    with pytest.raises(InputError, match=message), open_pull_request(reference, environ):
        pass
