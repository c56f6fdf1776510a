"""Puts a claim where its quote really stands. Models quote well and count lines badly."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, chain
from typing import NamedTuple

from reviewer.chairman.findings import Claim
from reviewer.change.model import FileChange, Line
from reviewer.wording import printable

# A shorter quote, such as `return x`, stands in too many places to move a finding to another file.
DISTINCTIVE = 12
_NO_PATH = ("", "-", "n/a", "none", "null")
_DECORATION = re.compile(r"^(?:\./|[ab]/|/)|:\d+(?:[-:]\d+)?$| \([^()]*\)$")
_LISTING_PREFIX = re.compile(r"^[ \t]*(?:\d+ ?[ +-]|[+-])", re.MULTILINE)


def squeeze(code: str) -> str:
    return "".join(code.split())


def spellings(quote: str) -> list[str]:
    """The quote without white space, as written and without the numbers and signs of a listing."""
    return list(filter(None, dict.fromkeys((squeeze(quote), squeeze(_LISTING_PREFIX.sub("", quote))))))


class _Occurrence(NamedTuple):
    start: int
    end: int
    changed: bool


class _DiffSide:
    """One side of a file's diff as a single string, so that a quote of many lines is one search."""

    def __init__(self, lines: list[Line], deleted: bool) -> None:
        squeezed = [squeeze(line.text) for line in lines]
        self._text = "".join(squeezed)
        self._ends = list(accumulate(map(len, squeezed)))
        self._numbers = [line.old if deleted else max(line.new, 1) for line in lines]
        self._changed = [line.sign != " " for line in lines]

    def find(self, quote: str) -> Iterator[_Occurrence]:
        at = self._text.find(quote)
        while at >= 0:
            first, last = bisect_right(self._ends, at), bisect_left(self._ends, at + len(quote))
            yield _Occurrence(self._numbers[first], self._numbers[last], any(self._changed[first : last + 1]))
            at = self._text.find(quote, self._ends[first])


class _FileDiff:
    def __init__(self, change: FileChange) -> None:
        self._change = change
        self._deleted = change.kind == "deleted"

    @cached_property
    def _sides(self) -> list[_DiffSide]:
        lines = list(self._change.lines())
        return [_DiffSide([line for line in lines if line.sign != absent], self._deleted) for absent in "-+"]

    @cached_property
    def listed(self) -> frozenset[int]:
        return frozenset(line.old if self._deleted else line.new for line in self._change.lines())

    @cached_property
    def changed(self) -> list[int]:
        return sorted({line.old if self._deleted else line.new for line in self._change.lines() if line.sign != " "})

    def find(self, quote: str, near: int | None, *, removed_too: bool = True) -> _Occurrence | None:
        spans = (span for side in (self._sides if removed_too else self._sides[:1]) for span in side.find(quote))
        return min(spans, key=lambda span: (_distance(span, near), not span.changed), default=None)


class Places:
    """The reviewed files, and the names of those that were shown as surrounding code."""

    def __init__(self, files: Sequence[FileChange], shown: Collection[str] = ()) -> None:
        self._files = {file.path: _FileDiff(file) for file in files}
        self._shown = frozenset(shown)
        known = sorted({*self._files, *self._shown})
        self._names = {file.old_path: file.path for file in files if file.old_path and file.kind == "renamed"}
        self._names |= {printable(path): path for path in known} | {path: path for path in known}
        self._by_base_name = defaultdict(list)
        for name, real in self._names.items():
            self._by_base_name[name.casefold().rpartition("/")[2]].append((f"/{name.casefold()}", real))

    def resolve(self, path: str | None) -> str | None:
        """The real name of a file that we showed, however the model spelt it."""
        if path is None or path in self._names:
            return self._names.get(path or "")
        plain = _DECORATION.sub("", path.strip().strip("`\"'").replace("\\", "/"))
        if plain in self._names:
            return self._names[plain]
        ending = "/" + plain.casefold()
        alike = {
            real
            for name, real in self._by_base_name.get(ending.rpartition("/")[2], ())
            if name.endswith(ending) or ending.endswith(name)
        }
        return alike.pop() if len(alike) == 1 else None

    def place(self, claim: Claim, chunk_paths: Sequence[str]) -> Claim:
        said = None if (claim.path or "").strip().casefold() in _NO_PATH else claim.path
        path = self.resolve(claim.path)
        others = () if self._may_quote_surroundings(path, claim.line) else chunk_paths
        quotes = spellings(claim.quote)
        # A quote with a line left out or reworded is still placed by its first distinctive line.
        lines = [text for line in claim.quote.split("\n") for text in spellings(line) if len(text) >= DISTINCTIVE]
        searches = chain(
            ((path, quote) for quote in quotes),
            ((other, quote) for quote in quotes if len(quote) >= DISTINCTIVE for other in others),
            ((name, line) for line in lines for name in ((path,) if path else others)),
        )
        for name, quote in searches:
            if name in self._files and (span := self._files[name].find(quote, claim.line)):
                return replace(claim, path=name, line=span.start, end_line=span.end)
        return replace(claim, path=path or said)

    def was_shown(self, path: str) -> bool:
        return path in self._files or path in self._shown

    def is_on_changed_line(self, claim: Claim) -> bool:
        if claim.path not in self._files or claim.line is None:
            return False
        changed = self._files[claim.path].changed
        return bisect_left(changed, claim.line) < bisect_right(changed, claim.end_line or claim.line)

    def line_of(self, path: str | None, quote: str, near: int | None) -> int | None:
        """The nearest line at which the new side of the file's diff has this code."""
        file = self._files.get(path or "")
        spans = (file.find(text, near, removed_too=False) for text in spellings(quote) if file)
        return next((span.start for span in spans if span), None)

    def _may_quote_surroundings(self, path: str | None, line: int | None) -> bool:
        return path in self._shown and (path not in self._files or line not in self._files[path].listed)


def _distance(span: _Occurrence, line: int | None) -> int:
    return 0 if line is None else max(span.start - line, line - span.end, 0)
