"""Fits sections of Markdown into a number of bytes. Only whole entries are left out, so the result stays well-formed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from reviewer.report.wording import clip

T = TypeVar("T")

_LEFT_OUT = "_{:,} more in the JSON report._"
_SHORTENED = "_Shortened to fit. The JSON report has the full text._"
_NOTE_BYTES = 70  # either of those, with the blank lines around it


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
    return f"<details><summary>{summary}</summary>\n\n", "\n\n</details>"


@dataclass
class Section(Generic[T]):
    """Items, worst first, between an opening and a closing that are always shown."""

    items: Sequence[T]
    brief: Callable[[T], str]
    full: Callable[[T], str] | None = None
    opening: str = ""
    closing: str = ""
    separator: str = "\n"
    urgent: bool = False  # has its pick of the room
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
        if left_out := len(self.items) - len(self._entries):
            body += "\n\n" + _LEFT_OUT.format(left_out)
        elif self.full and self._in_full < len(self._entries):
            body += "\n\n" + _SHORTENED
        return self.opening + body + self.closing


def fill(sections: Sequence[Section[T]], max_bytes: int) -> None:
    """Gives out the room in rounds: a little of everything urgent, then the rest of that, then the same for the others."""
    room = max_bytes - sum(section.frame_bytes() for section in sections)
    for urgent in (True, False):
        peers = [section for section in sections if section.urgent == urgent]
        for listed, in_full in ((1, 0), (3, 0), (20, 5), (None, None)):
            for section in peers:
                room = section.add(listed, room)
                if room < 0:
                    return
            for section in peers:
                room = section.expand(in_full, room)
