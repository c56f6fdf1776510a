"""Conversations with tool calls, through each real SDK."""

import json
from dataclasses import replace

import pytest

from reviewer.providers.imitation import ImitatedTools
from reviewer.providers.protocol import CallError, Tool, ToolResult, UserMessage
from tests.fakes.vendor_formats.chat import chunk
from tests.fakes.vendor_formats.wire import Usage
from tests.fakes.vendors import FORMATS, Raw, Use
from tests.providers.calls import COMPATIBLE, REQUEST, SCHEMA, asking, complete, every_provider, failure, using

PATH = {"type": "object", "properties": {"path": {"type": "string"}}, "required": ["path"]}
CLOSED = PATH | {"additionalProperties": False}
WITH_TOOLS = asking("1 +total = 0\n" * 40, tools=(Tool("read_file", "Reads a file.", PATH), Tool("ls", "Lists.", PATH)))
ANSWER = {"findings": ["bug"]}


def answered(request, turn, text=""):
    results = tuple(ToolResult(call, f"result of {call.arguments}", call.name == "ls") for call in turn.calls)
    return replace(request, messages=(*request.messages, turn, UserMessage(text, results)))


async def converse(provider, request=WITH_TOOLS):
    turns = [await provider.complete(request)]
    while turns[-1].calls:
        request = answered(request, turns[-1])
        turns.append(await provider.complete(request))
    return turns


def three_rounds(call):
    return [Use("read_file", path=f"größe/{call.turn}.py"), Use("ls")] if call.turn < 3 else ANSWER


@every_provider
def test_parallel_calls_are_made_and_answered_in_order(vendors, provider):
    vendors.respond = three_rounds
    *rounds, last = using(vendors, provider, converse)
    made = [[(call.name, json.loads(call.arguments)) for call in turn.calls] for turn in rounds]
    assert made == [[("read_file", {"path": f"größe/{number}.py"}), ("ls", {})] for number in range(3)]
    assert (json.loads(last.text), last.calls, vendors.rejected) == (ANSWER, (), [])
    assert vendors.calls[0].tools == {"read_file": PATH, "ls": PATH}
    assert vendors.calls[-1].results == [f"result of {call.arguments}" for turn in rounds for call in turn.calls]
    assert {(call.must_answer, call.kind) for call in vendors.calls} == {(False, "review")}


@every_provider
def test_each_turn_reads_the_whole_request_before_it_from_the_vendors_cache(vendors, provider):
    vendors.respond = three_rounds
    tokens = [
        turn.tokens
        for turn in using(
            vendors,
            provider,
            converse,
        )
    ]
    assert [later.cached for later in tokens[1:]] == [earlier.input for earlier in tokens[:-1]]


@every_provider
def test_many_system_blocks_leave_cache_marks_for_the_conversation(vendors, provider):
    vendors.respond = three_rounds
    request = replace(WITH_TOOLS, system=tuple("abcdefg"))
    assert len(using(vendors, provider, lambda connected: converse(connected, request))) == 4


@every_provider
def test_the_model_can_be_made_to_answer_with_its_tools_still_declared(vendors, provider):
    vendors.respond = lambda call: ANSWER if call.must_answer else Use("read_file", path="a.py")
    last = replace(answered(WITH_TOOLS, complete(vendors, provider, WITH_TOOLS), "Answer now."), must_answer=True)
    assert json.loads(complete(vendors, provider, last).text) == ANSWER
    assert (vendors.calls[1].last, vendors.calls[1].schema, len(vendors.calls[1].tools)) == ("Answer now.", SCHEMA, 2)


@every_provider
@pytest.mark.parametrize("first", [REQUEST, WITH_TOOLS], ids=["no tools", "tools"])
def test_a_conversation_goes_on_after_an_answer(vendors, provider, first):
    vendors.respond = lambda call: ANSWER if call.turn else "Looks fine."
    again = answered(first, complete(vendors, provider, first), "Reply in JSON.")
    assert json.loads(complete(vendors, provider, again).text) == ANSWER


SIGNED = ("signature", "data", "encrypted_content", "thoughtSignature", "reasoning_content")
TAMPERING = {
    "dropped": lambda turn: [{key: value for key, value in item.items() if key not in SIGNED} for item in turn.native],
    "altered": lambda turn: [item | {key: item[key] + "x" for key in SIGNED if key in item} for item in turn.native],
}


@every_provider
@pytest.mark.parametrize("how", TAMPERING)
def test_the_fakes_refuse_reasoning_that_is_not_sent_back_untouched(vendors, provider, how):
    vendors.respond = three_rounds
    turn = complete(vendors, provider, WITH_TOOLS)
    error = failure(vendors, provider, request=answered(WITH_TOOLS, replace(turn, native=TAMPERING[how](turn))))
    assert (error.fault, "dropped or altered" in str(error)) == ("bad_request", True)


@every_provider
def test_the_fakes_refuse_an_unanswered_call_and_a_changed_beginning(vendors, provider):
    vendors.respond = three_rounds
    turn = complete(vendors, provider, WITH_TOOLS)
    error = failure(vendors, provider, request=answered(WITH_TOOLS, replace(turn, calls=turn.calls[:1])))
    assert (error.fault, "were answered by" in str(error)) == ("bad_request", True)
    for change in ({"system": ("Other.",)}, {"tools": WITH_TOOLS.tools[:1]}, {"messages": REQUEST.messages}):
        assert "does not extend" in str(
            failure(vendors, provider, request=answered(replace(WITH_TOOLS, **change), turn))
        )


@every_provider
@pytest.mark.parametrize(("ending", "fault"), [("truncated", "truncated"), ("early_end", "server")])
def test_the_calls_of_a_turn_that_did_not_end_normally_are_not_run(vendors, provider, ending, fault):
    answer = FORMATS[provider].reply("", ending, Usage(9, 9, 0, 0), [Use("read_file", path="a.py")])
    assert failure(vendors, provider, answer, request=WITH_TOOLS).fault == fault


@every_provider
def test_text_beside_a_call_of_a_tool_that_was_not_offered_is_no_answer(vendors, provider):
    answer = FORMATS[provider].reply('{"findings": []}', None, Usage(9, 9, 0, 0), [Use("read_file", path="a.py")])
    assert failure(vendors, provider, answer).fault == "unreadable"


@pytest.mark.parametrize("provider", ["openai", COMPATIBLE])
def test_broken_arguments_reach_the_caller(vendors, provider):
    vendors.respond = lambda call: ANSWER if call.turn else Use("read_file", '{"path": ')
    assert using(vendors, provider, converse)[0].calls[0].arguments == '{"path": '


def piece(name=None, arguments=None, **fields):
    return chunk({"tool_calls": [{**fields, "function": {"name": name, "arguments": arguments}}]})


@pytest.mark.parametrize(
    "pieces",
    [
        [piece("a", "{}", index=0, id="1"), piece("b", '{"x": 1}', index=0, id="2")],
        [piece("a", "{}"), piece("b", '{"x":'), piece(None, " 1}")],
        [piece("a", None, id="1", index=0), piece("b", '{"x":', id="2", index=1), piece("b", " 1}", id="2", index=1)],
        [piece("a", {}, id=""), piece("b", {"x": 1}, id="")],
    ],
    ids=["one index", "no index or id", "all repeated", "objects"],
)
def test_servers_ways_of_streaming_calls(vendors, pieces):
    vendors.respond = lambda call: Raw([*pieces, chunk({}, "stop")])
    calls = complete(vendors, COMPATIBLE, WITH_TOOLS).calls
    assert [(call.name, call.arguments) for call in calls] == [("a", "{}"), ("b", '{"x": 1}')]
    assert len({call.id for call in calls} - {""}) == 2


def test_empty_reasoning_and_a_calls_signature_go_back(vendors):
    extra = {"google": {"thought_signature": "c2ln"}}
    first = Raw([chunk({"reasoning_content": ""}), piece("ls", "{}", id="1", extra_content=extra), chunk({}, "stop")])
    vendors.checks_history, vendors.respond = False, lambda call: ANSWER if call.turn else first
    using(vendors, COMPATIBLE, converse)
    sent = vendors.calls[1].body["messages"][2]
    assert (sent["reasoning_content"], sent["tool_calls"][0]["extra_content"]) == ("", extra)


@pytest.mark.parametrize(
    ("status", "message"),
    [
        (400, "registry.ollama.ai/library/gemma:latest does not support tools"),
        (400, '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'),
        (500, "tools param requires --jinja flag"),
        (404, "No endpoints found that support tool use."),
        (422, "Function calling is not enabled for this model"),
    ],
)
def test_a_refusal_of_tools_has_its_own_fault(vendors, status, message):
    refusal = Raw({"error": {"message": message}}, status)
    assert failure(vendors, COMPATIBLE, refusal, request=WITH_TOOLS).fault == "no_tools"
    assert failure(vendors, COMPATIBLE, refusal).fault != "no_tools"


def test_a_server_that_ignores_tools_is_found_out_where_they_are_needed(vendors):
    vendors.compatible_tools = "ignored"
    assert complete(vendors, COMPATIBLE, WITH_TOOLS).text
    error = failure(vendors, COMPATIBLE, request=replace(WITH_TOOLS, needs_tools=True))
    assert (error.fault, error.tokens.output > 0) == ("no_tools", True)


def imitating(connected):
    return converse(ImitatedTools(connected, json.loads), replace(WITH_TOOLS, tools=(Tool("ls", "Lists.", CLOSED),)))


@pytest.mark.parametrize("server", ["refused", "ignored"])
def test_tools_are_imitated_in_json(vendors, server):
    calls = {"tool_calls": [{"name": "ls", "arguments": {"path": path}} for path in "ab"], "answer": {"findings": []}}
    vendors.compatible_tools = server
    vendors.respond = lambda call: {"tool_calls": [], "answer": ANSWER} if call.turn else calls
    first, last = using(vendors, COMPATIBLE, imitating)
    assert ([call.arguments for call in first.calls], first.text) == (['{"path": "a"}', '{"path": "b"}'], "")
    assert json.loads(last.text) == ANSWER
    assert "- `ls`: Lists." in vendors.calls[0].system
    assert 'Call 2 (ls) failed:\nresult of {"path": "b"}' in vendors.calls[1].last
    assert vendors.rejected == []


@pytest.mark.parametrize("text", ["No.", '{"tool_calls": ["ls"], "answer": {}}', '{"tool_calls": [], "answer": null}'])
def test_an_imitated_reply_of_another_shape_is_passed_on_as_it_is(vendors, text):
    vendors.respond = lambda call: text
    assert [turn.text for turn in using(vendors, COMPATIBLE, imitating)] == [text]


def test_a_failed_call_is_not_hidden_by_the_imitation(vendors):
    vendors.respond = lambda call: Raw("", 503)
    with pytest.raises(CallError):
        using(vendors, COMPATIBLE, imitating)
