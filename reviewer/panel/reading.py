"""Reads what a model wrote. Lenient about form, but it never repairs or guesses its way to "no findings"."""

import math
import re
from collections.abc import Mapping
from typing import Any, Literal, TypeVar

from reviewer.agent.answers import extract_json, without_reasoning
from reviewer.chairman.findings import Claim, Ruling
from reviewer.chairman.replies import ANALYSIS_FIELDS, FileAnalysis, Reply
from reviewer.terms import LENSES, PRIORITIES, VERDICTS, Lens, Priority
from reviewer.verdict.score import BANDS

MAX_LINE = 10**9

_PRIORITY_WORDS: Mapping[str, Priority] = {"critical": "P0", "high": "P1", "medium": "P2", "low": "P3"}
_RULINGS: tuple[Literal["confirmed", "refuted", "unsure"], ...] = ("confirmed", "refuted", "unsure")
_STATED_GRAVE = re.compile(r"[Pp]riority\W{1,9}(P[01])\b")
_NAMED_GRAVE = re.compile(r"(?<![Nn]o )(?<!or )(?<!/)\bP[01]\b")  # but not "no P0 or P1"
_SURROGATE = re.compile("[\ud800-\udfff]")

_Word = TypeVar("_Word", bound=str)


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
        summary=read_text(fields.get("summary")),
        strengths=_texts(fields.get("strengths")),
        recommendations=_texts(fields.get("recommendations")),
        verdict=_choice(fields.get("verdict"), VERDICTS),
        verdict_reason=read_text(fields.get("verdict_reason")),
        file_analyses=_analyses(fields.get("file_analyses"), reviewer),
    ), flawed


def leaves_out_findings(reply: Reply, unreadable: str) -> bool:
    """Whether a reply that could not be read, and was then given again, named a grave priority that is now gone."""
    text, kept = without_reasoning(unreadable) or unreadable, {claim.priority for claim in reply.claims} & {"P0", "P1"}
    return not kept >= set(_STATED_GRAVE.findall(text)) or (not kept and bool(_NAMED_GRAVE.search(text)))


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
        title=read_text(fields.get("title")),
        impact=read_text(fields.get("impact")),
        quote=_code(fields.get("quote")),
        remediation=read_text(fields.get("remediation")),
        suggestion=_code(suggestion) if isinstance(suggestion, str) else None,
        preexisting=fields.get("preexisting") is True,
        regression=fields.get("regression") in (True, "true", "True"),
        lone_lens=lone_lens,
        chunk=chunk,
    )


def read_ruling(text: str, validator: str) -> Ruling:
    fields = extract_json(text)
    if not isinstance(fields, dict) or not (word := _choice(fields.get("ruling"), _RULINGS)):
        raise ValueError("the reply has no ruling")
    reason, quote = read_text(fields.get("reason")), _code(fields.get("quote"))
    return Ruling(ruling=word, reason=reason, quote=quote, validator=validator)


def _description(fields: Mapping[str, Any]) -> str:
    return read_text(fields.get("description")) or read_text(fields.get("title"))


def _priority(fields: Mapping[str, Any]) -> Priority | None:
    stated = read_text(fields.get("priority"))
    if named := _choice(stated[:2], PRIORITIES) or _PRIORITY_WORDS.get(stated.lower()):
        return named
    severity = _rating(fields.get("severity"))
    if severity is None:
        return _PRIORITY_WORDS.get(read_text(fields.get("severity")).lower())
    return next(priority for priority in PRIORITIES if severity >= BANDS[priority][0])


def _analyses(value: object, reviewer: str) -> tuple[FileAnalysis, ...]:
    return tuple(
        FileAnalysis(path=path, reviewer=reviewer, **{name: read_text(item.get(name)) for name in ANALYSIS_FIELDS})
        for item in (value if isinstance(value, list) else ())
        if isinstance(item, dict) and (path := _code(item.get("path")))
    )


def _choice(value: object, choices: tuple[_Word, ...]) -> _Word | None:
    word = read_text(value).lower().replace(" ", "_")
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


def read_text(value: object) -> str:
    return _code(value).strip()


def _texts(value: object) -> tuple[str, ...]:
    return tuple(filter(None, map(read_text, value if isinstance(value, list) else [value])))
