"""A text file as an agent sees it: with LF, a final newline and no secret. Edits keep what it does not see."""

import re
from collections import defaultdict, deque
from collections.abc import Callable

from reviewer.change.encoding import decode_text
from reviewer.fixer.guard import Refusal

_CODECS = ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be", "cp1252")
MARKER = re.compile(r"\[REDACTED(?::[\w-]*)?\]")


class Source:
    def __init__(self, data: bytes, redact: Callable[[str], str]) -> None:
        self._codec, self._mark, text = _decode(data)
        self._redact = redact
        self._ending = "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"
        self._lacks_newline = bool(text) and not text.endswith("\n")
        self._real = _lines(text + self._ending * self._lacks_newline)
        self.plain = "".join(self._real).replace("\r\n", "\n")  # with its secrets
        self.text = redact(self.plain)
        self.lines = _lines(self.text)

    def edited(self, old: str, new: str) -> bytes:
        """`old` is sought in the masked text only, so that no answer depends on what a secret is."""
        old = old.replace("\r\n", "\n")
        start = self.text.find(old) if old else -1
        if start < 0:
            raise Refusal("that text is not in the file; copy it exactly, without line numbers")
        if self.text.find(old, start + 1) >= 0:
            raise Refusal("that text is in the file more than once; add neighbouring lines to make it unique")
        end = start + len(old)
        # Whole lines, so that none is left with a part of a marker or loses its neighbour's start.
        left, right = self.text.rfind("\n", 0, start) + 1, self.text.find("\n", end) + 1 or len(self.text)
        first, last = (self.text.count("\n", 0, offset) for offset in (left, right))
        return self._splice(first, last, self.text[left:start] + new + self.text[end:right])

    def rewritten(self, text: str) -> bytes:
        return self._splice(0, len(self.lines), text)

    def _splice(self, first: int, last: int, text: str) -> bytes:
        """Replaces those lines. Each that stays as it was shown gets back its own ending and its secret."""
        if "\0" in text:
            raise Refusal("text cannot hold a NUL character")
        originals: dict[str, deque[str]] = defaultdict(deque)
        for shown, real in zip(self.lines[first:last], self._real[first:last], strict=True):
            originals[shown].append(real)
        wanted = _lines(text.replace("\r\n", "\n"))
        middle = [originals[line].popleft() if originals.get(line) else self._new_line(line) for line in wanted]
        if self.text != self.plain and any(originals.get(line) and MARKER.search(line) for line in wanted):
            raise Refusal("several lines show the same marker; change them one at a time")
        result = "".join([*self._real[:first], *middle, *self._real[last:]])
        self._check_still_masked([*self.lines[:first], *wanted, *self.lines[last:]], result)
        if self._lacks_newline:
            result = re.sub(r"\r?\n\Z", "", result)
        try:
            return (self._mark + result).encode(self._codec)
        except UnicodeEncodeError:
            raise Refusal(f"the file is in {self._codec}, which lacks a character of the new text") from None

    def _new_line(self, line: str) -> str:
        is_about_markers = self.text == self.plain and MARKER.search(self.plain)
        if MARKER.search(line) and not is_about_markers:
            raise Refusal("a line with a [REDACTED:...] marker must stay exactly as it is, or lose the marker")
        return line[:-1] + self._ending

    def _check_still_masked(self, wanted: list[str], result: str) -> None:
        """A secret is known by what is around it, and the next reader must not be shown it."""
        after = _lines(self._redact(result.replace("\r\n", "\n")))
        if any(line != shown and MARKER.search(line) for line, shown in zip(wanted, after, strict=True)):
            raise Refusal("this would uncover a masked secret; remove all of its lines or none")


def _lines(text: str) -> list[str]:
    return [f"{line}\n" for line in text.removesuffix("\n").split("\n")] if text else []


def _decode(data: bytes) -> tuple[str, str, str]:
    """The codec, byte order mark and text that give these very bytes again."""
    text = decode_text(data)
    if text is None or text.startswith("version https://git-lfs"):
        raise Refusal("it is not a text file")
    for codec in _CODECS:
        for mark in ("", "\ufeff"):
            if (mark + text).encode(codec, "replace") == data:
                return codec, mark, text
    return "latin-1", "", data.decode("latin-1")
