"""What is particular to Anthropic, OpenAI and Gemini."""

from dataclasses import replace

import pytest

from reviewer.providers.protocol import Tokens
from tests.fakes.vendors import Raw
from tests.providers.calls import REQUEST, SCHEMA, asking, complete, failure

MARK = {"cache_control": {"type": "ephemeral"}}
BREAKPOINT = {"prompt_cache_breakpoint": {"mode": "explicit"}}
TWO_BLOCKS = asking("code", system=("rules", "patterns"))


def test_anthropics_request(vendors):
    complete(vendors, "anthropic", TWO_BLOCKS)
    assert vendors.calls[0].body == {
        "model": "claude-sonnet-5-6",
        "max_tokens": 32_000,
        "system": [{"type": "text", "text": "rules", **MARK}, {"type": "text", "text": "patterns", **MARK}],
        "messages": [{"role": "user", "content": "code"}],
        "thinking": {"type": "adaptive"},
        "output_config": {"effort": "medium", "format": {"type": "json_schema", "schema": SCHEMA}},
        "stream": True,
    }


def test_openais_request(vendors):
    complete(vendors, "openai", TWO_BLOCKS)
    blocks = [{"type": "input_text", "text": text, **BREAKPOINT} for text in TWO_BLOCKS.system]
    assert vendors.calls[0].body == {
        "model": "gpt-6.2-sol",
        "max_output_tokens": 32_000,
        "input": [{"role": "developer", "content": blocks}, {"role": "user", "content": "code"}],
        "reasoning": {"effort": "medium"},
        "text": {"format": {"type": "json_schema", "name": "review", "strict": True, "schema": SCHEMA}},
        "prompt_cache_options": {"mode": "explicit"},
        "store": False,
        "stream": True,
    }


def test_geminis_request(vendors):
    complete(vendors, "gemini", TWO_BLOCKS, effort="max")
    assert vendors.calls[0].body == {
        "systemInstruction": {"role": "user", "parts": [{"text": "rules"}, {"text": "patterns"}]},
        "contents": [{"role": "user", "parts": [{"text": "code"}]}],
        "generationConfig": {
            "maxOutputTokens": 32_000,
            "responseMimeType": "application/json",
            "responseJsonSchema": SCHEMA,
            "thinkingConfig": {"thinking_level": "XHIGH"},
        },
        "store": False,
    }


@pytest.mark.parametrize(("provider", "model"), [("anthropic", "claude-haiku-4-5"), ("openai", "gpt-4.1")])
def test_an_older_model_is_sent_nothing_that_it_refuses(vendors, provider, model):
    complete(vendors, provider, model=model, effort="high")
    assert "effort" not in str(vendors.calls[0].body)


@pytest.mark.parametrize("provider", ["anthropic", "openai"])
def test_the_last_block_is_marked_however_many_there_are(vendors, provider):
    complete(vendors, provider, replace(REQUEST, system=tuple("abcdef")))
    assert [prefix[-1] for prefix in vendors.calls[0].cache_prefixes] == ["a", "b", "c", "f"]


@pytest.mark.parametrize("provider", ["anthropic", "openai"])
def test_a_schema_outside_the_vendors_subset_is_a_bad_request(vendors, provider):
    error = failure(vendors, provider, request=replace(REQUEST, schema=SCHEMA | {"additionalProperties": True}))
    assert error.fault == "bad_request"
    assert "an object is open" in str(error)


def test_the_organisation_goes_with_openais_own_key_only(vendors):
    environ = {"OPENAI_ORG_ID": "org-1", "OPENAI_PROJECT_ID": "project-1", "OTHER": vendors.environ["OPENAI_API_KEY"]}
    complete(vendors, "openai", environ=environ)
    complete(vendors, "openai", environ=environ, api_key_env="OTHER")
    sent = [(call.headers.get("openai-organization"), call.headers.get("openai-project")) for call in vendors.calls]
    assert sent == [("org-1", "project-1"), (None, None)]


def anthropic_stream(*ending):
    return Raw(
        [
            {"type": "message_start", "message": {"usage": {"input_tokens": 50, "output_tokens": 1}}},
            {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": "{}"}},
            *ending,
        ]
    )


def stopping(reason):
    return {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": 9}}


@pytest.mark.parametrize(
    ("reason", "fault"),
    [
        ("schema_enforcement_failed", "malformed"),
        ("model_context_window_exceeded", "truncated"),
        ("pause_turn", "unreadable"),
        ("a_new_reason", "unreadable"),
        (None, "server"),
    ],
)
def test_anthropics_other_stops(vendors, reason, fault):
    error = failure(vendors, "anthropic", anthropic_stream(stopping(reason), {"type": "message_stop"}))
    assert (error.fault, error.tokens) == (fault, Tokens(50, 9))


def test_anthropics_overload_in_mid_stream_is_an_outage_and_is_billed(vendors):
    overloaded = {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}
    error = failure(vendors, "anthropic", anthropic_stream(overloaded))
    assert (error.fault, str(error), error.tokens) == ("server", "the server failed (Overloaded)", Tokens(50, 1))


def openai_ending(status, **fields):
    response = {"status": status, "usage": {"input_tokens": 50, "output_tokens": 9}, **fields}
    return Raw([{"type": f"response.{status}", "response": response}])


@pytest.mark.parametrize(
    ("answer", "fault"),
    [
        (openai_ending("incomplete", incomplete_details={"reason": "content_filter"}), "refused"),
        (openai_ending("incomplete", incomplete_details=None), "unreadable"),
        (openai_ending("failed", error={"code": "server_error", "message": "An error occurred."}), "server"),
        (openai_ending("failed", error={"code": "invalid_prompt", "message": "Flagged."}), "refused"),
        (openai_ending("completed", output=[{"type": "reasoning"}]), "unreadable"),
    ],
)
def test_openais_other_endings(vendors, answer, fault):
    error = failure(vendors, "openai", answer)
    assert (error.fault, error.tokens) == (fault, Tokens(50, 9))


def test_openais_flat_error_event(vendors):
    event = {"type": "error", "code": "context_length_exceeded", "message": "Too much.", "param": "input"}
    assert failure(vendors, "openai", Raw([event])).fault == "overflow"


def test_openais_commentary_is_no_part_of_the_answer(vendors):
    output = [
        {"type": "message", "phase": phase, "content": [{"type": "output_text", "text": text}]}
        for phase, text in (("commentary", '{"findings": []}'), ("final_answer", '{"findings": ["bug"]}'))
    ]
    vendors.respond = lambda call: openai_ending("completed", output=output)
    assert complete(vendors, "openai").text == '{"findings": ["bug"]}'


@pytest.mark.parametrize(
    ("body", "fault"),
    [
        ({"promptFeedback": {"blockReason": "OTHER"}}, "refused"),
        ({"candidates": [{"finishReason": "RECITATION"}]}, "refused"),
        ({"candidates": [{"finishReason": "MALFORMED_FUNCTION_CALL"}]}, "malformed"),
        ({"candidates": [{"finishReason": "MALFORMED_RESPONSE", "content": {"parts": [{"text": "{}"}]}}]}, "malformed"),
        ({"candidates": [{"finishReason": "CONTINUATION", "continuationToken": "bW9yZQ=="}]}, "truncated"),
        ({"candidates": [{"finishReason": "MAX_TOKENS", "content": {"role": "model"}}]}, "truncated"),
        ({"candidates": [{"finishReason": "OTHER", "content": {"parts": [{"text": "{}"}]}}]}, "unreadable"),
        ({"candidates": [{"content": {"parts": [{"text": "{}"}]}}]}, "server"),
    ],
)
def test_geminis_other_endings(vendors, body, fault):
    error = failure(
        vendors, "gemini", Raw([body | {"usageMetadata": {"promptTokenCount": 50, "thoughtsTokenCount": 9}}])
    )
    assert (error.fault, error.tokens, len(vendors.calls)) == (fault, Tokens(50, 9), 1)
