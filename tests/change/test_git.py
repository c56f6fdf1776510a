import pytest

from reviewer.change import git as git_module
from reviewer.change.git import Git, GitError


def test_discover_goes_to_the_top_and_ignores_the_variables_that_a_hook_has(repo, monkeypatch):
    repo.write({"a/b/f": ""})
    monkeypatch.setenv("GIT_DIR", "elsewhere")
    assert Git.discover(repo.path / "a/b").directory == repo.path


def test_outside_a_repository(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))
    with pytest.raises(GitError, match=r"not in a git repository.*--diff"):
        Git.discover(tmp_path)


def test_without_git(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(GitError, match="Install git"):
        Git.discover(tmp_path)


def test_a_repository_of_another_user(repo):
    with pytest.raises(GitError, match=f"another user.*safe.directory {repo.path}"):
        Git(repo.path, {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}).run("status")


def test_git_gets_what_it_is_given_and_no_key(repo, monkeypatch):
    for name in ("ANTHROPIC_API_KEY", "INPUT_GITHUB_TOKEN", "MY_LLM"):
        monkeypatch.setenv(name, "private")
    environment = Git(repo.path, {"EXTRA": "given"}).text("-c", "alias.environment=!env", "environment")
    assert "EXTRA=given" in environment
    assert "private" not in environment


@pytest.mark.parametrize(
    "echoed", ["dG9rZW4tdG9rZW4tdG9rZW4=", "https://user:dG9rZW4@host.invalid/x", "Authorization: Bearer dG9rZW4"]
)
def test_an_error_holds_no_token(repo, echoed):
    header = {
        "GIT_CONFIG_KEY_0": "http.extraHeader",
        "GIT_CONFIG_VALUE_0": "Authorization: basic dG9rZW4tdG9rZW4tdG9rZW4=",
    }
    with pytest.raises(GitError, match=r"git cat-file failed: .*\*\*\*") as caught:
        Git(repo.path, {"GIT_CONFIG_COUNT": "1", **header}).run("cat-file", "-t", f"{{{echoed}")
    assert "dG9rZW4" not in str(caught.value)


def test_large_input_and_bounded_output(repo, monkeypatch):
    git = Git(repo.path)
    blob = git.run("hash-object", "-w", "--stdin", stdin=b"x" * 1_000_000).decode().strip()
    assert len(git.run("cat-file", "blob", blob)) == 1_000_000
    monkeypatch.setattr(git_module, "MAX_OUTPUT_BYTES", 1000)
    with pytest.raises(GitError, match="more than the limit"):
        git.run("cat-file", "blob", blob)
