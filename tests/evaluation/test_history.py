import pytest

from reviewer.cli.main import main
from reviewer.evaluation.cases import parse_case
from reviewer.evaluation.snapshots import open_case

BUGGY = "def last(items):\n    return items[len(items)]\n"
FIXED = "def last(items):\n    return items[-1]\n"
MESSAGE = "Fix IndexError in last\n\nThe index was one past the end."


@pytest.fixture
def project(repo, monkeypatch):
    repo.commit({"start.py": "x = 1\n"}, "Start")
    monkeypatch.chdir(repo.path)
    return repo


def mined(project, *flags):
    assert main(["eval", "cases", "--from-history", *flags]) == 0
    files = sorted((project.path / "cases").iterdir())
    return {file.stem: parse_case(file.read_text(encoding="utf-8"), file.name) for file in files}


def bugs(project, *flags):
    """The places of each case's bugs, by the commit that it blames."""
    cases = mined(project, *flags).values()
    return {case.head: [str(place) for bug in case.bugs for place in bug.at] for case in cases if case.bugs}


def test_the_case_is_the_commit_that_wrote_the_line_and_nothing_in_it_tells_of_the_fix(project):
    start = project.git("rev-parse", "HEAD")
    culprit = project.commit({"lists.py": BUGGY, "start.py": "x = 2\n"}, "Add last")
    later = project.commit({"lists.py": "def first(items):\n    return items[0]\n\n\n" + BUGGY}, "Add first")
    told = {"tests/test_lists.py": "def test_last(): ...\n", "CHANGELOG": "No IndexError\n", "AGENTS.md": "Use -1\n"}
    code = "def first(items):\n    return items[0]\n\n\n" + FIXED
    fix = project.commit({"lists.py": code, **told}, f"{MESSAGE}\n\nSigned-off-by: test <test@example.invalid>")
    cases = mined(project)

    assert list(cases) == [f"bug-{culprit[:12]}", f"clean-{later[:12]}"]
    case = cases[f"bug-{culprit[:12]}"]
    assert (case.base, case.head) == (start, culprit)
    assert [(str(*bug.at), bug.description) for bug in case.bugs] == [("lists.py:2", MESSAGE)]
    assert f"git show {fix[:12]}" in (project.path / f"cases/bug-{culprit[:12]}.yaml").read_text()
    with open_case(case, "case") as snapshot:
        assert [file.path for file in snapshot.change.files] == ["lists.py", "start.py"]
        assert snapshot.head.read("lists.py") == BUGGY
        assert not any(tree.exists(path) for tree in (snapshot.head, snapshot.trusted) for path in told)


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("lists.py", BUGGY.replace("    ", "\t")),
        ("lists.py", BUGGY.replace(")]", ")]  # the last one")),
        ("lists.py", BUGGY.replace("[len(items)]", "[\n        len(items),\n    ]")),
        ("lists.py", BUGGY.replace("return ", "return items and ")),
        ("my lïsts.py", BUGGY),
    ],
    ids=["indented", "commented", "wrapped", "edited elsewhere", "renamed"],
)
def test_blame_looks_past_a_commit_that_did_not_write_what_the_fix_took_out(project, path, code):
    culprit = project.commit({"lists.py": BUGGY}, "Add last")
    project.commit({"lists.py": None} | {path: code}, "Tidy up")
    project.commit({path: code.replace("len(items)", "-1")}, MESSAGE)
    assert bugs(project) == {culprit: ["lists.py:2"]}


def test_blame_follows_code_into_another_file(project):
    body = "def last(items):\n    assert isinstance(items, collections.abc.Sequence)\n    return items[len(items)]\n"
    culprit = project.commit({"start.py": "x = 1\n" + body}, "Add last")
    project.commit({"start.py": "x = 1\n", "lists.py": "y = 2\n" * 9 + body}, "Move last")
    project.commit({"lists.py": "y = 2\n" * 9 + body.replace("len(items)", "-1")}, MESSAGE)
    assert bugs(project) == {culprit: ["start.py:4"]}


def test_of_several_commits_the_one_that_wrote_most_of_the_lines_is_blamed(project):
    culprit = project.commit({"a.py": "low = 1\nhigh = 9\n"}, "Add limits")
    project.commit({"a.py": "low = 1\nhigh = 9\nprint(low)\n"}, "Show them")
    project.commit({"a.py": "low = 0\nhigh = 8\n"}, "Fix the limits")
    assert bugs(project) == {culprit: ["a.py:1-2"]}


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("a.py", "x = 1  # on\n", "x = 1  # one\n"),
        ("a.py", 'def f():\n    """Does\n    a thing."""\n', 'def f():\n    """Does\n    nothing."""\n'),
        ("a.c", "/* Does\n   a thing. */\nint x;\n", "/* Does\n   nothing. */\nint x;\n"),
        ("a.js", "f('a',b)\n", 'f(\n  "a",\n  b,\n);\n'),
        ("a.py", "x = 1\ny = 2\nz = 3\n", "y = 2\nz = 3\nx = 1\n"),
        ("tests/test_a.py", "assert x == 1\n", "assert x == 2\n"),
        ("docs/conf.py", "theme = 1\n", "theme = 2\n"),
    ],
)
def test_a_fix_that_changes_no_behaviour_has_no_bug(project, path, before, after):
    project.commit({"other.py": "x = 1\n"}, "Add other")
    project.commit({path: before}, "Add it")
    project.commit({path: after}, "Fix the bug")
    assert bugs(project) == {}


def test_a_named_commit_wins_over_blame_even_when_the_fix_is_in_another_file(project):
    blamed = project.commit({"cart.py": "total = price(item)\n"}, "Add the cart")
    culprit = project.commit({"start.py": "x = 1\nUNIT = 'cents'\n"}, "Count in cents")
    project.commit({"cart.py": "total = price(item) / 100\n"}, f"Show euros again\n\nRegression from {culprit[:8]}")
    assert bugs(project) == {culprit: ["start.py:2"]}
    assert {case.head for case in mined(project).values() if not case.bugs} == {blamed}


@pytest.mark.parametrize("is_named", [True, False])
def test_a_fix_that_only_adds_code_needs_a_name_and_leaves_the_commit_not_clean(project, is_named):
    other = project.commit({"other.py": "x = 1\n"}, "Add other")
    culprit = project.commit({"a.py": "x = 1\nfile = open(x)\nread(file)\n"}, "Read it")
    trailer = f"Fixes: {culprit[:7]}" if is_named else ""
    project.commit({"a.py": "x = 1\nfile = open(x)\nread(file)\nclose(file)\n"}, f"Fix a leak\n\n{trailer}")
    assert bugs(project) == ({culprit: ["a.py:3"]} if is_named else {})
    assert [case.head for case in mined(project).values() if not case.bugs] == [other]


def test_a_revert_blames_what_it_reverts(project):
    culprit = project.commit({"lists.py": BUGGY}, "Add last")
    project.git("revert", "--no-edit", culprit)
    assert bugs(project) == {culprit: ["lists.py:1-2"]}


@pytest.mark.parametrize("is_squashed", [True, False])
def test_a_pull_request_is_found_by_its_number(project, is_squashed):
    start = project.git("rev-parse", "HEAD")
    if is_squashed:
        project.commit({"lists.py": "# Lists.\n" + BUGGY}, "Add last (#12)")
    else:
        project.git("switch", "-q", "-c", "lists")
        project.commit({"lists.py": BUGGY}, "Add last")
        project.commit({"lists.py": "# Lists.\n" + BUGGY}, "Add a title")
        project.git("switch", "-q", "main")
        project.git("merge", "-q", "--no-ff", "lists", "-m", "Merge pull request #12 from acme/lists")
    culprit = project.git("rev-parse", "HEAD")
    other = project.commit({"start.py": "x = 2\n"}, "Use two (#123)")
    project.commit({"lists.py": "# Lists.\n" + FIXED}, "Return the last item (#130)\n\nRegression in #12. Fixes #123")
    assert bugs(project) == {culprit: ["lists.py:3"]}
    assert {(case.base, case.head) for case in mined(project).values()} == {(start, culprit), (culprit, other)}


def test_a_name_that_is_not_of_an_earlier_commit_yields_to_blame(project):
    culprit = project.commit({"lists.py": BUGGY}, "Add last")
    project.git("switch", "-q", "-c", "other")
    stranger = project.commit({"start.py": "x = 2\n"}, "Use two")
    project.git("switch", "-q", "main")
    project.commit({"lists.py": FIXED}, f"{MESSAGE}\n\nFixes: 0123456789ab\nIntroduced in {stranger}")
    assert bugs(project) == {culprit: ["lists.py:2"]}


def test_two_fixes_of_one_commit_make_one_case_with_two_bugs(project):
    culprit = project.commit({"a.py": "low = 1\nstep = 2\nhigh = 9\n"}, "Add limits")
    project.commit({"a.py": "low = 0\nstep = 2\nhigh = 9\n"}, "Fix the lower limit")
    project.commit({"a.py": "low = 0\nstep = 2\nhigh = 8\n"}, "Fix the upper limit")
    assert bugs(project) == {culprit: ["a.py:3", "a.py:1"]}


def test_files_that_git_takes_for_binary_or_cannot_name_do_not_stop_the_search(project):
    culprit = project.commit({"wide.py": BUGGY.encode("utf-16")}, "Add last")
    project.commit({"wide.py": FIXED.encode("utf-16")}, MESSAGE)
    project.commit({"caf\udce9.py": BUGGY}, "Add it again")
    project.commit({"caf\udce9.py": FIXED}, MESSAGE)
    assert bugs(project) == {culprit: ["wide.py:2"]}


def test_the_surest_bugs_come_first(project):
    added = [project.commit({f"{name}.py": f"{name} = 1\n"}, f"Add {name}") for name in "abc"]
    for name, message in zip("abc", (f"Fix a\n\nFixes: {added[0]}", "Fix a crash in b", "Fix c"), strict=True):
        project.commit({f"{name}.py": f"{name} = 2\n"}, message)
    assert [set(bugs(project, most)) for most in "12"] == [set(added[:1]), set(added[:2])]


def test_the_edge_of_a_shallow_clone_is_blamed_for_nothing(project, tmp_path, monkeypatch):
    project.commit({"lists.py": BUGGY}, "Add last")
    project.commit({"start.py": "x = 2\n"}, "Use two")
    clean = project.commit({"start.py": "x = 3\n"}, "Use three")
    project.commit({"lists.py": FIXED}, MESSAGE)
    project.git(
        "clone", "-q", "--depth=3", "-c", "blame.ignoreRevsFile=missing", project.path.as_uri(), tmp_path / "clone"
    )
    project.path = tmp_path / "clone"
    monkeypatch.chdir(project.path)
    assert list(mined(project)) == [f"clean-{clean[:12]}"]


def test_an_ordinary_commit_is_clean_and_loses_its_tests_too(project):
    commit = project.commit({"lists.py": FIXED, "test_lists.py": "pass\n"}, "Add a prefix helper")
    case = mined(project)[f"clean-{commit[:12]}"]
    assert (case.bugs, case.paths, case.head) == ((), ("lists.py",), commit)


def test_what_is_no_small_change_to_code_makes_no_case(project, capsys):
    project.commit({"start.py": "x = 2\n"}, "Fix a typo")
    project.commit({"start.py": "x = 3\n"}, "fix(ci): pin the runner")
    project.commit({"start.py": "x = 4\n"}, "Use four\n\nFixes the overflow.")
    project.commit({"README.md": "Hello\n", "package-lock.json": "{}\n"}, "Fix the crash")
    project.commit({"settings.toml": "a = 1\n"}, "Add settings")
    project.commit({"large.py": "x = 1\n" * 200}, "Fix everything")
    project.git("commit", "-q", "--allow-empty", "--allow-empty-message", "-m", "")
    assert main(["eval", "cases", "--from-history"]) == 2
    assert "small change to code" in capsys.readouterr().err
    assert not (project.path / "cases").exists()


def test_the_newest_are_taken_and_a_corrected_case_is_kept(project):
    commits = [project.commit({"start.py": f"x = {n}\n"}, f"Fix overflow {n}") for n in (2, 3, 4)]
    (name,) = mined(project, "1")
    assert name == f"bug-{commits[1][:12]}"
    file = project.path / f"cases/{name}.yaml"
    file.write_text(file.read_text().replace("Fix overflow 4", "The counter wraps around"))
    assert {case.bugs[0].description for case in mined(project).values()} == {
        "Fix overflow 3",
        "The counter wraps around",
    }


def test_a_key_in_a_message_is_not_copied(project, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "made-up-key-0123456789")
    project.commit({"start.py": "x = 2\n"}, "Use two")
    project.commit({"start.py": "x = 3\n"}, "Fix login with made-up-key-0123456789")
    (case,) = mined(project).values()
    assert case.bugs[0].description.startswith("Fix login with [REDACTED")
