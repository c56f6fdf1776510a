from hypothesis import given, settings
from hypothesis import strategies as st

from reviewer.change.parser import parse_diff, parse_patch
from reviewer.change.sources import from_patch
from tests.repos import Repo

LONG = "".join(f"line {n}\n" for n in range(1, 31))


def series(repo, *commits):
    start, *_ = [repo.commit(files) for files in commits]
    return repo.git_bytes("format-patch", "--stdout", start)


def test_two_patches_to_one_file_read_as_their_sum(repo):
    first = LONG.replace("line 25\n", "changed\n")
    mail = series(repo, {"f": LONG}, {"f": first}, {"f": "top\n" + first})
    (file,), (net,) = parse_diff(mail), parse_diff(repo.git_bytes("diff", "HEAD~2"))
    assert list(file.lines()) == list(net.lines())
    assert (file.added, file.removed) == (2, 1)


def test_a_line_that_a_later_patch_replaces_shows_as_removed(repo):
    (file,) = parse_diff(series(repo, {}, {"f": "a\nbug\n"}, {"f": "a\nfix\n"}))
    assert (file.kind, [hunk.body for hunk in file.hunks]) == ("added", ["+a\n-bug\n+fix"])


def test_a_file_is_followed_through_a_rename(repo):
    mail = series(repo, {"f": LONG}, {"f": LONG + "x\n"}, {"f": None, "g": LONG + "x\n"}, {"g": LONG + "x\ny\n"})
    (file,) = parse_diff(mail)
    assert (file.kind, file.old_path, file.path, file.added) == ("renamed", "f", "g", 2)


def test_patches_that_do_not_build_on_each_other_are_both_kept():
    (file,) = parse_diff(b"--- a/f\n+++ b/f\n@@ -1 +1 @@\n-a\n+b\n--- a/f\n+++ b/f\n@@ -1 +1 @@\n-c\n+d\n")
    assert [hunk.body for hunk in file.hunks] == ["-a\n+b", "-c\n+d"]


def test_text_is_not_lost_to_a_binary_step(repo):
    (file,) = parse_diff(series(repo, {"f": b"\0\1"}, {"f": "a\n"}, {"f": "a\nb\n"}))
    assert (file.binary, file.added) == (True, 1)


EDITS = st.lists(st.tuples(st.integers(0, 30), st.integers(0, 3), st.integers(0, 3)), min_size=1, max_size=3)


@settings(max_examples=30)
@given(patches=st.lists(EDITS, min_size=2, max_size=4), context=st.sampled_from(["-U0", "-U3"]))
def test_every_edit_is_kept_and_numbered_as_the_final_file(tmp_path_factory, patches, context):
    repo = Repo(tmp_path_factory.mktemp("series"))
    start = repo.commit({"f": LONG})
    lines = LONG.splitlines(keepends=True)
    for patch, edits in enumerate(patches):
        for at, remove, add in edits:
            lines[at : at + remove] = [f"new {patch} {at} {n}\n" for n in range(add)]
        repo.commit({"f": "".join(lines)})
    mail = repo.git_bytes("log", "-p", "--reverse", "--format=", context, f"{start}..")
    repo.write({"f": LONG})
    snapshot = from_patch(mail, repo.path, "series")
    shown = [line for file in snapshot.change.files for line in file.lines()]
    edited = {line.text for step in parse_patch(mail).steps for line in step.lines() if line.sign != " "}
    assert {line.text for line in shown if line.sign != " "} == edited
    assert all(lines[line.new - 1] == line.text + "\n" for line in shown if line.sign != "-")
    assert snapshot.head.read("f") == "".join(lines)
