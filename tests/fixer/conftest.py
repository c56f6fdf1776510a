import tempfile

import pytest

from reviewer.agent import caller
from reviewer.config.settings import CONFIG_PATH
from tests.fixer.agents import BUGGY, Models


@pytest.fixture
def models(vendors, monkeypatch, tmp_path):
    monkeypatch.setattr(caller, "FIRST_BACKOFF_SECONDS", 0)
    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    return Models(vendors)


@pytest.fixture
def start(repo):
    """Commits a base, and a branch that adds a bug."""

    def commit(base=None, change=None, config=None):
        repo.commit({"README.md": "# Stats\n", **({CONFIG_PATH: config} if config else {}), **(base or {})})
        repo.git("switch", "-q", "-c", "feature")
        return repo.commit({"stats.py": BUGGY} if change is None else change)

    return commit


@pytest.fixture
def fix(command, models):
    def run(*args, environ=None):
        return command("fix", "--format", "json", *args, environ=models.environ | (environ or {}))

    return run
