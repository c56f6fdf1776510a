"""A pull request's memory between runs, which lives in the summary comment."""

from collections.abc import Collection
from dataclasses import replace

from reviewer.action.check import Check
from reviewer.action.run import Run
from reviewer.consensus.findings import Finding
from reviewer.github.client import GitHubError
from reviewer.github.comments import Summary, find_summary, save_summary
from reviewer.github.state import State
from reviewer.github.threads import DISMISS_COMMAND
from reviewer.report.markdown import render_markdown
from reviewer.report.model import Report, Usage


class Memory:
    def __init__(self, run: Run, check: Check, *, enabled: bool) -> None:
        self._run = run
        self._check = check
        self._enabled = enabled
        self._summary: Summary | None = None

    @property
    def state(self) -> State | None:
        return self._summary.state if self._summary else None

    @property
    def is_of_this_commit(self) -> bool:
        pull = self._check.pull
        return self.state is not None and (self.state.head, self.state.base) == (pull.head, pull.base)

    def load(self) -> None:
        """An outage is raised: a review that has lost its memory could clear a block by silence."""
        if not self._enabled:
            return
        try:
            self._summary = find_summary(self._run.client, self._check.pull.number, self._check.author)
        except GitHubError as error:
            if not error.denied:
                raise
            self._run.warn(f"Earlier reviews could not be read. {error}")
        if self._summary and not self._summary.state:
            self._run.warn("The summary comment was edited or is damaged, so the earlier findings in it were not used.")

    def earlier(self, digests: Collection[str]) -> tuple[Finding, ...]:
        """`digests` are those of the change's files now."""
        if self.state is None:
            return ()
        # On one commit every block is carried, but a finding that nobody has read since its file changed is not one.
        unsure = {f.id for f in self.state.others if self.is_of_this_commit and f.file_digest not in digests}
        return tuple(replace(f, blocking=False) if f.id in unsure else f for f in self.state.standing)

    def overflow(self, digests: Collection[str]) -> bool | None:
        """Whether blocks that did not fit still stand. None leaves that to the commit's history."""
        if self.state and self.state.overflow_among(digests):
            return True
        return False if self.is_of_this_commit else None

    def spent_with(self, usage: Usage) -> float:
        return (self.state.spent_usd if self.state else 0.0) + sum(spend.cost_usd or 0.0 for spend in usage.reviewers)

    def after(self, report: Report, overflow: tuple[str, ...]) -> State:
        """What the review neither repeats nor finds gone stays, so that an incomplete one erases nothing."""
        accounted_for = {finding.id for finding in (*report.findings, *report.gone)}
        others = tuple(f for f in self.state.standing if f.id not in accounted_for) if self.state else ()
        pull, spent = self._check.pull, self.spent_with(report.usage)
        return State(head=pull.head, base=pull.base, report=report, others=others, overflow=overflow, spent_usd=spent)

    def save(self, state: State) -> None:
        if not (self._enabled and state.report):
            return
        client, number, shown = self._run.client, self._check.pull.number, state.report
        blob_url = f"{client.web_url}/blob/{state.head}"

        def render(room: int) -> str:
            return render_markdown(shown, max_bytes=room, blob_url=blob_url, dismiss_command=DISMISS_COMMAND)

        try:
            save_summary(client, number, self._summary, state, render)
        except GitHubError as error:
            if error.status != 404 and not error.is_outage:
                raise
            # Deleted meanwhile, or created although the answer was lost.
            save_summary(client, number, find_summary(client, number, self._check.author), state, render)
