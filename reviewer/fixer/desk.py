"""What an agent is shown at each step. There is no transcript, so a late step costs little more than an early one.

The desk holds the agent's latest notes, a line for each recent action, the last step's results, and the open files
as they are now: each once, however often it was read or edited.
"""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress

from reviewer.fixer.guard import Refusal
from reviewer.plan.blocks import Block, fenced, join, measure, prose, section, shorten
from reviewer.report.wording import clip
from reviewer.wording import some

PAGE_BYTES = 24_000
MAX_LINE_LENGTH = 1_000
MAX_NOTES_BYTES = 3_000
MAX_LOG_BYTES = 6_000
FRAME_BYTES = 200  # a heading and a fence


class Desk:
    def __init__(self, lines_of: Callable[[str], Sequence[str]], documents: Collection[str]) -> None:
        self.notes = ""
        self.log: list[str] = []
        self.results: list[str] = []  # of the last step's listings and searches
        self.verification = ""
        self.familiar: set[str] = set()  # the files that the agent has been shown, or has written
        self._lines_of = lines_of
        self._documents = documents
        self._pages: list[tuple[str, int]] = []  # a path and a first line, the most recently used last

    def open(self, path: str, line: int) -> None:
        self._pages = [*(page for page in self._pages if page != (path, line)), (path, line)]

    def touch(self, path: str, line: int) -> None:
        """Keeps an edited file in view, from that line if it was not open."""
        for page in [page for page in self._pages if page[0] == path] or [(path, line)]:
            self.open(*page)

    def close(self, path: str) -> None:
        self._pages = [page for page in self._pages if page[0] != path]

    def show(self, max_bytes: int) -> Block:
        """At most `max_bytes` tokens."""
        notes, log = min(MAX_NOTES_BYTES, max_bytes // 12), min(MAX_LOG_BYTES, max_bytes // 8)
        results = shorten(self.results, max_bytes // 5)
        head = join(
            section(prose("## Your notes"), fenced("notes", shorten([self.notes], notes)[0])),
            section(prose("## Your latest actions"), fenced("log", _end("\n".join(self.log), log))),
            section(prose("## Results of the last step"), fenced("results", "\n\n".join(filter(None, results)))),
            section(prose("## The last verification"), fenced("output", _end(self.verification, max_bytes // 5))),
        )
        pages = self._open_pages(max_bytes - head.tokens - FRAME_BYTES)
        return join(head, section(prose("## Open files, as they are now"), fenced("files", pages)))

    def _open_pages(self, room: int) -> str:
        """Where room is short, the task's documents and the latest pages stay."""
        notice_bytes = min(600, room // 8)
        room -= notice_bytes
        page_bytes = min(PAGE_BYTES, room // 3)
        shown: dict[tuple[str, int], str] = {}
        ends: dict[tuple[str, int], int] = {}
        closed = []
        newest_first = self._pages[::-1]
        for page in [*newest_first[:1], *sorted(newest_first[1:], key=lambda page: page[0] not in self._documents)]:
            path, first = page
            with suppress(Refusal):  # it was deleted
                text, last = _page(path, self._lines_of(path), first, page_bytes)
                if any(path == other and start <= first and last <= end for (other, start), end in ends.items()):
                    continue
                if measure(text) <= room:
                    shown[page], ends[page] = text, last
                    room -= measure(text)
                else:
                    closed.append(path)
        self._pages = [page for page in self._pages if page in shown]
        self.familiar.update(path for path, _ in shown)
        notice = [f"Closed for lack of room: {some(closed)}"] if closed else []
        return "\n\n".join([*(shown[page] for page in sorted(shown)), *shorten(notice, notice_bytes)])


def _page(path: str, lines: Sequence[str], first: int, max_bytes: int) -> tuple[str, int]:
    """The page's text and its last line."""
    numbered: list[str] = []
    length = min(MAX_LINE_LENGTH, max_bytes // 5)
    for number, line in enumerate(lines[first - 1 :], first):
        numbered.append(f"{number}  {clip(line[:-1], length)}")
        max_bytes -= measure(numbered[-1])
        if max_bytes < len(path) + 100 and len(numbered) > 1:
            numbered.pop()
            break
    last = first + len(numbered) - 1
    span = f"lines {first}-{last} of {len(lines)}" if numbered else f"it has {len(lines)} lines"
    return "\n".join([f"=== {path} ({span})", *numbered]), last


def _end(text: str, max_bytes: int) -> str:
    data = text.encode()
    return text if len(data) <= max_bytes else "[...]" + data[-max_bytes:].decode(errors="ignore")
