import pytest

from reviewer.change.model import Match
from reviewer.change.sources import from_patch

LONG = "".join(f"line {n}\n" for n in range(1, 31))
EDITS = {
    "middle": LONG.replace("line 15\n", "changed\nand more\n"),
    "append": LONG + "last\n",
    "prepend": "first\n" + LONG,
    "shorten": LONG.removesuffix("line 30\n"),
    "empty": "",
}


def patch_for(repo, before, after, *flags):
    repo.commit(before)
    repo.commit(after)
    return repo.git_bytes("diff", *flags, "HEAD^", "HEAD")


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("context", ["-U0", "-U3"])
def test_head_is_the_patched_file_whether_or_not_the_directory_has_the_patch(repo, edit, context):
    patch = patch_for(repo, {"f": LONG}, {"f": EDITS[edit]}, context)
    assert from_patch(patch, repo.path, "p").head.read("f") == EDITS[edit]
    repo.write({"f": LONG})
    snapshot = from_patch(patch, repo.path, "p")
    assert (snapshot.head.read("f"), snapshot.trusted.read("f")) == (EDITS[edit], LONG)


def test_a_copy_whose_lines_have_moved_is_not_offered(repo):
    patch = patch_for(repo, {"f": LONG}, {"f": EDITS["middle"]})
    for text in (LONG, EDITS["middle"]):
        repo.write({"f": "extra\n" + text})
        assert from_patch(patch, repo.path, "p").head.read("f") is None


def test_a_checkout_with_crlf_still_fits(repo):
    patch = patch_for(repo, {"f": LONG}, {"f": EDITS["middle"]})
    repo.write({"f": LONG.replace("\n", "\r\n")})
    assert from_patch(patch, repo.path, "p").head.read("f").replace("\r", "") == EDITS["middle"]


def test_listing_and_search_see_the_patched_files(repo):
    before = {"gone.py": "word = 0\n", "old.py": LONG, "same.py": "word\n"}
    patch = patch_for(
        repo, before, {"gone.py": None, "old.py": None, "moved.py": LONG + "word\n", "new.py": "\nword\n"}
    )
    repo.git("switch", "--detach", "HEAD^")
    head = from_patch(patch, repo.path, "p").head
    assert list(head.paths()) == ["moved.py", "new.py", "same.py"]
    assert [(head.read(path), head.exists(path)) for path in ("gone.py", "old.py")] == [(None, False)] * 2
    assert head.search(["word"], [".py"]) == [
        Match("moved.py", 31, "word"),
        Match("new.py", 2, "word"),
        Match("same.py", 1, "word"),
    ]


@pytest.mark.parametrize("name", ["../outside/f", "{outside}/f", "folder-link/f", "file-link"])
def test_a_patch_cannot_read_outside_the_directory(tmp_path, name):
    outside, inside = tmp_path / "outside", tmp_path / "inside"
    outside.mkdir()
    inside.mkdir()
    (outside / "f").write_text("a\nprivate\n")
    (inside / "folder-link").symlink_to(outside)
    (inside / "file-link").symlink_to(outside / "f")
    name = name.format(outside=outside)
    edit = f"--- a/{name}\n+++ b/{name}\n@@ -1 +1 @@\n-a\n+b\n"
    copy = f"diff --git a/{name} b/copy\nsimilarity index 100%\ncopy from {name}\ncopy to copy\n"
    snapshot = from_patch((edit + copy).encode(), inside, "p")
    assert [snapshot.head.read(file.path) for file in snapshot.change.files] == [None, None]
