import asyncio
import json

import pytest

from reviewer.providers.protocol import Tokens
from tests.fakes.vendor_formats.chat import chunk
from tests.fakes.vendors import KEYS, Raw
from tests.providers.calls import COMPATIBLE, REQUEST, SCHEMA, asking, check, complete, failure, using


def refusal(message, status=400):
    return Raw({"error": {"message": message}}, status)


def test_the_request_shows_the_schema_and_names_no_effort(vendors):
    complete(vendors, COMPATIBLE)
    (call,) = vendors.calls
    assert json.loads(call.system.splitlines()[-1]) == SCHEMA
    assert {name: value for name, value in call.body.items() if name != "messages"} == {
        "model": "qwen",
        "max_tokens": 8192,
        "response_format": {"type": "json_schema", "json_schema": {"name": "review", "strict": True, "schema": SCHEMA}},
        "store": False,
        "stream": True,
        "stream_options": {"include_usage": True},
    }


def test_the_key_is_the_one_that_the_config_names(vendors):
    vendors.compatible_key = KEYS[COMPATIBLE]
    assert "name its variable in api_key_env" in str(failure(vendors, COMPATIBLE))
    complete(vendors, COMPATIBLE, api_key_env="AZURE_KEY", environ={"AZURE_KEY": KEYS[COMPATIBLE]})
    assert vendors.calls[0].headers["authorization"] == f"Bearer {KEYS[COMPATIBLE]}"


@pytest.mark.parametrize(
    ("parameter", "answer"),
    [
        ("max_tokens", refusal("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")),
        ("store", refusal('Invalid JSON payload received. Unknown name "store": Cannot find field.')),
        ("stream_options", Raw({"detail": [{"loc": ["body", "stream_options"], "msg": "Extra inputs"}]}, 422)),
        ("reasoning_effort", refusal('"qwen" does not support thinking')),
        ("response_format", refusal("This response_format type is unavailable now")),
        ("store", refusal("Unrecognized request argument supplied: store", 200)),
    ],
)
def test_a_refused_parameter_is_dropped_once_and_for_all(vendors, parameter, answer):
    async def three_at_once_then_one(connected):
        turns = await asyncio.gather(*(connected.complete(REQUEST) for _ in range(3)))
        vendors.calls.clear()
        return [*turns, await connected.complete(REQUEST)]

    vendors.respond = lambda call: answer if parameter in call.body else "{}"
    turns = using(vendors, COMPATIBLE, three_at_once_then_one, effort="low")
    (call,) = vendors.calls
    assert [turn.text for turn in turns] == ["{}"] * 4
    assert {"max_tokens", "store", "stream_options", "reasoning_effort", "response_format"} - set(call.body) == {
        parameter
    }
    assert call.max_tokens == 8192


def test_json_mode_stands_in_for_a_schema(vendors):
    vendors.respond = lambda call: refusal("'json_schema' is not supported with this model") if call.schema else "{}"
    complete(vendors, COMPATIBLE)
    assert vendors.calls[-1].body["response_format"] == {"type": "json_object"}


def test_a_server_that_refuses_whatever_is_sent_is_not_asked_for_ever(vendors):
    assert failure(vendors, COMPATIBLE, refusal("store and response_format are wrong")).fault == "bad_request"
    assert len(vendors.calls) == 4


def test_an_overflow_that_names_a_parameter_is_still_an_overflow(vendors):
    answer = refusal(
        "'max_tokens' or 'max_completion_tokens' is too large. This model's maximum context length is 8192"
    )
    assert failure(vendors, COMPATIBLE, answer).fault == "overflow"
    assert len(vendors.calls) == 1


@pytest.mark.parametrize("field", ["reasoning_content", "reasoning"])
@pytest.mark.parametrize(("stop", "fault"), [("stop", "unreadable"), ("length", "truncated")])
def test_reasoning_alone_is_no_reply(vendors, field, stop, fault):
    error = failure(vendors, COMPATIBLE, Raw([chunk({"content": "", field: '{"findings": []}'}), chunk({}, stop)]))
    assert error.fault == fault
    assert "only reasoning came" in str(error)


@pytest.mark.parametrize(
    ("events", "fault"),
    [
        ([chunk({"refusal": "No."}), chunk({"content": "{}"}, "stop")], "refused"),
        ([chunk({"content": "{}"}, "length"), chunk({}, "stop")], "truncated"),
        ([chunk({"content": "{}"}, "stop"), chunk({}, "content_filter")], "refused"),
        ([chunk({"content": "{}"}, "tool_calls")], "unreadable"),
        ([chunk({"content": "{}"}), "[DONE]"], "server"),
        ([chunk({"content": "{}"}), {"error": {"message": "Engine died", "code": 500}}], "server"),
    ],
)
def test_a_bad_ending_is_never_outweighed(vendors, events, fault):
    assert failure(vendors, COMPATIBLE, Raw(events)).fault == fault


@pytest.mark.parametrize(
    "body",
    [
        {"choices": [{"message": {"content": "🐛"}, "finish_reason": "stop"}]},
        [{"choices": [], "prompt_filter_results": []}, {"type": "ping"}, chunk({"content": "🐛"}, "stop"), chunk({})],
        [chunk({"content": [{"type": "thinking"}, {"type": "text", "text": "🐛"}]}, "eos")],
        [chunk({"content": "\ud83d"}), chunk({"content": "\udc1b"}, "stop") | {"usage": {"prompt_tokens": "many"}}],
    ],
    ids=["not streamed", "other events", "content in parts", "split character"],
)
def test_servers_habits(vendors, body):
    vendors.respond = lambda call: Raw(body)
    turn = complete(vendors, COMPATIBLE)
    assert (turn.text, turn.tokens, turn.calls) == ("🐛", None, ())


LONG = asking("total = price(item, 2)\n" * 400)  # 1,600 words and about 3,600 tokens


def having_read(tokens, fingerprint="fp_ollama"):
    usage = {"system_fingerprint": fingerprint, "usage": {"prompt_tokens": tokens, "completion_tokens": 5}}
    return Raw([chunk({"content": "{}"}, "stop"), {"choices": [], **usage}])


@pytest.mark.parametrize("tokens", [2047, 2048, 2050, 2051, 1502])
def test_a_prompt_that_ollama_cut_is_an_overflow(vendors, tokens):
    error = failure(vendors, COMPATIBLE, having_read(tokens), request=LONG)
    assert (error.fault, error.tokens) == ("overflow", Tokens(tokens, 5))
    assert "OLLAMA_CONTEXT_LENGTH" in str(error)


@pytest.mark.parametrize("answer", [having_read(3600), having_read(2048, "fp_other")])
def test_a_whole_prompt_or_another_servers_count_is_accepted(vendors, answer):
    vendors.respond = lambda call: answer
    assert complete(vendors, COMPATIBLE, LONG).text == "{}"


def test_a_check_knows_ollamas_tags_and_lists_what_there_is(vendors):
    vendors.compatible_models = ["qwen:latest", "gemma:27b"]
    check(vendors, COMPATIBLE, model="qwen")
    assert "(it has: qwen:latest, gemma:27b)" in str(failure(vendors, COMPATIBLE, of=check, model="gemma"))


@pytest.mark.parametrize("of", [complete, check])
def test_an_address_without_v1_points_at_base_url(vendors, of):
    assert "base_url" in str(failure(vendors, COMPATIBLE, of=of, base_url=f"{vendors.url}/api"))
