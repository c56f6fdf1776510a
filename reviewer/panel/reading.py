"""Reads what a model wrote. Lenient about form, but it never repairs or guesses its way to "no findings"."""

import json
import math
import re
from collections.abc import Mapping
from typing import Any, TypeVar

from reviewer.chairman.findings import Claim, Ruling
from reviewer.chairman.replies import ANALYSIS_FIELDS, FileAnalysis, Reply
from reviewer.terms import LENSES, PRIORITIES, VERDICTS, Lens, Priority
from reviewer.verdict.score import BANDS

MAX_REPLY_CHARACTERS = 4_000_000
MAX_LINE = 10**9

_PRIORITY_WORDS: Mapping[str, Priority] = {"critical": "P0", "high": "P1", "medium": "P2", "low": "P3"}
_REASONING = re.compile(r"\A\s*<(think|thinking|reasoning)>|^</(think|thinking|reasoning)>", re.MULTILINE)
# JSON counts only at the start of a line or a fence: `{"findings": []}` inside a sentence is talk about the format.
_JSON_START = re.compile(r'^[ \t]*(?:```(?:json)?[ \t]*)?(?=\{\s*["}]|\[\s*\{)', re.MULTILINE | re.IGNORECASE)
_SURROGATE = re.compile("[\ud800-\udfff]")

_Word = TypeVar("_Word", bound=str)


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


def read_reply(text: str, reviewer: str, chunk: int, lone_lens: Lens | None = None) -> tuple[Reply, int]:
    """The reply, and how many of its findings lack a text or a priority. With any, it is no complete answer."""
    value = extract_json(text)
    fields = {"findings": value} if isinstance(value, list) else value
    if not isinstance(fields, dict) or not isinstance(fields.get("findings"), list):
        raise ValueError("the reply has no list of findings")
    legible = [item for item in fields["findings"] if isinstance(item, dict) and _description(item)]
    flawed = len(fields["findings"]) - sum(_priority(item) is not None for item in legible)
    return Reply(
        reviewer=reviewer,
        chunk=chunk,
        claims=tuple(read_claim(item, reviewer, chunk, lone_lens) for item in legible),
        summary=_text(fields.get("summary")),
        strengths=_texts(fields.get("strengths")),
        recommendations=_texts(fields.get("recommendations")),
        verdict=_choice(fields.get("verdict"), VERDICTS),
        verdict_reason=_text(fields.get("verdict_reason")),
        file_analyses=_analyses(fields.get("file_analyses"), reviewer),
    ), flawed


def read_claim(fields: Mapping[str, Any], reviewer: str, chunk: int = 0, lone_lens: Lens | None = None) -> Claim:
    description = _description(fields)
    if not description:
        raise ValueError(f"a finding of {reviewer} has no description")
    priority = _priority(fields) or "P2"
    severity, confidence = _rating(fields.get("severity")), _rating(fields.get("confidence"))
    line, end_line = _line(fields.get("line")), _line(fields.get("end_line"))
    suggestion = fields.get("suggestion")
    return Claim(
        reviewer=reviewer,
        description=description,
        path=_code(fields.get("path") or fields.get("file")) or None,
        line=line,
        end_line=line and max(line, end_line or line),
        category=_choice(fields.get("category"), LENSES) or lone_lens or "correctness",
        priority=priority,
        severity=BANDS[priority][0] if severity is None else severity,
        confidence=5.0 if confidence is None else confidence,
        title=_text(fields.get("title")),
        impact=_text(fields.get("impact")),
        quote=_code(fields.get("quote")),
        remediation=_text(fields.get("remediation")),
        suggestion=_code(suggestion) if isinstance(suggestion, str) else None,
        preexisting=fields.get("preexisting") is True,
        lone_lens=lone_lens,
        chunk=chunk,
    )


def read_ruling(text: str, validator: str) -> Ruling:
    fields = extract_json(text)
    if isinstance(fields, dict):
        for word in ("confirmed", "refuted", "unsure"):
            if _choice(fields.get("ruling"), (word,)):
                reason, quote = _text(fields.get("reason")), _code(fields.get("quote"))
                return Ruling(ruling=word, reason=reason, quote=quote, validator=validator)
    raise ValueError("the reply has no ruling")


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


def _description(fields: Mapping[str, Any]) -> str:
    return _text(fields.get("description")) or _text(fields.get("title"))


def _priority(fields: Mapping[str, Any]) -> Priority | None:
    stated = _text(fields.get("priority"))
    if named := _choice(stated[:2], PRIORITIES) or _PRIORITY_WORDS.get(stated.lower()):
        return named
    severity = _rating(fields.get("severity"))
    if severity is None:
        return _PRIORITY_WORDS.get(_text(fields.get("severity")).lower())
    return next(priority for priority in PRIORITIES if severity >= BANDS[priority][0])


def _analyses(value: object, reviewer: str) -> tuple[FileAnalysis, ...]:
    return tuple(
        FileAnalysis(path=path, reviewer=reviewer, **{name: _text(item.get(name)) for name in ANALYSIS_FIELDS})
        for item in (value if isinstance(value, list) else ())
        if isinstance(item, dict) and (path := _code(item.get("path")))
    )


def _choice(value: object, choices: tuple[_Word, ...]) -> _Word | None:
    word = _text(value).lower().replace(" ", "_")
    return next((choice for choice in choices if choice.lower() == word), None)


def _number(value: object) -> float | None:
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        return None
    try:
        number = float(value)
    except (ValueError, OverflowError):
        return None
    return number if math.isfinite(number) else None


def _rating(value: object) -> float | None:
    number = _number(value)
    return None if number is None else min(max(number, 0.0), 10.0)


def _line(value: object) -> int | None:
    number = _number(value)
    return int(number) if number is not None and 1 <= number <= MAX_LINE else None


def _code(value: object) -> str:
    return _SURROGATE.sub("\ufffd", value) if isinstance(value, str) else ""


def _text(value: object) -> str:
    return _code(value).strip()


def _texts(value: object) -> tuple[str, ...]:
    return tuple(filter(None, map(_text, value if isinstance(value, list) else [value])))
