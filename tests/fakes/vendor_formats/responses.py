"""OpenAI's Responses API."""

from tests.fakes.vendor_formats import wire
from tests.fakes.vendor_formats.wire import Call, Raw, only, require

ERRORS = {
    "bad_key": (401, "invalid_request_error", "invalid_api_key", "Incorrect API key provided: fake-ope****6789."),
    "quota": (429, "insufficient_quota", "credit_balance_exhausted", "You exceeded your current quota."),
    "rate_limit": (429, "tokens", "rate_limit_exceeded", "Rate limit reached on tokens per min (TPM)."),
    "server": (503, "server_error", None, "The server is overloaded or not ready yet."),
    "unknown_model": (404, "invalid_request_error", "model_not_found", "The model does not exist."),
    "overflow": (400, "invalid_request_error", "context_length_exceeded", "Your input exceeds the context window."),
}


class OpenAIErrors:
    key = staticmethod(wire.bearer)

    def error(self, fault):
        return _error(*ERRORS[fault])

    def invalid(self, message):
        return _error(400, "invalid_request_error", None, message)


class Responses(OpenAIErrors):
    models = ("gpt-6.2-sol", "gpt-6.1-sol", "gpt-6.3-astra", "gpt-6.1-terra", "gpt-6-luna", "gpt-4.1")

    def read(self, path, headers, body):
        if path != "/responses":
            return None
        newer = "" if body["model"] == "gpt-4.1" else " reasoning prompt_cache_options"
        only(body, "model input max_output_tokens text store stream tools tool_choice" + newer)
        require(16 <= body.get("max_output_tokens", 16) <= 128_000, "Invalid 'max_output_tokens'.")
        effort = body.get("reasoning", {}).get("effort", "low")
        require(effort in ("low", "medium", "high", "xhigh", "max"), "Unsupported value: 'reasoning.effort'.")
        schema = strict_schema(body["text"]["format"]) if "text" in body else {}
        blocks = [block for item in body["input"] if item.get("role") == "developer" for block in item["content"]]
        prefixes = wire.marked_prefixes(blocks, "prompt_cache_breakpoint")
        require(newer or not prefixes, "Unsupported parameter: 'prompt_cache_breakpoint'.")
        for tool in body.get("tools", ()):
            only(tool, "type name description parameters strict")
            if tool.get("strict", True):
                strict_schema(tool | {"schema": tool["parameters"]})
        tools = {tool["name"]: tool["parameters"] for tool in body.get("tools", ())}
        implicit = bool(tools) and body.get("prompt_cache_options", {}).get("mode") != "explicit"
        items = [item for item in body["input"] if item.get("role") != "developer"]
        said = wire.messages(items, lambda item: {"marked": implicit} | _read(item))
        system = "\n\n".join(block["text"] for block in blocks)
        rest = body.get("max_output_tokens", 0), prefixes, tools, body.get("tool_choice") == "none"
        return Call("openai", body["model"], system, said, schema, body, headers, *rest)

    def reply(self, text, fault, usage, uses=()):
        refusal = {"type": "refusal", "refusal": "I cannot help with that."}
        part = refusal if fault == "refused" else {"type": "output_text", "text": text}
        phase = "commentary" if uses else "final_answer"
        reasoning = {"type": "reasoning", "id": f"rs_{wire.nonce()}", "summary": []}
        items = [
            reasoning | {"encrypted_content": wire.signature()},
            {"type": "message", "role": "assistant", "phase": phase, "content": [part]},
            *({"type": "function_call", "call_id": u.id, "name": u.name, "arguments": u.text} for u in uses),
        ]
        events = [
            {"type": "response.created", "response": {"status": "in_progress", "output": [], "error": None}},
            {"type": "response.output_item.added", "item": reasoning},
            {"type": "response.output_item.done", "item": items[0]},
            *({"type": "response.output_text.delta", "delta": piece} for piece in wire.pieces(text)),
            {"type": "response.output_text.done", "text": text},
            *({"type": "response.function_call_arguments.delta", "delta": use.text} for use in uses),
            *({"type": "response.output_item.done", "item": item} for item in items[1:]),
        ]
        if fault == "early_end":
            return Raw(events)
        response = {
            "status": "incomplete" if fault == "truncated" else "completed",
            "incomplete_details": {"reason": "max_output_tokens"} if fault == "truncated" else None,
            "error": None,
            "output": [reasoning, *items[1:]],
            "usage": {
                "input_tokens": usage.input,
                "input_tokens_details": {"cached_tokens": usage.cached, "cache_write_tokens": usage.written},
                "output_tokens": usage.text + wire.REASONING_TOKENS,
                "output_tokens_details": {"reasoning_tokens": wire.REASONING_TOKENS},
            },
        }
        return Raw([*events, {"type": f"response.{response['status']}", "response": response}], turn=items)


def _read(item):
    if item.get("role") == "user":
        return {"text": item["content"]}
    if item["type"] == "function_call_output":
        return {"results": (item["output"],), "ids": (item["call_id"],)}
    text = "".join(part["text"] for part in item.get("content", ()))
    return {"by_model": True, "marked": False, "text": text, "ids": (item["call_id"],) if "call_id" in item else ()}


def strict_schema(described):
    require(described.get("name"), "Missing required parameter: the schema's 'name'.")
    require(described["schema"].get("type") == "object", "Invalid schema: the root must be an object.")
    refused = "allOf oneOf not if then else dependentRequired dependentSchemas"
    wire.check_schema(described["schema"], refused=refused, closed=True, all_required=True)
    return described["schema"]


def _error(status, kind, code, message):
    return Raw({"error": {"message": message, "type": kind, "param": None, "code": code}}, status)
