"""The definitions that other code can name, read from declarations and indentation. It skips function bodies, and so
costs a small part of what parsing would."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from reviewer.plan.context.languages import LONGEST_LINE, Language

_CONTINUATION = r"[{}\])]|#(?!\s*define )|//|(?:end|rescue|ensure|where)\b|(?!try)\w+:\n"
_STATEMENT = re.compile(rf"\n(([ \t]{{0,40}}+)(?!{_CONTINUATION})\S.*)")
_TYPE = re.compile(
    r"[\w\s]*?\b(?:(?:class|struct|interface|enum|trait|module|record|object|type) |impl\b(?:.* for |<.*?> | ))(\w+)"
)
_FUNCTION = re.compile(r"[^=]*\(|.*(?:=>|\b(?:function|def)\b|= (?:async )?\($)")
_RECEIVER = re.compile(r"func \([^)\[]*\b(\w+)[)\[]|[^(]*\b(\w+)::\w+\(")
_FIELD = re.compile(
    r"""\s++ (?:(?:pub|public|protected|private|readonly|static)\ )*+
        (?: (\w+) (?:\??:[^:]|\ =\ |\($)            # name: type, name = value, or a method's first line
          | ([A-Z]\w*+) (?:[,(]|\ +\S+(?:$|\ +`))   # a member of an enum, or a field in Go
          | (?=.*;$) [^=(]* \b(\w+) (?:\ =.*)? ;$ ) # type name;""",
    re.VERBOSE,
)


class Definition(NamedTuple):
    line: int
    end: int
    name: str
    owner: str  # the type of which it is a member
    is_type: bool
    is_function: bool


def read_outline(text: str, language: Language) -> Iterator[Definition]:
    """In the order of the text."""
    text = f"\n{text}\n"
    types: list[Definition] = []
    position = counted = number = 0
    while statement := _STATEMENT.search(text, position):
        line, position = statement[1][: LONGEST_LINE + 1], statement.end()
        number, counted = number + text.count("\n", counted, position), position
        while types and types[-1].end < number:
            types.pop()
        name, type_head = language.declared(line), _TYPE.match(line)
        is_type = type_head is not None and name in (None, type_head[1])
        name = _group(type_head) if is_type else name or (_group(_FIELD.match(line)) if types else "")
        if not name:
            continue
        following = _at_most(len(statement[2])).search(text, position)
        stop = following.start() if following else len(text)
        owner = types[-1].name if types else _group(_RECEIVER.match(line))
        end = number + _length(text[position:stop])
        is_function = not is_type and _FUNCTION.match(line) is not None
        yield (found := Definition(number, end, name, "" if is_type else owner, is_type, is_function))
        if is_type:
            types.append(found)
        else:
            position = stop


@cache
def _at_most(depth: int) -> re.Pattern[str]:
    """The start of a statement that is indented no deeper."""
    return re.compile(rf"\n[ \t]{{0,{depth}}}+(?!{_CONTINUATION})\S")


def _length(body: str) -> int:
    """In lines, without the comments at its end, which belong to what follows."""
    lines = body.split("\n")[1:]
    while lines and lines[-1].lstrip()[:1] in "#/":
        lines.pop()
    return len(lines)


def _group(found: re.Match[str] | None) -> str:
    return found[found.lastindex or 0] if found else ""
