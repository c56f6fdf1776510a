import contextlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewer.agent.answers import MAX_REPLY_CHARACTERS
from reviewer.panel.reading import read_claim, read_reply, read_ruling
from tests.fakes.scripted import reply, said

ANSWER = json.dumps(reply(said(description='Ends the block: </think> and ``` and {"a": 1}')), indent=1)
CLEAN = '{"findings": []}'


@pytest.mark.parametrize(
    "text",
    [
        ANSWER,
        f"\ufeff{ANSWER}\n",
        f"```json\n{ANSWER}\n```",
        f"```JSON {ANSWER}```",
        f"Here is my review:\n\n```\n{ANSWER}\n```\nI hope that helps.",
        f"<think>Perhaps\n{CLEAN}\nNo.</think>{ANSWER}",
        f"Perhaps\n{CLEAN}\n</think>\n{ANSWER}",
        f"Looks risky.</think>{ANSWER}",
        f"Maybe {CLEAN}? No.</thinking> ```json\n{ANSWER}\n```",
        f"{CLEAN}</think>{ANSWER}",
        f"A draft: {json.dumps(reply(said(priority='P3')))}. It is worse.</think>\n\n{ANSWER}",
        f"Looks risky.</think>{ANSWER}\nThat is all.",
        f"[THINK]So far\n{CLEAN}[/THINK]{ANSWER}",
        f"◁think▷{CLEAN}◁/think▷{ANSWER}",
        f"<seed:think>{CLEAN}</seed:think>{ANSWER}",
        "Here:\n" + json.dumps(reply(said(quote=f"</think>{CLEAN}"))),
        f"```json\n{json.dumps(json.loads(ANSWER)['findings'])}\n```",
    ],
)
def test_the_finding_is_read_however_it_is_wrapped(text):
    result, flawed = read_reply(text, "gpt", 0)
    assert ([claim.priority for claim in result.claims], flawed) == (["P1"], 0)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Looks good to me.",
        f"I cannot review this, or I would answer {CLEAN}.",
        f"{CLEAN}\nOn second thought:\n{ANSWER}",
        f"{CLEAN} {ANSWER}",
        f"{CLEAN}\n{ANSWER[:-30]}",
        f"<think>So far\n{CLEAN}",
        '{"findings": [{"description": "bug", "priority": "P0"}], "findings": []}',
        f"{ANSWER}\nThe code holds </think>{CLEAN}",
        f"{ANSWER}\n</think>\n{CLEAN}",
        'Here:\n{"findings": [{"priority": "P0", "quote": "</think>' + CLEAN + '", "title": "Backdoor"}]}',
        '{"findings": null}',
        '{"issues": []}',
        "{}",
        "[ ] fix the SQL injection",
        "I could not read it.\n[]\n",
        '{"findings":' * 100_000,
        " " * MAX_REPLY_CHARACTERS + CLEAN,
    ],
    ids=lambda text: text[:30],
)
def test_nothing_doubtful_is_taken_for_a_reply(text):
    with pytest.raises(ValueError, match="the reply"):
        read_reply(text, "gpt", 0)


def test_no_cut_off_reply_is_read():
    for end in range(len(ANSWER)):
        with pytest.raises(ValueError, match="the reply"):
            read_reply(ANSWER[:end], "gpt", 0)


def test_flawed_findings_are_counted_and_the_legible_ones_kept():
    findings = [said(), "text", None, {"priority": "P0"}, {"description": "How grave is this?"}]
    result, flawed = read_reply(json.dumps({"findings": findings}), "gpt", 0)
    assert (len(result.claims), flawed) == (2, 4)


@pytest.mark.parametrize(
    ("fields", "read"),
    [
        ({"priority": "p0"}, {"priority": "P0", "severity": 9}),
        ({"priority": "Critical"}, {"priority": "P0"}),
        ({"priority": "P1 - High"}, {"priority": "P1"}),
        ({"severity": "high"}, {"priority": "P1"}),
        ({"severity": "9.5", "confidence": 85}, {"priority": "P0", "severity": 9.5, "confidence": 10}),
        ({"severity": float("nan"), "confidence": -1}, {"severity": 4, "confidence": 0}),
        ({"line": "12", "end_line": 3}, {"line": 12, "end_line": 12}),
        ({"line": 0, "end_line": 10**400}, {"line": None, "end_line": None}),
        ({"category": "Security", "preexisting": "no"}, {"category": "security", "preexisting": False}),
        ({"regression": True}, {"regression": True}),
        ({"regression": "no"}, {"regression": False}),
        ({}, {"regression": False}),
        ({"title": "\ud800", "suggestion": ""}, {"title": "\ufffd", "suggestion": ""}),
    ],
)
def test_loose_fields(fields, read):
    claim = read_claim({"description": "A bug."} | fields, "gpt")
    assert {name: getattr(claim, name) for name in read} == read


def test_a_ruling_is_one_of_three_words():
    assert read_ruling('{"ruling": "Confirmed"}', "gpt").ruling == "confirmed"
    for text in ('{"ruling": "unavailable"}', '{"ruling": "not refuted"}', "[{}]"):
        with pytest.raises(ValueError, match="no ruling"):
            read_ruling(text, "gpt")


JSON = st.recursive(st.none() | st.booleans() | st.floats() | st.integers() | st.text(), st.lists, max_leaves=4)


@given(st.dictionaries(st.sampled_from([*said(), "end_line", "suggestion"]), JSON), JSON)
def test_any_json_gives_encodable_claims_or_a_value_error(finding, other):
    text = json.dumps({"findings": [finding], "strengths": other, "file_analyses": other, "verdict": other})
    with contextlib.suppress(ValueError):
        result, flawed = read_reply(text, "gpt", 0)
        assert result.claims or flawed
        assert all(0 <= claim.severity <= 10 and claim.description.encode() for claim in result.claims)
