import pytest

from reviewer.change.model import Change, FileChange, Hunk, Snapshot
from tests.fakes.scripted import CONFIRMED, UNSURE, MemoryTree, Scripted, by_name, injection, reply, said

REFUTED = {"ruling": "refuted", "reason": "first() raises instead.", "quote": "order_id).first()"}


def test_another_provider_rules_and_sees_neither_source_nor_gravity():
    script = Scripted(by_name(CONFIRMED, claude=reply(said(severity=7.77, confidence=6.66))))
    report = script.review()
    [call] = script.rulings
    assert call.reviewer != "claude"
    assert said()["description"] in call.prompt.body
    assert "def find_order" in call.prompt.body
    assert not any(word in call.prompt.body for word in ("claude", "P1", "7.77", "6.66", "1/3"))
    assert (report.outcome, report.counts.confirmed) == ("blocked", 1)


def test_a_refutation_removes_a_lone_finding_and_keeps_it_in_the_report():
    report = Scripted(by_name(REFUTED, claude=reply(said(priority="P0")))).review()
    [finding] = report.findings
    assert (report.outcome, finding.status, finding.ruling.reason) == ("pass", "refuted", REFUTED["reason"])
    assert (report.counts.raised, report.counts.merged, report.counts.filtered) == (1, 1, 1)


@pytest.mark.parametrize(
    "answers",
    [
        {"claude": reply(said()), "gpt": reply(said())},
        {"claude": reply(injection())},
        {"claude": reply(injection(category="reliability"))},
    ],
)
def test_what_several_reported_or_a_protected_p0_cannot_be_refuted(answers):
    report = Scripted(by_name(REFUTED, **answers)).review()
    assert (report.outcome, report.findings[0].ruling) == ("blocked", None)


def test_a_shared_finding_that_needs_a_confirmation_is_only_disputed():
    regression = reply(said(priority="P2", regression=True))
    report = Scripted(by_name(REFUTED, claude=regression, gpt=regression)).review(config="gate: {regressions: true}")
    assert (report.outcome, report.findings[0].status, report.findings[0].disputed) == ("pass", "standing", True)


@pytest.mark.parametrize("quote", ["", ")", "if order is None:", "raises AttributeError"])
def test_a_refutation_needs_a_quote_from_the_code(quote):
    report = Scripted(by_name(REFUTED | {"quote": quote}, claude=reply(said(priority="P0")))).review()
    assert (report.outcome, report.findings[0].ruling.ruling) == ("blocked", "unsure")


@pytest.mark.parametrize("failure", [("refused",), "I agree."])
def test_a_validator_that_fails_hands_over(failure):
    def respond(asked):
        if asked.is_ruling:
            return failure if asked.reviewer == "gemini" else CONFIRMED
        return reply(said()) if asked.reviewer == "claude" else reply()

    assert Scripted(respond).review().findings[0].ruling.validator == "gpt"


@pytest.mark.parametrize(("failure", "exit_code"), [(("server",), 0), (("refused",), 3)])
def test_without_any_ruling_a_lone_p1_is_incomplete(failure, exit_code):
    report = Scripted(by_name(failure, claude=reply(said()))).review(config="gate: {on_incomplete: warn}")
    assert (report.outcome, report.exit_code, report.findings[0].status) == ("incomplete", exit_code, "standing")


def test_the_validator_sees_the_quoted_line_of_a_long_removal():
    hunk = Hunk(1, 1, "\n".join(f"-require_permission_number_{number}(user)" for number in range(2000)) + "\n stay()")
    snapshot = Snapshot(Change(files=(FileChange(path="v.py", hunks=(hunk,)),)), MemoryTree(), MemoryTree())
    script = Scripted(by_name(claude=reply(said(path="v.py", line=1, quote="require_permission_number_700(user)"))))
    script.review(snapshot=snapshot)
    assert " -require_permission_number_700(user)" in script.rulings[0].text


def test_what_is_not_ruled_on():
    script = Scripted(by_name(claude=reply(said(priority="P3"), injection(path="other.py", quote="x"))))
    assert len(script.review().findings) == 2
    disabled = Scripted(by_name(claude=reply(said())))
    assert disabled.review(config="validator: {enabled: false}").findings[0].ruling is None
    assert script.rulings == disabled.rulings == []


def test_a_missing_criterion_is_judged_on_the_diff_and_the_spec():
    missing = said(path=None, line=None, quote="", description="No receipt is sent.")
    script = Scripted(by_name(UNSURE, claude=reply(missing)))
    assert script.review(spec="Send a receipt for each order.").findings[0].status == "standing"
    [call] = script.rulings
    assert "Send a receipt" in call.text
    assert "def fetch_all" in call.text
