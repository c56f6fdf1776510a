import gc
import tempfile

import pytest

from reviewer.change import compare, limits
from reviewer.change.git import Git, GitError
from reviewer.change.model import SUBMODULE_MODE, SYMLINK_MODE
from reviewer.change.sources import from_commits, from_refs, from_worktree
from reviewer.errors import InputError
from tests.repos import Repo

LONG = "def f():\n" + "".join(f"    line {n}\n" for n in range(1, 31))
EDITED = LONG.replace("line 15\n", "changed\n")


def edits(snapshot):
    return {
        file.path: [line.sign + line.text for line in file.lines() if line.sign != " "]
        for file in snapshot.change.files
    }


def last_commit(repo):
    return from_refs(Git(repo.path), "HEAD^", "HEAD")


def clone(repo, *flags):
    target = repo.path.parent / "clone"
    repo.git("clone", "-q", *flags, repo.path.as_uri(), str(target))
    return Repo(target)


def pointer(digit):
    return f"version https://git-lfs.github.com/spec/v1\noid sha256:{digit * 64}\nsize 12\n"


@pytest.fixture
def forked(repo):
    """`topic` is checked out, and `main` has moved on since they parted."""
    repo.commit({"f": "base\n", "config": "old\n"})
    repo.git("branch", "topic")
    repo.commit({"config": "new\n"})
    repo.git("switch", "topic")
    repo.commit({"f": "topic\n"})
    return repo


def test_a_moved_base_adds_nothing_and_its_tip_is_trusted(forked):
    snapshot = from_refs(Git(forked.path), "main", "topic")
    assert edits(snapshot) == {"f": ["-base", "+topic"]}
    assert (snapshot.trusted.read("config"), snapshot.head.read("config")) == ("new\n", "old\n")
    assert [snapshot.change.base, snapshot.change.head] == forked.git("rev-parse", "topic^", "topic").split()


def test_three_commits_in_a_shallow_bare_repository_are_enough(forked, tmp_path):
    fork, head, tip = forked.git("rev-parse", "topic^", "topic", "main").split()
    forked.git("init", "--bare", str(tmp_path / "bare"))
    git = Git(tmp_path / "bare")
    git.run("fetch", "--depth=1", forked.path.as_uri(), fork, head, tip)
    snapshot = from_commits(git, merge_base=fork, head=head, trusted=tip, label="pull request")
    assert edits(snapshot) == {"f": ["-base", "+topic"]}
    assert [match.path for match in snapshot.head.search(["topic"], [""])] == ["f"]


def test_a_shallow_clone_without_the_merge_base_names_the_fix(forked):
    shallow = clone(forked, "--depth=1", "--no-single-branch")
    with pytest.raises(GitError, match="git fetch --unshallow"):
        from_refs(Git(shallow.path), "origin/main", "HEAD")
    shallow.git("fetch", "--unshallow")
    assert edits(from_refs(Git(shallow.path), "origin/main", "HEAD")) == {"f": ["-base", "+topic"]}


def test_a_partial_clone_fetches_what_it_lacks(forked):
    forked.git("config", "uploadpack.allowFilter", "true")
    partial = clone(forked, "--filter=blob:none")
    partial.write({"f": "work\n"})
    assert edits(from_worktree(Git(partial.path), "origin/main")) == {"f": ["-base", "+work"]}


def test_a_sha256_repository(tmp_path, repo):
    repo.git("init", "--object-format=sha256", "-b", "main", str(tmp_path / "wide"))
    wide = Repo(tmp_path / "wide")
    wide.commit()
    wide.commit({"f": "a\n", "empty": ""})
    assert edits(last_commit(wide)) == {"empty": [], "f": ["+a"]}


@pytest.mark.parametrize(
    "ref, fix",
    [
        ("mian", "Check the spelling"),
        ("--output=written", "cannot start with '-'"),
        ("main..topic", "--base and --head"),
        ("HEAD:f", "not a branch"),
        ("f" * 40, "git fetch"),
        ("", "not a branch"),
    ],
)
def test_a_bad_ref(forked, ref, fix):
    with pytest.raises(GitError, match=fix):
        from_refs(Git(forked.path), ref, "HEAD")


def test_a_branch_that_only_the_remote_has_is_suggested(forked):
    with pytest.raises(GitError, match="Did you mean origin/main"):
        from_refs(Git(clone(forked).path), "main", "HEAD")


def test_unrelated_histories(forked):
    forked.git("switch", "--orphan", "other")
    forked.commit()
    with pytest.raises(GitError, match="no history in common"):
        from_refs(Git(forked.path), "main", "other")


def test_settings_and_attributes_change_nothing_and_run_nothing(repo, tmp_path, monkeypatch):
    repo.commit({"src/é.py": LONG, "old": "x\n" * 30, "z.py": "a\n"})
    repo.git("switch", "-c", "topic")
    attributes = "*.py -diff\nz.py binary\nsrc/* diff=tool filter=tool\n"
    repo.commit({".gitattributes": attributes, "old": None, "new": "x\n" * 30, "src/é.py": EDITED, "z.py": "b\n"})
    repo.write({"src/é.py": EDITED + "more\n"})

    def read():
        git = Git.discover(repo.path / "src")
        return from_refs(git, "main", "topic").change.files, from_worktree(git, None).change.files

    expected = read()
    assert [(file.path, file.added) for file in expected[1]] == [
        (".gitattributes", 3),
        ("new", 0),
        ("src/é.py", 2),
        ("z.py", 1),
    ]
    repo.git("replace", repo.git("rev-parse", "topic:z.py"), repo.git("rev-parse", "main:z.py"))
    tool = repo.path / ".git/hooks/post-index-change"
    repo.write(
        {tool: f"#!/bin/sh\ntouch {tmp_path}/ran\n", ".git/info/attributes": "new -diff\n", ".git/order": "z*\n"}
    )
    tool.chmod(0o755)
    settings = f"""
        [diff]
        noprefix\nmnemonicPrefix\nrelative\nsuppressBlankEmpty\nrenames = false\nrenameLimit = 1\ncontext = 0
        interHunkContext = 50\nalgorithm = patience\norderFile = .git/order\nignoreSubmodules = all\nexternal = {tool}
        [diff "tool"]
        textconv = {tool}\ncommand = {tool}\nxfuncname = line
        [filter "tool"]
        clean = {tool}\nprocess = {tool}\nrequired
        [color]
        ui = always
        [core]
        quotePath = false\nbigFileThreshold = 1\nfsmonitor = {tool}
    """
    repo.write({tmp_path / "global": settings, ".git/config": (repo.path / ".git/config").read_text() + settings})
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "global"))
    monkeypatch.setenv("GIT_DIFF_OPTS", "-u0")
    monkeypatch.setenv("GIT_EXTERNAL_DIFF", str(tool))
    assert read() == expected
    assert not (tmp_path / "ran").exists()


def test_source_that_git_takes_for_binary_is_decoded(repo):
    wide = "one line\ntwo lines\n"
    repo.commit(
        {"a.ps1": wide.encode("utf-16"), "b.js": "safe()\n", "c.cs": "removed\n".encode("utf-16"), "d.py": b"\0\1"}
    )
    after = {
        "a.ps1": (wide + "three\n").encode("utf-16"),
        "b.js": "safe()\nevil() // \0\n",
        "c.cs": None,
        "d.py": "d\n",
    }
    repo.commit(after | {"e.py": bytes(range(256)), "f.pdf": b"mostly text, but an asset \0\n"})
    snapshot = last_commit(repo)
    assert edits(snapshot) == {
        "a.ps1": ["+three"],
        "b.js": ["+evil() // \0"],
        "c.cs": ["-removed"],
        "d.py": ["+d"],
        "e.py": [],
        "f.pdf": [],
    }
    assert [file.path for file in snapshot.change.files if file.binary] == ["e.py", "f.pdf"]
    assert snapshot.head.read("a.ps1") == wide + "three\n"


def test_an_lfs_pointer_is_not_passed_off_as_the_file(repo):
    repo.commit({"data.csv": pointer("1"), "was_code.py": "check()\n"})
    repo.commit(
        {"data.csv": pointer("2"), "new.py": pointer("3"), "was_code.py": pointer("4"), "x.sh": pointer("5") + "x\n"}
    )
    assert [file.path for file in last_commit(repo).change.files if file.binary] == [
        "data.csv",
        "new.py",
        "was_code.py",
    ]


def test_submodules_and_symlinks_are_shown_and_not_followed(repo):
    repo.commit({"f": "a\n"})
    inner = Repo(repo.path / "sub")
    inner.commit({"g": "a\n"})
    (repo.path / "link").symlink_to("f")
    repo.commit({".gitmodules": '[submodule "sub"]\npath = sub\nurl = ./sub\nignore = all\n'})
    snapshot = last_commit(repo)
    assert [file.new_mode for file in snapshot.change.files] == ["100644", SYMLINK_MODE, SUBMODULE_MODE]
    assert (snapshot.head.read("link"), snapshot.head.read("sub/g")) == (None, None)
    inner.write({"g": "dirty\n"})
    assert edits(from_worktree(Git(repo.path), None)) == {}
    moved = inner.commit()
    assert edits(from_worktree(Git(repo.path), None))["sub"][1] == f"+Subproject commit {moved}"


def test_a_diff_past_the_hosted_limits_is_read_whole(repo):
    repo.commit()
    repo.commit({f"f{n}": f"{n}\n" for n in range(301)} | {"big": "<|endoftext|>\n" * 50_000})
    files = last_commit(repo).change.files
    assert (len(files), sum(file.added for file in files)) == (302, 50_301)


def test_a_diff_past_our_limit_is_refused(forked, monkeypatch):
    for module in (limits, compare):
        monkeypatch.setattr(module, "MAX_INPUT_BYTES", 50)
    with pytest.raises(InputError, match="larger than the limit"):
        last_commit(forked)


def test_the_work_tree_is_commits_and_staged_and_unstaged_work_and_stays_untouched(forked):
    forked.write(
        {"staged": "s\n", "intended": "i\n", "untracked": "u\n", "ignored": "", ".git/info/exclude": "ignored\n"}
    )
    forked.git("add", "staged")
    forked.git("add", "-N", "intended")
    forked.write({"staged": "s\nmore\n", "config": None})

    def contents():
        return {path: path.read_bytes() for path in forked.path.rglob("*") if path.is_file()}

    before = contents()
    snapshot = from_worktree(Git(forked.path), None)
    assert contents() == before
    assert edits(snapshot) == {
        "config": ["-old"],
        "f": ["-base", "+topic"],
        "intended": ["+i"],
        "staged": ["+s", "+more"],
    }
    assert (snapshot.change.untracked, snapshot.change.head) == (("untracked",), None)
    forked.write({"staged": "edited during the review\n"})
    assert (snapshot.head.read("staged"), snapshot.head.read("untracked")) == ("s\nmore\n", None)
    assert snapshot.trusted.read("config") == "new\n"


def test_a_clean_work_tree_has_its_commit(forked):
    assert from_worktree(Git(forked.path), None).change.head == forked.git("rev-parse", "HEAD")


def test_on_the_default_branch_the_change_is_what_is_not_pushed(repo):
    repo.git("switch", "-c", "stable")
    repo.commit({"pushed": "p\n"})
    local = clone(repo)
    local.commit({"unpushed": "u\n"})
    snapshot = from_worktree(Git(local.path), None)
    assert edits(snapshot) == {"unpushed": ["+u"]}
    assert snapshot.change.label.endswith("against origin/stable")


def test_no_default_branch_asks_for_a_base(forked):
    forked.git("branch", "-m", "main", "unusual")
    with pytest.raises(GitError, match="--base"):
        from_worktree(Git(forked.path), None)


def test_before_the_first_commit(repo):
    git = Git(repo.path)
    assert edits(from_worktree(git, None)) == {}
    repo.write({"f": "a\n"})
    repo.git("add", "f")
    assert edits(from_worktree(git, None)) == {"f": ["+a"]}
    with pytest.raises(GitError, match="no commits yet"):
        from_refs(git, "main", "HEAD")


def test_a_linked_work_tree_with_a_split_index(forked, tmp_path):
    forked.git("config", "core.splitIndex", "true")
    forked.git("worktree", "add", "-b", "linked", str(tmp_path / "linked: é"), "main")
    (tmp_path / "linked: é/f").write_text("work\n")
    assert edits(from_worktree(Git.discover(tmp_path / "linked: é"), None)) == {"f": ["-base", "+work"]}


def test_files_outside_a_sparse_checkout_are_not_deletions(repo):
    repo.commit({"in/f": "a\n", "out/f": "a\n"})
    repo.git("sparse-checkout", "set", "--sparse-index", "in")
    repo.write({"in/f": "b\n"})
    assert edits(from_worktree(Git(repo.path), None)) == {"in/f": ["-a", "+b"]}


def test_an_unfinished_merge_is_read_as_it_is_on_disk(forked):
    forked.commit({"config": "ours\n"})
    with pytest.raises(GitError):
        Git(forked.path).run("merge", "main")
    assert "+<<<<<<< HEAD" in edits(from_worktree(Git(forked.path), None))["config"]


def test_a_checkout_with_crlf_shows_only_the_edit(repo):
    repo.commit({"f": "a\nb\n"})
    repo.git("config", "core.autocrlf", "true")
    repo.write({"f": "a\r\nc\r\n"})
    assert edits(from_worktree(Git(repo.path), None)) == {"f": ["-b", "+c"]}


def test_the_clear_text_of_an_encrypted_file_is_never_read(repo):
    repo.git("config", "filter.git-crypt.clean", "tr a-z b-za")
    repo.commit({".gitattributes": "*.key filter=git-crypt\n", "edited.key": "secret\n", "same.key": "secret\n"})
    repo.write({"edited.key": "another secret\n"})
    snapshot = from_worktree(Git(repo.path), None)
    assert [(file.path, file.binary, file.hunks) for file in snapshot.change.files] == [("edited.key", True, ())]
    assert snapshot.head.search(["secret"], [".key"]) == []


def test_nothing_is_left_behind(forked, tmp_path, monkeypatch):
    (tmp_path / "temp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temp"))
    assert from_worktree(Git(forked.path), None).head.read("f") == "topic\n"
    gc.collect()
    assert list((tmp_path / "temp").iterdir()) == []
