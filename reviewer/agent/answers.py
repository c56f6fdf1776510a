"""Finds the JSON in what a model wrote. It never repairs any."""

import json
import re
from typing import Any

MAX_REPLY_CHARACTERS = 4_000_000

_REASONING = re.compile(r"\A\s*<(think|thinking|reasoning)>|^</(think|thinking|reasoning)>", re.MULTILINE)
# JSON counts only at the start of a line or a fence: `{"findings": []}` inside a sentence is talk about the format.
_JSON_START = re.compile(r'^[ \t]*(?:```(?:json)?[ \t]*)?(?=\{\s*["}]|\[\s*\{)', re.MULTILINE | re.IGNORECASE)


def extract_json(text: str) -> object:
    """The one JSON value in a reply, which may be fenced, introduced by a sentence or follow a reasoning block."""
    if len(text) > MAX_REPLY_CHARACTERS:
        raise ValueError(f"the reply is longer than {MAX_REPLY_CHARACTERS:,} characters")
    text = _without_reasoning(text.removeprefix("\ufeff"))
    decoder = json.JSONDecoder(object_pairs_hook=_without_repeats, parse_int=_integer, strict=False)
    start = _JSON_START.search(text)
    if not start:
        raise ValueError("the reply is not JSON" if text.strip() else "the reply is empty")
    try:
        value, end = decoder.raw_decode(text, start.end())
    except (json.JSONDecodeError, RecursionError):
        raise ValueError("the reply's JSON is broken or cut off") from None
    if any('"findings"' in prose or '"ruling"' in prose for prose in (text[: start.start()], text[end:])):
        raise ValueError("the reply holds more than one answer")
    if _JSON_START.search(text[end:]):
        raise ValueError("the reply holds more than one JSON value")
    return value


def _without_reasoning(text: str) -> str:
    # Some servers drop the opening tag. A closing tag inside the answer's strings never starts a line.
    found = _REASONING.search(text)
    if not found:
        return text
    if found[2]:
        return text[found.end() :]
    _, closed, answer = text.partition(f"</{found[1]}>")
    if not closed:
        raise ValueError("the reply ends inside its reasoning")
    return answer


def _integer(digits: str) -> float:
    return int(digits) if len(digits) < 20 else float(digits)  # Python refuses to parse a very long integer


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs) and any(fields[key] != value for key, value in pairs):
        raise ValueError("the reply gives one field two values")
    return fields
