"""A change as values. Text is decoded and holds no surrogates; lines end at LF and nowhere else."""

import hashlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Protocol

SYMLINK_MODE = "120000"
SUBMODULE_MODE = "160000"


class Line(NamedTuple):
    """`old` and `new` are its numbers; on the side that lacks the line, the number of the next line there."""

    sign: str  # "+", "-" or " "
    old: int
    new: int
    text: str


@dataclass(frozen=True, slots=True)
class Hunk:
    old_start: int  # the number of the next line on that side, also where the hunk has none there
    new_start: int
    # Each line with its sign, joined by LF, without no-newline markers. One string keeps a large diff small.
    body: str
    heading: str = ""

    def lines(self) -> Iterator[Line]:
        old, new = self.old_start, self.new_start
        for raw in self.body.split("\n"):
            sign = raw[0]
            yield Line(sign, old, new, raw[1:])
            old += sign != "+"
            new += sign != "-"


@dataclass(frozen=True, slots=True, kw_only=True)
class FileChange:
    path: str
    old_path: str | None = None  # for a rename or a copy
    kind: Literal["added", "modified", "deleted", "renamed", "copied"] = "modified"
    hunks: tuple[Hunk, ...] = ()
    added: int = 0
    removed: int = 0
    binary: bool = False
    old_mode: str | None = None
    new_mode: str | None = None
    undecodable: str | None = None  # where its diff is not UTF-8: a hash of the edited bytes that the text has lost
    note: str = ""  # for models, where the hunks are not the plain diff
    original: "FileChange | None" = None  # where the hunks were rewritten for reading
    oversized: bool = False  # its hunks were dropped, to keep the whole diff within the limit

    def lines(self) -> Iterator[Line]:
        for hunk in self.hunks:
            yield from hunk.lines()

    def with_content(self, other: "FileChange") -> "FileChange":
        """The other's diff, under this file's names and modes."""
        names = replace(other, path=self.path, old_path=self.old_path, kind=self.kind)
        return replace(names, old_mode=self.old_mode, new_mode=self.new_mode)

    def digest(self) -> str:
        """Names what the change does to this file. A rebase that only moves the lines keeps it."""
        if self.original:
            return self.original.digest()
        edits = "\n".join(line.sign + line.text for line in self.lines() if line.sign != " ")
        return hashlib.sha256((edits + (self.undecodable or "")).encode()).hexdigest()[:16]


@dataclass(frozen=True, slots=True, kw_only=True)
class Change:
    files: tuple[FileChange, ...]
    label: str = ""  # for people: "uncommitted work against main", "fix.patch"
    base: str | None = None  # commit ids, where the source has them
    head: str | None = None
    untracked: tuple[str, ...] = ()
    stray_lines: tuple[str, ...] = ()  # of a patch: those that are neither a diff nor a commit's message


class Match(NamedTuple):
    path: str
    line: int
    text: str


class Tree(Protocol):
    """The regular files of one version of a repository. Symlinks are never followed."""

    def paths(self) -> Sequence[str]: ...

    def exists(self, path: str) -> bool:
        """Whether anything stands there, also a symlink."""

    def read(self, path: str) -> str | None:
        """The decoded text, or None for a file that is absent, binary or too large."""

    def read_many(self, paths: Sequence[str]) -> Iterable[tuple[str, str]]:
        """Each path with its text, in that order, without those that `read` has no text for."""
        return ((path, text) for path in paths if (text := self.read(path)) is not None)

    def search(self, words: Collection[str], suffixes: Collection[str]) -> Sequence[Match]:
        """The lines that hold any of the whole words, in files whose names end in any of the suffixes."""


@dataclass(frozen=True, slots=True)
class Snapshot:
    change: Change
    head: Tree  # the code after the change: untrusted
    trusted: Tree  # where config, prompts, conventions and .gitattributes come from
    before: Tree | None = None  # the code that the diff starts from
