"""The names whose meaning a change alters, and how gravely."""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from reviewer.plan.context.edits import EditedFile
from reviewer.plan.context.imports import module_parts, words_of
from reviewer.plan.context.outline import Definition
from reviewer.plan.context.source import SourceFile, indent

OWN = ("self", "this", "cls", "Self", "super", "base")  # what code calls its own object
_CONSTRUCTORS = ("__init__", "__new__", "initialize", "constructor")
_SEARCHABLE = re.compile(r"(?!__|test_|exports$)\w{2,}", re.ASCII)
_ASSIGNED_FIELD = re.compile(r"\s*+(?:\w++(?:\.|->))*?(\w++)(?:\.|->)(\w++)(?:: [^=]+)? ?[-+|&]?=[^=]")
_TYPE_ARGUMENTS = re.compile(r"\[[^\[\]]*\]|<[^<>]*>")
_PARAMETER = re.compile(r"[(,]\s*+([*&.]*+\w+|\*)[^,=()]*+(=?)")


class Impact(IntEnum):
    """How likely a change is to break those who use the name, the likeliest first."""

    GONE = 0
    PARAMETERS = 1
    MEANING = 2


class Symbol(NamedTuple):
    impact: Impact
    path: str
    name: str
    owner: str = ""  # the type, for a member
    is_function: bool = False
    is_module: bool = False


def changed_symbols(file: EditedFile) -> list[Symbol]:
    """Only what was there before the change: nothing outside the diff uses a new name."""
    change = file.change
    if change.kind in ("added", "copied"):
        return []
    if change.kind == "deleted":
        before = SourceFile(change.path, "\n".join(line for edit in file.edits for line in edit.removed))
        found = [_symbol(Impact.GONE, before, old) for old in before.outline if not old.owner]
    else:
        found = list(_edited(file, file.source)) if file.source else []
    if old_path := change.path if change.kind == "deleted" else change.old_path:
        word = max(re.findall(r"\w+", module_parts(old_path)[-1]), key=len, default="")
        found.insert(0, Symbol(Impact.GONE, old_path, word, is_module=True))
    return [symbol for symbol in dict.fromkeys(found) if _SEARCHABLE.fullmatch(symbol.name)]


def _edited(file: EditedFile, after: SourceFile) -> Iterator[Symbol]:
    lines: list[str] = []
    starts, done = [], 0
    for edit in file.edits:
        lines += after.lines[done : edit.start - 1]
        starts.append(len(lines) + 1)
        lines += edit.removed
        done = edit.start - 1 + len(edit.added)
    before = SourceFile(after.path, "\n".join(lines + after.lines[done:]))

    touched: dict[Definition, None] = {}
    for start, edit in zip(starts, file.edits, strict=True):
        touched |= dict.fromkeys(before.definitions_in(start, start + len(edit.removed) - 1) if edit.removed else ())
        above = before.definition_at(start - 1) if edit.added and not edit.removed else None
        if above and (above.end >= start or indent(edit.added[0]) > indent(before.line(above.line))):
            touched |= {} if above.is_type else {above: None}
        for number, text in enumerate(edit.removed, start):
            if "=" in text and (field := _ASSIGNED_FIELD.match(text)):
                holder = before.definition_at(number)
                owner = holder.owner if holder and field[1] in OWN else field[1]
                yield from [Symbol(Impact.MEANING, after.path, field[2], owner)] if owner else ()
    for old in touched:
        if (impact := _impact(old, before, after)) is not None:
            yield _symbol(impact, before, old)


def _impact(old: Definition, before: SourceFile, after: SourceFile) -> Impact | None:
    """None for what has only moved and is passed on, and for a member that went with its type."""
    successors = [new for new in after.definitions.get(old.name, ()) if new.owner == old.owner]
    if not successors:
        is_passed_on = any((old.owner or old.name) in words_of(statement) for statement in after.imports)
        return None if is_passed_on or old.owner not in after.text else Impact.GONE
    is_kept = _parameters(before, old) in (_parameters(after, new) for new in successors)
    return Impact.MEANING if is_kept or not old.is_function else Impact.PARAMETERS


def _parameters(source: SourceFile, definition: Definition) -> list[tuple[str, str]]:
    """What a caller must match: each parameter's first word, and whether it has a default."""
    signature = " ".join(source.lines[definition.line - 1 : source.statement_end(definition.line)])
    return _PARAMETER.findall(_TYPE_ARGUMENTS.sub("", _TYPE_ARGUMENTS.sub("", signature)))


def _symbol(impact: Impact, source: SourceFile, definition: Definition) -> Symbol:
    name, owner = definition.name, definition.owner
    if name in (*_CONSTRUCTORS, owner):  # called by the name of its class
        return Symbol(impact, source.path, owner, is_function=True)
    return Symbol(impact, source.path, name, owner, definition.is_function)
