import gc
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from reviewer.change import blobs, trees
from reviewer.change.git import Git, GitError
from reviewer.change.model import Match
from reviewer.change.trees import DirectoryTree, GitTree

FILES = {
    ".gitattributes": "*.py binary\n",
    "a.py": "load()\nreload()\nload_all(load)\nx = $el.value\n",
    "b/new\nline é.py": "\ufeffload\r\n",
    "c.txt": "load\n",
    "d.png": b"\0\1\2",
    "long.py": "load " * 1000 + "\n",
}


@pytest.fixture(params=["commit", "checkout", "subdirectory", "folder"])
def tree(request, repo, tmp_path, monkeypatch):
    root = {"subdirectory": repo.path / "sub", "folder": tmp_path / "folder"}.get(request.param, repo.path)
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path))
    repo.write({root / name: content for name, content in FILES.items()})
    (root / "link.py").symlink_to("a.py")
    (root / "linked").symlink_to("b")
    commit = repo.commit()
    for setting in ("grep.column", "grep.fullName", "color.ui", "submodule.recurse"):
        repo.git("config", setting, "always" if setting == "color.ui" else "true")
    return GitTree(Git(root), commit) if request.param == "commit" else DirectoryTree(root)


def test_only_regular_files_are_listed_and_read(tree):
    assert list(tree.paths()) == sorted(FILES)
    assert tree.read("a.py") == FILES["a.py"]
    assert tree.read("b/new\nline é.py") == "load\r\n"
    for path in ("d.png", "link.py", "linked/new\nline é.py", "b", "absent", "../repo/a.py", ".git/config", "", "a\0"):
        assert tree.read(path) is None
    assert [tree.exists(path) for path in ("d.png", "link.py", "linked/x", "b/x")] == [True, True, True, False]


def test_search_finds_whole_words_whatever_else_is_asked(tree):
    load = [Match("a.py", 1, "load()"), Match("a.py", 3, "load_all(load)"), Match("b/new\nline é.py", 1, "load\r")]
    assert tree.search(["load"], [".py"]) == load
    assert tree.search(["loa", "load", "load_", "", *(f"word_{n}" for n in range(5000))], [".py"]) == load
    assert tree.search(["$el"], [".py", ".txt"]) == [Match("a.py", 4, "x = $el.value")]
    assert tree.search(["l.ad"], [".py"]) == tree.search([], [".py"]) == tree.search(["load"], []) == []


def test_search_works_with_a_git_that_lacks_pcre(repo):
    class WithoutPcre(Git):
        def output(self, *args, stdin=None):
            if "-P" in args:
                raise GitError("cannot use Perl-compatible regexes when not compiled with USE_LIBPCRE", 128)
            return super().output(*args, stdin=stdin)

    commit = repo.commit(FILES)
    found = GitTree(WithoutPcre(repo.path), commit).search(["load", "$el"], [".py"])
    assert len(found) == 4
    assert found == GitTree(Git(repo.path), commit).search(["load", "$el"], [".py"])


def test_a_file_too_large_is_passed_over(tree, monkeypatch):
    monkeypatch.setattr(blobs, "MAX_FILE_BYTES", 1000)
    monkeypatch.setattr(trees, "MAX_FILE_BYTES", 1000)
    assert [tree.read(path) for path in ("long.py", "c.txt")] == [None, "load\n"]


def test_reads_from_many_threads_share_one_process_that_ends_with_the_tree(repo):
    readers = []

    class Watched(Git):
        def start(self, *args, **streams):
            process = super().start(*args, **streams)
            readers.extend([process] * ("cat-file" in args))
            return process

    files = {str(n): f"{n}\n" * 5000 for n in range(40)}
    tree = GitTree(Watched(repo.path), repo.commit(files))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(tree.read, files)) == list(files.values())
    (reader,) = readers
    reader.terminate()
    reader.wait()
    assert tree.read("1") == files["1"]
    del tree
    gc.collect()
    assert readers[1].returncode is not None


def test_a_checkout_leaves_out_what_git_ignores(repo):
    repo.commit({".gitignore": "local.py\nbuild/\n"})
    repo.write({"local.py": "word\n", "new.py": "word\n", "build/f.py": "word\n"})
    tree = DirectoryTree(repo.path)
    assert list(tree.paths()) == [".gitignore", "new.py"]
    assert tree.read("local.py") is None
    assert tree.search(["word"], [".py"]) == [Match("new.py", 1, "word")]
    assert list(DirectoryTree(repo.path / "build").paths()) == ["f.py"]


def test_a_huge_folder_is_not_crawled_but_named_files_are_read(tmp_path, monkeypatch):
    monkeypatch.setattr(trees, "MAX_LOOSE_ENTRIES", 3)
    for name in "abcd":
        (tmp_path / name).write_text("word\n")
    os.mkfifo(tmp_path / "pipe")
    tree = DirectoryTree(tmp_path)
    assert (list(tree.paths()), tree.search(["word"], [""])) == ([], [])
    assert (tree.read("a"), tree.read("pipe")) == ("word\n", None)
