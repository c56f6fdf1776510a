from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewer.chairman.findings import Ruling
from reviewer.config.settings import Gate
from reviewer.terms import LENSES, PRIORITIES
from reviewer.verdict.decision import Block, Gap, Grounds
from reviewer.verdict.gate import decide
from reviewer.verdict.score import risk, score, tier
from tests.builders import claim, finding

FIVE = ("a", "b", "c", "d", "e")
CONFIRMED = Ruling(ruling="confirmed")


def rated(severity, confidence, agreement=1, **fields):
    priority = "P0" if severity >= 9 else "P1" if severity >= 7 else "P2" if severity >= 4 else "P3"
    return finding(FIVE[:agreement], **{"priority": priority, "severity": severity, "confidence": confidence} | fields)


def numbered(findings):
    return [replace(item, id=f"f{number}") for number, item in enumerate(findings)]


def decision(*findings, n=5, grounds=None, **gate):
    return decide(numbered(findings), grounds or Grounds(dispatched=n), Gate(**gate))[2]


@pytest.mark.parametrize(
    ("findings", "value", "protected"),
    [
        ([rated(9, 8, 2)], 5.904, False),
        ([rated(9.5, 9, 3), rated(6, 7, 2)], 6.81, False),
        ([rated(10, 10, 5)], 10, False),
        ([rated(9.5, 10, category="security")], 8.65, True),
        ([rated(9.5, 10, category="performance")], 7.22, False),
        ([rated(9.5, 10, category="performance", lone_lens="security")], 8.65, True),
        ([rated(8.5, 10, category="reliability")], 7.95, True),
        ([rated(8.4, 10, category="reliability")], 6.384, False),
        ([rated(3, 3)] * 25, 1.98, False),
        ([rated(4, 6)] * 37, 7.008, False),
        ([rated(10, 10, 5)] * 3, 10, False),
        ([], 0, False),
    ],
)
def test_the_score(findings, value, protected):
    result = score(findings, 5)
    assert (result.value, result.minority_protection) == (value, protected)


def test_the_tiers():
    assert [tier(value) for value in (3.999, 4, 6.999, 7, 8.999, 9)] == [
        *("informational", "moderate", "moderate", "important", "important", "critical")
    ]


def test_severity_is_held_inside_the_priority_and_the_best_source_counts():
    assert risk(finding(priority="P3", severity=10, confidence=10)) == 3.9
    assert risk(finding(priority="P0", severity=1, confidence=10)) == 9
    assert risk(finding(sources=(claim("a", priority="P0", confidence=2), claim("b", severity=8, confidence=10)))) == 8


@pytest.mark.parametrize(
    ("findings", "gate", "rules"),
    [
        ([rated(9, 1)], {}, ["p0"]),
        ([rated(7, 5, 2)], {}, ["p1"]),
        ([rated(7, 5, ruling=CONFIRMED)], {}, ["p1"]),
        ([rated(7, 5, 2), rated(7, 5, ruling=CONFIRMED)], {"priority": "P0"}, []),
        ([rated(8, 8)], {}, []),
        ([rated(8, 8)], {"score": 4.8}, ["score"]),
        ([rated(8.5, 10, category="reliability")], {"priority": "P0"}, ["score"]),
        ([rated(8, 8)] * 7, {}, ["score"]),
        ([rated(10, 10, 5, status=status) for status in ("refuted", "dismissed", "outside_change")], {}, []),
        ([rated(4, 6)] * 37, {}, []),
        ([rated(4, 6)] * 37, {"mode": "score"}, ["score"]),
        ([rated(4, 6)] * 36, {"mode": "score"}, []),
        ([rated(9, 8, 2)], {"mode": "score"}, []),
        ([rated(10, 10), rated(1, 1)], {"mode": "score"}, []),
    ],
)
def test_what_blocks(findings, gate, rules):
    result = decision(*findings, **gate)
    assert [block.rule for block in result.blocks] == rules
    assert (result.outcome, result.green) == (("blocked", False) if rules else ("pass", True))


def test_a_block_names_only_the_findings_behind_it():
    marked, _, result = decide(numbered([rated(2, 9), rated(7, 3), rated(10, 10, 5)]), Grounds(dispatched=5), Gate())
    assert [(item.id, item.blocking, item.needs_judgment) for item in marked] == [
        *(("f2", True, False), ("f1", False, True), ("f0", False, False))
    ]
    assert {block.findings for block in result.blocks} == {("f2",)}


def test_a_high_score_from_minor_findings_is_explained():
    [note] = decision(*[rated(4, 6)] * 37).notes
    assert "minor findings" in note
    assert decision(rated(10, 10, 5)).notes == ()


def test_a_block_escalates_when_the_score_that_the_gate_used_is_critical():
    assert decision(rated(10, 10, 5), *[rated(0, 0)] * 9).escalate
    assert not decision(rated(9, 1), *[rated(6.9, 10, 5)] * 9).escalate
    assert decision(rated(9, 1), *[rated(6.9, 10, 5)] * 9, mode="score").escalate


@pytest.mark.parametrize(
    ("gaps", "setting", "green"),
    [
        ([Gap("down", outage=True)], "fail", False),
        ([Gap("down", outage=True)], "warn", True),
        ([Gap("down", outage=True), Gap("bad key")], "warn", False),
    ],
)
def test_warn_covers_outages_only(gaps, setting, green):
    result = decision(grounds=Grounds(dispatched=3, gaps=tuple(gaps)), on_incomplete=setting)
    assert (result.outcome, result.green) == ("incomplete", green)


def test_a_block_outranks_a_gap_and_a_hold_needs_no_finding():
    outage = Grounds(dispatched=3, gaps=(Gap("down", outage=True),))
    assert not decision(rated(9, 9), grounds=outage, on_incomplete="warn").green
    held = Grounds(dispatched=3, holds=(Block("invalid_config", "Invalid."),))
    assert decision(grounds=held).outcome == "blocked"


def test_a_missing_ruling_matters_only_where_it_could_have_blocked():
    missing = Ruling(ruling="unavailable", reason="gpt: refused")
    assert decision(rated(7, 5, ruling=missing)).outcome == "incomplete"
    assert decision(rated(7, 5, ruling=missing), priority="P0").outcome == "pass"
    assert decision(rated(7, 5, ruling=missing), mode="score").outcome == "pass"
    assert decision(rated(5, 5, ruling=missing)).outcome == "pass"


def test_new_findings_cannot_dilute_what_blocked_before():
    before = [rated(10, 10, carried=True)]
    assert decision(*before, rated(1, 1), mode="score").outcome == "blocked"


def any_findings(priorities=PRIORITIES):
    one = st.builds(
        finding,
        st.integers(1, 5).map(lambda agreement: FIVE[:agreement]),
        priority=st.sampled_from(priorities),
        severity=st.floats(0, 10),
        confidence=st.floats(0, 10),
        category=st.sampled_from(LENSES),
        ruling=st.sampled_from([None, CONFIRMED, Ruling(ruling="unsure"), Ruling(ruling="unavailable")]),
    )
    return st.lists(one, max_size=12)


@given(any_findings(), st.randoms(), st.sampled_from(["findings", "score"]))
def test_order_never_matters(findings, random, mode):
    findings, grounds, gate = numbered(findings), Grounds(dispatched=5), Gate(mode=mode)
    assert decide(random.sample(findings, len(findings)), grounds, gate) == decide(findings, grounds, gate)


@given(any_findings(), st.sampled_from(["P0", "P1"]))
def test_a_finding_that_blocks_alone_blocks_in_any_company(findings, priority):
    marked = decide(numbered(findings), Grounds(dispatched=5), Gate(priority=priority))[0]
    for item in marked:
        assert item.blocking or decision(item, priority=priority).outcome != "blocked"


@given(any_findings(), any_findings(("P2", "P3")))
def test_minor_findings_never_change_the_outcome(findings, minor):
    with_minor, without = decision(*findings, *minor), decision(*findings)
    assert (with_minor.outcome, with_minor.escalate) == (without.outcome, without.escalate)
