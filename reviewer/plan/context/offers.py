"""Which lines show a changed function, a user of a name or a definition."""

from functools import lru_cache
from typing import TYPE_CHECKING

from reviewer.plan.context.outline import Definition
from reviewer.plan.context.packing import Offer, Span
from reviewer.plan.context.source import SourceFile, indent
from reviewer.plan.context.syntax import Function, functions_around, parse

if TYPE_CHECKING:
    from tree_sitter import Node

WINDOW = 12
LONGEST_OUTER_FUNCTION = 120
LONGEST_TYPE = 60
LONGEST_DEFINITION = 40
LONGEST_USER = 12


def function(source: SourceFile, line: int) -> Offer | None:
    """The function that holds the line, however long it is."""
    if not (functions := _functions(source, line)):
        return None
    named = max((index for index, found in enumerate(functions) if not found.anonymous), default=len(functions) - 1)
    heads = [(found.start, min(found.body, found.start + 2 * WINDOW)) for found in functions]
    wholes = [
        [*heads[:index], (found.start, found.end)]
        for index, found in enumerate(functions)
        if index >= named or found.end - found.start < LONGEST_OUTER_FUNCTION
    ]
    near = (max(line - WINDOW, functions[0].start), min(line + WINDOW, functions[0].end))
    return Offer(source, "encloses the change", [*wholes, [*heads, near]])


def window(source: SourceFile, line: int) -> Offer:
    return Offer(source, "near the change", [[(line - reach, line + reach)] for reach in (WINDOW, WINDOW // 2)])


def small_type(source: SourceFile, line: int) -> Offer | None:
    holder = source.type_at(line)
    is_small = holder is not None and _length(holder) <= LONGEST_TYPE
    return Offer(source, "encloses the change", [[(holder.line, holder.end)]]) if holder and is_small else None


def user(source: SourceFile, line: int, why: str) -> Offer:
    end, holder = source.statement_end(line), source.definition_at(line)
    view = (line - 3, end + 3)
    if holder:
        why = f"{why} in {_full_name(holder)}"
        is_short = _length(holder) <= LONGEST_USER
        view = (holder.line, holder.end) if is_short else (max(view[0], holder.line), min(view[1], holder.end))
    return Offer(source, why, [[view], [(line, end)]])


def definition(source: SourceFile, found: Definition) -> Offer:
    signature: Span = (found.line, source.statement_end(found.line))
    why = f"defines {_full_name(found)}"
    if _length(found) <= LONGEST_DEFINITION:
        return Offer(source, why, [[(found.line, found.end)], [signature]])
    return Offer(source, f"{why}, in part", [[(found.line, signature[1] + WINDOW // 2)]])


def _functions(source: SourceFile, line: int) -> list[Function]:
    holder = source.definition_at(line)
    first, last = (holder.line, holder.end) if holder else (1, len(source.lines))
    while source.line(first - 1).strip() and not source.definitions_in(first - 1, first - 1):
        first -= 1  # for its decorators, or a return type on a line of its own
    indented = (
        [Function(first, source.statement_end(holder.line), last, False)] if holder and holder.is_function else []
    )
    if source.language is None or source.language.family == "python":  # where indentation is exact
        return indented
    # Parsing is costly, so only the line's definition is read, unless that turns out to be a wrong cut.
    root = _parse(source, first, last)
    if root and root.has_error:
        first, root = 1, _parse(source, 1, len(source.lines))
    parsed = functions_around(root, first, line, indent(source.line(line))) if root else []
    # A macro or a conditional can end a function early for the parser, or hide it.
    return parsed if not indented or (parsed and parsed[0].end >= last) else indented


@lru_cache(maxsize=64)
def _parse(source: SourceFile, first: int, last: int) -> "Node | None":
    return parse(source.path, "\n".join(source.lines[first - 1 : last]) + "\n")


def _full_name(found: Definition) -> str:
    return f"{found.owner}.{found.name}" if found.owner else found.name


def _length(found: Definition) -> int:
    return found.end - found.line + 1
