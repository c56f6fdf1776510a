"""Gates by path, regressions, and which rulings are worth a call."""

import pytest

from tests.fakes.scripted import CONFIRMED, ORDERS, UNSURE, Scripted, by_name, injection, reply, said

PATHS = """
gate:
  paths:
    - {paths: ["*.py"], priority: P0}
    - {paths: [payments/], priority: P2}
    - {paths: [labs/], priority: none}
    - {paths: [labs/live/]}
    - {paths: [api/], regressions: true}
    - {paths: [core/], score: 4}
"""


def review(folder, ruling=UNSURE, *, by=("claude",), config=PATHS, **fields):
    path = f"{folder}/orders.py"
    script = Scripted(by_name(ruling, **dict.fromkeys(by, reply(said(path=path, **fields)))))
    return script.review({path: ORDERS}, config)


@pytest.mark.parametrize(
    ("folder", "ruling", "fields", "rule", "entry"),
    [
        ("shop", CONFIRMED, {}, None, None),
        ("shop", UNSURE, {"priority": "P0"}, "p0", 0),
        ("payments", CONFIRMED, {"priority": "P2"}, "p2", 1),
        ("payments", UNSURE, {"priority": "P2", "by": ("claude", "gpt")}, "p2", 1),
        ("payments", UNSURE, {"priority": "P2"}, None, None),
        ("payments", CONFIRMED, {"priority": "P3"}, None, None),
        ("labs", CONFIRMED, {"priority": "P0", "severity": 10, "confidence": 10}, None, None),
        ("labs/live", CONFIRMED, {}, "p1", 3),
        ("api", CONFIRMED, {"priority": "P2", "regression": True}, "regression", 4),
        ("api", UNSURE, {"priority": "P2", "regression": True, "by": ("claude", "gpt")}, None, None),
        ("api", CONFIRMED, {"priority": "P2", "regression": True, "by": ("claude", "gpt")}, "regression", 4),
        ("api", CONFIRMED, {"priority": "P2"}, None, None),
        ("shop", CONFIRMED, {"priority": "P2", "regression": True}, None, None),
        ("core", UNSURE, {}, "score", 5),
    ],
)
def test_the_last_entry_that_matches_decides_and_is_named(folder, ruling, fields, rule, entry):
    gate = review(folder, ruling, **fields).gate
    assert [block.rule for block in gate.blocks[:1]] == ([rule] if rule else [])
    assert gate.outcome == ("blocked" if rule else "pass")
    assert (f"gate.paths[{entry}]" in gate.reason) == bool(rule)


@pytest.mark.parametrize(
    ("folder", "fields", "outcome"),
    [
        ("payments", {"priority": "P2"}, "incomplete"),
        ("api", {"priority": "P2", "regression": True}, "incomplete"),
        ("api", {"priority": "P2"}, "pass"),
        ("shop", {}, "pass"),
        ("labs", {}, "pass"),
    ],
)
def test_a_finding_that_would_block_if_confirmed_needs_its_ruling(folder, fields, outcome):
    assert review(folder, ("server",), **fields).outcome == outcome


def test_a_confirmed_regression_blocks_in_score_mode_too():
    config = "gate: {mode: score, regressions: true}"
    assert review("shop", CONFIRMED, config=config, priority="P2", severity=4, regression=True).outcome == "blocked"


def test_a_finding_without_a_file_is_held_to_the_strictest_gate_in_the_change():
    script = Scripted(by_name(claude=reply(injection(path=None, quote=""))))
    lab, shop = {"labs/a.py": "A = 1\n"}, {"shop/b.py": "B = 1\n"}
    assert [script.review(files, PATHS).outcome for files in (lab, lab | shop)] == ["pass", "blocked"]


def test_a_quorum_holds_for_its_own_files_only():
    config = "gate: {paths: [{paths: [payments/], quorum: 3}]}"
    script = Scripted(by_name(gemini=("refused",)))
    report = script.review({"payments/a.py": "A = 1\n", "shop/b.py": "B = 1\n"}, config)
    assert [(file.path, file.status) for file in report.files] == [
        ("payments/a.py", "failed"),
        ("shop/b.py", "reviewed"),
    ]
    assert (report.outcome, script.review({"shop/b.py": "B = 1\n"}, config).outcome) == ("incomplete", "pass")


@pytest.mark.parametrize(
    ("fields", "is_asked"),
    [
        ({}, True),
        ({"priority": "P2"}, True),
        ({"priority": "P0"}, True),
        ({"priority": "P3"}, False),
        ({"priority": "P0", "category": "security"}, False),
        ({"by": ("claude", "gpt")}, False),
        ({"by": ("claude", "gpt"), "priority": "P2"}, False),
    ],
)
def test_the_validator_is_asked_only_if_its_ruling_can_change_something(fields, is_asked):
    assert (review("shop", config="", **fields).findings[0].ruling is not None) == is_asked
