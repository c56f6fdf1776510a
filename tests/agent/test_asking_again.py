"""A reply that is not JSON is asked for once more, and one that the vendor calls malformed is retried."""

import json

import pytest

from reviewer.agent.cache import ReplyCache
from tests.fakes.scripted import CONFIRMED, KEYS, Scripted, injection, reply, said

ONE = "reviewers: [{provider: openai}]\ngate: {on_incomplete: warn}\n"
BROKEN = json.dumps(reply(injection()))[:-1]


def first_then(*answers):
    return Scripted(lambda asked: CONFIRMED if asked.is_ruling else answers[asked.turn])


def test_the_model_is_shown_its_reply_and_the_second_is_cached(tmp_path):
    script = first_then("There is an SQL injection.", reply(injection()))
    assert script.review(config=ONE, cache=ReplyCache(tmp_path, KEYS)).outcome == "blocked"
    again = script.reviews[1]
    assert (again.request.messages[1].text, again.may_look_up) == ("There is an SQL injection.", False)
    assert script.review(config=ONE, cache=ReplyCache(tmp_path, KEYS)).outcome == "blocked"
    assert len(script.reviews) == 2


@pytest.mark.parametrize("first", ["Looks fine.", "I found no P0 or P1.", '{"findings": [', "<think>P0?</think>Fine."])
def test_a_clean_reply_may_be_given_again(first):
    assert first_then(first, reply()).review(config=ONE).outcome == "pass"


@pytest.mark.parametrize("first", [BROKEN, "P0: SQL injection in line 2", f'{{"findings": []}}\n{BROKEN}}}'])
def test_a_grave_finding_of_the_first_reply_cannot_be_lost(first):
    report = first_then(first, reply()).review(config=ONE)
    assert (report.exit_code, "leaves out a P0 or P1" in report.gate.reason) == (3, True)


def test_nor_can_it_be_made_milder():
    report = first_then(BROKEN, reply(said(priority="P2"))).review(config=ONE)
    assert (report.exit_code, len(report.findings)) == (3, 1)


@pytest.mark.parametrize("second", ["Still prose.", ("server",), ("overflow",)])
def test_it_is_asked_once_and_an_outage_then_excuses_nothing(second):
    script = first_then("Looks risky.", second)
    report = script.review(config=ONE)
    assert (report.exit_code, report.reviewers[0].reason) == (3, "unreadable: the reply is not JSON")
    assert [call.turn for call in script.calls].count(0) == 1 and max(call.turn for call in script.calls) == 1


def test_a_ruling_is_asked_for_again_too():
    script = Scripted(lambda asked: ("I agree.", CONFIRMED)[asked.turn] if asked.is_ruling else reply(said()))
    assert script.review(config=ONE).outcome == "blocked"


@pytest.mark.parametrize(("failures", "exit_code", "calls"), [(2, 0, 3), (99, 3, 3)])
def test_a_malformed_reply_is_retried_twice_and_is_no_outage(failures, exit_code, calls):
    script = Scripted(lambda asked: ("malformed",) if len(script.calls) <= failures else reply())
    assert (script.review(config=ONE).exit_code, len(script.calls)) == (exit_code, calls)
