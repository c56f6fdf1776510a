"""The writer's and the fixer's toolbox."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from reviewer.agent.toolbox import ToolOutput
from reviewer.fixer.files import GuardedFiles
from reviewer.fixer.guard import Outside, Refusal, normalise
from reviewer.plan.fence import fence
from reviewer.plan.schemas import TEXT, nullable, record
from reviewer.providers.protocol import Tool
from reviewer.report.wording import clip
from reviewer.wording import printable

PAGE_BYTES = 24_000
MAX_LINE_LENGTH = 1_000
FRAME_BYTES = 150  # a fence, and a note on what was cut


class WorkspaceTools:
    tools = (
        Tool("list", 'The files below `path` ("" for the top).', record(path=TEXT)),
        Tool("search", "The lines below `path` that hold the text `find`, in any case.", record(path=TEXT, find=TEXT)),
        Tool(
            "read", "A page of `path`, from `line` (null for the start).", record(path=TEXT, line=nullable("integer"))
        ),
        Tool("edit", "Replaces `find`, which must occur once, with `text`.", record(path=TEXT, find=TEXT, text=TEXT)),
        Tool("write", "Creates `path`, or replaces a file that you have read.", record(path=TEXT, text=TEXT)),
        Tool("delete", "Removes `path`.", record(path=TEXT)),
        Tool("verify", "Runs the project's command, if there is one, on the code as it stands.", record()),
    )

    def __init__(self, files: GuardedFiles, verify: Callable[[int], Awaitable[str]]) -> None:
        self.seen: set[str] = set()  # the files that the model has been shown, or has written
        self.escaped: str | None = None  # an attempt to change something outside the copy
        self._files, self._verify = files, verify

    async def run(self, name: str, arguments: Mapping[str, Any], max_bytes: int) -> ToolOutput:
        texts = {key: text.encode(errors="replace").decode() for key, text in arguments.items() if type(text) is str}
        sought = f" for {clip(texts.get('find', ''), 60)!r}" if name == "search" else ""
        label = f"{name} {clip(printable(texts.get('path', '')), 200)}".rstrip() + sought
        try:
            path, room = normalise(texts.get("path", "")), min(max_bytes, PAGE_BYTES) - FRAME_BYTES
            if name == "read":
                return ToolOutput(self._page(path, arguments.get("line"), room), label, paths=(path,))
            if name in ("list", "search"):
                found = self._files.listing(path) if name == "list" else self._files.search(path, texts.get("find", ""))
                shown = found.encode()[:room].decode(errors="ignore")
                return ToolOutput(fence("results", shown) + "\nThere is more; narrow it." * (shown != found), label)
            return ToolOutput(await self._verify(room) if name == "verify" else self._change(name, path, texts), label)
        except Refusal as refusal:
            if isinstance(refusal, Outside) and name in ("edit", "write", "delete"):
                self.escaped = label
            return ToolOutput(str(refusal), label, is_error=True)

    def _change(self, name: str, path: str, texts: Mapping[str, str]) -> str:
        if name == "delete":
            self._files.delete(path)
        elif "text" not in texts:  # taking it for "" would delete code
            raise Refusal("give the new code as `text`")
        elif name == "edit":
            self._files.edit(path, texts.get("find", ""), texts["text"])
        else:
            self._files.write(path, texts["text"], may_replace=path in self.seen)
            self.seen.add(path)
        return "Done."

    def _page(self, path: str, line: object, room: int) -> str:
        lines, first = self._files.read(path).lines, line if type(line) is int and line > 0 else 1
        page, length = "", min(MAX_LINE_LENGTH, room // 5)
        for number, text in enumerate(lines[first - 1 :], first):
            numbered = f"{number}  {clip(text[:-1], length)}\n"
            if (room := room - len(numbered.encode())) < 0:
                return f"{fence('file', page)}\nIt has {len(lines)} lines. Read from line {number} for more."
            page += numbered
        return fence("file", page) if page else f"It has {len(lines)} lines."
