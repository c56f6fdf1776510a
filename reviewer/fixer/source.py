"""A text file as an agent sees it: with LF, a final newline and no secret. Edits keep what it does not see."""

import re
from collections import defaultdict, deque
from collections.abc import Callable

import webencodings

from reviewer.change.encoding import UNDECODABLE, decode_text
from reviewer.fixer.guard import Refusal

MARKER = re.compile(r"\[REDACTED(?::[\w-]*)?\]")
_STRAY_BYTE = re.compile("[\udc80-\udcff]")


class EditableText:
    def __init__(self, data: bytes, redact: Callable[[str], str]) -> None:
        if decode_text(data) is None or data.startswith(b"version https://git-lfs"):
            raise Refusal("it is not a text file")
        try:
            text, encoding = webencodings.decode(data, "utf-8", "surrogateescape")  # keeps bytes that are not UTF-8
        except UnicodeDecodeError:
            raise Refusal("it is damaged UTF-16") from None
        self._codec = encoding.name
        self._mark = "" if text.encode(self._codec, "surrogateescape") == data else "\ufeff"
        self._is_unknown_encoding = bool(_STRAY_BYTE.search(text))
        self._redact = redact
        self._ending = "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"
        self._lacks_newline = bool(text) and not text.endswith("\n")
        self._real = _lines(text + self._ending * self._lacks_newline)
        self.plain = _readable("".join(self._real))  # with its secrets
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
        return (self._mark + result).encode(self._codec, "surrogateescape")

    def _new_line(self, line: str) -> str:
        is_about_markers = self.text == self.plain and MARKER.search(self.plain)
        if MARKER.search(line) and not is_about_markers:
            raise Refusal("a line with a [REDACTED:...] marker must stay exactly as it is, or lose the marker")
        if self._is_unknown_encoding and not line.isascii():
            raise Refusal("the file is not UTF-8 and perhaps lacks a character of the new text; write only ASCII lines")
        return line[:-1] + self._ending

    def _check_still_masked(self, wanted: list[str], result: str) -> None:
        """A secret is known by what is around it, and the next reader must not be shown it."""
        after = _lines(self._redact(_readable(result)))
        if any(line != shown and MARKER.search(line) for line, shown in zip(wanted, after, strict=True)):
            raise Refusal("this would uncover a masked secret; remove all of its lines or none")


def _readable(text: str) -> str:
    return _STRAY_BYTE.sub(UNDECODABLE, text).replace("\r\n", "\n")


def _lines(text: str) -> list[str]:
    return [f"{line}\n" for line in text.removesuffix("\n").split("\n")] if text else []
