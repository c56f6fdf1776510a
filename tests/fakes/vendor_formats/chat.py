"""Chat completions, as a compatible server speaks them."""

from tests.fakes.vendor_formats import wire
from tests.fakes.vendor_formats.responses import OpenAIErrors, strict_schema
from tests.fakes.vendor_formats.wire import Call, Raw, only, require

STOPS = {None: "stop", "truncated": "length", "refused": "content_filter"}
PARAMETERS = "model messages max_tokens max_completion_tokens reasoning_effort response_format store stream"


class Chat(OpenAIErrors):
    def read(self, path, headers, body):
        if path != "/chat/completions":
            return None
        only(body, f"{PARAMETERS} stream_options tools tool_choice")
        require(body.get("messages"), "'messages' is required")
        described = body.get("response_format", {}).get("json_schema")
        schema = strict_schema(described) if described else {}
        first, *others = body["messages"]
        system, items = (first["content"], others) if first["role"] == "system" else ("", body["messages"])
        tools = {tool["function"]["name"]: tool["function"]["parameters"] for tool in body.get("tools", ())}
        require(tools or "tool_choice" not in body, "'tool_choice' is only allowed when 'tools' are specified.")
        said = wire.messages(items, lambda item: _read(item) | {"marked": bool(tools) and item["role"] != "assistant"})
        limit = body.get("max_tokens") or body.get("max_completion_tokens", 0)
        # vLLM calls no tool while it enforces a format.
        rest = limit, (system,), tools, bool(tools) and (body.get("tool_choice") == "none" or "response_format" in body)
        return Call("openai-compatible", body["model"], system, said, schema, body, headers, *rest)

    def reply(self, text, fault, usage, uses=()):
        events = [chunk({"role": "assistant", "content": None}), *(chunk({"content": p}) for p in wire.pieces(text))]
        message = {"role": "assistant", "content": text}
        if uses:
            calls = [{"id": u.id, "type": "function", "function": {"name": u.name, "arguments": u.text}} for u in uses]
            message |= {"reasoning_content": f"Let me look it up. {wire.nonce()}", "tool_calls": calls}
            events += [chunk({"reasoning_content": piece}) for piece in wire.pieces(message["reasoning_content"], 9)]
            events += _stream(calls)
        if fault == "early_end":
            return Raw(events)
        counts = {
            "prompt_tokens": usage.input,
            "completion_tokens": usage.text + wire.REASONING_TOKENS,
            "prompt_tokens_details": {"cached_tokens": usage.cached},
        }
        stop = "tool_calls" if uses and not fault else STOPS[fault]
        return Raw([*events, chunk({}, stop), {"choices": [], "usage": counts}, "[DONE]"], turn=[message])


def _read(item):
    if item["role"] == "tool":
        return {"results": (item["content"],), "ids": (item["tool_call_id"],)}
    ids = tuple(call["id"] for call in item.get("tool_calls", ()))
    return {"by_model": item["role"] == "assistant", "text": item["content"], "ids": ids}


def _stream(calls):
    """The calls' pieces take turns, as the API allows."""
    deltas = [
        (place, {"index": index, **delta})
        for index, call in enumerate(calls)
        for place, delta in enumerate(
            [
                call | {"function": call["function"] | {"arguments": ""}},
                *({"function": {"arguments": piece}} for piece in wire.pieces(call["function"]["arguments"], 9)),
            ]
        )
    ]
    return [chunk({"tool_calls": [delta]}) for _, delta in sorted(deltas, key=lambda pair: pair[0])]


def chunk(delta, finish_reason=None):
    return {"object": "chat.completion.chunk", "choices": [{"delta": delta, "finish_reason": finish_reason}]}
