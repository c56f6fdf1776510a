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
        only(body, f"{PARAMETERS} stream_options")
        require(body.get("messages"), "'messages' is required")
        require(body.get("stream"), "This fake only streams.")
        described = body.get("response_format", {}).get("json_schema")
        schema = strict_schema(described) if described else {}
        system, user = (message["content"] for message in body["messages"])
        limit = body.get("max_tokens") or body.get("max_completion_tokens", 0)
        return Call("openai-compatible", body["model"], system, user, schema, body, headers, limit, (system,))

    def reply(self, text, fault, usage):
        events = [chunk({"role": "assistant", "content": None}), *(chunk({"content": p}) for p in wire.pieces(text))]
        if fault == "early_end":
            return Raw(events)
        counts = {
            "prompt_tokens": usage.input,
            "completion_tokens": usage.text + wire.REASONING_TOKENS,
            "prompt_tokens_details": {"cached_tokens": usage.cached},
        }
        return Raw([*events, chunk({}, STOPS[fault]), {"choices": [], "usage": counts}, "[DONE]"])


def chunk(delta, finish_reason=None):
    return {"object": "chat.completion.chunk", "choices": [{"delta": delta, "finish_reason": finish_reason}]}
