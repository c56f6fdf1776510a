"""Where one piece of a diff edits its file."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from reviewer.change.model import FileChange
from reviewer.plan.context.source import SourceFile, indent

_CHANGED_LINES = re.compile(r"(?:\n[-+].*)+")
_DECORATOR = re.compile(r"\s*@[\w.]+(?:\(.*)?")


class Edit(NamedTuple):
    """Changed lines with no unchanged line between them."""

    start: int  # the number of the first added line, or of the line after the removed ones
    removed: list[str]
    added: list[str]

    def lines_in(self, source: SourceFile) -> list[int]:
        """The lines whose functions it changes. Whatever starts and ends between its two ends is in the diff."""
        if filled := [number for number, text in enumerate(self.added, self.start) if text.strip()]:
            return list(dict.fromkeys(_below_decorators(source, number) for number in (filled[0], filled[-1])))
        first = next(filter(str.strip, self.removed), "")
        if first.lstrip().startswith("@"):
            return [_below_decorators(source, self.start)]
        above = self.start - 1
        while above > 1 and not source.line(above).strip():
            above -= 1
        holder = source.definition_at(above)
        is_inside = holder is None or holder.end > above or indent(source.line(holder.line)) < indent(first)
        return [above] if first and above and is_inside else []


class EditedFile(NamedTuple):
    change: FileChange
    edits: list[Edit]
    shown: list[range]  # the lines that the diff has, by their numbers after the change
    source: SourceFile | None  # None where the tree lacks the file or has another version, as it may beside a patch


def read_edits(file: FileChange, source: SourceFile | None) -> EditedFile:
    shown = []
    for hunk in file.hunks:
        texts = [line[1:] for line in hunk.body.split("\n") if line[0] != "-"]
        shown.append(range(hunk.new_start, hunk.new_start + len(texts)))
        if source and not _are_same(texts, source.lines[hunk.new_start - 1 : hunk.new_start - 1 + len(texts)]):
            source = None
    return EditedFile(file, list(_edits(file)), shown, source)


def _below_decorators(source: SourceFile, line: int) -> int:
    while _DECORATOR.fullmatch(source.line(line)) and line < len(source.lines):
        line = source.statement_end(line) + 1
    return line


def _edits(file: FileChange) -> Iterator[Edit]:
    for hunk in file.hunks:
        body, number, done = f"\n{hunk.body}", hunk.new_start, 0
        for run in _CHANGED_LINES.finditer(body):
            lines = run[0].split("\n")[1:]
            removed, added = ([line[1:].removesuffix("\r") for line in lines if line[0] == sign] for sign in "-+")
            number += body.count("\n", done, run.start())
            yield Edit(number, removed, added)
            number, done = number + len(added), run.end()


def _are_same(in_diff: list[str], in_file: list[str]) -> bool:
    # A line of the diff may be redacted, or be only a part of a long line.
    return in_diff == in_file or (
        len(in_diff) == len(in_file)
        and all(a.strip("\r\ufeff") in b or "[REDACTED:" in a for a, b in zip(in_diff, in_file, strict=True))
    )
