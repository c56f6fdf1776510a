"""A server's error, in any vendor's shape, as one of our faults."""

import json
import math
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

from reviewer.providers.endpoint import QUOTED_CHARACTERS, REASON_CHARACTERS, Endpoint
from reviewer.providers.protocol import CallError, Fault

# Vendors disagree on statuses (spent credit is a 400, 402 or 429), so their codes and words come first.
WORDING: Mapping[Fault, str] = {
    "overflow": (
        r"context_length_exceeded|exceed_context_size|string_above_max_length|maximum (context|model) length"
        r"|exceed\w* (the )?(available |model's |max |maximum )?context|context (size|length) has been exceeded"
        r"|(prompt|input) is too long|input token count.*exceeds|request[ _]too[ _]large|longer than the context length"
        r"|context length of only|greater than the context length"
    ),
    # Any word of money, or of a day's or a month's use. Waiting a minute does not lift that, as it does a rate limit.
    "quota": (
        r"(?<!thinking.)budget(?!_tokens)|spend|balance(?!r)|credits?(?![a-z])|\bfunds?\b|recharge|top.?up|余额"
        r"|payment.required|billing.(error|hard|not|limit)|(usage|cost|key|hard)[ _-](limit|cap(?![a-z]))|limit: 0\b"
        r"|(insufficient|out.of|exceeded_current).{0,8}quota|\bquota_exceeded|quota.(is )?(exhausted|used up)"
        r"|per.?(day|week|month)|daily|weekly|monthly"
        r"|current quota.*openai\.com"  # Google has the same sentence for a minute's use
    ),
    "bad_key": r"api_key_invalid|invalid_api_key|authentication_error|api key (not valid|expired)",
    "unknown_model": (
        r"model_not_found|deploymentnotfound|\bmodel\b.{0,100} (not found|does not exist)|invalid model"
        r"|model identifier is invalid|on-demand throughput isn.t supported|not servable in region"
    ),
    "refused": r"content_filter|content_policy|invalid_prompt|(bio|cyber)_policy|policy_violation",
    "malformed": (
        r"(tool_use|json_validate|schema_enforcement)_failed|malformed_(function_call|response)"
        r"|(failed to parse|error parsing) tool call"
    ),
}
# The words in which servers refuse a part of a request.
SCHEMA_WORDS = r"response.?(format|mime|json)|json.?(schema|mode|object)|structured.?output|(output|text)\w*\.format"
STREAM_WORDS = r"\bstream(ing)?\b"
SYSTEM_WORDS = r"\b(system|developer)(?!.?(error|busy|is ))|user.{1,8}assistant|roles must"
EMPTY_CALL_WORDS = r"message|input|content|prompt|required|missing|empty|validation|invalid.(request|argument)"
TOOL_WORDS = r"\btools?\b|tool.?(use|choice|call)|function.?call"
REFUSING = r"support|requires|allowed|enabled|invalid|unknown|unrecognized|must"
# What a server may refuse that we cannot do without, and the setting that changes it.
SETTINGS = {
    r"max.?(output|completion|new)?.?tokens": "lower max_output_tokens",
    r"anthropic-workspace-id": "name the workspace in headers",
    r"effort|thinking.(level|config|type)": "set effort to none",
    TOOL_WORDS: "set lookups to false",
}
STATUSES: Mapping[int, Fault] = {
    401: "bad_key",
    402: "quota",
    403: "bad_key",
    404: "unknown_model",
    408: "timeout",
    409: "server",
    413: "overflow",
    429: "rate_limit",
    499: "server",
    501: "bad_request",
    504: "timeout",
}
WRAPPERS = ("error", "metadata", "raw", "innererror", "message", "detail")
CODE_FIELDS = ("type", "code", "error_code", "status", "param", "details")


class Rejection(Exception):
    """An error status, or an error in place of a reply."""

    def __init__(self, body: object, status: int | None = None, headers: Mapping[str, str] | None = None) -> None:
        errors = list(_unwrapped(body))
        self.message = ": ".join(dict.fromkeys(filter(None, map(_message, errors))))
        codes = " ".join(str(error[name]) for error in errors for name in CODE_FIELDS if error.get(name)).lower()
        self.wording = f"{self.message.lower()} {codes}"
        self.status = status or _implied_status(codes)
        self.said = f"HTTP {status}: {self.message}".removesuffix(": ") if status else self.message or codes
        self.retry_after = _retry_after(headers or {}, self.wording)
        self._worded = next((fault for fault, words in WORDING.items() if re.search(words, self.wording)), None)
        by_status = STATUSES.get(self.status, "server" if self.status >= 500 else "bad_request")
        self.fault: Fault = self._worded or by_status
        parts = (SCHEMA_WORDS, SYSTEM_WORDS, *SETTINGS, "invalid_request_error")
        if self.fault == "server" and any(map(self.refuses, parts)):
            self.fault = "bad_request"  # waiting does not mend it, so it must not pass as an outage

    def refuses(self, words: str) -> bool:
        """Whether it is about this part of the request. For that a policy may answer 403, and llama.cpp 500."""
        disguised = self.status in (403, 404, 500, 502) and not self._worded and re.search(REFUSING, self.wording)
        return bool((self.fault == "bad_request" or disguised) and re.search(words, self.wording))

    def explain(self, endpoint: Endpoint) -> CallError:
        return CallError(self.fault, self._advice(endpoint), retry_after=self.retry_after)

    def _advice(self, endpoint: Endpoint) -> str:
        reviewer, variable = endpoint.reviewer, endpoint.key_variable
        said = endpoint.quote(self.said, REASON_CHARACTERS if reviewer.platform else QUOTED_CHARACTERS)
        match self.fault:
            case "bad_key" if reviewer.can_sign_in_without_key or reviewer.headers_env:
                given = " and ".join(filter(None, [variable, *reviewer.headers_env.values()]))
                credentials = f"what is in {given}" if given and not endpoint.signs_in else "the credentials"
                return f"sign-in failed at calling {reviewer.model}: {endpoint.address} refused {credentials} ({said})"
            case "bad_key" if not variable:
                return f"{endpoint.address} wants a key: name its variable in api_key_env"
            case "bad_key" if self.status == 403:
                return f"the key in {variable} is not allowed this call ({said})"
            case "bad_key":  # not quoted: the vendor's words hold a part of the key
                return f"the key in {variable} was rejected: replace it"
            case "quota":
                return f"the quota of {variable or endpoint.address} is spent: add credit or raise its limit ({said})"
            case "unknown_model":
                return f"{unknown_model(endpoint)} ({said})"
            case "overflow":
                return f"the prompt is too large: lower context_tokens or chunk.max_bytes ({said})"
            case "refused":
                return f"the vendor's filter refused the prompt ({said})"
            case "rate_limit":
                return f"rate limited ({said})"
            case "bad_request" if self.status < 400:
                return f"{endpoint.address} redirects, and we do not follow: set base_url to the final address"
            case "bad_request" if self.status == 407:
                return "the proxy wants a user and a password: put them in the proxy variable's address"
            case "bad_request":
                settings = (f": {advice}" for words, advice in SETTINGS.items() if self.refuses(words))
                return f"the request was rejected{next(settings, '')} ({said})"
            case "malformed":
                return f"the model's reply was malformed ({said})"
            case _:
                return f"the server failed ({said})"


def unknown_model(endpoint: Endpoint) -> str:
    reviewer = endpoint.reviewer
    settings = "model and base_url" if reviewer.base_url else "model"
    return f"model {reviewer.model} is unknown or retired at {endpoint.address}: check {settings} in the config"


def _implied_status(codes: str) -> int:
    """For an error inside a stream. One that we cannot place is no outage, since an outage may be merged through."""
    if number := re.search(r"(?<!\S)[45]\d\d(?!\S)", codes):
        return int(number[0])
    if re.search(r"rate_limit|slow_down|throttling", codes):
        return 429
    return 500 if re.search(r"overload|(server|api|stream)_?error|internalserver|timeout|unavailable", codes) else 400


def _unwrapped(body: object, depth: int = 0) -> Iterator[Mapping[str, Any]]:
    """The error, and those inside it: a gateway passes on its vendor's, as an object or as JSON in a string."""
    if isinstance(body, str):
        with suppress(ValueError, RecursionError):
            body = json.loads(body)
    if isinstance(body, list) and body:
        body = body[0]
    if not isinstance(body, dict):
        yield {"message": body}
    elif depth < 8:
        inner = {name: body[name] for name in WRAPPERS if body.get(name) and not _is_report(body[name])}
        yield {name: value for name, value in body.items() if name not in inner}
        for value in inner.values():
            yield from _unwrapped(value, depth + 1)


def _is_report(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) and "msg" in item for item in value)


def _message(error: Mapping[str, Any]) -> str:
    message = error.get("message") or error.get("detail") or ""
    if isinstance(message, list):  # a validation report, which also repeats the prompt
        return "; ".join(f"{item.get('loc')}: {item.get('msg')}" for item in message if isinstance(item, dict))
    return "" if str(message).lstrip().startswith("<") else str(message)[:2000]


def _retry_after(headers: Mapping[str, str], wording: str) -> float | None:
    """Seconds to wait. Gemini says it in the body."""
    in_body = re.search(r"'retrydelay': '([\d.]+)s'", wording)
    for value, unit in ((headers.get("retry-after-ms"), 0.001), (headers.get("retry-after"), 1)):
        if value and (seconds := _seconds(value, unit)) is not None:
            return seconds
    return _seconds(in_body[1], 1) if in_body else None


def _seconds(value: str, unit: float) -> float | None:
    try:
        seconds = float(value) * unit
    except ValueError:
        try:
            seconds = parsedate_to_datetime(value).timestamp() - time.time()
        except ValueError:
            return None
    return max(0.0, seconds) if math.isfinite(seconds) else None
