"""Finds the JSON in what a model wrote. It never repairs any."""

import json
import re
from typing import Any

MAX_REPLY_CHARACTERS = 4_000_000

_TAG = r"(?:\w+:)?(?:think|thinking|thought|reasoning)[>\]▷]"
_FENCE = r"(?:```(?:json)?\s*)?"
_OPENING = re.compile(rf"\s*([<\[◁])({_TAG})", re.IGNORECASE)
# Some servers drop the opening tag. Within the answer's strings a tag starts no line, and no bare JSON follows it.
_CLOSING = re.compile(
    rf'^[<\[◁]/{_TAG}|[<\[◁]/{_TAG}(?=\s*{_FENCE}(?:\[\s*)?\{{\s*"\w+"\s*:)', re.MULTILINE | re.IGNORECASE
)
_BEGUN_ANSWER = re.compile(r'"findings"\s*:\s*\[\s*\{|"quote"\s*:')
# JSON counts only at the start of a line or a fence: `{"findings": []}` inside a sentence is talk about the format.
_JSON_START = re.compile(r'^[ \t]*(?:```(?:json)?[ \t]*)?(?=\{\s*["}]|\[\s*\{)', re.MULTILINE | re.IGNORECASE)


class NotJson(ValueError):
    """The reply is not one JSON value. The model may be asked for it once more."""


def extract_json(text: str) -> object:
    """The one JSON value in a reply, which may be fenced, introduced by a sentence or follow a reasoning block."""
    if len(text) > MAX_REPLY_CHARACTERS:
        raise ValueError(f"the reply is longer than {MAX_REPLY_CHARACTERS:,} characters")
    text = without_reasoning(text)
    decoder = json.JSONDecoder(object_pairs_hook=_without_repeats, parse_int=_integer, strict=False)
    start = _JSON_START.search(text)
    if not start:
        raise NotJson("the reply is not JSON" if text.strip() else "the reply is empty")
    try:
        value, end = decoder.raw_decode(text, start.end())
    except (json.JSONDecodeError, RecursionError):
        raise NotJson("the reply's JSON is broken or cut off") from None
    if any('"findings"' in prose or '"ruling"' in prose for prose in (text[: start.start()], text[end:])):
        raise NotJson("the reply holds more than one answer")
    if _JSON_START.search(text[end:]):
        raise NotJson("the reply holds more than one JSON value")
    return value


def without_reasoning(text: str) -> str:
    """Empty for a reply that ends inside its reasoning."""
    text = text.removeprefix("\ufeff")
    if opening := _OPENING.match(text):
        return text[opening.end() :].partition(f"{opening[1]}/{opening[2]}")[2]
    closing = _CLOSING.search(text)
    if not closing:
        return text
    before, after = text[: closing.start()], text[closing.end() :]
    # The code under review may hold such a tag and a clean verdict, which an answer can quote with too few escapes.
    may_be_quoted = _BEGUN_ANSWER.search(before) and (_JSON_START.match(before.lstrip()) or not _is_only_json(after))
    return text if may_be_quoted else after


def _is_only_json(text: str) -> bool:
    try:
        json.loads(text.strip().strip("`").removeprefix("json"), strict=False)
    except (ValueError, RecursionError):
        return False
    return True


def _integer(digits: str) -> float:
    return int(digits) if len(digits) < 20 else float(digits)  # Python refuses to parse a very long integer


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs) and any(fields[key] != value for key, value in pairs):
        raise NotJson("the reply gives one field two values")
    return fields
