import pytest

from reviewer.change.model import FileChange, Hunk
from reviewer.github.anchors import find_anchor
from tests.builders import finding

FILE = FileChange(
    path="shop/orders.py",
    hunks=(
        Hunk(7, 7, " def total(order):\n-    return 0\n+    rows = order.rows\r\n+    return sum(rows)\n "),
        Hunk(30, 31, " a\n+b"),
    ),
)


@pytest.mark.parametrize(
    ("line", "end_line", "expected"),
    [
        (8, None, {"line": 8}),
        (8, 8, {"line": 8}),
        (8, 3, {"line": 8}),
        (8, 9, {"start_line": 8, "start_side": "RIGHT", "line": 9}),
        (8, 32, {"start_line": 8, "start_side": "RIGHT", "line": 10}),
        (10, 32, {"line": 10}),
    ],
)
def test_a_range_stays_in_its_hunk_and_starts_before_it_ends(line, end_line, expected):
    anchor = find_anchor(finding(line=line, end_line=end_line), FILE)
    assert anchor.as_json() == {"path": "shop/orders.py", "side": "RIGHT", **expected}


@pytest.mark.parametrize("line", [None, 0, 6, 11, 108])
def test_a_line_outside_the_diff_has_no_anchor(line):
    assert find_anchor(finding(line=line), FILE) is None


@pytest.mark.parametrize(
    ("quote", "suggestion", "end"),
    [
        ("    rows = order.rows", "    rows = order.rows or []", 8),
        ("rows = order.rows", "    rows = order.rows or []", 8),
        ("    rows = order.rows\n    return sum(rows)\n", "    return order.total", 9),
    ],
)
def test_a_suggestion_replaces_exactly_the_quoted_lines(quote, suggestion, end):
    anchor = find_anchor(finding(line=8, end_line=10, quote=quote, suggestion=suggestion), FILE)
    assert (anchor.start, anchor.end, anchor.suggestion) == (8, end, suggestion)


@pytest.mark.parametrize(
    ("quote", "suggestion"),
    [
        ("order.rows", "    order.rows or []"),
        ("rows = order.rows", "rows = order.rows or []"),
        ("    rows = order.rows", "    rows = order.rows"),
        ("    rows = order.rows", ""),
        ("    rows = order.rows", "    key = '[REDACTED:token]'"),
        ("    rows = order.rows", "    rows = []  # \u202e"),
        ("    rows = order.rows\n    return sum(rows)\n\nmore", "    pass"),
        ("", "    pass"),
    ],
)
def test_a_suggestion_that_would_damage_the_code_is_not_offered(quote, suggestion):
    assert find_anchor(finding(line=8, quote=quote, suggestion=suggestion), FILE).suggestion is None
