import pytest

from tests.fakes.github import FakeGitHub


@pytest.fixture
def github(tmp_path):
    with FakeGitHub(tmp_path / "origin") as fake:
        yield fake
