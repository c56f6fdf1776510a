"""The code that a validator is shown beside a finding."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TypeVar

from reviewer.agent.toolbox import ToolOutput
from reviewer.chairman.findings import Finding
from reviewer.chairman.placement import spellings, squeeze
from reviewer.change.model import FileChange
from reviewer.plan.blocks import fitting
from reviewer.plan.listing import pieces
from reviewer.plan.model import Chunk, Excerpt, Piece
from reviewer.plan.planner import Plan

T = TypeVar("T", Piece, Excerpt)


class FindingContext:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._files = {file.path: file for file in plan.redacted}
        self.looked_up: dict[tuple[str, int], list[ToolOutput]] = defaultdict(list)  # by reviewer and chunk
        self._pieces: dict[str, list[Piece]] = {}

    def around(self, finding: Finding) -> tuple[Chunk, Sequence[Excerpt]]:
        room = self._plan.prompter.ruling_bytes
        if finding.path is None:
            return self._origin(finding, room), ()
        file, surroundings = self._files.get(finding.path), self._plan.surroundings
        chunk = self._near(file, finding) if file else self._origin(finding, room // 2)
        if file and file.kind == "deleted":  # its own lines refute nothing, and its code may have moved
            others = (piece for each in self._files.values() if each.kind != "deleted" for piece in self._parts(each))
            chunk = Chunk((*chunk.pieces, *_most_relevant(finding, others, room * 3 // 4 - chunk.size)))
        place = surroundings.of_place(finding.path, finding.line, max(room - chunk.size, 0))
        # Such as the caller that is said to break: the reviewer was shown it, and so did not look it up.
        users = (each for each in surroundings.of_chunk(chunk, room) if not any(_overlap(each, p) for p in place))
        left = room - chunk.size - sum(len(excerpt.text.encode()) for excerpt in place)
        return chunk, (*place, *_most_relevant(finding, users, min(left, room // 4)))

    def lookups_behind(self, finding: Finding) -> list[ToolOutput]:
        """What its reviewers looked up in this run, each thing once and the most relevant first."""
        sources = () if finding.recurrence == "unrepeated" else finding.sources
        outputs = {out for s in sources for out in self.looked_up[s.reviewer, s.chunk] if not out.is_error}
        return sorted(outputs, key=lambda output: (-relevance(finding, output.text), output.text, output.label))

    def _parts(self, file: FileChange) -> list[Piece]:
        if file.path not in self._pieces:
            self._pieces[file.path] = pieces(file, self._plan.prompter.ruling_bytes // 2)
        return self._pieces[file.path]

    def _near(self, file: FileChange, finding: Finding) -> Chunk:
        parts, line = self._parts(file), finding.line or 1
        starts = [(h.old_start if file.kind == "deleted" else h.new_start) for p in parts for h in p.file.hunks[:1]]
        # A long removal, or a long line, has one number over many parts, and only the quote tells them apart.
        here = parts[max(bisect_left(starts, line) - 1, 0) : max(bisect_right(starts, line), 1)][::-1]
        quotes = spellings(finding.quote.strip().partition("\n")[0])
        return Chunk((next((part for part in here if any(q in squeeze(part.text) for q in quotes)), here[0]),))

    def _origin(self, finding: Finding, room: int) -> Chunk:
        """For a finding that is not in the diff: as much as fits of the chunk behind it, the files it names first."""
        number = finding.sources[0].chunk
        known = finding.recurrence != "unrepeated" and number < len(self._plan.chunks)
        chunks = [self._plan.chunks[number]] if known else self._plan.chunks
        return Chunk(_most_relevant(finding, (piece for chunk in chunks for piece in chunk.pieces), room))


def _most_relevant(finding: Finding, offered: Iterable[T], room: int) -> tuple[T, ...]:
    by_text = {each.text: each for each in offered}
    ranked = sorted(by_text, key=lambda text: -relevance(finding, text))
    return tuple(by_text[text] for text in fitting(ranked, room, lambda text: len(text.encode())))


def _overlap(one: Excerpt, other: Excerpt) -> bool:
    return one.path == other.path and -len(one.lines) < one.start - other.start < len(other.lines)


def relevance(finding: Finding, text: str) -> int:
    return sum(word in text for word in set(re.findall(r"\w{4,}", f"{finding.quote} {finding.description}")))
