import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewer.change import limits
from reviewer.change.model import SUBMODULE_MODE, SYMLINK_MODE
from reviewer.change.parser import parse_diff
from reviewer.errors import InputError
from tests.repos import Repo

PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1"
LONG = "".join(f"line {n}\n" for n in range(1, 31))
SIMPLE = b"--- a/f\n+++ b/f\n@@ -1,2 +1,2 @@\n a\n-b\n+c\n"
AWKWARD_NAMES = [
    "café.py",
    "foo b/bar.py",
    "my file.py",
    'say"hi"',
    "a\\b",
    "a\nb",
    "a\tb",
    "end ",
    "a/f",
    "b/f",
    "x and y",
]


def diff_of(repo, before, after, *flags):
    repo.commit(before)
    repo.commit(after)
    return repo.git_bytes("diff", *flags, "HEAD^", "HEAD")


def added(file):
    return [(line.new, line.text) for line in file.lines() if line.sign == "+"]


def summary(files):
    return {file.path: (file.kind, file.added, file.removed, file.binary) for file in files}


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """A commit with every kind of section."""
    repo = Repo(tmp_path_factory.mktemp("mixed"))
    repo.commit({"a.py": "a\n\nb\n", "b.png": PNG, "c.sh": "c\n", "d old": LONG, "gone": "x\n", "z é.py": "z"})
    (repo.path / "c.sh").chmod(0o755)
    after = {"a.py": "a\n\nc\n", "b.png": PNG * 2, "d old": None, "d new": LONG, "e": "", "gone": None, "src/n": "n\n"}
    repo.commit(after | {"z é.py": "z\nż\n"}, "Subject\n\n- a bullet\n+ another\nOnly in tests: nothing")
    return repo


@pytest.fixture(scope="module")
def clean(mixed):
    return mixed.git_bytes("diff", "HEAD^", "HEAD")


def test_files_without_hunks_are_listed_and_a_deletion_keeps_its_name(clean):
    assert summary(parse_diff(clean)) == {
        "a.py": ("modified", 1, 1, False),
        "b.png": ("modified", 0, 0, True),
        "c.sh": ("modified", 0, 0, False),
        "d new": ("renamed", 0, 0, False),
        "e": ("added", 0, 0, False),
        "gone": ("deleted", 0, 1, False),
        "src/n": ("added", 1, 0, False),
        "z é.py": ("modified", 2, 1, False),
    }


def test_a_plain_move_has_nothing_to_review_and_a_mode_change_has_its_modes(clean):
    files = {file.path: file for file in parse_diff(clean)}
    assert (files["d new"].old_path, files["d new"].hunks) == ("d old", ())
    assert (files["c.sh"].old_mode, files["c.sh"].new_mode) == ("100644", "100755")


def test_the_no_newline_marker_takes_no_line_number(clean):
    assert added(parse_diff(clean)[-1]) == [(1, "z"), (2, "ż")]


@pytest.mark.parametrize(
    "command",
    [
        "diff --no-prefix HEAD^ HEAD",
        "diff --src-prefix=before/ --dst-prefix=new/ HEAD^ HEAD",
        "diff --color=always HEAD^ HEAD",
        "diff --binary --stat --summary -p HEAD^ HEAD",
        "-c diff.mnemonicPrefix=true diff HEAD^",
        "-c diff.suppressBlankEmpty=true diff HEAD^",
        "-c core.quotePath=false diff HEAD^",
        "format-patch -1 --stdout",
        "format-patch -1 --stdout --attach",
        "format-patch -1 --stdout --base=HEAD^",
        "show --color=always",
        "show --oneline",
    ],
)
def test_every_way_to_ask_git_gives_the_same_change(mixed, clean, command):
    assert parse_diff(mixed.git_bytes(*command.split())) == parse_diff(clean)


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_every_way_to_save_it_gives_the_same_change(mixed, clean, codec, newline):
    for diff in (clean, mixed.git_bytes("format-patch", "-1", "--stdout")):
        assert parse_diff(diff.decode().replace("\n", newline).encode(codec)) == parse_diff(clean)


@pytest.mark.parametrize("flags", [(), ("--no-prefix",)])
@pytest.mark.parametrize("before, after", [("1\n", "2\n"), (None, "1\n"), ("1\n", None), (None, ""), (PNG, PNG * 2)])
def test_awkward_names(repo, before, after, flags):
    start = {} if before is None else dict.fromkeys(AWKWARD_NAMES, before)
    files = parse_diff(diff_of(repo, start, dict.fromkeys(AWKWARD_NAMES, after), *flags))
    assert sorted(file.path for file in files) == sorted(AWKWARD_NAMES)


def test_awkward_names_in_renames(repo):
    before = {name: f"{name!r}\n" * 9 for name in AWKWARD_NAMES}
    after = dict.fromkeys(before) | {f"x b/{name}": text + "more\n" for name, text in before.items()}
    files = parse_diff(diff_of(repo, before, after))
    assert {file.old_path: file.path for file in files} == {name: f"x b/{name}" for name in before}


def test_names_that_are_not_utf8_stay_apart():
    names = [rb"caf\351", rb"caf\350", rb"caf\303\251", rb"caf\\xe9"]
    diff = b"".join(SIMPLE.replace(b"a/f", b'"a/%b"' % name).replace(b"b/f", b'"b/%b"' % name) for name in names)
    assert [file.path for file in parse_diff(diff)] == [r"caf\xe9", r"caf\xe8", "café", r"caf\x5cxe9"]


def test_lines_that_look_like_headers_go_by_the_counts(repo):
    (file,) = parse_diff(diff_of(repo, {"q.sql": "-- old\n"}, {"q.sql": "++ new\ndiff --git a/x b/x\n@@ -1 +1 @@\n"}))
    assert [line.text for line in file.lines()] == ["-- old", "++ new", "diff --git a/x b/x", "@@ -1 +1 @@"]


@pytest.mark.parametrize("odd", ["\f", "\v", "\r", "\x85", "\u2028", "\x1b[31m"])
def test_only_lf_ends_a_line(repo, odd):
    (file,) = parse_diff(diff_of(repo, {"f": "a\n"}, {"f": f"a\nx{odd}y\nafter\n"}))
    assert added(file) == [(2, f"x{odd}y"), (3, "after")]


def test_a_change_of_line_endings_is_visible(repo):
    (file,) = parse_diff(diff_of(repo, {"f": "a\r\n"}, {"f": "a\n"}))
    assert file.hunks[0].body == "-a\r\n+a"


def test_an_omitted_count_is_one():
    (file,) = parse_diff(b"--- a/f\n+++ b/f\n@@ -7 +8 @@ def f():\n-a\n+b\n")
    assert (added(file), file.hunks[0].heading) == ([(8, "b")], "def f():")


def test_an_undecodable_file_costs_the_others_nothing(repo):
    files = parse_diff(diff_of(repo, {}, {"a.tgz": b"\x1f\x8b\0\xff", "b": b"caf\xe9\n", "c": "日本\n"}))
    assert [added(file) for file in files] == [[], [(1, "caf\ufffd")], [(1, "日本")]]


def test_a_submodule_shows_its_mode(repo):
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},sub")
    (file,) = parse_diff(repo.git_bytes("diff", "--cached"))
    assert (file.path, file.new_mode) == ("sub", SUBMODULE_MODE)
    with pytest.raises(InputError, match="--submodule=short"):
        parse_diff(repo.git_bytes("diff", "--cached", "--submodule=log") + SIMPLE)


def test_a_file_that_becomes_a_symlink_is_one_change(repo):
    repo.commit({"f": "a\nb\n"})
    repo.write({"f": None})
    (repo.path / "f").symlink_to("target")
    (file,) = parse_diff(repo.git_bytes("diff"))
    assert (file.kind, file.old_mode, file.new_mode) == ("modified", "100644", SYMLINK_MODE)
    assert [hunk.body for hunk in file.hunks] == ["-a\n-b\n+target"]


def plain_diff(directory, *args):
    return subprocess.run(
        ["diff", *args], cwd=directory, capture_output=True, env={"TZ": "EST5", "PATH": "/usr/bin"}
    ).stdout


def test_plain_diff_of_directories(repo):
    repo.write({"v1/s/my f": "a\n", "v1/gone": "x\n", "v1/i.png": PNG, "v2/s/my f": "b\n", "v2/new": "n\n"})
    assert summary(parse_diff(plain_diff(repo.path, "-ruN", "v1", "v2"))) == {
        "gone": ("deleted", 0, 1, False),
        "i.png": ("modified", 0, 0, True),
        "new": ("added", 1, 0, False),
        "s/my f": ("modified", 1, 1, False),
    }
    with pytest.raises(InputError, match="diff -ruN"):
        parse_diff(plain_diff(repo.path, "-ru", "v1", "v2"))


def test_plain_diff_of_two_files(repo):
    repo.write({"src/f.orig": "a\n", "src/f": "b\n"})
    assert summary(parse_diff(plain_diff(repo.path, "-u", "src/f.orig", "src/f"))) == {
        "src/f": ("modified", 1, 1, False)
    }
    for flags in ([], ["-c"]):
        with pytest.raises(InputError, match="diff -u"):
            parse_diff(plain_diff(repo.path, *flags, "src/f.orig", "src/f"))


def test_taking_off_a_prefix_never_joins_two_files():
    diff = b"".join(SIMPLE.replace(b"a/f", b"old/f").replace(b"b/f", name) for name in (b"web/f", b"api/f"))
    assert [file.path for file in parse_diff(diff)] == ["web/f", "api/f"]


@pytest.mark.parametrize("data", [b"", b"\n \r\n", b"\xef\xbb\xbf", b"\xff\xfe", "\r\n".encode("utf-16")])
def test_empty_input_is_an_empty_change(data):
    assert parse_diff(data) == ()


@pytest.mark.parametrize(
    "data, cause",
    [
        (b"<!DOCTYPE html>\n<pre>\n" + SIMPLE + b"</pre>\n", "web page"),
        (b"404: Not Found", "not a unified diff"),
        (b'{"message": "Bad credentials"}\n', "not a unified diff"),
        (PNG, "not a unified diff"),
        (SIMPLE + b"+left over\n", "Line 7 .* outside every hunk"),
        (SIMPLE + b" context\n\n-left over\n", "outside every hunk"),
        (SIMPLE + b"-- \n+left over\n", "outside every hunk"),
        (SIMPLE + b"--\nsome words\n+left over\n", "outside every hunk"),
        (b"+the end of a hunk\n" + SIMPLE, "outside every hunk"),
        (b"e end of a line\n+the end of a hunk\n" + SIMPLE, "outside every hunk"),
        (SIMPLE + b"text\n@@ -9 +9 @@\n-a\n+b\n", "belongs to no file"),
        (SIMPLE.replace(b"+1,2", b"+1,3") + SIMPLE, "do not add up"),
        (SIMPLE[:-1], "middle of a line"),
        (SIMPLE.decode().encode("utf-16")[:-1], "UTF-16"),
    ],
)
def test_what_is_not_a_whole_diff_is_refused(data, cause):
    with pytest.raises(InputError, match=cause):
        parse_diff(data)


def test_a_diff_cut_anywhere_is_refused_or_has_only_whole_files(mixed):
    diff = mixed.git_bytes("diff", "--binary", "HEAD^", "HEAD")
    whole = summary(parse_diff(diff)).items()
    refused = 0
    for end in range(1, len(diff)):
        try:
            files = parse_diff(diff[:end])
        except InputError:
            refused += 1
        else:
            assert summary(files).items() <= whole
            assert len(files) == diff[:end].count(b"diff --git")
    assert refused > 0.9 * len(diff)


def test_a_series_cut_in_a_later_message_is_refused(mixed):
    mail = mixed.git_bytes("format-patch", "--root", "--cover-letter", "--stdout")
    assert len(parse_diff(mail)) == 8
    with pytest.raises(InputError, match="cut off"):
        parse_diff(mail[: mail.index(b"- a bullet")])


def test_headers_that_a_terminal_padded(clean):
    assert summary(parse_diff(clean.replace(b"\n", b"  \n"))) == summary(parse_diff(clean))


def test_a_note_above_the_diff_is_passed_over():
    assert parse_diff(b"What changed:\n- a fix\n---\n```diff\n" + SIMPLE + b"```") == parse_diff(SIMPLE)


def test_the_combined_diff_of_a_merge_is_refused(repo):
    repo.commit({"f": "base\n"})
    repo.git("branch", "side")
    repo.commit({"f": "ours\n"})
    repo.git("switch", "side")
    repo.commit({"f": "theirs\n"})
    repo.git("merge", "--no-commit", "-s", "ours", "main")
    repo.commit({"f": "both\n"})
    with pytest.raises(InputError, match="merge"):
        parse_diff(repo.git_bytes("show"))


def test_limits(monkeypatch):
    many = b"".join(b"Binary files a/%d and b/%d differ\n" % (n, n) for n in range(limits.MAX_FILES + 1))
    with pytest.raises(InputError, match="20,000 files"):
        parse_diff(many)
    with pytest.raises(InputError, match="200,000 lines"):
        parse_diff(b"log line\n" * 200_001 + SIMPLE)
    monkeypatch.setattr(limits, "MAX_INPUT_BYTES", len(SIMPLE) - 1)
    with pytest.raises(InputError, match="larger than the limit"):
        parse_diff(SIMPLE)


LINES = st.sampled_from(
    ["", "a", "b", "é", "- ", "-- x", "++ x", "@@ -1 +1 @@", "\\ x", "x\r", "x\fy", "diff --git a b"]
)
TREES = st.dictionaries(st.sampled_from(AWKWARD_NAMES), st.lists(LINES, max_size=25).map("\n".join), max_size=8)


@settings(max_examples=40)
@given(before=TREES, after=TREES, context=st.sampled_from(["-U0", "-U1", "-U3"]))
def test_agrees_with_git_and_with_the_files(tmp_path_factory, before, after, context):
    repo = Repo(tmp_path_factory.mktemp("property"))
    files = parse_diff(diff_of(repo, before, dict.fromkeys(before) | after, context, "--no-renames"))
    numstat = repo.git_bytes("diff", "--numstat", "-z", "--no-renames", "HEAD^", "HEAD").decode()
    assert "".join(f"{file.added}\t{file.removed}\t{file.path}\0" for file in files) == numstat
    for file in files:
        for line in file.lines():
            assert line.sign == "-" or after[file.path].split("\n")[line.new - 1] == line.text
            assert line.sign == "+" or before[file.path].split("\n")[line.old - 1] == line.text
