"""A cursor over a diff's lines, which knows how to read hunks."""

import io
import re

from reviewer.change import limits
from reviewer.change.encoding import decode
from reviewer.change.model import Hunk
from reviewer.errors import InputError

_HUNK_HEADER = re.compile(rb"@@ -(\d{1,10})(?:,(\d{1,10}))? \+(\d{1,10})(?:,(\d{1,10}))? @@ ?(.*)", re.DOTALL)
_NO_NEWLINE_MARKER = re.compile(rb"\n\\[^\n]*")
_BLANK_LINE = re.compile(rb"\n(?=\r?\n)")
_PLUS, _MINUS, _SPACE, _BACKSLASH = b"+- \\"


def line_error(number: int, problem: str, fix: str) -> InputError:
    return InputError(f"Line {number} of the diff: {problem}. {fix}")


class Scanner:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._stream = io.BytesIO(data)
        self.offset = 0  # of the current line
        self._counted = 0, 1  # an offset, and the number of the line there
        self._raw = b""
        self.line = b""  # the current one, without its ending
        self.advance()

    @property
    def at_end(self) -> bool:
        return not self._raw

    def advance(self) -> bytes:
        """Moves to the next line, and returns the one that it leaves."""
        left = self.line
        self.offset = self._stream.tell()
        self._raw = self._stream.readline()
        self.line = self._raw.removesuffix(b"\n").removesuffix(b"\r")
        return left

    def line_number(self) -> int:
        start, number = self._counted
        end = min(self.offset, len(self._data) - 1)
        self._counted = end, number + self._data.count(b"\n", start, end)
        return self._counted[1]

    def next_starts_with(self, *prefixes: bytes) -> bool:
        return self._data.startswith(prefixes, self._stream.tell())

    def error(self, problem: str, fix: str = "Make it again with `git diff`, and do not edit it.") -> InputError:
        return line_error(self.line_number(), problem, fix)

    def cut_off(self, where: str) -> InputError:
        return self.error(f"it is cut off or damaged {where}")

    def read_hunk(self) -> tuple[Hunk, bytes]:
        """The hunk that starts here, and its lines as bytes, each after an LF."""
        header = _HUNK_HEADER.match(self.line)
        if not header:
            raise self.cut_off("in a hunk's header")
        old_start, old_count, new_start, new_count = (int(number or 1) for number in header.groups()[:4])
        if not (old_count or new_count):
            raise self.error("a hunk has no lines")
        saved_with_crlf = self._raw.endswith(b"\r\n")
        start = self._stream.tell() - 1  # with the LF before it, so that the first line is like every other
        self._skip_body(old_count, new_count)
        end = self._stream.tell()
        body = self._data[start:end] if end - start <= limits.MAX_DIFF_BYTES else b"\n\n"  # it will be dropped
        if not body.endswith(b"\n"):
            raise self.error(
                "it ends in the middle of a line, so it may be cut off", "If it is whole, add a newline at its end."
            )
        self.advance()
        if self.line.startswith(b"\\"):
            self.advance()
        if saved_with_crlf:
            body = body.replace(b"\r\n", b"\n")
        body = _NO_NEWLINE_MARKER.sub(b"", _BLANK_LINE.sub(b"\n ", body))
        hunk = Hunk(
            # A side with no lines is numbered by the line before the hunk.
            old_start=old_start + 1 if old_count == 0 else max(old_start, 1),
            new_start=new_start + 1 if new_count == 0 else max(new_start, 1),
            body=decode(body[1:-1]),
            heading=decode(header[5]),
        )
        return hunk, body[:-1]

    def _skip_body(self, old: int, new: int) -> None:
        """Goes by the counts alone, since a removed `-- comment` looks just like a file's header."""
        raw = b""
        for raw in self._stream:
            sign = raw[0]
            if sign == _PLUS:
                new -= 1
            elif sign == _MINUS:
                old -= 1
            elif sign == _SPACE or raw in (b"\n", b"\r\n"):  # editors and mailers strip a blank line's space
                old -= 1
                new -= 1
            elif sign != _BACKSLASH:
                break
            if old == 0 and new == 0:
                return
            if old < 0 or new < 0:
                break
        self.offset = self._stream.tell() - len(raw)
        raise self.cut_off("in a hunk, whose lines do not add up to the counts in its `@@` header")
