"""Fits sections of Markdown into a number of bytes. Entries are left out whole, so the rest stays well-formed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Generic, TypeVar

from reviewer.report.wording import clip

T = TypeVar("T")

_SHORTENED = "_Shortened to fit. The JSON report has the full text._"
_NOTE_BYTES = 70  # that, or what `left_out` says, with the blank lines around it


class Rank(IntEnum):
    """Who has the first pick of the room."""

    URGENT = 0
    FOLDED = 1
    BULKY = 2


def left_out(number: int) -> str:
    return f"_{number:,} more in the JSON report._"


def size(text: str) -> int:
    return len(text.encode())


def within(max_bytes: int, escape: Callable[[str], str], text: str) -> str:
    """Escapes as much of the text as fits. It is cut first: a cut after escaping could open a fence or a tag."""
    length = max_bytes
    while size(escaped := escape(clip(text, length))) > max_bytes:
        length = min(length, len(text)) * 3 // 4
    return escaped


def fold(summary: str) -> tuple[str, str]:
    """What opens and what closes a fold. The summary is HTML, so it holds our own words only."""
    # GitHub allows no styles; a definition list is what indents.
    return f"<details><summary>{summary}</summary><dl><dd>\n\n", "\n\n</dd></dl></details>"


@dataclass
class MarkdownSection(Generic[T]):
    """Items, worst first, between an opening and a closing that are always shown."""

    items: Sequence[T]
    brief: Callable[[T], str]
    full: Callable[[T], str] | None = None
    opening: str = ""
    closing: str = ""
    separator: str = "\n"
    rank: Rank = Rank.URGENT
    _entries: list[str] = field(default_factory=list)
    _in_full: int = 0

    def frame_bytes(self) -> int:
        return size(self.opening) + size(self.closing) + _NOTE_BYTES

    def add(self, count: int | None, room: int) -> int:
        """Shows the first `count` items in brief. Returns the room left, which is negative if one did not fit."""
        for item in self.items[len(self._entries) : count]:
            entry = self.brief(item)
            room -= size(entry) + len(self.separator)
            if room < 0:
                break
            self._entries.append(entry)
        return room

    def expand(self, count: int | None, room: int) -> int:
        """Shows the first `count` entries in full, as far as they fit. Returns the room left."""
        if self.full is None:
            return room
        for index in range(len(self._entries))[self._in_full : count]:
            entry = self.full(self.items[index])
            growth = size(entry) - size(self._entries[index])
            if growth > room:
                break
            room -= growth
            self._entries[index] = entry
            self._in_full += 1
        return room

    def text(self) -> str:
        body = self.separator.join(self._entries)
        if missing := len(self.items) - len(self._entries):
            body += "\n\n" + left_out(missing)
        elif self.full and self._in_full < len(self._entries):
            body += "\n\n" + _SHORTENED
        return self.opening + body + self.closing


def fill(sections: Sequence[MarkdownSection[T]], max_bytes: int) -> None:
    """Rank by rank, gives each section a little room before any gets much."""
    room = max_bytes - sum(section.frame_bytes() for section in sections)
    for rank in Rank:
        peers = [section for section in sections if section.rank == rank]
        for listed, in_full in ((1, 0), (3, 0), (20, 5), (None, None)):
            for section in peers:
                room = section.add(listed, room)
                if room < 0:
                    return
            for section in peers:
                room = section.expand(in_full, room)
