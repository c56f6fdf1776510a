"""The definitions of a piece of source code, read with tree-sitter. No syntax tree outlives its call."""

from __future__ import annotations

import importlib
import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import TYPE_CHECKING, Literal, NamedTuple

from reviewer.plan.context.languages import Language

if TYPE_CHECKING:
    import tree_sitter
    from tree_sitter import Node

Kind = Literal["function", "type", "value"]

# Nodes that put decorators, `export` or a template clause before the definition that they hold.
_WRAPPERS = frozenset({"decorated_definition", "export_statement", "template_declaration"})
# Nodes that lend their name to an anonymous function.
_BINDERS = frozenset(
    {"variable_declarator", "pair", "assignment_expression", "field_definition", "public_field_definition"}
)
_NAME_FIELDS = ("name", "declarator", "left", "key", "property", "type")
# Nodes inside which nothing is defined.
_OPAQUE = frozenset({"comment", "string", "template_string", "import_statement", "import_from_statement"})
_OPAQUE |= {"decorator", "dictionary", "list", "tuple", "parameters"}
_WHOLE_LINES = 40  # a function this short is shown whole, so what it holds need not be read
_DEEPEST = 60  # looking at a node's neighbours costs more with each level
_LAST_WORD = re.compile(r"(\w+)\W*$")


class Definition(NamedTuple):
    name: str  # empty for an anonymous function
    kind: Kind
    owner: str  # the type of which it is a member
    local: bool  # inside a function, and so of no use to other files
    start: int  # with its decorators
    line: int  # where its name stands
    signature_end: int
    end: int


class Outline(NamedTuple):
    definitions: tuple[Definition, ...]  # each before those that it holds
    clean: bool  # parsed without a syntax error


def read_outline(language: Language, text: str, first_line: int = 1) -> Outline:
    root = _parser(language.grammar).parse(text.encode()).root_node
    return Outline(tuple(_definitions(root, _kinds(language), first_line)), not root.has_error)


@cache
def _parser(grammar: str) -> tree_sitter.Parser:
    import tree_sitter

    module, _, function = grammar.partition(".")
    return tree_sitter.Parser(tree_sitter.Language(getattr(importlib.import_module(module), function)()))


@cache
def _kinds(language: Language) -> Mapping[str, Kind]:
    groups: dict[Kind, str] = {"function": language.functions, "type": language.types, "value": language.values}
    return {node_type: kind for kind, node_types in groups.items() for node_type in node_types.split()}


def _definitions(root: Node, kinds: Mapping[str, Kind], first_line: int) -> Iterator[Definition]:
    # A walk, as compiling a tree-sitter query takes longer than parsing all the files of a usual change.
    stack = [(node, root, "", False, 0) for node in reversed(root.named_children)]
    while stack:
        node, parent, owner, local, depth = stack.pop()
        kind = kinds.get(node.type)
        if kind and _defines(node, parent, kind, local):
            definition = _describe(node, parent, kind, owner, local, first_line)
            yield definition
            owner = definition.name if kind == "type" else owner if kind == "value" else ""
            local = local or (kind == "function" and bool(definition.name))
            if kind == "function" and definition.end - definition.start < _WHOLE_LINES:
                continue
        stack.extend(
            (child, node, owner, local, depth + 1)
            for child in (reversed(node.named_children) if depth < _DEEPEST else ())
            if child.named_child_count
            and child.type not in _OPAQUE
            and (not local or child.start_point[0] < child.end_point[0])
        )


def _defines(node: Node, parent: Node, kind: Kind, local: bool) -> bool:
    if kind == "value" and local:
        return False
    if node.type.endswith("_specifier"):  # `struct point` also stands wherever the type is used
        return node.child_by_field_name("body") is not None
    if node.type == "function_declarator":  # a prototype; in a definition it is only the head
        return not local
    return True


def _describe(node: Node, parent: Node, kind: Kind, owner: str, local: bool, first_line: int) -> Definition:
    bound = kind == "function" and parent.type in _BINDERS
    named = parent if bound else node
    name_node = _name_node(named) if bound or kind != "function" or not _is_anonymous(node) else None
    name = _text(name_node)
    if receiver := node.child_by_field_name("receiver"):
        owner = _last_word(_text(receiver).partition("[")[0])
    elif "::" in name and kind == "function":
        owner = _last_word(name.rpartition("::")[0].partition("<")[0])
    start = (parent if bound or parent.type in _WRAPPERS else node).start_point[0]
    line = (name_node or node).start_point[0]
    end = max(line, node.end_point[0] - (node.end_point[1] == 0))
    signature_end = max(line, _signature_end(node, kind, line, end))
    rows = (start, line, signature_end, end)
    return Definition(_last_word(name.partition("<")[0]), kind, owner, local, *(row + first_line for row in rows))


def _is_anonymous(node: Node) -> bool:
    return node.type in ("arrow_function", "func_literal", "lambda_expression", "do_block")


def _name_node(node: Node) -> Node | None:
    """Follows the fields that lead to the name, through C's nested declarators too."""
    found = None
    while node.type not in ("qualified_identifier", "generic_type"):
        if node.type in ("reference_declarator", "parenthesized_declarator"):
            child = node.named_children[-1] if node.named_children else None
        elif node.type == "field_declaration" and not node.child_by_field_name("declarator"):  # C#
            child = next((c.named_children[-1] for c in node.children if c.type == "variable_declaration"), None)
        else:
            child = next(filter(None, map(node.child_by_field_name, _NAME_FIELDS)), None)
        if child is None:
            break
        found = node = child
    return found


def _signature_end(node: Node, kind: Kind, line: int, end: int) -> int:
    body = node.child_by_field_name("body") or node.child_by_field_name("accessors")
    if body is None:
        return end if kind == "function" and node.type not in ("macro_definition", "preproc_function_def") else line
    before = body.prev_sibling
    while before is not None and before.type == "comment":
        before = before.prev_sibling
    return line if before is None else before.end_point[0]


def _text(node: Node | None) -> str:
    return node.text.decode(errors="replace") if node is not None and node.text else ""


def _last_word(text: str) -> str:
    found = _LAST_WORD.search(text[-100:])
    return found[1] if found else ""
