"""Twelve things that the Chairman must do, each followed from the replies to the report that people read."""

from dataclasses import fields, replace

import pytest

from reviewer.chairman.chairman import MergedFindings, merge_replies
from reviewer.chairman.replies import FileAnalysis, PanelMember, Replies, Reply
from reviewer.report.markdown import render_markdown
from reviewer.terms import LENSES
from tests.builders import claim
from tests.fakes.scripted import HANG, KEYS, ORDERS, Scripted, added, by_name, injection, reply, said

UNBOUNDED = said(
    line=11,
    category="performance",
    title="Unbounded loop in fetch_all risks OOM",
    description="fetch_all never leaves its loop, so rows grows until memory runs out.",
    quote="while True:",
)


def review(**answers):
    report = Scripted(by_name(**answers)).review()
    return report, render_markdown(report)


def test_full_agreement_keeps_the_richest_entry_and_the_priority():
    richest = said(impact="Checkout answers 500.", remediation="Raise NotFound when find_order returns None.")
    report, text = review(claude=reply(said()), gemini=reply(richest), gpt=reply(said()))
    [finding] = report.findings
    assert (finding.agreement, finding.dispatched) == (3, 3)
    assert finding.reviewers == ("claude", "gemini", "gpt")
    assert finding.did_not_identify == finding.unavailable == ()
    assert "did not identify" not in text
    assert (finding.sources[0].reviewer, finding.impact) == ("gemini", "Checkout answers 500.")
    assert "3/3: claude, gemini, gpt" in text
    assert finding.priority == "P1"


def test_partial_agreement_lists_each_source_and_the_one_that_did_not_identify_it():
    reworded = UNBOUNDED | {"description": "The loop in fetch_all has no exit; rows grows until it is out of memory."}
    report, text = review(claude=reply(UNBOUNDED), gpt=reply(reworded))
    [finding] = report.standing
    assert (finding.agreement, finding.dispatched) == (2, 3)
    assert {(s.reviewer, s.priority, s.description) for s in finding.sources} == {
        ("claude", "P1", UNBOUNDED["description"]),
        ("gpt", "P1", reworded["description"]),
    }
    assert finding.did_not_identify == ("gemini",)
    assert finding.priority == "P1"
    assert "2/3: claude, gpt; did not identify: gemini" in text
    assert "never leaves its loop" in text
    assert "has no exit" in text


def test_a_unique_finding_is_left_to_a_person():
    report, text = review(gemini=reply(said()))
    [finding] = report.standing
    assert (finding.agreement, finding.dispatched) == (1, 3)
    assert finding.reviewers == ("gemini",)
    assert finding.did_not_identify == ("claude", "gpt")
    assert finding.needs_judgment
    first_screen = text.partition("<details")[0]
    assert "Missing null check" in first_screen
    assert "judg" in first_screen


def test_a_lone_p0_passes_through_and_only_the_gate_judges_it():
    report, text = review(claude=reply(injection(confidence=3)))
    [finding] = report.findings
    assert (finding.priority, finding.sources[0].priority) == ("P0", "P0")
    assert (finding.agreement, finding.dispatched) == (1, 3)
    assert "SQL injection" in text.partition("<details")[0]
    assert (finding.reviewers, finding.did_not_identify) == (("claude",), ("gemini", "gpt"))
    assert [block.rule for block in report.gate.blocks] == ["p0"]

    [merged] = merge_replies(
        replies(Reply(reviewer="claude", claims=finding.sources)), [added("orders.py", ORDERS)]
    ).findings
    assert (merged.priority, merged.blocking, merged.ruling) == ("P0", False, None)


@pytest.mark.parametrize("failure", [HANG, ("server",), ""])
def test_one_failed_reviewer_makes_a_partial_review(failure):
    report, text = review(claude=reply(said(), UNBOUNDED), gemini=reply(said()), gpt=failure)
    assert [reviewer.status for reviewer in report.reviewers] == ["ok", "unavailable", "ok"]
    [warning] = report.warnings
    assert warning.startswith("Partial review: 2/3 reviewers responded")
    assert "unavailable: gpt" in warning
    assert "only it would have found is missing" in warning
    assert "Partial review: 2/3" in text
    shared, lone = report.findings
    assert (shared.agreement, shared.dispatched, shared.did_not_identify, shared.unavailable) == (2, 3, (), ("gpt",))
    assert (lone.agreement, lone.dispatched, lone.did_not_identify, lone.unavailable) == (1, 3, ("gemini",), ("gpt",))


def test_two_failed_reviewers_make_a_limited_review():
    report, text = review(claude=reply(said()), gemini=("server",), gpt=("refused",))
    assert report.outcome == "pass"
    [warning] = report.warnings
    assert warning.startswith("Limited review: 1/3 reviewers responded; unavailable: gemini, gpt.")
    assert "Re-run" in warning
    [finding] = report.findings
    assert (finding.unavailable, finding.did_not_identify) == (("gemini", "gpt"), ())
    assert "1/3: claude; unavailable: gemini, gpt" in text


def test_three_failed_reviewers_make_a_failure_report_and_no_review():
    report, text = review(claude=HANG, gemini=("bad_key",), gpt="Looks good to me!")
    assert (report.outcome, report.exit_code, report.score) == ("incomplete", 3, None)
    assert report.findings == report.strengths == report.recommendations == report.file_analyses == ()
    for section in ("Strengths", "Findings", "Recommendations", "ready to merge"):
        assert section.lower() not in text.lower()
    assert {reviewer.name: (reviewer.status, reviewer.reason) for reviewer in report.reviewers} == {
        "claude": ("unavailable", "timed out after 420 s"),
        "gemini": ("unavailable", "bad key"),
        "gpt": ("unavailable", "unreadable: the reply is not JSON"),
    }
    for words in ("timed out", "bad key", "not JSON", "retry"):
        assert words in text


def test_one_reviewer_goes_through_the_same_line_as_three():
    answer = reply(injection(), strengths=["Small functions."], recommendations=["Add tests."])
    alone = Scripted(by_name(claude=answer))
    one = alone.review(environ={"ANTHROPIC_API_KEY": KEYS["ANTHROPIC_API_KEY"]})
    three, three_text = review(claude=answer)
    assert [call.reviewer for call in alone.reviews] == ["claude"]
    assert (one.counts.raised, one.counts.merged) == (1, 1)
    [finding] = one.findings
    assert (finding.agreement, finding.dispatched) == (1, 1)
    assert replace(finding, dispatched=3, did_not_identify=("gemini", "gpt"), ruling=None) == replace(
        three.findings[0], ruling=None
    )

    def outline(text):
        return [line for line in text.split("\n") if line.startswith(("#", "<details"))]

    assert "1/1: claude" in render_markdown(one)
    assert [line[:20] for line in outline(render_markdown(one))] == [line[:20] for line in outline(three_text)]


def test_verdicts_pass_through_one_by_one_and_decide_nothing():
    report, text = review(
        claude=reply(verdict="yes", verdict_reason="Ready to merge."),
        gemini=reply(verdict="with_fixes", verdict_reason="Only small things."),
        gpt=reply(verdict="no", verdict_reason="The query is unsafe."),
    )
    assert [(r.name, r.verdict, r.verdict_reason) for r in report.reviewers] == [
        ("claude", "yes", "Ready to merge."),
        ("gpt", "no", "The query is unsafe."),
        ("gemini", "with_fixes", "Only small things."),
    ]
    for name, words in (("claude", "Ready to merge."), ("gemini", "Only small things."), ("gpt", "query is unsafe")):
        assert any(name in line and words in line for line in text.split("\n"))
    assert "verdict" not in {field.name for field in fields(MergedFindings)}
    assert report.outcome == "pass"


FIFTEEN = {f"src/m{n}.py": "".join(f"value_{n}_{i} = {i}\n" for i in range(100)) for n in range(15)}


def test_a_large_chunk_reaches_every_reviewer_whole_and_alike():
    script = Scripted()
    script.review(FIFTEEN)
    assert sorted(call.reviewer for call in script.calls) == ["claude", "gemini", "gpt"]
    [text] = {call.text for call in script.calls}
    for path, content in FIFTEEN.items():
        assert f"=== {path} (added)\n" in text
        assert all(f"+{line}\n" in text for line in content.splitlines())
    assert "{{" not in text
    assert "${" not in text.partition("=== src/")[0]


def test_a_chunk_beyond_the_smallest_window_is_split_and_not_cut():
    script = Scripted()
    panel = "reviewers: [{provider: openai}, {provider: gemini, context_tokens: 20000, max_output_tokens: 2000}]"
    script.review(FIFTEEN, panel)
    texts = {name: [call.text for call in script.calls if call.reviewer == name] for name in ("openai", "gemini")}
    assert len(texts["gemini"]) > 1
    assert texts["openai"] == texts["gemini"]
    assert all(len(call.prompt.body.encode()) < 18_000 for call in script.calls)
    everything = "".join(texts["gemini"])
    assert all(everything.count(f"+{line}\n") == 1 for content in FIFTEEN.values() for line in content.splitlines())


def replies(*replies, paths=("orders.py",)):
    members = tuple(PanelMember(name, "anthropic", "model", LENSES) for name in ("claude", "gemini", "gpt"))
    return Replies(members=members, chunks=(paths,), received=replies)


def test_the_chairman_adds_nothing_of_its_own():
    claims = (claim("claude", path="orders.py", priority="P3", quote=""), claim("gpt", path="orders.py", quote=""))
    answers = replies(
        Reply(reviewer="claude", claims=claims[:1], strengths=("Clear names.",)),
        Reply(reviewer="gpt", claims=claims[1:], strengths=("clear names",), recommendations=("Add a test.",)),
    )
    merged = merge_replies(answers, [added("orders.py", 'password = "hunter2"\n' + ORDERS)])
    [finding] = merged.findings
    assert set(finding.sources) == set(claims)
    assert merged == merge_replies(answers, [added("orders.py", "harmless = True\n")])
    assert [(remark.text, remark.reviewers) for remark in merged.strengths] == [("Clear names.", ("claude", "gpt"))]
    assert [(remark.text, remark.reviewers) for remark in merged.recommendations] == [("Add a test.", ("gpt",))]
    assert (finding.priority, finding.agreement, finding.blocking) == ("P1", 2, False)
    assert [reviewer.verdict for reviewer in merged.reviewers] == [None, None, None]


def test_the_richest_analysis_is_chosen_file_by_file():
    def analysis(reviewer, path, **texts):
        return FileAnalysis(path=path, reviewer=reviewer, **texts)

    most_fields = analysis("gemini", "Payment.java", role="Pays", changes="Retries", data_flow="Cart to bank")
    most_words = analysis("claude", "Order.java", role="Routes every order request", changes="Adds refunds")
    paths = ("A.java", "B.java", "C.java", "Order.java", "Payment.java")
    answers = replies(
        Reply(reviewer="claude", file_analyses=(analysis("claude", "Payment.java", role="long " * 30), most_words)),
        Reply(reviewer="gemini", file_analyses=(most_fields, analysis("gemini", "Order.java", side_effects="Mails"))),
        Reply(reviewer="gpt", file_analyses=(analysis("gpt", "Order.java", role="Routes", data_flow="HTTP"),)),
        paths=paths,
    )
    assert merge_replies(answers, [added(path, "x") for path in paths]).file_analyses == (
        *(FileAnalysis(path=path, reviewer=None) for path in paths[:3]),
        most_words,
        most_fields,
    )
