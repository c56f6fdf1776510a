"""No line of a patch that tells of a changed file is passed over in silence."""

import pytest

from reviewer.change.parser import parse_patch
from reviewer.errors import InputError

HUNK = "@@ -1 +1 @@\n-a\n+b\n"
PLAIN = f"diff -ru old/f.py new/f.py\n--- old/f.py\n+++ new/f.py\n{HUNK}"
GIT = f"diff --git a/f.py b/f.py\nindex 1111111..2222222 100644\n--- a/f.py\n+++ b/f.py\n{HUNK}"
RULE = "=" * 67


@pytest.mark.parametrize(
    "lines",
    [
        "Nur in new: evil.py.",
        "Seulement dans new/bin: deploy",
        "Только в b: Makefile",
        "new のみに存在: evil.py",
        "只在 b/src 存在：deploy",  # noqa: RUF001
        "Binärdateien old/tool und new/tool sind verschieden.",
        "Common subdirectories: old/src and new/src",
        "diff -r 1f0dee641bb7 -r 2a0dee641bb7 tool\nBinary file tool has changed",
        f"Index: empty\n{RULE}",
        "Property changes on: bin/run",
        "=== renamed file 'one' => 'two'",
        "==== //depot/tool#2 (binary) ====",
        " tool | 3 ++-",
        " create mode 100755 tool",
        "M\tsrc/other.py",
    ],
)
@pytest.mark.parametrize("shape", ["{lines}\n{patch}", "{patch}{lines}\n", "{patch}{lines}\n{patch}"])
def test_a_change_that_is_told_and_not_shown_is_refused(lines, shape):
    with pytest.raises(InputError, match=r"Line \d+ of the diff"):
        parse_patch(shape.format(lines=lines, patch=GIT).encode())


@pytest.mark.parametrize("above", ["", "From: a\nSubject: a fix\n\n"])
def test_a_name_without_a_suffix_is_known_by_the_compared_folder(above):
    with pytest.raises(InputError, match="does not show"):
        parse_patch(f"{above}Nur in new: deploy.\n{PLAIN}".encode())


def test_a_header_is_not_served_by_the_diff_of_a_namesake():
    with pytest.raises(InputError, match="not followed by its diff"):
        parse_patch(f"Index: sub/f.py\n{RULE}\nIndex: f.py\n{RULE}\n--- f.py\n+++ f.py\n{HUNK}".encode())


def test_a_binary_file_first_in_a_mercurial_export():
    patch = f"# HG changeset patch\nA fix\n\ndiff -r 1 -r 2 tool\nBinary file tool has changed\n{PLAIN}"
    with pytest.raises(InputError, match="not followed by its diff"):
        parse_patch(patch.encode())


@pytest.mark.parametrize(
    "patch",
    [
        PLAIN,
        f"Index: f.py\n{RULE}\n--- f.py\t(revision 1)\n+++ f.py\t(working copy)\n{HUNK}",
        f"Index: f.py\n{RULE}\nRCS file: /cvs/f.py,v\nretrieving revision 1.1\ndiff -u -r1.1 f.py\n"
        f"--- f.py\n+++ f.py\n{HUNK}",
        f"=== modified file 'f.py'\n--- f.py\n+++ f.py\n{HUNK}",
        f"From {'a' * 40} Mon Sep 17\nSubject: Fix\n\nSee docs/other.md.\n---\n f.py | 2 +-\n\n{GIT}-- \n2.39.5\n",
        f"```diff\n{GIT}```\n",
    ],
    ids=["diff", "svn", "cvs", "bzr", "mail", "pasted"],
)
def test_what_tools_write_around_a_diff_is_no_remark(patch):
    steps, stray_lines = parse_patch(patch.encode())
    assert ([step.path for step in steps], stray_lines) == (["f.py"], [])


def test_any_other_text_is_reported(command):
    patch = f"A fix for f.py, e.g. https://example.invalid/a/b.html\n{GIT}Thanks\n"
    warning = command("plan", "--diff", "-", "--format", "json", stdin=patch.encode()).json["warnings"][0]
    assert "line 1: A fix for f.py" in warning
    assert "line 9: Thanks" in warning


def test_a_mail_that_lists_a_file_and_lacks_it_is_reported():
    patch = f"Subject: Fix\n---\n f.py | 2 +-\n g.py | 1 +\n\n{GIT}"
    assert parse_patch(patch.encode()).stray_lines == ["line 4: g.py | 1 +"]


@pytest.mark.parametrize("flags", ["--raw", "--numstat", "--compact-summary", "--stat --summary"])
def test_gits_own_list_of_the_shown_files_is_no_remark(repo, flags):
    repo.commit({"old.py": "moved()\n", "gone.py": "gone()\n"})
    repo.commit({"old.py": None, "lib/new.py": "moved()\n", "gone.py": None, "my dir/a b.py": "a\n", "é.py": "e\n"})
    patch = repo.git_bytes("diff-tree", "-r", "-M", "-p", *flags.split(), "HEAD")
    assert parse_patch(patch).stray_lines == []
    with pytest.raises(InputError, match="does not show"):
        parse_patch(patch[: patch.index(b"diff --git a/gone")] + patch[patch.index(b"diff --git a/old") :])


@pytest.mark.parametrize("above", ["$ git diff origin/main\n", "Description: Build with Node.js\n See lib/other.js.\n"])
def test_a_pasted_command_or_a_packagers_header_is_no_change(above):
    assert parse_patch(f"{above}{GIT}".encode()).stray_lines == []
