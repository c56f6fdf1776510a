"""Where one piece of a diff edits its file."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from reviewer.change.model import FileChange, Hunk
from reviewer.plan.context.outline import Definition
from reviewer.plan.context.source import SourceFile, indent


class EditRun(NamedTuple):
    """Changed lines with no unchanged line between them."""

    start: int  # the number of the first added line, or of the line after the removed ones
    removed: list[str]
    added: list[str]


class EditSite(NamedTuple):
    line: int
    removed_depth: int | None = None  # where lines were only removed below `line`: how far they were indented

    def around(self, source: SourceFile) -> list[Definition]:
        found = source.around(self.line)
        if self.removed_depth is None:
            return found
        return [d for d in found if d.end > self.line or indent(source.line(d.line)) < self.removed_depth]


@dataclass(frozen=True, slots=True)
class Edits:
    file: FileChange
    runs: list[EditRun]
    shown: set[int]
    places: list[EditSite]
    # False where the head tree lacks the file or has another version, as it may beside a patch.
    in_tree: bool


def read_edits(file: FileChange, source: SourceFile | None) -> Edits:
    runs = [run for hunk in file.hunks for run in _runs(hunk)]
    shown = {number for hunk in file.hunks for number in _numbers(hunk)}
    if source is None or not all(_stands_in(source, hunk) for hunk in file.hunks):
        return Edits(file, runs, shown, [], in_tree=False)
    all_new = file.kind == "added" and len(shown) == len(source.lines)
    places = [] if all_new else [place for run in runs for place in _places(run, source)]
    return Edits(file, runs, shown, places, in_tree=True)


def _places(run: EditRun, source: SourceFile) -> list[EditSite]:
    """The two ends of a run: whatever starts and ends between them is in the diff."""
    if filled := [number for number, text in enumerate(run.added, run.start) if text.strip()]:
        return [EditSite(number) for number in dict.fromkeys((filled[0], filled[-1]))]
    return [place_of_removal(run, text, source) for text in [text for text in run.removed if text.strip()][:1]]


def place_of_removal(run: EditRun, text: str, source: SourceFile) -> EditSite:
    above = run.start - 1
    while above > 1 and not source.line(above).strip():
        above -= 1
    return EditSite(above, indent(text))


def _runs(hunk: Hunk) -> Iterator[EditRun]:
    number, run = hunk.new_start, None
    for sign, group in groupby(hunk.body.split("\n"), itemgetter(0)):
        if sign == " ":
            number += len(list(group))
            if run:
                yield run
            run = None
            continue
        run = run or EditRun(number, [], [])
        texts = [line[1:].removesuffix("\r") for line in group]
        (run.added if sign == "+" else run.removed).extend(texts)
        number += len(texts) if sign == "+" else 0
    if run:
        yield run


def _numbers(hunk: Hunk) -> range:
    count = hunk.body.count("\n") + 1 - hunk.body.count("\n-") - hunk.body.startswith("-")
    return range(hunk.new_start, hunk.new_start + count)


def _stands_in(source: SourceFile, hunk: Hunk) -> bool:
    texts = [line[1:] for line in hunk.body.split("\n") if line[0] != "-"]
    found = source.lines[hunk.new_start - 1 : hunk.new_start - 1 + len(texts)]
    # A line of the diff may be redacted, or be only a part of a long line.
    return texts == found or (
        len(texts) == len(found)
        and all(text.strip("\r\ufeff") in line or "[REDACTED:" in text for text, line in zip(texts, found, strict=True))
    )
