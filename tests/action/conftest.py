import pytest

from reviewer.agent import caller
from reviewer.github import client
from tests.action.project import Project
from tests.fakes.github import FakeGitHub


@pytest.fixture
def github(tmp_path):
    with FakeGitHub(tmp_path / "origin") as fake:
        yield fake


@pytest.fixture
def project(github, vendors, tmp_path, monkeypatch):
    monkeypatch.setattr(client, "RETRY_SECONDS", (0, 0, 0))
    monkeypatch.setattr(caller, "FIRST_BACKOFF_SECONDS", 0)
    # Runs in this process fetch from the fake's folder, which is much quicker. Real processes fetch over HTTP.
    shortcut = tmp_path / "gitconfig"
    shortcut.write_text(f'[url "{github.repo.path.as_uri()}"]\ninsteadOf = {github.url}/{github.repository}.git\n')
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(shortcut))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return Project(github, vendors, tmp_path)
