"""Reading calls and parameter lists from text alone, in any of the languages."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from reviewer.context.languages import LONGEST_LINE, Language

LONGEST_STATEMENT = 15

_STRING = r""""(?:[^"\\\n]|\\.)*+"|(?<![&<])'(?:[^'\\\n]|\\.)*+'"""
_STRINGS = re.compile(_STRING)
_PUNCTUATION = re.compile(r"[(\[{,}\])]|(?<=\w)<(?=[\w'&(\[?])|(?<![-= ])>")
_KEYWORD = re.compile(r"(\w+)\s*(?:=(?![=>])|:(?!:))")
_RECEIVER = re.compile(r"(?:&(?:'\w+ )?)?(?:mut )?(?:self|cls|this)\b|void$|[*/]$")
_DEFAULT = re.compile(r"=(?!>)|\w\?:|:$")


@cache
def _inert(comment: str) -> re.Pattern[str]:
    block = r"|/\*.*?(?:\*/|$)|^[ \t]*\*(?: .*|/|$)" if comment == "//" else ""
    return re.compile(rf"{_STRING}|`+[^`$\n]*`+|{comment}(?!\{{|\[).*{block}", re.MULTILINE)


def code_of(text: str, language: Language) -> str:
    """The text without its comments and with its strings emptied, but for those that hold code."""
    return _inert(language.comment).sub(_blank, text)


def _blank(found: re.Match[str]) -> str:
    if found[0][0] not in "\"'":
        return ""
    interpolated = found.string[found.start() - 1 : found.start()] in ("f", "$") or "#{" in found[0]
    return f"({' '.join(re.findall(r'{([^{}]*)}', found[0]))} 0)" if interpolated else '""'


def statement_end(lines: Sequence[str], line: int) -> int:
    """The line on which the parentheses that open on `line` close."""
    depth = 0
    for number, text in enumerate(lines[line - 1 : line - 1 + LONGEST_STATEMENT], line):
        code = _STRINGS.sub("", text[:LONGEST_LINE])
        depth += code.count("(") - code.count(")")
        if depth <= 0:
            return number
    return min(line + LONGEST_STATEMENT - 1, len(lines))


def arguments(code: str, name: str) -> list[str] | None:
    """What stands between the parentheses after the name; None if there are none, or they do not close."""
    opening = re.search(rf"\b{name}\b[?!]?\s*(?:=\s*(?:async\s*)?(?:function\s*)?)?(?:<[^(]*>|\[[^(]*\])?\(", code)
    if opening is None:
        return None
    parts, start, depth, angles = [], opening.end(), 0, 0
    for mark in _PUNCTUATION.finditer(code, start):
        if mark[0] in "<>":
            angles = max(0, angles + (1 if mark[0] == "<" else -1))
        elif mark[0] in "([{":
            depth += 1
        elif mark[0] == ",":
            if depth == angles == 0:
                parts.append(code[start : mark.start()])
                start = mark.end()
        elif (depth := depth - 1) < 0:
            return [" ".join(part.split()) for part in (*parts, code[start : mark.start()]) if part.strip()]
    return None


class Shape(NamedTuple):
    """How a call passes its arguments."""

    positional: int
    keywords: frozenset[str]


def shape_of(passed: Sequence[str]) -> Shape:
    keywords = [found[1] for argument in passed if (found := _KEYWORD.match(argument))]
    return Shape(len(passed) - len(keywords), frozenset(keywords))


def fits(shape: Shape, parameters: Sequence[str]) -> bool:
    """Whether a call of this shape could satisfy the parameters."""
    given = [parameter for parameter in parameters if not _RECEIVER.match(parameter)]
    variadic = [part for part in given if part.startswith(("*", "&", "params ")) or "..." in part.partition("=")[0]]
    required = sum(part not in variadic and not _DEFAULT.search(part) and not _is_optional(part) for part in given)
    count = shape.positional + len(shape.keywords)
    names = set(re.findall(r"\w+", " ".join(part.partition("=")[0] for part in given)))
    positions = sum(not _RECEIVER.match(part) for part in _before_star(parameters))
    return count >= required and (bool(variadic) or (shape.positional <= positions and shape.keywords <= names))


def _is_optional(parameter: str) -> bool:
    return bool(re.match(r"\w+: (?:nil|true|false|\d|\"|:|\[\]|\{\})", parameter))  # Ruby's keyword with a default


def _before_star(parameters: Sequence[str]) -> Sequence[str]:
    return parameters[: parameters.index("*")] if "*" in parameters else parameters
