"""Puts a claim where its quote really stands. Models quote well and count lines badly."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property
from itertools import accumulate, chain
from typing import NamedTuple

from reviewer.chairman.findings import Claim
from reviewer.chairman.paths import Citation, KnownFiles
from reviewer.change.model import FileChange, Line, Tree
from reviewer.wording import printable

# A shorter quote, such as `return x`, stands in too many places to move a finding to another file.
DISTINCTIVE = 12
_NO_PATH = ("", "-", "n/a", "none", "null")
_BREAK = re.compile(r"\n|\.\.\.|…")
_WORD = re.compile(r"\w+")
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

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(word for hunk in self._change.hunks for word in _WORD.findall(hunk.body))

    def find(self, quote: str, near: int | None, *, removed_too: bool = True) -> _Occurrence | None:
        spans = (span for side in (self._sides if removed_too else self._sides[:1]) for span in side.find(quote))
        return min(spans, key=lambda span: (_distance(span, near), not span.changed), default=None)


class Places:
    """The reviewed files, the names of those that were shown as surrounding code, and the repository around them."""

    def __init__(self, files: Sequence[FileChange], shown: Collection[str] = (), head: Tree | None = None) -> None:
        self._files = {file.path: _FileDiff(file) for file in files}
        self._shown = frozenset(shown)
        known = sorted({*self._files, *self._shown})
        names = {file.old_path: file.path for file in files if file.old_path and file.kind == "renamed"}
        names |= {printable(path): path for path in known} | {path: path for path in known}
        self._cited = cache(KnownFiles(names, lambda path: head is not None and head.exists(path)).cited)

    def resolve(self, path: str) -> str | None:
        """The real name of a file that we showed, however the model spelt it."""
        return self._cited(path).path

    def place(self, claim: Claim, chunk_paths: Sequence[str]) -> Claim:
        """One that cannot be placed keeps its path as it was written."""
        written = claim.path if claim.path and claim.path.strip().casefold() not in _NO_PATH else None
        cited = self._cited(written) if written else Citation()
        line = claim.line or cited.line
        quotes = spellings(claim.quote)
        # A quote with something left out or reworded is still placed by its first distinctive piece.
        pieces = [text for piece in _BREAK.split(claim.quote) for text in spellings(piece) if len(text) >= DISTINCTIVE]
        cited = cited._replace(paths=self._told_apart(cited.paths, [*quotes, *pieces], chunk_paths, line))
        path = cited.path
        own = (path,) if path else ()
        others = () if self._may_quote_surroundings(path, line) else (cited.paths, chunk_paths)
        searches = chain(
            ((own, quote) for quote in quotes),
            ((names, quote) for quote in quotes if len(quote) >= DISTINCTIVE for names in others),
            ((names, piece) for piece in pieces for names in ((own,) if path else others)),
        )
        # Files can be under different gates, so a grave claim that fits several is not put in one by chance.
        may_stay_unplaced = claim.priority <= "P1" and not (path or cited.is_other_file)
        for names, quote in searches:
            spans = (
                (name, span) for name in names if name in self._files and (span := self._files[name].find(quote, line))
            )
            if found := next(spans, None):
                if may_stay_unplaced and next(spans, None):
                    break
                return replace(claim, path=found[0], line=found[1].start, end_line=found[1].end)
        return replace(claim, path=path or written, line=line)

    def may_concern_change(self, claim: Claim, chunk_paths: Sequence[str]) -> bool:
        """For a claim that could not be placed: true unless there is evidence that it is about other code."""
        cited = self._cited(claim.path or "")
        if claim.preexisting:
            return any(self.is_on_changed_line(replace(claim, path=path)) for path in cited.paths)
        if cited.is_other_file:
            return False
        if cited.paths or not cited.is_file_name:
            return True
        # It names a file unlike any that we know. Is its quote a garbled one of the change?
        quoted = set(_WORD.findall(claim.quote))
        diffs = (self._files[path] for path in chunk_paths if path in self._files)
        return any(2 * len(quoted & diff.words) >= len(quoted) for diff in diffs)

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

    def _told_apart(
        self, paths: tuple[str, ...], quotes: Sequence[str], chunk_paths: Sequence[str], line: int | None
    ) -> tuple[str, ...]:
        """Of files that share a name, those that have the quote; of these, those in the chunk; then by the line."""
        if len(paths) < 2:
            return paths
        diffs = {path: self._files[path] for path in paths if path in self._files}
        for fitting in (
            *({path for path, diff in diffs.items() if diff.find(quote, line)} for quote in quotes),
            set(chunk_paths),
            {path for path, diff in diffs.items() if line in diff.listed},
        ):
            paths = tuple(path for path in paths if path in fitting) or paths
        return paths

    def _may_quote_surroundings(self, path: str | None, line: int | None) -> bool:
        return path in self._shown and (path not in self._files or line not in self._files[path].listed)


def _distance(span: _Occurrence, line: int | None) -> int:
    return 0 if line is None else max(span.start - line, line - span.end, 0)
