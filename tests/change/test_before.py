import pytest

from reviewer.change import blobs
from reviewer.change.git import Git
from reviewer.change.sources import from_patch, from_refs, from_worktree

LONG = "".join(f"line {n}\n" for n in range(30))
BEFORE = {"edited": LONG, "gone": "g\n", "old": LONG.upper(), "same": "s\n"}


@pytest.mark.parametrize("source", ["commits", "working tree", "applied series", "unapplied series"])
def test_the_code_before_the_change(repo, source):
    base = repo.commit(BEFORE)
    repo.commit({"edited": "top\n" + LONG, "gone": None, "added": "a\n"})
    repo.commit({"edited": "top\n" + LONG.replace("line 20\n", ""), "old": None, "moved": LONG.upper() + "more\n"})
    series = repo.git_bytes("format-patch", "--stdout", base)
    if source == "commits":
        snapshot = from_refs(Git(repo.path), base, "HEAD")
    elif source == "working tree":
        snapshot = from_worktree(Git(repo.path), base)
    else:
        repo.git("switch", "--detach", "HEAD" if source == "applied series" else base)
        snapshot = from_patch(series, repo.path, "series")
    assert dict(snapshot.before.read_many(snapshot.before.paths())) == BEFORE
    assert snapshot.before.read("added") is None


def test_reading_many_keeps_the_order_and_leaves_out_what_has_no_text(repo, monkeypatch):
    monkeypatch.setattr(blobs, "MAX_FILE_BYTES", 100)
    repo.commit({"a": "a\n", "b": "", "large": "x" * 202, "binary": b"\0\1", "z": "z\n"})
    tree = from_refs(Git(repo.path), "HEAD", "HEAD").head
    assert list(tree.read_many(["z", "large", "absent", "binary", "b", "a"])) == [("z", "z\n"), ("b", ""), ("a", "a\n")]
    assert next(tree.read_many(["a"] * 50_000)) == ("a", "a\n")
