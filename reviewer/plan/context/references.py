"""Whether a name in one file means a definition in another, or only shares its name."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from reviewer.plan.context.imports import imports_file, imports_package, module_parts, words_of
from reviewer.plan.context.source import SourceFile
from reviewer.plan.context.symbols import OWN, Impact, Symbol

_NAME = re.compile(r"\b\w++")
_QUALIFIER = re.compile(r"(?:\b(\w++)[?!&]?)?(?:(?<!\.)\.|::|->)$")
_CALL = re.compile(r"[?!]?\s?(?:<[\w, ]*>)?\(")
_OF_SEVERAL_WORDS = re.compile(r"[a-z0-9][A-Z]|[A-Za-z0-9]_[A-Za-z]")
_BUILT_IN_METHODS = {*dir(dict), *dir(list), *dir(str), *dir(set), "map", "push", "read", "write", "close", "name"}


class Reference(NamedTuple):
    name: str
    qualifier: str | None  # what stands before the dot: None without a dot, empty after an expression
    is_call: bool
    line: int


def references(code: str, line: int, name: str) -> Iterator[Reference]:
    """Each use of the name in a line of code. Compiling a pattern for each name would cost more than all this."""
    start = code.find(name)
    while start >= 0:
        end = start + len(name)
        if (word := _NAME.match(code, start)) and word.end() == end:
            dot = code[start - 1 : start] in (".", ":", ">") and _QUALIFIER.search(code, max(0, start - 60), start)
            yield Reference(name, dot[1] or "" if dot else None, bool(_CALL.match(code, end)), line)
        start = code.find(name, end)


def is_distinctive(name: str) -> bool:
    """So that a library or a local variable is unlikely to have it too."""
    return _OF_SEVERAL_WORDS.search(name) is not None


def refers_to(symbol: Symbol, user: SourceFile, reference: Reference, *, unique: bool) -> bool:
    """`unique` says that no other file is known to declare the name."""
    assert user.language
    if symbol.owner:
        return _is_member(symbol, user, reference, unique)
    name, qualifier, scope = symbol.name, reference.qualifier, user.language.scope
    if user.path == symbol.path and qualifier is None:
        return True
    key = name if qualifier is None else qualifier
    if origins := [statement for statement in user.imports if key in statement and key in words_of(statement)]:
        return any(imports_file(user.path, s, symbol.path) or imports_package(s, symbol.path) for s in origins)
    if qualifier is not None:  # a namespace, which needs no import in some languages
        return scope == "program" and qualifier in module_parts(symbol.path)
    wholesale = (statement for statement in user.imports if scope == "program" or "*" in statement)
    is_near = posixpath.dirname(user.path) == posixpath.dirname(symbol.path)
    # What is gone here and declared elsewhere has moved, and its users need no import to follow it.
    is_visible = (unique or symbol.impact != Impact.GONE) and (
        (scope != "file" and is_near)
        or (scope == "program" and unique)
        or any(imports_file(user.path, statement, symbol.path) for statement in wholesale)
    )
    return is_visible and all(user.line(own.line).endswith(";") for own in user.definitions.get(name, ()))


def _is_member(symbol: Symbol, user: SourceFile, reference: Reference, unique: bool) -> bool:
    assert user.language
    qualifier, owner = reference.qualifier, symbol.owner
    if qualifier and _resembles(qualifier, owner):
        return True
    knows_owner = owner in user.text
    if qualifier is None or qualifier in OWN:
        if not knows_owner or (qualifier is None and user.language.scope != "program"):
            return False
        return is_of_type(user, reference.line, owner)
    if knows_owner and qualifier and any(qualifier in words_of(x) for x in user.lines if owner in x):
        return True
    is_telling = unique and symbol.name not in _BUILT_IN_METHODS
    return is_telling + knows_owner + is_distinctive(symbol.name) >= 2


def is_of_type(source: SourceFile, line: int, owner: str) -> bool:
    """Whether the line is in the type, or in one that extends it."""
    member, holder = source.definition_at(line), source.type_at(line)
    head = " ".join(source.lines[holder.line - 1 : source.statement_end(holder.line)]) if holder else ""
    return (member is not None and member.owner == owner) or owner in words_of(head)


def _resembles(variable: str, type_name: str) -> bool:
    """Whether the variable is named after the type, as `repository` or `_order_repository` after `OrderRepository`."""
    variable, type_name = (name.replace("_", "").lower() for name in (variable, type_name))
    return min(len(variable), len(type_name)) > 2 and (type_name.endswith(variable) or variable.endswith(type_name))
