"""The lines at which a change alters what the code does, as against its layout, its comments or its place."""

import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher, get_close_matches
from itertools import chain, groupby
from typing import NamedTuple

from reviewer.change.model import FileChange, Line

Tokens = tuple[str, ...]

_STRING = r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
_TRIPLE = r'"""[\s\S]*?"""' + r"|'''[\s\S]*?'''"
# The first group is a comment. Strings are matched too, so that none is taken for the start of a comment.
_HASH_COMMENTS = re.compile(rf"(^[ \t]*r?(?:{_TRIPLE})|(?<!\S)#.*)|{_TRIPLE}|{_STRING}", re.MULTILINE)
_SLASH_COMMENTS = re.compile(rf"(//.*|/\*[\s\S]*?(?:\*/|\Z))|{_STRING}")
_WITH_SLASHES = re.compile(r"\.(?:[ch](?:c|h|pp|xx)?|cs|dart|go|groovy|java|[cm]?[jt]sx?|kts?|mm?|php|rs|scala|swift)$")
_IMPORTS = re.compile(r'^[ \t]*(?:(?:import|from \S+ import|#include) .*|"[\w./-]+"$)', re.MULTILINE)
_TOKEN = re.compile(r"\w+|[<>=!]=+|[^\s,;]")


class EditedLine(NamedTuple):
    tokens: Tokens
    counterparts: Sequence[Tokens]  # the lines that it replaced, or that replaced it

    def changed_part(self) -> Tokens:
        """What its closest counterpart lacks, with a token on each side. Empty if that only adds to it."""
        (closest,) = get_close_matches(self.tokens, self.counterparts, n=1) or [()]
        edits = SequenceMatcher(None, self.tokens, closest).get_opcodes()
        spans = [(start, end) for kind, start, end, _, _ in edits if kind in ("replace", "delete")]
        return self.tokens[max(spans[0][0] - 1, 0) : spans[-1][1] + 1] if spans else ()

    def brings(self, part: Tokens) -> bool:
        """Whether the lines that it replaced lacked these tokens in this order. No tokens stand for all of its own."""
        return f" {' '.join(part or self.tokens)} " not in f" {' '.join(chain(*self.counterparts))} "


class FileEdits(NamedTuple):
    removed: Mapping[int, EditedLine]  # numbered as before the change
    added: Mapping[int, EditedLine]  # as after it
    beside: Sequence[int]  # as before it: the lines around code that was only inserted


def edits_of(file: FileChange, before: str, after: str) -> FileEdits:
    old, new = _code(file.path, before), _code(file.path, after)
    removed: dict[int, EditedLine] = {}
    added: dict[int, EditedLine] = {}
    beside: list[int] = []
    for block in _blocks(file):
        gone = {line.old: old[line.old] for line in block if line.sign == "-" and old.get(line.old)}
        come = {line.new: new[line.new] for line in block if line.sign == "+" and new.get(line.new)}
        gone_code, come_code = [*gone.values()], [*come.values()]
        if [*chain(*gone_code)] != [*chain(*come_code)]:
            removed |= {number: EditedLine(tokens, come_code) for number, tokens in gone.items()}
            added |= {number: EditedLine(tokens, gone_code) for number, tokens in come.items()}
            beside += [number for number in (block[0].old - 1, block[0].old) if not gone and old.get(number)]
    return FileEdits(_not_moved(removed, added), _not_moved(added, removed), beside)


def _blocks(file: FileChange) -> Iterator[list[Line]]:
    for hunk in file.hunks:
        yield from (list(run) for is_context, run in groupby(hunk.lines(), lambda x: x.sign == " ") if not is_context)


def _code(path: str, text: str) -> dict[int, Tokens]:
    """Each line without comments and layout. Imports are blank, since they only follow the code that uses them."""
    comments = _SLASH_COMMENTS if _WITH_SLASHES.search(path) else _HASH_COMMENTS
    text = comments.sub(lambda match: "\n" * match[0].count("\n") if match[1] else match[0], text)
    lines = _IMPORTS.sub("", text).replace("'", '"').split("\n")
    return {number: tuple(_TOKEN.findall(line)) for number, line in enumerate(lines, 1)}


def _not_moved(lines: Mapping[int, EditedLine], other_side: Mapping[int, EditedLine]) -> dict[int, EditedLine]:
    """A line of brackets alone goes too, since it says nothing of who is at fault."""
    elsewhere = {line.tokens for line in other_side.values()}
    return {
        n: line for n, line in lines.items() if line.tokens not in elsewhere and re.search(r"\w", "".join(line.tokens))
    }
