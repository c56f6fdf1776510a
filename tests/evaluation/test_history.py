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


def test_a_fix_is_reversed_without_its_tests_notes_or_message(project):
    project.commit({"lists.py": BUGGY}, "Add last")
    told = {"tests/test_lists.py": "def test_last(): ...\n", "CHANGELOG": "No IndexError\n", "AGENTS.md": "Use -1\n"}
    fix = project.commit({"lists.py": FIXED, **told}, f"{MESSAGE}\n\nSigned-off-by: test <test@example.invalid>")
    cases = mined(project)

    assert list(cases) == [f"bug-{fix[:12]}"], "the commit that brought the bug is not clean"
    (case,) = cases.values()
    assert [(str(*bug.at), bug.description) for bug in case.bugs] == [("lists.py:2", MESSAGE)]
    with open_case(case, "case") as snapshot:
        (file,) = snapshot.change.files
        assert [line.text for line in file.lines() if line.sign == "+"] == ["    return items[len(items)]"]
        assert snapshot.head.read("lists.py") == BUGGY
        assert not any(tree.exists(path) for tree in (snapshot.head, snapshot.trusted) for path in told)


def test_an_ordinary_commit_is_clean_and_loses_its_tests_too(project):
    commit = project.commit({"lists.py": FIXED, "test_lists.py": "pass\n"}, "Add a prefix helper")
    case = mined(project)[f"clean-{commit[:12]}"]
    assert (case.bugs, case.paths, case.head) == ((), ("lists.py",), commit)


def test_code_that_a_fix_added_is_missed_at_a_real_place(project):
    project.commit({"start.py": "x = 1\nclose(x)\n", "guärd file.py": "check()\n"}, "fix(io): close the file")
    (case,) = mined(project).values()
    assert [str(place) for place in case.bugs[0].at] == ["guärd file.py", "start.py:1"]
    with open_case(case, "case") as snapshot:
        assert [file.kind for file in snapshot.change.files] == ["deleted", "modified"]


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
    fixes = [project.commit({"start.py": f"x = {n}\n"}, f"Fix overflow {n}") for n in (2, 3)]
    (name,) = mined(project, "1")
    assert name == f"bug-{fixes[1][:12]}"
    file = project.path / f"cases/{name}.yaml"
    file.write_text(file.read_text().replace("Fix overflow 3", "The counter wraps around"))
    assert {case.bugs[0].description for case in mined(project).values()} == {
        "Fix overflow 2",
        "The counter wraps around",
    }


def test_a_key_in_a_message_is_not_copied(project, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "made-up-key-0123456789")
    project.commit({"start.py": "x = 2\n"}, "Fix login with made-up-key-0123456789")
    (case,) = mined(project).values()
    assert case.bugs[0].description.startswith("Fix login with [REDACTED")
