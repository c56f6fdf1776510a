import subprocess
import sys

import pytest

import reviewer


def test_merge_needs_only_descriptions_and_puts_the_most_agreed_first():
    groups = reviewer.merge(
        {
            "claude": [{"description": "The retry loop never ends, however long the server stays down."}],
            "gpt": iter([{"description": "SQL injection in the search query"}]),
            "gemini": [{"description": "The search query is open to SQL injection", "line": "7", "unknown": 1}],
            "silent": [],
        }
    )
    assert [(group.agreement, [source.reviewer for source in group.sources]) for group in groups] == [
        (2, ["gemini", "gpt"]),
        (1, ["claude"]),
    ]
    assert groups[0].description == "The search query is open to SQL injection"


@pytest.mark.parametrize(
    ("given", "error", "message"),
    [
        ([{"description": "x"}], TypeError, "mapping from each reviewer's name"),
        ({"gpt": {"findings": []}}, TypeError, "findings of gpt must be a list"),
        ({"gpt": None}, TypeError, "findings of gpt must be a list"),
        ({"gpt": ["a bug"]}, TypeError, "finding of gpt must be a mapping"),
        ({"gpt": [{"path": "a.py"}]}, ValueError, "finding of gpt has no description"),
    ],
)
def test_merge_refuses_what_it_cannot_read_rather_than_drop_it(given, error, message):
    with pytest.raises(error, match=message):
        reviewer.merge(given)


def test_the_interface_is_merge_alone():
    assert reviewer.__all__ == ["merge"]
    assert not hasattr(reviewer, "marge")


def test_importing_the_package_imports_nothing_else():
    code = "import sys; before = set(sys.modules); import reviewer; print(*set(sys.modules) - before)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["reviewer"]
