"""Which lines show a place well, from the fullest choice to the barest."""

import re
from collections.abc import Sequence

from reviewer.context.outline import Definition
from reviewer.context.packing import Span
from reviewer.context.source import Source, indent
from reviewer.context.statements import statement_end

LONGEST_FUNCTION = 120
LONGEST_TYPE = 60
LONGEST_DEFINITION = 40
LONGEST_CALLER = 12
LONGEST_SIGNATURE = 20
LONGEST_COMMENT = 6
WINDOW = 12

_PREAMBLE = re.compile(r"\s*(?://|/\*|\*|#(?!\s*(?:include|define|if|else|endif|pragma))|@)")

Views = list[list[Span]]


def enclosing_views(line: int, around: Sequence[Definition]) -> Views:
    """The function that holds the line, or else the type or constant, under the first lines of what holds that."""
    functions = [found for found in around if found.kind == "function"]
    fitting = [found for found in functions if _length(found) <= LONGEST_FUNCTION]
    if around and not functions and _length(around[-1]) <= LONGEST_TYPE:
        fitting = [around[-1]]
    whole = [[*_headings(around[: around.index(found)]), (found.start, found.end)] for found in fitting]
    if not around:
        return [[(line - WINDOW, line + WINDOW)], [(line - WINDOW // 2, line + WINDOW // 2)]]
    holder = functions[0] if functions else around[-1]
    heads = [_signature(found) for found in around]
    return [*whole, [*heads, _window(line, WINDOW, holder)], heads]


def small_type_views(around: Sequence[Definition]) -> Views:
    types = [found for found in around if found.kind == "type"]
    return [[(found.start, found.end)] for found in types[-1:] if _length(found) <= LONGEST_TYPE]


def definition_views(source: Source, line: int) -> Views:
    around = source.around(line)
    found = next((found for found in around if found.start <= line <= found.signature_end and found.line >= line), None)
    if found is None:
        if source.language and source.language.grammar:  # the line only looked like a declaration
            return []
        return [[(line, _block_end(source, line))], [(line, statement_end(source.lines, line))]]
    if found.local:
        return []
    heads = _headings(around[: around.index(found)])
    start = _preamble_start(source, found.start)
    views = [[*heads, (start, found.end)]] if _length(found) <= LONGEST_DEFINITION else []
    _, signature_end = _signature(found)
    opening = [*heads, (start, min(found.end, signature_end + LONGEST_COMMENT))]
    if found.kind == "type" and (constructor := _constructor(source, found)):
        views.append([*opening, constructor])
    return [*views, opening, [_signature(found)]]


def caller_views(source: Source, line: int) -> Views:
    end = statement_end(source.lines, line)
    functions = [found for found in source.around(line) if found.kind == "function"]
    if not functions:
        return [[(line - 2, end + 2)], [(line, end)]]
    caller = functions[-1]
    whole = [[(caller.start, caller.end)]] if _length(caller) <= LONGEST_CALLER else []
    near = (max(caller.start, line - 3), min(caller.end, end + 3))
    return [*whole, [*_headings(functions[:1]), near], [(line, end)]]


def _length(definition: Definition) -> int:
    return definition.end - definition.start + 1


def _headings(definitions: Sequence[Definition]) -> list[Span]:
    return [(found.line, found.line) for found in definitions]


def _signature(definition: Definition) -> Span:
    start = max(definition.start, definition.line - LONGEST_COMMENT)
    return start, min(definition.signature_end, definition.line + LONGEST_SIGNATURE)


def _window(line: int, reach: int, holder: Definition) -> Span:
    return max(holder.start, line - reach), min(holder.end, line + reach)


def _preamble_start(source: Source, start: int) -> int:
    """Takes in the comment above a definition, which in most languages is its documentation."""
    first = start
    while first > start - LONGEST_COMMENT and _PREAMBLE.match(source.line(first - 1)):
        first -= 1
    return first


def _constructor(source: Source, definition: Definition) -> Span | None:
    """The signature by which a large class is called."""
    assert source.language
    names = ("__init__", "initialize", "constructor", definition.name)
    for number in range(definition.signature_end + 1, definition.end):
        text = source.line(number)
        if any(name in text for name in names) and (source.language.declared(text) in names or "constructor(" in text):
            return number, statement_end(source.lines, number)
    return None


def _block_end(source: Source, line: int) -> int:
    """Where a definition ends by its indentation, for languages without a grammar."""
    depth = indent(source.line(line))
    for number in range(statement_end(source.lines, line) + 1, line + LONGEST_DEFINITION):
        text = source.line(number)
        if text.strip() not in ("", "{") and indent(text) <= depth:
            return number if text.strip() in ("}", "end") else number - 1
    return line + LONGEST_COMMENT
