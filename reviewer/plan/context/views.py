"""Which lines show a place well, from the fullest choice to the barest."""

import re
from collections.abc import Sequence, Set
from itertools import filterfalse

from reviewer.plan.context.evidence import is_import
from reviewer.plan.context.outline import Definition
from reviewer.plan.context.packing import Offer, Span
from reviewer.plan.context.source import SourceFile, indent
from reviewer.plan.context.statements import code_of, statement_end

LONGEST_FUNCTION = 120
LONGEST_TYPE = 60
LONGEST_DEFINITION = 40
LONGEST_CALLER = 12
LONGEST_SIGNATURE = 20
LONGEST_COMMENT = 6
WINDOW = 12

_PREAMBLE = re.compile(r"\s*(?://|/\*|\*|#(?!\s*(?:include|define|if|else|endif|pragma))|@)")

Views = list[list[Span]]


def enclosing_views(source: SourceFile, line: int, around: Sequence[Definition]) -> Views:
    """The function that holds the line, or else the type or constant, or else a window."""
    functions = [found for found in around if found.kind == "function"]
    if not functions and source.language and not code_of(source.line(line), source.language).strip():
        return []  # a comment between definitions
    if not around:
        return [] if _is_among_imports(source, line) else _windows(line)
    fitting = [found for found in functions if _length(found) <= LONGEST_FUNCTION]
    if not functions:
        return small_type_views(around[-1:]) + _windows(line)[1:]
    heads = [_signature(found) for found in functions]
    # Inside a long function, an inner one is worth having whole only beside the outer signature.
    whole = [[*heads[: functions.index(found)], (found.start, found.end)] for found in fitting]
    window = (max(functions[0].start, line - WINDOW), min(functions[0].end, line + WINDOW))
    return [*whole, [*heads, window], heads]


def has_nothing_around(source: SourceFile, line: int, shown: Set[int]) -> bool:
    """Whether the line is a top-level import, or is in a top-level definition that is shown whole."""
    if source.language and not indent(source.line(line)) and is_import(source.line(line)):
        return True
    block = source.block(line) if source.language and source.language.grammar else range(0)
    if not block or any(map(source.line, filterfalse(shown.__contains__, block))):
        return False
    first = source.line(block[0])
    return first.startswith("@") or bool(source.language and source.language.declared(first))


def place_views(source: SourceFile, line: int | None) -> Views:
    """For a finding. Its line is in every view, down to the barest."""
    if line is None:
        return [[(1, end)] for end in (200, 80, 25, 1)]
    choices = enclosing_views(source, line, source.around(line))[:-1] + _windows(line)
    return [[*view, (line - 3, line + 3)] for view in choices] + [[(line, line)]]


def small_type_views(around: Sequence[Definition]) -> Views:
    """The innermost type or constant, if it is short enough to be shown whole."""
    holders = [found for found in around if found.kind != "function"]
    return [[(found.start, found.end)] for found in holders[-1:] if _length(found) <= LONGEST_TYPE]


def definition_offer(source: SourceFile, line: int) -> Offer | None:
    assert source.language
    name = source.language.declared(source.line(line))
    if source.language.grammar is None:
        end = _block_end(source, line)
        short = [(line, min(end, line + LONGEST_DEFINITION))], [(line, statement_end(source.lines, line))]
        return Offer(source, f"defines {name}", short, end)
    found = next((found for found in source.around(line) if found.name == name and not found.local), None)
    if found is None:  # the line only looked like a declaration
        return None
    start = _preamble_start(source, found.start)
    views = [[(start, found.end)]] if _length(found) <= LONGEST_DEFINITION else []
    opening = (start, min(found.end, _signature(found)[1] + LONGEST_COMMENT))
    if found.kind == "type" and (constructor := _constructor(source, found)):
        views.append([opening, constructor])
    return Offer(source, f"defines {_full_name(found)}", [*views, [opening], [_signature(found)]], found.end)


def caller_offer(source: SourceFile, line: int, why: str) -> Offer:
    end = statement_end(source.lines, line)
    functions = [found for found in source.around(line) if found.kind == "function"]
    if not functions:
        return Offer(source, why, [[(line - 2, end + 2)], [(line, end)]])
    caller = functions[-1]
    why += next((f" in {_full_name(found)}" for found in functions if found.name), "")
    whole = [[(caller.start, caller.end)]] if _length(caller) <= LONGEST_CALLER else []
    return Offer(source, why, [*whole, [(max(caller.start, line - 3), min(caller.end, end + 3))], [(line, end)]])


def _full_name(definition: Definition) -> str:
    return f"{definition.owner}.{definition.name}" if definition.owner else definition.name


def _length(definition: Definition) -> int:
    return definition.end - definition.start + 1


def _signature(definition: Definition) -> Span:
    start = max(definition.start, definition.line - LONGEST_COMMENT)
    return start, min(definition.signature_end, definition.line + LONGEST_SIGNATURE)


def _windows(line: int) -> Views:
    return [[(line - reach, line + reach)] for reach in (WINDOW, WINDOW // 2)]


def _is_among_imports(source: SourceFile, line: int) -> bool:
    return source.language is not None and any(is_import(source.line(n)) for n in range(line - WINDOW // 2, line + 3))


def _preamble_start(source: SourceFile, start: int) -> int:
    """Takes in the comment above a definition, which in most languages is its documentation."""
    first = start
    while first > start - LONGEST_COMMENT and _PREAMBLE.match(source.line(first - 1)):
        first -= 1
    return first


def _constructor(source: SourceFile, definition: Definition) -> Span | None:
    """The signature by which a large class is called."""
    assert source.language
    names = ("__init__", "initialize", "constructor", definition.name)
    for number in range(definition.signature_end + 1, definition.end):
        text = source.line(number)
        if any(name in text for name in names) and (source.language.declared(text) in names or "constructor(" in text):
            return number, statement_end(source.lines, number)
    return None


def _block_end(source: SourceFile, line: int) -> int:
    """Where a definition ends by its indentation, for languages without a grammar."""
    depth = indent(source.line(line))
    for number in range(statement_end(source.lines, line) + 1, len(source.lines) + 1):
        text = source.line(number)
        if text.strip() not in ("", "{") and indent(text) <= depth:
            return number if text.strip() in ("}", "end") else number - 1
    return len(source.lines)
