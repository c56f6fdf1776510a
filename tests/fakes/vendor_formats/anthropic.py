"""Anthropic's Messages API."""

import json

from tests.fakes.vendor_formats import wire
from tests.fakes.vendor_formats.wire import Call, Raw, only, require

REFUSED_KEYWORDS = "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength maxItems oneOf not"
STOPS = {None: "end_turn", "truncated": "max_tokens", "refused": "refusal", "malformed": "schema_enforcement_failed"}
ERRORS = {
    "bad_key": (401, "authentication_error", "Invalid bearer token"),
    "quota": (400, "invalid_request_error", "Your credit balance is too low to access the Anthropic API."),
    "rate_limit": (429, "rate_limit_error", "This request would exceed your organization's rate limit."),
    "server": (529, "overloaded_error", "Overloaded"),
    "unknown_model": (404, "not_found_error", "model: not available"),
    "overflow": (400, "invalid_request_error", "prompt is too long: 1000001 tokens > 1000000 maximum"),
}


class Anthropic:
    models = tuple(
        f"claude-{name}"
        for name in ("sonnet-5-6", "sonnet-5-5", "opus-5-6", "opus-5-5", "fable-5-2", "haiku-5-5", "haiku-4-5")
    )
    key = staticmethod(wire.bearer)

    def read(self, path, headers, body):
        if path != "/v1/messages":
            return None
        require("anthropic-version" in headers, "anthropic-version: header is required")
        only(body, "model max_tokens system messages thinking output_config stream metadata tools tool_choice")
        require(0 < body.get("max_tokens", 0) <= 128_000, "max_tokens: required, and at most 128000")
        require(body.get("stream"), "This fake only streams.")
        config = body.get("output_config", {})
        require(config.get("effort", "low") in ("low", "medium", "high", "xhigh", "max"), "effort: invalid")
        require("budget_tokens" not in body.get("thinking", {}), "thinking.budget_tokens is not supported")
        if body["model"] == "claude-haiku-4-5":
            require("effort" not in config and "thinking" not in body, "This model does not support effort.")
        only(config.get("format", ()), "type schema")
        schema, blocks = config.get("format", {}).get("schema", {}), body.get("system", [])
        wire.check_schema(schema, refused=REFUSED_KEYWORDS, closed=True)
        contents = [block for message in body["messages"] for block in _blocks(message)]
        texts = [block["text"] for block in (*blocks, *contents) if block["type"] == "text"]
        require(all(text.strip() for text in texts), "text content blocks must be non-empty")
        marks = sum("cache_control" in block for block in (*blocks, *contents))
        require(marks <= 4, "A maximum of 4 blocks with cache_control may be provided.")
        for tool in body.get("tools", ()):
            only(tool, "name description input_schema strict")
        tools = {tool["name"]: tool["input_schema"] for tool in body.get("tools", ())}
        choice = body.get("tool_choice", {"type": "auto"})["type"]
        require(choice in ("auto", "none"), "tool_choice: this model does not support forced tool use")
        system, said = "\n\n".join(block["text"] for block in blocks), wire.messages(body["messages"], _read)
        rest = body["max_tokens"], wire.marked_prefixes(blocks, "cache_control"), tools, choice == "none"
        return Call("anthropic", body["model"], system, said, schema, body, headers, *rest)

    def reply(self, text, fault, usage, uses=()):
        blocks = [
            {"type": "thinking", "thinking": "Let me read the change.", "signature": wire.signature()},
            {"type": "redacted_thinking", "data": wire.signature()},
            {"type": "thinking", "thinking": "", "signature": wire.signature()},
            *([{"type": "text", "text": text}] if text else []),
            *({"type": "tool_use", "id": use.id, "name": use.name, "input": use.arguments} for use in uses),
        ]
        counts = {
            "input_tokens": usage.input - usage.cached - usage.written,
            "cache_read_input_tokens": usage.cached,
            "cache_creation_input_tokens": usage.written,
            "output_tokens": 1,
        }
        events = [
            {"type": "message_start", "message": {"role": "assistant", "content": [], "usage": counts}},
            {"type": "ping"},
            *(event for index, block in enumerate(blocks) for event in _stream(index, block)),
        ]
        if fault == "early_end":
            return Raw(events)
        details = {"type": "refusal", "category": "cyber"} if fault == "refused" else None
        end = {
            "type": "message_delta",
            "delta": {"stop_reason": "tool_use" if uses and not fault else STOPS[fault], "stop_details": details},
            "usage": {"input_tokens": None, "output_tokens": usage.text + wire.REASONING_TOKENS},
        }
        return Raw([*events, end, {"type": "message_stop"}], turn=[{"role": "assistant", "content": blocks}])

    def error(self, fault):
        return _error(*ERRORS[fault])

    def invalid(self, message):
        return _error(400, "invalid_request_error", message)


def _blocks(message):
    content = message["content"]
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _read(message):
    blocks = _blocks(message)
    results = [block for block in blocks if block["type"] == "tool_result"]
    require(blocks and blocks[: len(results)] == results, "tool_result blocks must come first in a non-empty message")
    return {
        "by_model": message["role"] == "assistant",
        "text": "".join(block.get("text", "") for block in blocks),
        "results": tuple(block["content"] for block in results),
        "ids": tuple(block.get("id") or block["tool_use_id"] for block in blocks if block["type"].startswith("tool_")),
        "marked": "cache_control" in blocks[-1],
    }


def _stream(index, block):
    fields = [name for name in ("thinking", "signature", "text") if name in block]
    deltas = [(f"{name}_delta", name, block[name]) for name in fields]
    start = block | dict.fromkeys(fields, "")
    if "input" in block:
        start["input"] = {}
        deltas.append(("input_json_delta", "partial_json", json.dumps(block["input"]) if block["input"] else ""))
    yield {"type": "content_block_start", "index": index, "content_block": start}
    for kind, name, text in deltas:
        for piece in wire.pieces(text, 9 if name == "partial_json" else 48):
            yield {"type": "content_block_delta", "index": index, "delta": {"type": kind, name: piece}}
    yield {"type": "content_block_stop", "index": index}


def _error(status, kind, message):
    return Raw({"type": "error", "error": {"type": kind, "message": message}}, status)
