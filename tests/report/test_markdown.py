from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewer.agent.usage import Spend, Usage
from reviewer.chairman.findings import Ruling
from reviewer.plan.model import FileResult
from reviewer.report.markdown import render_finding, render_markdown
from reviewer.verdict.decision import Block, Score
from tests.builders import claim, decision, finding, report, reviewer_result
from tests.report import samples
from tests.report.rendering import Page, hostile


def render(review, **options):
    return Page(render_markdown(review, blob_url=samples.BLOB, dismiss_command=samples.DISMISS, **options))


def assert_in_order(text, *phrases):
    positions = [text.index(phrase) for phrase in phrases]
    assert positions == sorted(positions)


def test_what_decides_the_merge_comes_first_and_the_rest_is_folded():
    page = render(samples.blocked())
    assert_in_order(
        page.unfolded,
        *("Consensus Review: Blocked", "One finding blocks", "Consensus Score 7.32 (important)"),
        *("Blocking (1)", "SQL injection", "2/3: claude, gpt; did not identify: gemini"),
        f"/review dismiss {samples.INJECTION.id} REASON",
        *("Needs a person's judgment (1)", "Two refunds", "Warnings", "do not merge", "The injection must go first."),
        *("Lesser findings (1)", "Refuted by the validator (1)", "Dismissed (1)", "Outside this change (1)"),
        *("Strengths", "Recommendations", "Per-file analysis", "Coverage: 2 reviewed, 2 skipped", "Cost: $0.31"),
        "7 raised, 6 after merging, 1 confirmed, 1 filtered",
    )
    for folded in (
        "One query per order line",
        "Refuted by the validator (gpt): Line 5 rejects negative amounts.",
        "Dismissed by maintainer on 2026-12-25 09:30 UTC: Cleared on deploy",
        "gpt (P1, severity 8, confidence 8): The query is built from user input.",
        "skipped (lock file)",
        "shop/stock.py: none given",
    ):
        assert folded in page.text
        assert folded not in page.unfolded


def test_places_link_to_the_code():
    page = render(
        report(samples.INJECTION, finding(path="a b/c(1).py", line=None), finding(path="../../x"), finding(path=None))
    )
    assert page.links == [f"{samples.BLOB}/shop/orders.py#L42-L44", f"{samples.BLOB}/a%20b/c%281%29.py"]


def test_a_clean_pass_is_three_lines():
    page = render(samples.clean())
    assert [line for line in page.unfolded.split("\n") if line] == [
        "✅ Consensus Review: Pass",
        "Nothing blocks this change.",
        "Details · 3/3 reviewers answered · 2 reviewed, 2 skipped · "
        "Cost: $0.31 for 7 calls, 1 cache hit, $0.84 over all pushes",
    ]
    assert "Each new route has a test." in page.text


@pytest.mark.parametrize("odd", [{"verdict": "no", "verdict_reason": "Unsafe."}, {"reason": "timed out"}])
def test_a_pass_does_not_fold_away_a_dissenting_or_missing_reviewer(odd):
    page = render(report(reviewers=(reviewer_result("claude"), reviewer_result("gpt", **odd))))
    assert list(odd.values())[-1] in page.unfolded


def test_a_change_with_nothing_to_review_claims_no_answers():
    page = render(report(score=None, files=samples.FILES[2:]))
    assert "0 reviewed, 2 skipped" in page.unfolded
    assert "answered" not in page.text


@pytest.mark.parametrize("green", [False, True])
def test_with_no_answer_there_are_only_failures_and_advice(green):
    page = render(samples.unanswered(green=green))
    assert_in_order(page.unfolded, "Incomplete, not reviewed", "no verdict on the code", "Retry", "timed out", "503")
    assert ("gate.on_incomplete" in page.text) == green
    for absent in ("✅", "❌", "Pass", "Score", "inding", "Strengths", "Recommendations", "analysis"):
        assert absent not in page.text


def test_a_block_from_before_is_shown_through_an_outage():
    held = finding(blocking=True, carried=True, recurrence="unrepeated")
    review = replace(samples.unanswered(), outcome="blocked", findings=(held,), gate=decision([held], gaps=["Down."]))
    assert_in_order(
        render(review).unfolded, "Blocked", "carried over", "No reviewer repeated it", "incomplete", "Down."
    )


def test_a_spent_budget_names_the_sum_that_would_finish():
    review = report(gaps=["The budget ran out."], usage=Usage(calls=1, cost_to_finish_usd=12.341))
    assert "max_cost_usd of 12.35 or more" in render(review).unfolded


def test_a_bypass_says_who_why_and_until_when_and_hides_nothing():
    assert_in_order(
        render(samples.bypassed()).unfolded,
        "Consensus Review: Bypassed",
        "Bypassed by maintainer until 2026-12-26 09:30 UTC: Checkout is down",
        "the outcome is blocked",
        "SQL injection",
    )


def test_each_of_several_rules_names_its_findings():
    blocks = (Block("p0", "Any P0 blocks.", ("aa",)), Block("p1", "Two agreed.", ("bb", "cc")))
    text = render(report(gate=decision(blocks=blocks, notes=("A note.",)))).unfolded
    assert_in_order(text, "Any P0 blocks. (aa)", "Two agreed. (bb, cc)", "A note.")
    assert text.count("Any P0 blocks.") == 1


def test_a_score_below_a_tier_is_not_rounded_up_into_it():
    assert "Score 6.99 (moderate)" in render(report(finding(), score=Score(6.999, "moderate", False))).text


def test_history_appears_only_after_an_earlier_review():
    later = render(samples.blocked()).text
    assert_in_order(later, "2 new, 1 still open, 1 gone", "· new", "· still open", "Token is logged")
    first = render(report(samples.INJECTION)).text
    assert "last review" not in first
    assert "· new" not in first


def test_cost_is_given_per_reviewer_and_may_be_unknown():
    assert "| claude | 3 | 0 | 30,000 | 12,000 | 4,000 | $0.19 |" in render(samples.blocked()).source
    usage = Usage(calls=1, cost_usd=None, reviewers=(Spend(reviewer="local", calls=1, cost_usd=None),))
    page = render(report(usage=usage))
    assert "Cost: unknown for 1 call" in page.unfolded
    assert "$" not in page.text


def test_an_inline_comment_stands_alone():
    ruling = Ruling(ruling="refuted", reason="It is guarded.", validator="gemini")
    disputed = replace(samples.INJECTION, ruling=ruling, did_not_identify=(), unavailable=("gemini",))
    page = Page(render_finding(disputed, dismiss_command=samples.DISMISS))
    assert_in_order(
        page.unfolded,
        *("P0 · SQL injection", "blocking", "2/3: claude, gpt; unavailable: gemini", "Fix: Pass the id"),
        *("Disputed by the validator (gemini): It is guarded.", f"dismiss {disputed.id}"),
    )
    assert disputed.suggestion not in page.text
    assert "needs a person's judgment" in render_finding(samples.RACE)
    assert disputed.id in Page(render_finding(disputed)).unfolded


def test_the_largest_finding_fits_a_comment():
    text = "<&>" * 10_000
    sources = tuple(claim(text + str(n), description=text + str(n)) for n in range(50))
    body = render_finding(replace(samples.saying(text).findings[0], sources=sources))
    assert len(body.encode()) < 50_000
    assert "44 more in the JSON report" in body


@settings(max_examples=60)
@given(hostile)
def test_untrusted_text_changes_nothing_but_text(text):
    def skeleton(page):
        return [tag for tag in page.tags if tag in {"details", "summary", "h2", "h3", "table", "tr", "td", "hr"}]

    page = render(samples.saying(text), footer="The end.")
    page.assert_inert(own_links=samples.BLOB)
    assert skeleton(page) == skeleton(render(samples.saying("plain")))
    assert page.unfolded.strip().endswith("The end.")
    Page(render_finding(samples.saying(text).findings[0], dismiss_command=samples.DISMISS)).assert_inert()


@pytest.fixture(scope="module")
def huge():
    return samples.huge()


@pytest.mark.parametrize("limit", [10_000, 60_000, 2**20])
def test_a_huge_report_fits_keeps_the_worst_and_counts_the_rest(huge, limit):
    page = render(huge, max_bytes=limit, footer="The end.")
    assert 0.7 * limit < len(page.source.encode()) <= limit
    page.assert_inert(own_links=samples.BLOB)
    shown = page.text.count("Bug ")
    assert shown >= 10
    assert_in_order(page.text, *(f"Bug {n}." for n in range(0, shown, 1 + shown // 50)), f"Bug {shown - 1}.")
    assert f"{(500 if shown < 500 else 5_000) - shown:,} more in the JSON report" in page.text
    for kept in ("Blocking (500)", "Lesser findings (4,500)", "20002 reviewed, 2 skipped", "do not merge", "The end."):
        assert kept in page.unfolded
    assert "1 file skipped (lock file)" in page.text


def test_files_that_were_not_reviewed_are_the_last_to_be_cut():
    files = (*samples.huge(0, 2_000).files, FileResult(path="z.py", status="failed", reason="timed out"))
    assert "| `z.py` | +0 -0 | not reviewed (timed out) |" in render(report(files=files), max_bytes=10_000).source


def test_a_report_that_fits_is_not_cut():
    whole = render_markdown(samples.blocked())
    assert render_markdown(samples.blocked(), max_bytes=10_000) == whole
    assert "JSON report" not in whole


@settings(max_examples=20)
@given(hostile, st.integers(1, 300), st.integers(10_000, 30_000))
def test_long_untrusted_text_fits_any_limit(text, repeats, limit):
    page = render(samples.saying(text * repeats), max_bytes=limit, footer="The end.")
    assert len(page.source.encode()) <= limit
    page.assert_inert(own_links=samples.BLOB)
    assert page.unfolded.strip().endswith("The end.")
