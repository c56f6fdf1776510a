"""The second look: one fresh call per finding, which may refute it only with a quote from the code."""

import asyncio
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from reviewer.chairman.findings import Finding, Ruling
from reviewer.chairman.placement import spellings, squeeze
from reviewer.change.model import FileChange
from reviewer.config.reviewers import Reviewer
from reviewer.panel.panel import Panel
from reviewer.panel.reading import read_ruling
from reviewer.plan.listing import pieces
from reviewer.plan.model import Chunk, Excerpt, Piece
from reviewer.plan.planner import Plan
from reviewer.providers.protocol import OUTAGES, CallError
from reviewer.verdict.gate import gravity

SHORTEST_QUOTE = 4  # characters that are not white space; `}` stands in any code


async def validate(findings: Sequence[Finding], plan: Plan, panel: Panel) -> dict[str, Ruling]:
    """Each finding's ruling, by its id. The gravest are asked first."""
    due = sorted(findings, key=gravity)
    if due:
        panel.progress.begin("Validating", len(due))
    evidence = _Evidence(plan)
    tasks = []
    for finding in due:
        chunk, excerpts = (Chunk(()), ()) if panel.deadline.is_over() else evidence.around(finding)
        tasks.append(asyncio.create_task(_judge(finding, chunk, excerpts, plan, panel)))
        await asyncio.sleep(0)
    return dict(zip((finding.id for finding in due), await asyncio.gather(*tasks), strict=True))


class _Evidence:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._files = {file.path: file for file in plan.redacted}
        self._pieces: dict[str, list[Piece]] = {}

    def around(self, finding: Finding) -> tuple[Chunk, Sequence[Excerpt]]:
        room = self._plan.prompter.ruling_bytes
        if finding.path is None:
            return self._origin(finding, room), ()
        file = self._files.get(finding.path)
        chunk = self._near(file, finding, room // 2) if file else self._origin(finding, room // 2)
        return chunk, self._plan.surroundings.of_place(finding.path, finding.line, max(room - chunk.size, 0))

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
        words = set(re.findall(r"\w{4,}", f"{finding.quote} {finding.description}"))
        kept = []
        for piece in sorted(offered, key=lambda piece: -sum(word in piece.text for word in words)):
            if piece.size <= room:
                kept.append(piece)
                room -= piece.size
        return Chunk(tuple(kept))


async def _judge(finding: Finding, chunk: Chunk, excerpts: Sequence[Excerpt], plan: Plan, panel: Panel) -> Ruling:
    prompt = plan.prompter.ruling(finding, chunk, excerpts)
    errors = {}
    for validator in _validators(finding, panel.reviewers):
        try:
            ruling = await panel.ask(validator, prompt, partial(read_ruling, validator=validator.name))
            break
        except CallError as error:
            errors[validator.name] = error
    else:
        reason = "; ".join(f"{name}: {error}" for name, error in sorted(errors.items()))
        ruling = Ruling(ruling="unavailable", reason=reason, outage=all(e.fault in OUTAGES for e in errors.values()))
    if ruling.ruling == "refuted" and not _is_quoted(ruling.quote, chunk, excerpts):
        ruling = replace(
            ruling, ruling="unsure", reason=f"Its refutation quoted no code that it was shown: {ruling.reason}"
        )
    panel.progress.advance(f"finding {finding.id}: {ruling.ruling}")
    return ruling


def _validators(finding: Finding, panel: Sequence[Reviewer]) -> Iterator[Reviewer]:
    """Each model once: first those of providers that did not report it."""
    reporting = {reviewer.provider for reviewer in panel if reviewer.name in finding.reviewers}
    tried = set()
    for reviewer in sorted(panel, key=lambda r: (r.provider in reporting, r.name in finding.reviewers, r.name)):
        if (model := (reviewer.provider, reviewer.base_url, reviewer.model)) not in tried:
            tried.add(model)
            yield reviewer


def _is_quoted(quote: str, chunk: Chunk, excerpts: Sequence[Excerpt]) -> bool:
    """Whether the quote is code as it now stands. Only a deleted file has nothing but removed lines to quote."""
    texts = ["".join(excerpt.lines) for excerpt in excerpts]
    for piece in chunk.pieces:
        deleted = piece.file.kind == "deleted"
        texts.append("".join(line.text for line in piece.file.lines() if line.sign != "-" or deleted))
    code = [squeeze(text) for text in texts]
    return any(len(text) >= SHORTEST_QUOTE and text in shown for text in spellings(quote) for shown in code)
