import subprocess
from pathlib import Path

import pytest

from reviewer.change.git import Git
from reviewer.change.model import FileChange, Hunk
from reviewer.change.sources import from_patch, from_refs
from reviewer.change.trees import DirectoryTree
from reviewer.errors import InputError
from reviewer.panel.static.review import review_statically
from reviewer.panel.static.rules import RUFF_RULES
from tests.secret_samples import BEGIN, END, TOKEN, key_lines, noise

CONFLICT = "\n".join(["<" * 7 + " HEAD", "a", "=" * 7, "b", ">" * 7 + " topic\n"])
SHELL = "import subprocess\ndef run(name):\n    subprocess.run('ls ' + name, shell=True)"


@pytest.fixture
def review(repo):
    def run(after, before=None):
        base = repo.commit(before)
        snapshot = from_refs(Git(repo.path), base, repo.commit(after))
        return review_statically(snapshot.change.files, snapshot.head)

    return run


def places(claims):
    return [(claim.path, claim.line, claim.priority) for claim in claims]


def test_the_example_patch(tmp_path):
    snapshot = from_patch((Path(__file__).parents[3] / "examples/buggy.patch").read_bytes(), tmp_path, "")
    claims = review_statically(snapshot.change.files, snapshot.head)
    assert [(claim.reviewer, claim.line, claim.priority, claim.title) for claim in claims] == [
        ("static", 19, "P1", "SQL built from strings"),
        ("static", 28, "P2", "HTTP request without a timeout"),
        ("static", 34, "P1", "Undefined name"),
    ]
    assert claims[2].quote.startswith("log.error(")


def test_secrets_are_reported_and_never_repeated(review):
    key, password = key_lines(), noise(20)
    claims = review(
        {
            "a.py": f"x = 1\nheaders = {{'{TOKEN}': 1, '{TOKEN}': 2}}\n",
            "b.js": f"const password = '{password}'\n",
            "c.pem": "\n".join([BEGIN, *key, END]),
            "tests/test_a.py": f"a = '{TOKEN}'\npassword = '{password}'\n",
        }
    )
    assert places(claims) == [
        *[("a.py", 2, "P0"), ("a.py", 2, "P2"), ("b.js", 1, "P2")],
        *[("c.pem", 2, "P0"), ("tests/test_a.py", 1, "P2")],
    ]
    assert not any(secret in repr(claims) for secret in (TOKEN[4:], password, *key))


def test_placeholders_and_local_passwords_are_not_reported(review):
    lines = ["AKIA" + "IOSFODNN7EXAMPLE", "ghp_" + "x" * 36, "mysql://app:" + "hunter2@localhost/a", BEGIN]
    assert review({"setup.sh": "\n".join(lines), ".env": "HOST=db.internal\nAPI_KEY=your-key\n"}) == ()


def test_conflict_markers(review):
    claims = review({"a.js": CONFLICT * 2, "b.js": "a\n" + ">" * 7 + " x\n", "c.md": CONFLICT, "d.rst": "a\n=======\n"})
    assert places(claims) == [("a.js", 1, "P1"), ("a.js", 6, "P1"), ("b.js", 2, "P1"), ("c.md", 1, "P2")]


def test_bidirectional_characters(review):
    claims = review({"a.js": "ok\n/* \u2066 */ admin()\n", "he.json": '"\u2067מלך\u2069"\n', "x.json": '"\u202e"\n'})
    assert places(claims) == [("a.js", 2, "P1"), ("x.json", 1, "P1")]
    assert claims[0].quote == "/* <U+2066> */ admin()"


def test_only_added_lines_count(review):
    old = f"a = '{TOKEN}'  # \u202e\nprint(old_name)\n"
    claims = review({"a.py": old + "print(new_name)\nprint(new_name)\n", "b.py": None}, {"a.py": old, "b.py": SHELL})
    assert places(claims) == [("a.py", 3, "P1")]


def test_an_added_line_inside_an_old_statement_counts(review):
    before = "def f(db, a):\n    db.execute(\n        'SELECT a FROM b '\n        'WHERE c = 1'\n    )\n"
    assert places(review({"a.py": before.replace("'WHERE c = 1'", "f'WHERE c = {a}'")}, {"a.py": before})) == [
        ("a.py", 4, "P1")
    ]


def test_it_is_quiet(review):
    after = {
        "style.py": "import os, subprocess\nl=1\nassert l\nsubprocess.run('ls', shell=True)\nprint(_('a'))\n",
        "modern.py": "type Pair[T] = tuple[T, T]\n",
        "injected.py": "Program('a')\nProgram('b')\n",
        "tests/test_a.py": SHELL,
    }
    assert review(after, {"injected.py": "Program('a')\n"}) == ()


def test_a_mutable_default_counts_only_if_it_is_changed(review):
    after = {"a.py": "def f(seen=[]):\n    seen.append(1)\n", "b.py": "def f(seen=[]):\n    return len(seen)\n"}
    assert places(review(after)) == [("a.py", 1, "P2")]


def test_a_syntax_error_is_reported_once(review):
    assert places(review({"a.py": "x = 1\ndef f(:\n  ]]\n"})) == [("a.py", 2, "P1")]


def test_lines_are_numbered_as_git_numbers_them(review):
    before = b"\xef\xbb\xbfa = 1\r\nb = 2\rc = 3\r\n\x0c\r\n"
    assert places(review({"a.py": before + b"print(d)\r\n"}, {"a.py": before})) == [("a.py", 4, "P1")]


def test_the_change_cannot_switch_checks_off(review, repo, monkeypatch):
    monkeypatch.chdir(repo.path)
    monkeypatch.setenv("RUFF_OUTPUT_FILE", str(repo.path / "out"))
    claims = review(
        {
            "ruff.toml": "exclude = ['*.py']\n",
            ".gitignore": "*.py\n",
            "--fix.py": f"# ruff: noqa\n{SHELL}  # noqa\n",
            "meant.py": f"{SHELL}  # noqa: S602\n",
        }
    )
    assert places(claims) == [("--fix.py", 4, "P1"), ("meant.py", 3, "P2")]
    assert repo.git("status", "--short", "--ignored") == ""


def test_one_ruff_process_needs_no_path_and_sees_none_of_the_names(tmp_path, monkeypatch):
    files = [FileChange(path=f"../{name}.py", kind="added", hunks=(Hunk(1, 1, "+print(a)"),)) for name in "xyz"]
    seen, run = [], subprocess.run

    def watch(command, **options):
        seen.append(sorted(path.name for path in Path(options["cwd"]).iterdir()))
        return run(command, **options)

    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(subprocess, "run", watch)
    assert [claim.path for claim in review_statically(files, DirectoryTree(tmp_path))] == [file.path for file in files]
    assert seen == [["0.py", "1.py", "2.py"]]


def test_a_file_that_is_not_the_patchs_is_not_judged(tmp_path):
    (tmp_path / "a.py").write_text("print(unrelated)\n")
    file = FileChange(path="a.py", hunks=(Hunk(1, 1, "-print(1)\n+print(2)"),))
    assert review_statically([file], DirectoryTree(tmp_path)) == ()


def test_a_ruff_that_fails_is_never_no_findings(review, monkeypatch):
    monkeypatch.setattr("reviewer.panel.static.python.find_ruff_bin", lambda: "false")
    with pytest.raises(InputError, match="Ruff could not check"):
        review({"a.py": "x = 1\n"})


def test_severities_lie_in_their_priorities_bands():
    bands = {"P1": (7, 8.9), "P2": (4, 6.9)}
    for rule in (*RUFF_RULES.values(), *(rule.doubted() for rule in RUFF_RULES.values())):
        assert bands[rule.priority][0] <= rule.severity <= bands[rule.priority][1], rule.title
