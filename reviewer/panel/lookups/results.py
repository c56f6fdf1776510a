"""Fitting numbered lines into the bytes that a result may take."""

from reviewer.plan.model import Excerpt
from reviewer.wording import printable

WIDEST_LINE = 400
LINE_CUT = " [line cut; read this line alone for more]"


class BoundedText:
    def __init__(self, max_bytes: int, widest: int = WIDEST_LINE) -> None:
        self._room = max_bytes
        self._widest = widest
        self._parts: list[str] = []
        self._runs: list[tuple[str, int, list[str]]] = []

    @property
    def text(self) -> str:
        return "".join(self._parts)

    @property
    def excerpts(self) -> tuple[Excerpt, ...]:
        return tuple(Excerpt(path, start, tuple(lines), "looked up") for path, start, lines in self._runs)

    def next_line(self, path: str) -> int:
        """The line after the last that was added, if that was of this file; or else 0."""
        last, start, lines = self._runs[-1] if self._runs else ("", 0, [])
        return start + len(lines) if last == path else 0

    def add(self, path: str, number: int, line: str, remark: str = "") -> bool:
        """False where there is no room left."""
        continues = number == self.next_line(path)
        heading = "" if continues else f"=== {printable(path)}{remark}\n"
        kept = line if len(line) * 4 <= self._widest else line.encode()[: self._widest].decode(errors="ignore")
        text = f"{heading}{number}  {kept}{LINE_CUT * (kept != line)}\n"
        if (size := len(text.encode())) > self._room:
            return False
        self._room -= size
        self._parts.append(text)
        if not continues:
            self._runs.append((path, number, []))
        self._runs[-1][2].append(kept)
        return True
