"""Gemini's generateContent."""

import re
from dataclasses import replace

from tests.fakes.vendor_formats import wire
from tests.fakes.vendor_formats.wire import Call, Raw, only, require

STOPS = {"truncated": "MAX_TOKENS", "refused": "SAFETY", "malformed": "MALFORMED_FUNCTION_CALL"}
OVER_QUOTA = "You exceeded your current quota, please check your plan and billing details."
ERRORS = {
    "bad_key": (400, "INVALID_ARGUMENT", "API key not valid.", {"reason": "API_KEY_INVALID"}),
    "quota": (429, "RESOURCE_EXHAUSTED", OVER_QUOTA, {"violations": [{"quotaId": "GenerateRequestsPerDayPerProject"}]}),
    "rate_limit": (429, "RESOURCE_EXHAUSTED", OVER_QUOTA, {"violations": [{"quotaId": "GenerateRequestsPerMinute"}]}),
    "server": (503, "UNAVAILABLE", "The model is overloaded. Please try again later."),
    "unknown_model": (404, "NOT_FOUND", "This model is not found for API version v1."),
    "overflow": (400, "INVALID_ARGUMENT", "The input token count (1048577) exceeds the maximum number of tokens."),
}


class Gemini:
    models = ("gemini-4-hydrogen", "gemini-4-neon", "gemini-4-carbon")

    def key(self, headers):
        return headers.get("x-goog-api-key")

    def read(self, path, headers, body):
        route = re.fullmatch(r"/v1(?:beta)?/models/(.+):(?:streamG|g)enerateContent", path)
        if not route:
            return None
        only(body, "contents systemInstruction generationConfig store tools toolConfig")
        config = body["generationConfig"]
        only(config, "maxOutputTokens responseMimeType responseJsonSchema thinkingConfig")
        require(config.get("maxOutputTokens", 1) <= 65_536, "maxOutputTokens is out of range.")
        levels = set(config.get("thinkingConfig", {}).values())
        require(levels <= {"LOW", "MEDIUM", "HIGH", "XHIGH"}, "Invalid value at 'thinking_level'.")
        schema = config.get("responseJsonSchema", {})
        require(not schema or config["responseMimeType"] == "application/json", "A schema needs the JSON MIME type.")
        wire.check_schema(schema, refused="allOf not if then else")
        system = "\n\n".join(part["text"] for part in body.get("systemInstruction", {}).get("parts", ()))
        functions = [function for tool in body.get("tools", ()) for function in tool["functionDeclarations"]]
        tools = {function["name"]: function["parametersJsonSchema"] for function in functions}
        mode = body.get("toolConfig", {}).get("functionCallingConfig", {}).get("mode")
        said = wire.messages(
            body["contents"], lambda item: _read(item) | {"marked": bool(tools) and item["role"] == "user"}
        )
        rest = config.get("maxOutputTokens", 0), (system,), tools, mode == "NONE"
        return Call("gemini", route[1], system, said, schema, body, headers, *rest)

    def reply(self, text, fault, usage, uses=()):
        said = [{"text": piece} for piece in wire.pieces(text, 200)]
        said += [{"functionCall": {"id": use.id, "name": use.name, "args": use.arguments}} for use in uses]
        if said:  # of parallel calls, only the first is signed
            said[-len(uses) or -1]["thoughtSignature"] = wire.signature()
        parts = [{"text": "Let me read the change.", "thought": True}, *said]
        events = [{"candidates": [{"content": {"role": "model", "parts": [part]}}]} for part in parts]
        if fault == "early_end":
            return Raw(events)
        counts = {
            "promptTokenCount": usage.input,
            "cachedContentTokenCount": usage.cached,
            "candidatesTokenCount": usage.text,
            "thoughtsTokenCount": wire.REASONING_TOKENS,
        }
        last = {"content": {"role": "model", "parts": [{"text": ""}]}, "finishReason": STOPS.get(fault, "STOP")}
        return Raw([*events, {"candidates": [last], "usageMetadata": counts}], turn=[{"role": "model", "parts": parts}])

    def in_one_piece(self, response):
        """For `generateContent`, which does not stream."""
        if response.turn is None:
            return replace(response, cut=True) if isinstance(response.body, list) else response
        *_, last = response.body
        return Raw(last | {"candidates": [last["candidates"][0] | {"content": response.turn[0]}]})

    def error(self, fault):
        return _error(*ERRORS[fault])

    def invalid(self, message):
        return _error(400, "INVALID_ARGUMENT", message)


def _read(content):
    parts = content["parts"]
    require(parts and {"text": ""} not in parts, "Unable to submit request because it must have a text parameter.")
    answers = [part["functionResponse"] for part in parts if "functionResponse" in part]
    calls = [part["functionCall"] for part in parts if "functionCall" in part]
    return {
        "by_model": content["role"] == "model",
        "text": "".join(part.get("text", "") for part in parts if not part.get("thought")),
        "results": tuple(text for answer in answers for text in answer["response"].values()),
        "ids": tuple((part.get("id"), part["name"]) for part in (*answers, *calls)),
    }


def _error(status, name, message, *details):
    return Raw({"error": {"code": status, "message": message, "status": name, "details": list(details)}}, status)
