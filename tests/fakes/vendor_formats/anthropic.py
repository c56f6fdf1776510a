"""Anthropic's Messages API."""

from tests.fakes.vendor_formats import wire
from tests.fakes.vendor_formats.wire import Call, Raw, only, require

REFUSED_KEYWORDS = "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength maxItems oneOf not"
STOPS = {None: "end_turn", "truncated": "max_tokens", "refused": "refusal"}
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
        only(body, "model max_tokens system messages thinking output_config stream metadata")
        require(0 < body.get("max_tokens", 0) <= 128_000, "max_tokens: required, and at most 128000")
        require(body.get("stream"), "This fake only streams.")
        config = body.get("output_config", {})
        require(config.get("effort", "low") in ("low", "medium", "high", "xhigh", "max"), "effort: invalid")
        require("budget_tokens" not in body.get("thinking", {}), "thinking.budget_tokens is not supported")
        if body["model"] == "claude-haiku-4-5":
            require("effort" not in config and "thinking" not in body, "This model does not support effort.")
        only(config["format"], "type schema")
        schema, blocks = config["format"]["schema"], body.get("system", [])
        wire.check_schema(schema, refused=REFUSED_KEYWORDS, closed=True)
        texts, user = [block["text"] for block in blocks], body["messages"][0]["content"]
        require(all(text.strip() for text in (*texts, user)), "text content blocks must be non-empty")
        prefixes = wire.marked_prefixes(blocks, "cache_control")
        system = "\n\n".join(texts)
        return Call("anthropic", body["model"], system, user, schema, body, headers, body["max_tokens"], prefixes)

    def reply(self, text, fault, usage):
        counts = {
            "input_tokens": usage.input - usage.cached - usage.written,
            "cache_read_input_tokens": usage.cached,
            "cache_creation_input_tokens": usage.written,
            "output_tokens": 1,
        }
        events = [
            {"type": "message_start", "message": {"role": "assistant", "content": [], "usage": counts}},
            {"type": "ping"},
            *_block(0, "thinking", "Let me read the change."),
            *_block(1, "text", text),
        ]
        if fault == "early_end":
            return Raw(events)
        details = {"type": "refusal", "category": "cyber"} if fault == "refused" else None
        end = {
            "type": "message_delta",
            "delta": {"stop_reason": STOPS[fault], "stop_details": details},
            "usage": {"input_tokens": None, "output_tokens": usage.text + wire.REASONING_TOKENS},
        }
        return Raw([*events, end, {"type": "message_stop"}])

    def error(self, fault):
        return _error(*ERRORS[fault])

    def invalid(self, message):
        return _error(400, "invalid_request_error", message)


def _block(index, kind, text):
    yield {"type": "content_block_start", "index": index, "content_block": {"type": kind, kind: ""}}
    for piece in wire.pieces(text):
        yield {"type": "content_block_delta", "index": index, "delta": {"type": f"{kind}_delta", kind: piece}}
    yield {"type": "content_block_stop", "index": index}


def _error(status, kind, message):
    return Raw({"type": "error", "error": {"type": kind, "message": message}}, status)
