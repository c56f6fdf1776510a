"""What is sent to a model, and what the report says of it, as values."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from reviewer.change.model import FileChange
from reviewer.wording import printable


@dataclass(frozen=True, slots=True)
class Piece:
    """A file's diff, or a part of it where the whole is too large."""

    file: FileChange  # with the hunks of this piece only
    text: str  # its numbered listing
    size: int  # bytes of `text`


@dataclass(frozen=True)
class Chunk:
    pieces: tuple[Piece, ...]

    @property
    def text(self) -> str:
        return "".join(piece.text for piece in self.pieces)

    @cached_property
    def size(self) -> int:
        return sum(piece.size for piece in self.pieces)

    @cached_property
    def paths(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(piece.file.path for piece in self.pieces))


@dataclass(frozen=True, slots=True)
class Excerpt:
    """Consecutive lines of the code after the change, already redacted."""

    path: str
    start: int
    lines: tuple[str, ...]
    why: str  # "encloses the change", "defines parse_order", "calls total"
    numbered: bool = True

    @property
    def text(self) -> str:
        listed = [f"{number if self.numbered else ''}  {line}\n" for number, line in enumerate(self.lines, self.start)]
        return f"=== {printable(self.path)} ({self.why})\n{''.join(listed)}"


@dataclass(frozen=True, slots=True)
class Prompt:
    stable: tuple[str, ...]  # system blocks, identical across chunks and pull requests, for the vendor's cache
    body: str
    schema_name: str
    schema: Mapping[str, Any]  # JSON Schema of the reply, in the subset that all vendors take

    @property
    def size(self) -> int:
        return sum(len(block.encode()) for block in (*self.stable, self.body))


@dataclass(frozen=True, slots=True, kw_only=True)
class FileResult:
    path: str
    old_path: str | None = None
    added: int | None = 0  # None for a binary or an untracked file
    removed: int | None = 0
    status: Literal["planned", "reviewed", "skipped", "failed"]
    reason: str | None = None
    read_at: str | None = None  # the earlier commit whose review read it, if this one did not


@dataclass(frozen=True, slots=True)
class ChunkResult:
    paths: tuple[str, ...]
    bytes: int
