"""The code that a validator is shown beside a finding."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence

from reviewer.agent.toolbox import ToolOutput
from reviewer.chairman.findings import Finding
from reviewer.chairman.placement import spellings, squeeze
from reviewer.change.model import FileChange
from reviewer.plan.listing import pieces
from reviewer.plan.model import Chunk, Excerpt, Piece
from reviewer.plan.planner import Plan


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
        file = self._files.get(finding.path)
        chunk = self._near(file, finding, room // 2) if file else self._origin(finding, room // 2)
        return chunk, self._plan.surroundings.of_place(finding.path, finding.line, max(room - chunk.size, 0))

    def lookups_behind(self, finding: Finding) -> list[ToolOutput]:
        """What its reviewers looked up in this run, each thing once and the most relevant first."""
        sources = () if finding.recurrence == "unrepeated" else finding.sources
        outputs = {out for s in sources for out in self.looked_up[s.reviewer, s.chunk] if not out.is_error}
        return sorted(outputs, key=lambda output: (-_relevance(finding, output.text), output.text))

    def _near(self, file: FileChange, finding: Finding, room: int) -> Chunk:
        if file.path not in self._pieces:
            self._pieces[file.path] = pieces(file, room)
        parts, line = self._pieces[file.path], finding.line or 1
        starts = [(h.old_start if file.kind == "deleted" else h.new_start) for p in parts for h in p.file.hunks[:1]]
        # A long removal, or a long line, has one number over many parts, and only the quote tells them apart.
        here = parts[max(bisect_left(starts, line) - 1, 0) : max(bisect_right(starts, line), 1)][::-1]
        quotes = spellings(finding.quote.strip().partition("\n")[0])
        return Chunk((next((part for part in here if any(q in squeeze(part.text) for q in quotes)), here[0]),))

    def _origin(self, finding: Finding, room: int) -> Chunk:
        """For a finding that is not in the diff: as much as fits of the chunk behind it, the files it names first."""
        number = finding.sources[0].chunk
        known = finding.recurrence != "unrepeated" and number < len(self._plan.chunks)
        offered = [
            piece for chunk in ([self._plan.chunks[number]] if known else self._plan.chunks) for piece in chunk.pieces
        ]
        kept = []
        for piece in sorted(offered, key=lambda piece: -_relevance(finding, piece.text)):
            if piece.size <= room:
                kept.append(piece)
                room -= piece.size
        return Chunk(tuple(kept))


def _relevance(finding: Finding, text: str) -> int:
    return sum(word in text for word in set(re.findall(r"\w{4,}", f"{finding.quote} {finding.description}")))
