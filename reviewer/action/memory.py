"""A pull request's memory between runs: the statuses know what blocked, and the summary comment knows it in detail."""

from collections.abc import Collection
from dataclasses import replace

from reviewer.action.check import Check
from reviewer.action.run import Run
from reviewer.action.trail import Earlier, Trail
from reviewer.agent.usage import Usage
from reviewer.chairman.findings import Finding
from reviewer.github.client import GitHubError
from reviewer.github.comments import Summary, find_summary, save_summary
from reviewer.github.holds import OVERFLOW, Hold
from reviewer.github.state import State, pack, unpack
from reviewer.github.statuses import short_hash
from reviewer.github.threads import DISMISS_COMMAND
from reviewer.ledger.effects import with_bypass
from reviewer.report.markdown import render_markdown
from reviewer.report.model import Report


class Memory:
    def __init__(self, run: Run, check: Check, *, enabled: bool) -> None:
        self.trail = Trail(check)
        self.state: State | None = None  # only if it is known to be ours
        self.unverified: State | None = None  # what it blocks is held, and nothing else in it is believed
        self._run = run
        self._check = check
        self._enabled = enabled
        self._summary: Summary | None = None

    @property
    def is_of_this_commit(self) -> bool:
        return self.state is not None and self._is_current(self.state)

    def load(self) -> None:
        """An outage is raised: a review that has lost its memory could clear a block by silence."""
        if not self._enabled:
            return
        check = self._check
        try:
            summary = find_summary(self._run.client, check.pull.number, check.author)
        except GitHubError as error:
            if not error.is_unavailable:
                raise
            self._run.warn(f"Earlier reviews could not be read. {error}")
            return
        self._summary, self.state, self.unverified = summary, None, None
        if summary is None:
            return
        state = unpack(summary.packed)
        # Without statuses the comment is all there is, and an edit could do no more than deleting it would.
        if state and (not check.has_statuses or self.trail.vouches_for(state.head, short_hash(summary.packed))):
            self.state = state
        else:
            self.unverified = state
            self._run.warn("The summary comment was edited, or no status vouches for it, so only its blocks count.")

    def earlier(self, digests: Collection[str]) -> tuple[Finding, ...]:
        """`digests` are those of the change's files now."""
        if self.state is None:
            return ()
        # On one commit every block is carried, but a finding that nobody has read since its file changed is not one.
        unsure = {f.id for f in self.state.others if self.is_of_this_commit and f.file_digest not in digests}
        return tuple(replace(f, blocking=False) if f.id in unsure else f for f in self.state.standing)

    def blocks(self) -> list[Earlier]:
        """All that has blocked, of which only a short trace may be left."""
        state = self.state or self.unverified
        found = self.trail.earlier(state.head if state else None)
        if not (state and self._summary):
            return found
        holds = tuple(map(Hold.overflow, state.overflow))
        if self.state:
            seal = short_hash(self._summary.packed)
            found = [_beside(state, earlier) if earlier.seal == seal else earlier for earlier in found]
        else:
            holds += tuple(Hold.of(finding, state.head) for finding in state.standing if finding.blocking)
        return [*found, Earlier(holds, state.records, self._is_current(state))]

    def spent_with(self, usage: Usage) -> float:
        return (self.state.spent_usd if self.state else 0.0) + sum(spend.cost_usd or 0.0 for spend in usage.reviewers)

    def after(self, report: Report) -> State:
        """What the review neither repeats nor finds gone stays, so that an incomplete one erases nothing."""
        accounted_for = {finding.id for finding in (*report.findings, *report.gone)}
        others = tuple(f for f in self.state.standing if f.id not in accounted_for) if self.state else ()
        pull, spent = self._check.pull, self.spent_with(report.usage)
        return State(head=pull.head, base=pull.base, report=report, others=others, spent_usd=spent)

    def packed(self, state: State, report: Report, held: Collection[Hold]) -> str:
        """`state` with a new verdict. A bypass is left out, so that it can come and go under one seal."""
        overflow = tuple(hold.digest for hold in held if hold.id == OVERFLOW)
        records = self._check.waivers.records
        return pack(replace(state, report=with_bypass(report, None), overflow=overflow, records=records))

    def save(self, shown: Report, packed: str) -> None:
        if not self._enabled:
            return
        client, pull = self._run.client, self._check.pull
        blob_url = f"{client.web_url}/blob/{pull.head}"

        def render(room: int) -> str:
            return render_markdown(shown, max_bytes=room, blob_url=blob_url, dismiss_command=DISMISS_COMMAND)

        try:
            save_summary(client, pull.number, self._summary, packed, render)
        except GitHubError as error:
            if error.status != 404 and not error.is_outage:
                raise
            # Deleted meanwhile, or created although the answer was lost.
            save_summary(client, pull.number, find_summary(client, pull.number, self._check.author), packed, render)

    def reword(self, shown: Report) -> None:
        """Changes what the comment says, if there is one, and not what it remembers."""
        if self._summary:
            self.save(shown, self._summary.packed)

    def _is_current(self, state: State) -> bool:
        return (state.head, state.base) == (self._check.pull.head, self._check.pull.base)


def _beside(state: State, earlier: Earlier) -> Earlier:
    """The state had more room than its status, so it has the last word on what overflowed."""
    told = {finding.id for finding in state.standing}
    overflowed = {Hold.overflow(digest).digest for digest in state.overflow}
    holds = (h for h in earlier.holds if h.id != OVERFLOW and (h.id in told or h.digest not in overflowed))
    return replace(earlier, holds=tuple(holds))
