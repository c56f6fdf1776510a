"""Retries, concurrency, the deadline and the budget, on a clock that skips the waits."""

import asyncio
from collections import Counter

import pytest

from reviewer.providers.protocol import CallError, Tokens
from reviewer.report.markdown import render_markdown
from tests.fakes.scripted import HANG, KEYS, UNSURE, Scripted, by_name, injection, reply, said

ONE = "reviewers: [{provider: openai}]\n"
SMALL_CHUNKS = "chunk: {max_bytes: 1000}\n"
WARN = "gate: {on_incomplete: warn}\n"
MANY = {f"m{number}.py": f"value_{number} = 1\n" * 35 for number in range(20)}


def in_turn(*answers):
    remaining = list(answers)
    return lambda asked: UNSURE if asked.is_ruling else remaining.pop(0) if remaining else reply()


def test_an_outage_is_retried_with_growing_pauses():
    script = Scripted(in_turn(("server",), ("rate_limit",), ("server",)), seconds=0)
    assert script.review(config=ONE).outcome == "pass"
    pauses = [later.at - earlier.at for earlier, later in zip(script.calls, script.calls[1:], strict=False)]
    assert len(pauses) == 3
    assert 0 < pauses[0] < pauses[1] < pauses[2]


def test_retry_after_is_obeyed_unless_it_passes_the_deadline():
    script = Scripted(in_turn(CallError("rate_limit", "slow down", retry_after=90)))
    assert script.review(config=ONE).outcome == "pass"
    assert script.calls[1].at >= 90
    script = Scripted(in_turn(CallError("rate_limit", "slow down", retry_after=3600)))
    assert script.review(config=ONE).reviewers[0].reason == "slow down"
    assert script.elapsed < 2


@pytest.mark.parametrize("fault", ["bad_key", "quota", "unknown_model"])
def test_a_lasting_fault_ends_that_reviewers_calls(fault):
    script = Scripted(lambda asked: (fault,))
    report = script.review(MANY, ONE + SMALL_CHUNKS + WARN + "budget: {concurrency: 2}")
    assert len(script.calls) == 2
    assert (report.outcome, report.exit_code) == ("incomplete", 3)
    assert {file.status for file in report.files} == {"failed"}


@pytest.mark.parametrize("answer", [("refused",), ("bad_request",), {"issues": []}])
def test_a_refusal_or_a_reply_of_another_shape_is_not_retried_and_not_an_outage(answer):
    script = Scripted(lambda asked: answer)
    assert script.review(config=ONE + WARN).exit_code == 3
    assert len(script.calls) == 1


@pytest.mark.parametrize("answer", [HANG, ("server",), ("rate_limit",)])
def test_warn_lets_an_outage_through(answer):
    report = Scripted(lambda asked: answer).review(config=WARN)
    assert (report.outcome, report.exit_code) == ("incomplete", 0)


def test_a_configured_reviewer_without_its_key_is_unavailable_and_no_outage():
    panel = "reviewers: [{provider: openai}, {provider: gemini}]\n"
    report = Scripted(lambda asked: ("server",)).review(config=panel + WARN, environ={"OPENAI_API_KEY": "key-1234"})
    assert report.reviewers[1].reason == "no key: set GEMINI_API_KEY"
    assert report.exit_code == 3


def test_vendors_and_chunks_overlap_within_the_limit_per_provider():
    script = Scripted(seconds=30)
    script.review(MANY, SMALL_CHUNKS + "budget: {concurrency: 5, max_cost_usd: 100}")
    assert (len(script.calls), script.most_in_flight, round(script.elapsed)) == (60, 15, 120)


def test_a_slow_vendor_holds_up_no_other():
    script = Scripted(seconds=lambda asked: 100 if asked.reviewer == "claude" else 1)
    script.review(MANY, SMALL_CHUNKS + "budget: {concurrency: 5}")
    assert max(call.at for call in script.calls if call.reviewer != "claude") < 5


def test_concurrency_narrows_on_rate_limits_and_recovers():
    script = Scripted(lambda asked: ("rate_limit",) if asked.at < 1 else reply(), seconds=10)
    files = {f"m{number}.py": f"value_{number} = 1\n" * 35 for number in range(60)}
    widths = []
    respond = script.respond
    script.respond = lambda asked: widths.append(len(script.in_flight)) or respond(asked)
    assert script.review(files, ONE + SMALL_CHUNKS).outcome == "pass"
    assert max(widths[8:16]) < 8 == max(widths[-20:])


def test_the_deadline_ends_the_run_and_lists_what_is_left():
    script = Scripted(seconds=25)
    report = script.review(MANY, ONE + SMALL_CHUNKS + WARN + "budget: {max_minutes: 1, concurrency: 2}")
    assert script.elapsed <= 60
    assert Counter(file.status for file in report.files) == {"reviewed": 4, "failed": 16}
    assert "budget.max_minutes" in report.gate.reason
    assert report.exit_code == 3


def test_the_budget_counts_calls_in_flight_takes_risky_chunks_first_and_says_what_would_finish():
    files = MANY | {"zz/auth/login.py": "token = sign(user)\n" * 35}

    def review(dollars):
        script = Scripted(tokens=lambda prompt: Tokens(prompt.size, 32_000))
        return script.review(files, ONE + SMALL_CHUNKS + WARN + f"budget: {{max_cost_usd: {dollars}}}")

    report = review(1.5)
    assert 1 < report.usage.cost_usd <= 1.5
    assert (report.outcome, report.exit_code) == ("incomplete", 3)
    assert {file.path: file.status for file in report.files}["zz/auth/login.py"] == "reviewed"
    enough = report.usage.cost_to_finish_usd
    assert f"`max_cost_usd` of {enough:.2f}" in render_markdown(report)
    finished = review(enough)
    assert finished.outcome == "pass"
    assert enough < 2 * finished.usage.cost_usd


def test_an_unknown_price_is_reported_as_unknown_and_budgeted_as_high():
    local = "reviewers: [{provider: openai-compatible, model: m, base_url: 'http://127.0.0.1:9/v1'%s}]\n"
    assert Scripted().review(config=local % "").usage.cost_usd is None
    assert Scripted().review(config=local % "" + "budget: {max_cost_usd: 0.2}").outcome == "incomplete"
    free = Scripted().review(config=local % ", price: {input: 0, output: 0}" + "budget: {max_cost_usd: 0.2}")
    assert (free.outcome, free.usage.cost_usd) == ("pass", 0)


def test_usage_is_kept_per_reviewer_with_rulings():
    report = Scripted(by_name(gpt=reply(said())), tokens=lambda prompt: Tokens(1000, 100, cached=500)).review()
    assert [(spend.reviewer, spend.calls) for spend in report.usage.reviewers] == [
        *(("claude", 2), ("gpt", 1), ("gemini", 1))
    ]
    assert report.usage.tokens == Tokens(4000, 400, cached=2000)
    assert report.usage.reviewers[1].cost_usd == pytest.approx((500 * 2 + 500 * 0.1 + 100 * 10) / 1e6)


def test_an_interrupt_keeps_what_was_found_and_is_never_green():
    def interrupt_soon(panel):
        asyncio.get_running_loop().call_later(5, panel.interrupt)

    script = Scripted(by_name(claude=HANG))
    report = script.review(config=WARN, meanwhile=interrupt_soon)
    assert (report.exit_code, report.gate.reason, script.elapsed) == (3, "The review was interrupted.", 5)
    report = Scripted(by_name(claude=HANG, gpt=reply(injection()))).review(meanwhile=interrupt_soon)
    assert report.outcome == "blocked"


def test_our_own_keys_never_reach_a_prompt():
    script = Scripted()
    script.review({"settings.py": f"note = 'it is {KEYS['OPENAI_API_KEY']}'\n"})
    assert all(KEYS["OPENAI_API_KEY"] not in call.text and "[REDACTED:" in call.prompt.body for call in script.calls)
