"""Reading calls and parameter lists from text alone, in any of the languages."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from reviewer.plan.context.languages import LONGEST_LINE, Language

LONGEST_STATEMENT = 15

_STRING = r""""(?:[^"\\\n]|\\.)*+"|(?<![&<])'(?:[^'\\\n]|\\.)*+'"""
_STRINGS = re.compile(_STRING)
_PUNCTUATION = re.compile(r"[(\[{,}\])]|(?<=\w)<(?=[\w'&(\[?])|(?<![-= ])>")
_WORD_CHARACTER = re.compile(r"\w")
_QUALIFIER = re.compile(r"(?:\b(\w++)[?!&]?)?(?:(?<!\.)\.|::|->)$")
_OPENING = re.compile(r"[?!]?\s*(?:[=:]\s*(?:async\s*)?(?:function\s*)?)?(?:<[^(]*>|\[[^(]*\])?\(")
_KEYWORD = re.compile(r"(\w+)\s*(?:=(?![=>])|:(?!:))")
_RECEIVER = re.compile(r"(?:&(?:'\w+ )?)?(?:mut )?(?:self|cls|this)\b|void$|[*/]$")
_DEFAULT = re.compile(r"=(?!>)|\w\?:")
_RUBY_DEFAULT = re.compile(r"=|: \S")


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


def occurrences(text: str, word: str) -> Iterator[int]:
    """Where the whole word stands. Compiling a pattern for each name would cost more than all the matching."""
    start = text.find(word) if word else -1
    while start >= 0:
        end = start + len(word)
        if not (start and _WORD_CHARACTER.match(text, start - 1)) and not _WORD_CHARACTER.match(text, end):
            yield start
        start = text.find(word, end)


def qualifier_before(code: str, start: int) -> str | None:
    """The word before the dot in front of `start`: None without a dot, empty after an expression."""
    found = code[start - 1 : start] in (".", ":", ">") and _QUALIFIER.search(code, max(0, start - 60), start)
    return found[1] or "" if found else None


def arguments(code: str, name: str) -> list[str] | None:
    """What stands between the parentheses after the name; None if there are none, or they do not close."""
    opening = next(filter(None, (_OPENING.match(code, start + len(name)) for start in occurrences(code, name))), None)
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


def fits(shape: Shape, parameters: Sequence[str], language: Language) -> bool:
    """Whether a call of this shape could satisfy the parameters."""
    given = [part for part in parameters if not _RECEIVER.match(part)]
    variadic = [part for part in given if part.startswith(("*", "&", "params ")) or "..." in part.partition("=")[0]]
    optional = _RUBY_DEFAULT if language.family == "ruby" else _DEFAULT
    required = sum(part not in variadic and not optional.search(part) for part in given)
    if shape.positional + len(shape.keywords) < required:
        return False
    by_position = parameters[: parameters.index("*")] if "*" in parameters else parameters
    names = set(re.findall(r"\w+", " ".join(part.partition("=")[0] for part in given)))
    return bool(variadic) or (
        shape.positional <= sum(part in given for part in by_position) and shape.keywords <= names
    )
