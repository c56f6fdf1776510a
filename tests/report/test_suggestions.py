"""A suggestion that one click commits must leave the file whole."""

import pytest

from reviewer.change.model import FileChange, Hunk
from reviewer.github.anchors import find_anchor
from tests.builders import finding
from tests.fakes.scripted import MemoryTree

FILES = {
    "a.py": "def total(order):\n    if order:\n        rows = order.rows\n    return sum(rows)\n",
    "crlf.py": "def total(order):\r\n    if order:\r\n        rows = order.rows\r\n    return sum(rows)\r\n",
    "newer.py": "type Rows = list[int]\ndef total(order):\n    return sum(order.rows)\n",
    "a.go": "package a\n\nfunc Total(rows []int) int {\n\treturn rows[0]\n}\n",
    "a.js": "function total(rows) {\n  if (rows) {\n    return rows[0];\n  }\n}\n",
    "faulty.c": "int f(void) {\n  return 1;\n}\n\nint g(void) { return 2 }\n",
    "a.yml": "steps:\n  - run: make\nname: build\n",
    "a.json": '{\n  "a": 1,\n  "b": 2\n}\n',
    "Makefile": "CC = cc\nall:\n\tcc main.c\n",
    "a.md": "# Use\n```sh\nmake\n```\n",
}


def offered(path, line, suggestion, lines=1, tree=MemoryTree(FILES)):  # noqa: B008
    """The diff shows nothing but the quoted lines."""
    quoted = FILES[path].split("\n")[line - 1 : line - 1 + lines]
    file = FileChange(path=path, hunks=(Hunk(line, line, "\n".join(f"+{text}" for text in quoted)),))
    said = finding(path=path, line=line, quote="\n".join(quoted), suggestion=suggestion)
    return find_anchor(said, file, tree).suggestion


@pytest.mark.parametrize(
    ("path", "line", "suggestion"),
    [
        ("a.py", 4, "    if not rows:\n        return 0\n\n    return sum(rows)"),
        ("a.py", 2, "    if order is not None:"),
        ("newer.py", 3, "    return sum(order.rows or [])"),
        ("a.go", 4, "\tif len(rows) == 0 {\n\t\treturn 0\n\t}\n\treturn rows[0]"),
        ("a.js", 2, "  if (rows.length) {"),
        ("faulty.c", 2, "  return 0;"),
        ("a.yml", 2, "  - run: make test\n  - run: make"),
        ("a.json", 2, '  "a": 3,'),
        ("Makefile", 3, "\t$(CC) main.c"),
    ],
)
def test_one_that_fits_is_offered(path, line, suggestion):
    assert offered(path, line, suggestion) == suggestion


@pytest.mark.parametrize(
    "suggestion", ["```python\n    return 0\n```", "````suggestion\r\n    return 0\r\n````\r\n", "    return 0\r\n"]
)
@pytest.mark.parametrize("path", ["a.py", "crlf.py"])
def test_a_fence_around_it_and_carriage_returns_are_taken_off(path, suggestion):
    assert offered(path, 4, suggestion) == "    return 0"


def test_a_fence_that_is_part_of_the_text_stays():
    assert offered("a.md", 2, "```sh\nmake all\n```", lines=3) == "```sh\nmake all\n```"


@pytest.mark.parametrize(
    ("path", "line", "suggestion"),
    [
        ("a.py", 4, "return 0"),
        ("a.py", 4, "```python\nreturn 0\n```"),
        ("a.py", 4, "    rows = rows or []\nprint(rows)"),
        ("a.py", 4, "        return 0"),
        ("a.py", 4, "\treturn 0"),
        ("a.py", 4, "    rows = []\n        return 0"),
        ("a.py", 4, "    if not rows:\n    return 0"),
        ("a.py", 4, "    return sum(rows"),
        ("a.py", 4, "    return await sum(rows)"),
        ("a.py", 3, "        continue"),
        ("a.py", 4, "    check(rows)\n    # ... the rest as before"),
        ("a.py", 2, "    check(order)"),
        ("a.py", 3, "        # nothing to do"),
        ("newer.py", 3, "    return sum(order.rows"),
        ("a.go", 4, "    return 0"),
        ("a.go", 4, "\tif len(rows) == 0 {\n\t    return 0\n\t}"),
        ("a.go", 4, "\treturn 0\n}"),
        ("a.js", 2, "  if (rows) { check(rows); }"),
        ("a.js", 3, "    Check the length first."),
        ("faulty.c", 2, "  return (1;"),
        ("a.yml", 3, "name: a: b"),
        ("a.json", 2, '  "a": 3'),
        ("Makefile", 3, "    cc main.c"),
        ("Makefile", 1, "CC = caf\ufffd"),
        ("Makefile", 1, "+CC = gcc"),
        ("Makefile", 1, "1 +CC = gcc"),
        ("Makefile", 1, "1: CC = gcc"),
        ("Makefile", 1, "-CC = cc\n+CC = gcc"),
        ("Makefile", 1, "`CC = gcc`"),
        ("Makefile", 1, "Use this:\n```make\nCC = gcc\n```"),
        ("Makefile", 1, "```make\nCC = gcc"),
        ("Makefile", 1, "CC = gcc\rLD = ld"),
    ],
)
def test_one_that_would_break_the_file_is_not(path, line, suggestion):
    assert offered(path, line, suggestion) is None


@pytest.mark.parametrize("tree", [None, MemoryTree()])
def test_without_the_file_the_hunk_is_checked(tree):
    assert offered("a.js", 3, "    return rows[1];", tree=tree) == "    return rows[1];"
    assert offered("a.js", 3, "    return rows[1;", tree=tree) is None


def test_one_that_reaches_past_the_hunk_is_not_offered():
    file = FileChange(path="a.py", hunks=(Hunk(2, 2, "+    if order:"),))
    said = finding(line=2, quote="    if order:\n        rows = order.rows", suggestion="    rows = []")
    assert find_anchor(said, file, MemoryTree(FILES)).suggestion is None


@pytest.mark.parametrize(
    ("fields", "suggestion"), [({}, "b"), ({"path": "n.ipynb"}, None), ({"undecodable": "hash"}, None)]
)
def test_none_is_offered_for_a_file_that_models_saw_in_another_form(fields, suggestion):
    file = FileChange(**{"path": "a.txt", "hunks": (Hunk(1, 1, "+a"),)} | fields)
    assert find_anchor(finding(line=1, quote="a", suggestion="b"), file).suggestion == suggestion


def test_none_is_offered_in_a_file_too_large_to_check():
    assert offered("a.js", 3, "    return rows[1;", tree=MemoryTree({"a.js": FILES["a.js"] + "\n" * 10**6})) is None
