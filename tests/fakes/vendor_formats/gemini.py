"""Gemini's generateContent."""

import re

from tests.fakes.vendor_formats import wire
from tests.fakes.vendor_formats.wire import Call, Raw, only, require

STOPS = {"truncated": "MAX_TOKENS", "refused": "SAFETY"}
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
        route = re.fullmatch(r"/v1(?:beta)?/models/(.+):generateContent", path)
        if not route:
            return None
        only(body, "contents systemInstruction generationConfig store")
        config = body["generationConfig"]
        only(config, "maxOutputTokens responseMimeType responseJsonSchema thinkingConfig")
        require(config.get("maxOutputTokens", 1) <= 65_536, "maxOutputTokens is out of range.")
        require(config["responseMimeType"] == "application/json", "A schema needs the JSON MIME type.")
        levels = set(config.get("thinkingConfig", {}).values())
        require(levels <= {"LOW", "MEDIUM", "HIGH", "XHIGH"}, "Invalid value at 'thinking_level'.")
        schema = config["responseJsonSchema"]
        wire.check_schema(schema, refused="allOf not if then else")
        system = "\n\n".join(part["text"] for part in body.get("systemInstruction", {}).get("parts", ()))
        user = body["contents"][0]["parts"][0]["text"]
        return Call(
            "gemini", route[1], system, user, schema, body, headers, config.get("maxOutputTokens", 0), (system,)
        )

    def reply(self, text, fault, usage):
        parts = [{"text": "Let me read the change.", "thought": True}, {"text": text}]
        counts = {
            "promptTokenCount": usage.input,
            "cachedContentTokenCount": usage.cached,
            "candidatesTokenCount": usage.text,
            "thoughtsTokenCount": wire.REASONING_TOKENS,
        }
        candidate = {"content": {"role": "model", "parts": parts}, "finishReason": STOPS.get(fault, "STOP")}
        return Raw({"candidates": [candidate], "usageMetadata": counts}, cut=fault == "early_end")

    def error(self, fault):
        return _error(*ERRORS[fault])

    def invalid(self, message):
        return _error(400, "INVALID_ARGUMENT", message)


def _error(status, name, message, *details):
    return Raw({"error": {"code": status, "message": message, "status": name, "details": list(details)}}, status)
