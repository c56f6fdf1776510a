import pytest

from reviewer.change.git import Git
from reviewer.change.sources import from_patch, from_refs, from_worktree
from reviewer.redaction.files import is_secret_file, sendable

LONG = "".join(f"line {n}\n" for n in range(30))
SOURCES = {
    "commits": lambda repo: from_refs(Git(repo.path), "HEAD^", "HEAD"),
    "working tree": lambda repo: from_worktree(Git(repo.path), "HEAD^"),
    "patch": lambda repo: from_patch(repo.git_bytes("diff", "HEAD^"), repo.path, "patch"),
}


@pytest.mark.parametrize("source", SOURCES)
def test_only_tracked_regular_files_without_secrets_are_sent(repo, source):
    (repo.path / "link.py").symlink_to("a.py")
    kept = {".gitignore": "ignored.py\n", "a.py": "a\n", "private.py": "p\n", "tls.key": "k\n", ".env.example": "e\n"}
    repo.commit(kept | {".env": LONG, "local.txt": LONG.upper(), "gone.py": "g\n"})
    repo.commit(
        {".env": None, "settings.txt": LONG, "local.txt": None, "b.env": LONG.upper(), "gone.py": None, "new.py": "n\n"}
    )
    repo.write({"ignored.py": "i\n", "untracked.py": "u\n"})
    may_send = sendable(SOURCES[source](repo), lambda path: path == "private.py")
    shown = ["a.py", ".env.example", "gone.py", "new.py"]
    hidden = ["link.py", "private.py", "tls.key", ".env", "settings.txt", "ignored.py", "untracked.py", ".git/config"]
    assert list(filter(may_send, [*shown, *hidden, "local.txt", "../repo/a.py"])) == shown


def test_a_patch_gives_neither_decrypted_files_nor_ignored_ones_outside_a_repository(repo, tmp_path, monkeypatch):
    repo.git("config", "filter.git-crypt.clean", "tr a-z b-za")
    repo.commit({".gitattributes": "vault.py filter=git-crypt\n", "vault.py": "secret\n"})
    head = from_patch(b"", repo.path, "patch").head
    assert (head.paths(), head.read("vault.py")) == ([".gitattributes"], None)

    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path))
    repo.write({tmp_path / "plain" / name: "local/\n" for name in (".gitignore", "a.py", "local/b.py")})
    head = from_patch(b"", tmp_path / "plain", "patch").head
    assert (head.paths(), head.read("local/b.py")) == ([".gitignore", "a.py"], None)


@pytest.mark.parametrize("header", ["copy from notes.py\ncopy to b.py", "old mode 100644\nnew mode 100755"])
def test_a_patch_does_not_open_an_untracked_file_by_naming_it(repo, header):
    repo.commit({"a.py": "a\n"})
    repo.write({"notes.py": "private\n"})
    name = "b.py" if "copy" in header else "notes.py"
    snapshot = from_patch(f"diff --git a/notes.py b/{name}\n{header}\n".encode(), repo.path, "patch")
    assert [dict(tree.read_many(tree.paths())) for tree in (snapshot.head, snapshot.before)] == [{"a.py": "a\n"}] * 2


def test_the_usual_spellings_of_files_of_secrets():
    secret = [".env-local", "a/.env_prod", ".env~", ".flaskenv", ".dev.vars", ".kube/config", "a/.docker/config.json"]
    plain = [".env-example", ".env_sample", ".dev.vars.example", ".environment", "config", "docker/config.json"]
    assert list(filter(is_secret_file, secret + plain)) == secret
