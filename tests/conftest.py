import os

import pytest
from hypothesis import settings

from tests.repos import GIT_ENVIRON, Repo

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")

OUTSIDE_WORLD = ("ANTHROPIC_", "OPENAI_", "GEMINI_", "GOOGLE_", "GITHUB_", "GH_", "INPUT_", "REVIEWER_", "GIT_")


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path_factory):
    """No test sees the developer's keys, git settings, terminal or cache."""
    for name in list(os.environ):
        if name.startswith(OUTSIDE_WORLD) or name.endswith("_COLOR"):
            monkeypatch.delenv(name)
    for name, value in GIT_ENVIRON.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("COLUMNS", "120")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "repo")


@pytest.fixture
def vendors():
    from tests.fakes.vendors import FakeVendors

    with FakeVendors() as fake:
        yield fake


@pytest.fixture
def command(monkeypatch, capsys, repo):
    """`reviewer`, run inside `repo`."""
    from tests.commands import Command

    return Command(monkeypatch, capsys, repo.path)
