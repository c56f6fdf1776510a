"""When a server refuses a part of our request, we do without it or name the setting that helps."""

import json

import pytest

from tests.fakes.vendor_formats.chat import chunk
from tests.fakes.vendors import Raw
from tests.providers.calls import CODE, COMPATIBLE, REQUEST, SCHEMA, complete, every_provider, failure, using
from tests.providers.test_tools import ANSWER, converse, three_rounds


def plainly(message):
    return Raw({"error": {"message": message}}, 400)


def wrapped(message):
    raw = json.dumps({"error": {"message": message, "type": "invalid_request_error"}})
    return Raw({"error": {"message": "Provider returned error", "code": 400, "metadata": {"raw": raw}}}, 400)


def wrapped_in_a_stream(message):
    return Raw([{"error": {"message": "Provider returned error", "code": 502, "metadata": {"raw": message}}}])


@pytest.mark.parametrize(
    ("provider", "part", "message"),
    [
        (COMPATIBLE, '"json_schema"', "response_format json_schema is not supported"),
        (COMPATIBLE, '"role": "system"', "System role not supported"),
        (COMPATIBLE, '"role": "system"', "Conversation roles must alternate user/assistant/user/assistant/..."),
        (COMPATIBLE, '"role": "system"', "Unsupported value: 'messages[0].role' does not support 'system'."),
        (COMPATIBLE, '"role": "system"', "Developer instruction is not enabled for models/gemma-3-27b-it"),
        (COMPATIBLE, '"role": "system"', "Invalid. Input should be 'user' or 'assistant'"),
        (COMPATIBLE, '"role": "system"', "'system' is not one of the roles, and is not allowed"),
        (COMPATIBLE, '"stream', "Streaming is not supported for this model"),
        (COMPATIBLE, '"max_tokens"', "Unknown parameter: max_tokens"),
        ("anthropic", '"format"', "output_config.format: Extra inputs are not allowed"),
        ("anthropic", '"output_config"', "output_config: Extra inputs are not allowed"),
        ("anthropic", '"effort"', "This model does not support the effort parameter."),
        ("anthropic", '"thinking"', "adaptive thinking is not supported on this model"),
        ("anthropic", '"cache_control"', "system.0.cache_control: Extra inputs are not allowed"),
        ("openai", '"format"', "Invalid parameter: 'text.format' of type 'json_schema' is not supported."),
        ("openai", '"prompt_cache', "Unknown parameter: 'prompt_cache_options'."),
        ("openai", '"reasoning"', "Unsupported parameter: 'reasoning.effort' is not supported with this model."),
        ("openai", '"stream"', "Your organization must be verified to stream this model."),
        ("gemini", '"responseJsonSchema"', "JSON mode is not enabled for this model"),
        ("gemini", '"systemInstruction"', "Developer instruction is not enabled for this model"),
        ("gemini", '"thinkingConfig"', "Thinking level is not supported for this model."),
        ("gemini", '"store"', 'Invalid JSON payload received. Unknown name "store": Cannot find field.'),
    ],
)
@pytest.mark.parametrize("refusal", [plainly, wrapped, wrapped_in_a_stream])
def test_what_is_refused_is_left_out_from_then_on_and_the_model_is_told_no_less(
    vendors, provider, part, message, refusal
):
    async def twice(connected):
        await connected.complete(REQUEST)
        vendors.calls.clear()
        return await connected.complete(REQUEST)

    vendors.respond = lambda call: refusal(message) if part in json.dumps(call.body) else "{}"
    assert using(vendors, provider, twice).text == "{}"
    (call,) = vendors.calls
    assert all(text in call.text for text in (*REQUEST.system, CODE))
    assert call.schema == SCHEMA or json.dumps(SCHEMA, separators=(",", ":")) in call.text


@every_provider
def test_a_limit_on_the_reply_names_its_setting(vendors, provider):
    error = failure(vendors, provider, wrapped("max_tokens must be at most 4096"))
    assert error.fault == "bad_request"
    assert "lower max_output_tokens (HTTP 400: max_tokens must be at most 4096" in str(error)


def test_a_refusal_later_in_a_conversation_names_lookups(vendors):
    vendors.respond = lambda call: plainly("Invalid role: tool") if call.turn else three_rounds(call)
    assert "set lookups to false" in str(failure(vendors, COMPATIBLE, of=lambda *to: using(*to, converse)))


def test_a_server_that_refuses_its_own_reasoning_gets_none(vendors):
    def respond(call):
        if "reasoning_content" in json.dumps(call.body):
            return plainly("messages[2]: property 'reasoning_content' is unsupported")
        return three_rounds(call)

    vendors.respond, vendors.checks_history = respond, False
    assert json.loads(using(vendors, COMPATIBLE, converse)[-1].text) == ANSWER


def test_an_outage_that_happens_to_name_a_parameter_changes_nothing(vendors):
    assert failure(vendors, COMPATIBLE, Raw({"error": "the stream from the store broke"}, 500)).fault == "server"
    assert len(vendors.calls) == 1


def test_a_reply_that_has_begun_is_not_asked_for_again(vendors):
    failure(vendors, COMPATIBLE, Raw([chunk({"content": "{"}), {"error": {"message": "invalid json_schema"}}]))
    assert len(vendors.calls) == 1


def test_a_gateway_to_gemini_need_not_have_a_route_for_streams(vendors):
    vendors.respond = lambda call: "{}" if len(vendors.calls) > 1 else Raw("404 page not found", 404)
    assert complete(vendors, "gemini").text == "{}"
