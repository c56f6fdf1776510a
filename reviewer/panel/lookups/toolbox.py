"""Answers `read_file`, `search` and `list_files`. A result depends only on the code and on the call."""

import asyncio
from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from posixpath import commonpath
from typing import Any

from pydantic import ValidationError

from reviewer.agent.toolbox import ToolOutput
from reviewer.errors import InputError
from reviewer.panel.lookups.calls import CALLS, TOOLS, ListFiles, ReadFile, Search
from reviewer.panel.lookups.files import VisibleFiles
from reviewer.panel.lookups.pattern import SearchPattern
from reviewer.panel.lookups.results import LINE_CUT, WIDEST_LINE, BoundedText
from reviewer.panel.lookups.search import Searcher, SearchTimeoutError
from reviewer.plan.fence import fence
from reviewer.plan.planner import Plan
from reviewer.wording import count, printable

MAX_READ_BYTES = 24_000
MAX_FOUND_BYTES = 8_000
_FRAME_BYTES = 260  # for the fence, and a note of ours after it
_LONGEST_LABEL = 120
# The same words whether a file is absent or withheld.
_NO_FILE = "No text file can be shown at that path in that version. Give its path from the root; list_files has them."
_NO_PATH = "No file can be shown at that path. Give a file, a folder or a glob from the root, or null for everywhere."
_MORE_FILES = "Cut: there are more files. For the rest, give a folder, or a glob such as folder/m*, as `path`."


class Lookups:
    """One serves all the conversations of a run."""

    tools = TOOLS

    def __init__(self, plan: Plan) -> None:
        snapshot = plan.snapshot
        self._mask = plan.mask
        self._after = VisibleFiles(snapshot.head, plan.may_send, plan.mask)
        self._before = VisibleFiles(snapshot.before, plan.may_send, plan.mask) if snapshot.before else None
        self._old_paths = {file.path: file.old_path for file in snapshot.change.files if file.old_path}
        self._searcher = Searcher(self._after)
        self._worker = ThreadPoolExecutor(1)  # so that a search holds up no reply, and the caches need no lock

    async def run(self, name: str, arguments: Mapping[str, Any], max_bytes: int) -> ToolOutput:
        return await asyncio.wrap_future(self._worker.submit(self.look_up, name, arguments, max_bytes))

    def look_up(self, name: str, arguments: Mapping[str, Any], max_bytes: int) -> ToolOutput:
        try:
            call = CALLS[name].model_validate(arguments)
        except ValidationError as error:
            problems = "; ".join(f"{problem['loc'][0]}: {problem['msg']}" for problem in error.errors())
            return ToolOutput(f"Mend the arguments of {name}. {problems}."[:max_bytes], name, is_error=True)
        try:
            output = self._answer(call, max_bytes - _FRAME_BYTES)
        except InputError:
            output = _error("The repository could not be read. Answer from the code that you have.")
        return replace(output, label=printable(self._mask(str(call)))[:_LONGEST_LABEL])

    def _answer(self, call: ReadFile | Search | ListFiles, room: int) -> ToolOutput:
        if isinstance(call, ReadFile):
            return self._read(call, min(room, MAX_READ_BYTES))
        if not (paths := self._after.select(call.path)):
            return _error(_NO_PATH)
        room = min(room, MAX_FOUND_BYTES)
        return self._search(call, paths, room) if isinstance(call, Search) else self._list(paths, room)

    def _read(self, call: ReadFile, room: int) -> ToolOutput:
        is_after = call.version == "after"
        path = call.path if is_after else self._old_paths.get(call.path, call.path)
        files = self._after if is_after else self._before
        lines = files.lines(path) if files else None
        if lines is None:
            return _error(_NO_FILE)
        if not lines:
            return ToolOutput("The file is empty.", "")
        first = max(call.start_line, 1)
        last = min(call.end_line, len(lines)) if call.end_line and call.end_line > 0 else len(lines)
        if first > last:
            return _error(f"The file has {count(len(lines), 'line')}. Give a start_line within it, up to end_line.")
        remark = f" ({call.version} the change, {count(len(lines), 'line')})"
        alone = room - len(f"=== {printable(path)}{remark}\n{first}  {LINE_CUT}\n".encode())
        listing = BoundedText(room, max(alone if first == last else min(alone, WIDEST_LINE), 0))
        rest = next((n for n in range(first, last + 1) if not listing.add(path, n, lines[n - 1], remark)), None)
        output = _lines(listing, f"Cut before line {rest}. Call again with start_line {rest}." if rest else "")
        return output if is_after else replace(output, excerpts=())

    def _search(self, call: Search, paths: Sequence[str], room: int) -> ToolOutput:
        pattern, listing = SearchPattern(call.pattern), BoundedText(room, min(WIDEST_LINE, room // 3))
        try:
            for path, number in self._searcher.matches(pattern, paths):
                lines = self._after.lines(path) or ()
                around = range(max(number - call.context, listing.next_line(path), 1), number + call.context + 1)
                if not all(listing.add(path, n, lines[n - 1]) for n in around if n <= len(lines)):
                    return _lines(
                        listing,
                        "Cut: there are more matches, from the last line shown on, in the order of paths. "
                        "For the rest, narrow `path` or `pattern`, or set `context` to 0.",
                    )
        except SearchTimeoutError:
            note = "The search took too long and stopped early. Narrow `path`, or simplify `pattern`."
            return replace(_lines(listing, note), is_error=not listing.text)
        if pattern.problem and not listing.text:
            return _error(
                f"No line has that as plain text, and as a regular expression (RE2) it fails: {pattern.problem}. "
                "Escape brackets with a backslash, and use no lookaround or backreference."
            )
        return _lines(listing, "" if listing.text else "No line matches.")

    def _list(self, paths: Sequence[str], room: int) -> ToolOutput:
        """Every file, or else those at the top and each folder with its size."""
        names, note = list(map(printable, paths)), ""
        if sum(map(len, names)) + len(names) > room:
            top = commonpath([f"/{name}" for name in names]).rstrip("/").count("/")
            entries = Counter("/".join(name.split("/")[: top + 1]) + "/" * (name.count("/") > top) for name in names)
            names = [f"{name} ({count(n, 'file')})" if name.endswith("/") else name for name, n in entries.items()]
            note = _MORE_FILES
        data = self._mask("\n".join(names[:room])).encode() + b"\n"
        note = _MORE_FILES if len(data) > room else note
        text = data[:room].rpartition(b"\n")[0].decode()
        return ToolOutput(f"{fence('files', text)}\n{note}".rstrip(), "")


def _lines(listing: BoundedText, note: str) -> ToolOutput:
    excerpts = listing.excerpts
    text = f"{fence('code', listing.text)}\n{note}".rstrip() if excerpts else note
    return ToolOutput(text, "", paths=tuple(dict.fromkeys(found.path for found in excerpts)), excerpts=excerpts)


def _error(text: str) -> ToolOutput:
    return ToolOutput(text, "", is_error=True)
