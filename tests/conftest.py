import os
import signal

import pytest
from hypothesis import settings

from tests.repos import GIT_ENVIRON, Repo

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")

OUTSIDE_WORLD = ("ANTHROPIC_", "OPENAI_", "GEMINI_", "GOOGLE_", "GITHUB_", "GH_", "INPUT_", "REVIEWER_", "GIT_")


@pytest.fixture(scope="session", autouse=True)
def signals_reach_children():
    """A child inherits a signal that is ignored, as under nohup or in the background, but not one that is handled."""
    for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGHUP, signal.SIGTERM):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler if number == signal.SIGINT else lambda *_: None)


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
