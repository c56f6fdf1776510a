from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewer.report.headline import status_line
from reviewer.verdict.decision import Block
from tests.builders import decision, finding, report, reviewer_result
from tests.report import samples
from tests.report.rendering import hostile

BAD_KEY = "bad key: OPENAI_API_KEY was refused"


@pytest.mark.parametrize(
    ("review", "expected"),
    [
        (samples.clean(), "Pass: 2 reviewed, 2 skipped"),
        (report(score=None, files=samples.FILES[2:]), "Pass: 0 reviewed, 2 skipped"),
        (report(samples.RACE, samples.SLOW), "Pass: 1 reviewed, 0 skipped; 1 finding to judge; 1 lesser finding"),
        (
            report(reviewers=(reviewer_result(), reviewer_result("gpt", reason=BAD_KEY))),
            f"Pass: 1 reviewed, 0 skipped; gpt: {BAD_KEY}",
        ),
        (report(untracked=2), "Pass (2 untracked files not reviewed): 1 reviewed, 0 skipped"),
        (samples.blocked(), "Blocked: P0 SQL injection through order_id"),
        (
            report(samples.INJECTION, finding(blocking=True)),
            "Blocked: 2 findings, worst P0 SQL injection through order_id",
        ),
        (report(gate=decision(blocks=(Block("invalid_config", "Bad config."),))), "Blocked: Bad config"),
        (report(gaps=["No model is on the panel."]), "Incomplete: No model is on the panel"),
        (
            samples.unanswered(green=True),
            "Incomplete, not reviewed: claude: timed out after 600 s; gemini: HTTP 503; gpt: rate limited",
        ),
        (samples.bypassed(), "Bypassed by maintainer until 2026-12-26 09:30 UTC: Checkout is down"),
    ],
)
def test_status_line(review, expected):
    assert status_line(review) == expected


def test_a_bad_key_and_a_retired_model_outrank_an_outage():
    reasons = ("server error: " + "x" * 200, "unknown model gemini-1: " + "y" * 200, BAD_KEY)
    review = samples.unanswered(outage=False, reasons=reasons)
    down, *misconfigured = review.reviewers
    line = status_line(replace(review, reviewers=(down, *(replace(each, needs_setup=True) for each in misconfigured))))
    assert "unknown model gemini-1" in line
    assert BAD_KEY in line


def test_a_warned_outage_reads_not_reviewed_even_if_some_answered():
    assert "not reviewed" in status_line(report(gate=decision(gaps=["Half timed out."], green=True)))


@given(hostile, st.sampled_from(["pass", "blocked", "incomplete", "bypassed"]))
def test_any_line_fits_a_status(text, outcome):
    line = status_line(replace(samples.saying(text * 20), outcome=outcome))
    assert line.lower().startswith(outcome)
    assert len(line) <= 140
    assert all(len(character.encode()) < 4 and character >= " " for character in line)


def test_three_bad_keys_leave_the_fault_readable():
    reasons = [f"the key in {name}_API_KEY was rejected: replace it" for name in ("ANTHROPIC", "GEMINI", "OPENAI")]
    assert "ANTHROPIC_API_KEY was rejected" in status_line(samples.unanswered(outage=False, reasons=reasons))
