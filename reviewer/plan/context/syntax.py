"""Parsing with tree-sitter, which knows where a function ends however it is indented."""

from __future__ import annotations

import importlib
import re
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from reviewer.plan.context.languages import language_of

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

LARGEST_FILE = 1_000_000  # to be parsed or outlined

# Node types, of all the grammars.
_ANONYMOUS = re.compile(r"arrow_function|(function|lambda|closure)_expression|func_literal|do_block")
_NAMED = re.compile(
    r"(\w*function|method|\w*constructor|destructor|operator|property|macro)_(definition|declaration|item)"
    r"|(singleton_)?method|local_function_statement|preproc_function_def"
)
_DEEPEST = 100


class Function(NamedTuple):
    start: int  # with its decorators
    body: int  # the line on which its body starts
    end: int
    anonymous: bool


def parse(path: str, text: str) -> Node | None:
    """None for a language without a grammar, and for a very large file."""
    language = language_of(path)
    if language is None or language.grammar is None or len(text) > LARGEST_FILE:
        return None
    return _parser(language.grammar).parse(text.encode()).root_node


def syntax_errors(path: str, text: str) -> int:
    """0 where the text cannot be parsed at all."""
    errors, stack = 0, [root] if (root := parse(path, text)) else []
    while stack:
        node = stack.pop()
        errors += node.is_error or node.is_missing
        stack += (child for child in node.children if child.has_error)
    return errors


def functions_around(root: Node, first_line: int, line: int, column: int) -> list[Function]:
    """Outermost first. `first_line` is the number of the first line that was parsed."""
    inner = root.descendant_for_point_range((line - first_line, column), (line - first_line, column + 1))
    found, node = [], root
    for _ in range(_DEEPEST):
        if inner is None or (child := node.child_with_descendant(inner)) is None:
            break
        node = child
        function = node.child_by_field_name("definition") or node  # Python's decorators stand around it
        anonymous = _ANONYMOUS.fullmatch(function.type)
        if function.is_named and (anonymous or _NAMED.fullmatch(function.type)):
            body = function.child_by_field_name("body") or function
            rows = node.start_point[0], body.start_point[0], node.end_point[0] - (node.end_point[1] == 0)
            start, opening, end = (row + first_line for row in rows)
            found.append(Function(start, opening, end, bool(anonymous)))
            node = function
    return found


@cache
def _parser(grammar: str) -> Parser:
    import tree_sitter

    module, _, function = grammar.partition(".")
    return tree_sitter.Parser(tree_sitter.Language(getattr(importlib.import_module(module), function)()))
