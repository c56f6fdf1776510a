"""Puts every chunk to every reviewer."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from reviewer.agent.answers import NotJson
from reviewer.agent.toolbox import ToolOutput
from reviewer.chairman.replies import Failure, Lookup, PanelMember, Replies, Reply
from reviewer.config.reviewers import Reviewer
from reviewer.panel.asking import Asker
from reviewer.panel.reading import leaves_out_findings, read_reply
from reviewer.plan.chunks import halve
from reviewer.plan.model import Chunk, Excerpt
from reviewer.providers.protocol import OUTAGES, SETUP_FAULTS, CallError
from reviewer.wording import count

MAX_HALVINGS = 3


async def ask_reviewers(asker: Asker) -> Replies:
    plan, panel = asker.plan, asker.panel
    panel.progress.begin("Reviewing", len(plan.chunks) * len(panel.reviewers))
    panel.deadline.before_calls(lambda: plan.surroundings.prepare(plan.chunks))
    around = [() if panel.deadline.is_over() else plan.excerpts(chunk) for chunk in plan.chunks]
    reviews = [_ChunkReview(asker, reviewer, n) for n in range(len(plan.chunks)) for reviewer in panel.reviewers]
    # All start together, so that the budget knows of every chunk before it funds a lookup.
    await asyncio.gather(*(review.run(around[review.number]) for review in reviews))
    return Replies(
        members=tuple(PanelMember(r.name, r.provider, r.model, r.lenses) for r in panel.reviewers),
        chunks=tuple(chunk.paths for chunk in plan.chunks),
        received=tuple(reply for review in reviews for reply in review.replies),
        failures=tuple(failure for review in reviews for failure in review.failures),
        shown=frozenset(path for review in reviews for path in review.shown),
    )


class _ChunkReview:
    """One reviewer's work on one chunk."""

    def __init__(self, asker: Asker, reviewer: Reviewer, number: int) -> None:
        self._asker, self._plan, self._reviewer, self.number = asker, asker.plan, reviewer, number
        self._outputs: list[ToolOutput] = []
        self.replies: list[Reply] = []
        self.failures: list[Failure] = []
        self.shown: set[str] = set()

    async def run(self, excerpts: Sequence[Excerpt]) -> None:
        name = self._reviewer.name
        errors = await self._ask(self._plan.chunks[self.number], excerpts, 0)
        self.failures = [
            Failure(name, self.number, str(e), e.fault in OUTAGES, e.fault in SETUP_FAULTS) for e in errors
        ]
        lookups = tuple(map(_lookup, self._outputs))
        if self.failures:
            self.failures[0] = replace(self.failures[0], lookups=lookups)
        else:
            self.replies[0] = replace(self.replies[0], lookups=lookups)
        self._asker.panel.progress.advance(f"{name}, chunk {self.number + 1}: {errors[0] if errors else 'answered'}")

    async def _ask(self, chunk: Chunk, excerpts: Sequence[Excerpt], depth: int) -> list[CallError]:
        reviewer, partial = self._reviewer, depth > 0 or len(self._plan.chunks) > 1 or bool(self._plan.read_earlier)
        prompt = self._plan.prompter.review(
            chunk, reviewer.lenses, excerpts, partial=partial, read_earlier=sorted(self._plan.read_earlier)
        )
        self.shown.update(excerpt.path for excerpt in excerpts)
        # Remembers that the halves were all answered, or a rerun would pay for the cut-off reply again.
        cache, split_mark = self._asker.panel.cache, replace(prompt, schema={"answered": "in halves"})
        halves = halve(chunk) if cache and cache.get(reviewer, split_mark) is not None else ()
        if not halves:
            unreadable: list[str] = []
            outputs: list[ToolOutput] = []
            try:
                await self._asker.ask(reviewer, prompt, lambda text: self._keep(text, unreadable, partial), outputs)
            except CallError as error:
                if error.fault in ("overflow", "truncated") and depth < MAX_HALVINGS:
                    halves = halve(chunk)
                if not halves:
                    return [error]
            else:
                return []
            finally:
                self._outputs += outputs
                if not halves:  # otherwise no finding comes of them, and a cached rerun would not have them
                    self._asker.evidence.looked_up[reviewer.name, self.number] += outputs
                    self.shown.update(path for output in outputs for path in output.paths)

        # Less surrounding code too, or it would soon outweigh the diff that is being halved.
        room = sum(len(excerpt.text.encode()) for excerpt in excerpts) // 2
        parts = [(half, self._plan.surroundings.of_chunk(half, room) if room else ()) for half in halves]
        results = await asyncio.gather(*(self._ask(*part, depth + 1) for part in parts))
        errors = [error for result in results for error in result]
        if cache and not errors:
            cache.put(reviewer, split_mark, "")
        return errors

    def _keep(self, text: str, unreadable: list[str], partial: bool) -> None:
        """The legible findings of a flawed reply are kept, but the reply is no answer."""
        lenses = self._reviewer.lenses
        try:
            reply, flawed = read_reply(text, self._reviewer.name, self.number, lenses[0] if len(lenses) == 1 else None)
        except NotJson:
            unreadable.append(text)
            raise
        is_short = any(leaves_out_findings(reply, earlier) for earlier in unreadable)
        if reply.claims or not (flawed or is_short):
            self.replies.append(replace(reply, spec_without_whole_change=partial and self._plan.has_spec))
        if flawed:
            raise ValueError(f"{count(flawed, 'finding')} without a description or a priority")
        if is_short:
            raise ValueError("the first reply was not JSON, and the second leaves out a P0 or P1 that the first named")


def _lookup(output: ToolOutput) -> Lookup:
    tool, _, arguments = output.label.partition(" ")
    return Lookup(tool, arguments, output.size, output.is_error)
