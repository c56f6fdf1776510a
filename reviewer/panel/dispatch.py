"""Puts every chunk to every reviewer."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from reviewer.chairman.replies import Failure, PanelMember, Replies, Reply
from reviewer.config.reviewers import Reviewer
from reviewer.panel.panel import Panel
from reviewer.panel.reading import read_reply
from reviewer.plan.chunks import halve
from reviewer.plan.model import Chunk, Excerpt
from reviewer.plan.planner import Plan
from reviewer.providers.protocol import OUTAGES, SETUP_FAULTS, CallError
from reviewer.wording import count

MAX_HALVINGS = 3


async def ask_reviewers(plan: Plan, panel: Panel) -> Replies:
    dispatch = _Dispatch(plan, panel)
    panel.progress.begin("Reviewing", len(plan.chunks) * len(panel.reviewers))
    panel.deadline.before_calls(lambda: plan.surroundings.prepare(plan.chunks))
    tasks = []
    for number, chunk in enumerate(plan.chunks):
        excerpts = dispatch.excerpts(chunk)
        tasks += [asyncio.create_task(dispatch.review(r, number, chunk, excerpts)) for r in panel.reviewers]
        await asyncio.sleep(0)  # lets these calls start while the next chunk's surroundings are read
    await asyncio.gather(*tasks)
    return Replies(
        members=tuple(PanelMember(r.name, r.provider, r.model, r.lenses) for r in panel.reviewers),
        chunks=tuple(chunk.paths for chunk in plan.chunks),
        received=tuple(dispatch.replies),
        failures=tuple(dispatch.failures),
        shown=frozenset(dispatch.shown),
    )


class _Dispatch:
    def __init__(self, plan: Plan, panel: Panel) -> None:
        self._plan = plan
        self._panel = panel
        self.replies: list[Reply] = []
        self.failures: list[Failure] = []
        self.shown: set[str] = set()

    def excerpts(self, chunk: Chunk) -> Sequence[Excerpt]:
        excerpts = () if self._panel.deadline.is_over() else self._plan.excerpts(chunk)
        self.shown.update(excerpt.path for excerpt in excerpts)
        return excerpts

    async def review(self, reviewer: Reviewer, number: int, chunk: Chunk, excerpts: Sequence[Excerpt]) -> None:
        errors = await self._ask(reviewer, number, chunk, excerpts, 0)
        self.failures += (
            Failure(reviewer.name, number, str(error), error.fault in OUTAGES, error.fault in SETUP_FAULTS)
            for error in errors
        )
        self._panel.progress.advance(f"{reviewer.name}, chunk {number + 1}: {errors[0] if errors else 'answered'}")

    async def _ask(
        self, reviewer: Reviewer, number: int, chunk: Chunk, excerpts: Sequence[Excerpt], depth: int
    ) -> list[CallError]:
        partial = depth > 0 or len(self._plan.chunks) > 1
        prompt = self._plan.prompter.review(chunk, reviewer.lenses, excerpts, partial=partial)
        # Remembers that the halves were all answered, or a rerun would pay for the cut-off reply again.
        cache, split_mark = self._panel.cache, replace(prompt, schema={"answered": "in halves"})
        halves = halve(chunk) if cache and cache.get(reviewer, split_mark) is not None else ()
        if not halves:
            try:
                await self._panel.ask(reviewer, prompt, lambda text: self._keep(text, reviewer, number, partial))
                return []
            except CallError as error:
                if error.fault in ("overflow", "truncated") and depth < MAX_HALVINGS:
                    halves = halve(chunk)
                if not halves:
                    return [error]

        # Less surrounding code too, or it would soon outweigh the diff that is being halved.
        room = sum(len(excerpt.text.encode()) for excerpt in excerpts) // 2
        parts = [(half, self._plan.surroundings.of_chunk(half, room) if room else ()) for half in halves]
        self.shown.update(excerpt.path for _, around in parts for excerpt in around)
        results = await asyncio.gather(*(self._ask(reviewer, number, *part, depth + 1) for part in parts))
        errors = [error for result in results for error in result]
        if cache and not errors:
            cache.put(reviewer, split_mark, "")
        return errors

    def _keep(self, text: str, reviewer: Reviewer, number: int, partial: bool) -> None:
        """The legible findings of a flawed reply are kept, but the reply is no answer."""
        lone_lens = reviewer.lenses[0] if len(set(reviewer.lenses)) == 1 else None
        reply, flawed = read_reply(text, reviewer.name, number, lone_lens)
        if reply.claims or not flawed:
            self.replies.append(replace(reply, spec_without_whole_change=partial and self._plan.has_spec))
        if flawed:
            raise ValueError(f"{count(flawed, 'finding')} without a description or a priority")
