"""Which quotes show that code was added or removed, and for how long."""

import json
from difflib import unified_diff

import pytest

from reviewer.change.model import Change, FileChange, Hunk, Snapshot
from reviewer.config.settings import Config
from reviewer.panel.shown_code import reviewed_code
from reviewer.plan.planner import make_plan
from tests.builders import finding
from tests.fakes.scripted import MemoryTree


def plan(old, new):
    def change(path):
        lines = list(unified_diff(old.get(path, "").split("\n"), new.get(path, "").split("\n"), n=10**6))[3:]
        return FileChange(path=path, hunks=(Hunk(1, 1, "\n".join(lines)),), added=1)

    files = tuple(change(path) for path in old | new if old.get(path) != new.get(path))
    snapshot = Snapshot(Change(files=files, head="h"), MemoryTree(new), MemoryTree(), MemoryTree(old))
    return make_plan(snapshot, Config(), None, (), ())


def code(now, blocked=None):
    return reviewed_code(plan({}, now), lambda _: plan(blocked, now))


def evidence(path, blocked, now, quote):
    return code({path: now}, {path: blocked}).evidence(quote, finding(path=path), "")


def notebook(*cells):
    return json.dumps({"cells": [{"cell_type": kind, "source": [f"{text}\n"]} for kind, text in cells]}, indent=1)


@pytest.mark.parametrize("end", ["\n", "\r\n", ""])
@pytest.mark.parametrize(
    ("path", "comment"),
    [
        *((name, "//check(id)") for name in ("a.cs", "a.go", "a.tsx", "a.java", "a.rs", "a.h", "A.CS", "a.jsonc")),
        *((name, "/*\ncheck(id)\n*/") for name in ("a.cs", "a.go", "a.sql", "a.css", "schema.prisma")),
        *((name, "#check(id)") for name in ("a.yaml", "a.py", "a.tf", "Dockerfile", "requirements.txt", "bin/run")),
        *((name, "<!-- check(id) -->") for name in ("a.html", "a.csproj", "a.svelte")),
        ("a.sql", "--check(id)"),
        ("a.rs", "/// check(id)"),
        ("a.py", '"""\ncheck(id)\n"""'),
    ],
)
def test_a_comment_is_no_code_and_the_same_words_as_code_are(path, comment, end):
    old = "run(id)" + (end or "\n")
    assert not evidence(path, old, old + comment.replace("\n", end or "\n") + end, "check(id)")
    assert evidence(path, old, old + "check(id)" + end, "check(id)")


@pytest.mark.parametrize(
    ("path", "old", "new", "quote"),
    [
        ("ci.yaml", "run: |\n  make\n", "run: |\n  # it is checked\n  make\n", "it is checked"),
        ("a.py", 'q = """\nSELECT 1\n"""\n', 'q = """\n-- it is checked\nSELECT 1\n"""\n', "it is checked"),
        ("a.go", "run(id)\nstop()\n", "run(id)\r\nstop()\r\n", "run(id)"),
        ("a.go", "run(id, name)\n", "run(\n  id,\n  name)\n", "run(id, name)"),
        ("a.go", "run(id)\n", "    run( id )\n", "run(id)"),
        ("a.py", f'key = "ghp_{"a" * 36}"\n', f'key = "ghp_{"b" * 36}"\n', 'key = "[REDACTED:github-token]"'),
        (
            "a.ipynb",
            notebook(("code", "run(id)")),
            notebook(("markdown", "check(id)"), ("code", "run(id)")),
            "check(id)",
        ),
        ("a.ipynb", notebook(("code", "run(id)")), notebook(("code", "run(id)\n# check(id)")), "check(id)"),
    ],
    ids=["script", "query", "line ends", "wrapped", "spaced", "another secret", "text cell", "comment in a cell"],
)
def test_what_changes_no_code_is_no_evidence(path, old, new, quote):
    assert not evidence(path, old, new, quote)


@pytest.mark.parametrize(
    ("path", "old", "new", "quote"),
    [
        ("a.py", 'db.run(\n    """DELETE a"""\n)\n', 'db.run(\n    """DELETE a WHERE b"""\n)\n', "DELETE a WHERE b"),
        ("a.go", 'run("rm -r / tmp")\n', 'run("rm -r /tmp")\n', 'run("rm -r /tmp")'),
        ("a.py", "if a:\n    b()\npay(id)\n", "if a:\n    b()\n    pay(id)\n", "pay(id)"),
        ("a.go", "a()\nb()\npay(id)\ncheck(id)\n", "check(id)\na()\nb()\npay(id)\n", "check(id)"),
        ("a.go", "pay(total + 1)\nn = total + 1\n", "pay(total + 1)\nn = total\n", "n = total"),
        ("a.sh", "#!/bin/sh\n[[ a ]]\n", "#!/bin/bash\n[[ a ]]\n", "#!/bin/bash"),
        ("a.c", "int a;\n", "# include <limits.h>\nint a;\n", "# include <limits.h>"),
        ("a.py", f'key = "ghp_{"a" * 36}"\n', "key = env.KEY\n", 'key = "[REDACTED:github-token]"'),
        ("a.ipynb", notebook(("code", "run(id)")), notebook(("markdown", "It's"), ("code", "check(id)")), "check(id)"),
    ],
    ids=["long string", "space in a string", "indent", "order", "shorter", "shell", "include", "secret", "cell"],
)
def test_a_real_fix_is_evidence_until_it_is_taken_back(path, old, new, quote):
    digest = evidence(path, old, new, quote)
    assert (code({path: new}).holds(digest), code({path: old}).holds(digest)) == (True, False)


def test_evidence_is_found_among_many_equal_lines():
    old = "".join(f"func f{n}() {{\n  if err != nil {{\n    return err\n  }}\n}}\n" for n in range(3_000))
    new = f"check(id)\n{old}done()\n"
    assert evidence("a.go", old, new, "check(id)") and not evidence("a.go", old, new, "return err")


def test_evidence_follows_a_file_that_is_gone():
    kept = {"a.py": "run(id)\n"}
    added = code(kept | {"b.py": "check(id)\n"}, kept).evidence("check(id)", finding(), "")
    removed = code(kept, kept | {"b.py": "check(id)\n"}).evidence("check(id)", finding(), "")
    without, moved = code(kept), code(kept | {"c.py": "check(id)\n"})
    assert [each.holds(digest) for each in (without, moved) for digest in (added, removed)] == [
        False,
        True,
        True,
        False,
    ]


def test_prose_wins_no_appeal_about_code():
    now = code({"a.py": "run(id)\n", "README.md": "Every id is checked.\n"})
    found = [bool(now.standing("id is checked", finding(path=path), ["README.md"])) for path in ("a.py", "README.md")]
    assert found == [False, True]
