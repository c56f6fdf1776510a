"""Putting a finished review on its pull request: the status first, then the memory, then the rest."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace

from reviewer.action.check import Check
from reviewer.action.failures import CANCELLED, SECONDS_AFTER_SIGNAL, Cancelled
from reviewer.action.memory import Memory
from reviewer.action.remarks import comment_inline, escalate, optional
from reviewer.action.run import Run
from reviewer.action.verdict import Verdict, basis_of, settle, with_gaps
from reviewer.change.model import FileChange
from reviewer.config.settings import Config
from reviewer.errors import Exit
from reviewer.github.client import GitHubError
from reviewer.github.pull import get_pull
from reviewer.github.statuses import Status
from reviewer.report.model import Report
from reviewer.review import Job
from reviewer.verdict.decision import Gap

SECONDS_TO_PUBLISH = 300  # on top of the review's own time, so that a rate limit does not waste what was paid for


@dataclass(frozen=True)
class Reviewed:
    report: Report
    config: Config
    files: Sequence[FileChange]
    digests: Collection[str]
    memory: Memory
    interrupted: bool
    restricted: bool  # GitHub withheld the keys, or write access
    job: Job


def publish(run: Run, check: Check, reviewed: Reviewed) -> tuple[Report, Exit]:
    run.client.wait_at_most(SECONDS_TO_PUBLISH)
    if reviewed.interrupted:
        run.client.finish_within(SECONDS_AFTER_SIGNAL)
    try:
        return _Publication(run, check, reviewed).go()
    except Cancelled:
        run.client.finish_within(SECONDS_AFTER_SIGNAL)
        return _Publication(run, check, _cancelled(reviewed)).go(reload=True)


def _cancelled(reviewed: Reviewed) -> Reviewed:
    report = with_gaps(reviewed.report, Gap(CANCELLED), *reviewed.report.gate.grounds.gaps)
    return replace(reviewed, report=report, interrupted=True)


class _Publication:
    def __init__(self, run: Run, check: Check, reviewed: Reviewed) -> None:
        self._run = run
        self._check = check
        self._reviewed = reviewed
        self._basis = basis_of(reviewed.report, reviewed.config)
        self._memory = copy(reviewed.memory)  # may be loaded again; the other stays as the review knew it
        self._is_reloaded = False

    def go(self, *, reload: bool = False) -> tuple[Report, Exit]:
        run, check = self._run, self._check
        with suppress(GitHubError):
            self._memory.trail.refresh()
        if reload:
            self._reload()
        try:
            now = get_pull(run.client, check.pull.number)
        except GitHubError:
            if self._settle().report.gate.green:
                raise  # it may be for a base that the pull request has left
            now = check.pull
        if now.base != check.pull.base and self._settle().report.gate.outcome != "blocked":
            run.warn("The base branch changed during the review, so this verdict was not posted.")
            return self._settle().report, Exit.INCOMPLETE
        code = Exit.OK
        try:
            check.publish(self._status)
        except GitHubError as error:
            run.warn(f"The status could not be set, or not be read back. {error}")
            code = Exit.INCOMPLETE

        verdict = self._settle()
        if (now.head, now.base) != (check.pull.head, check.pull.base):
            run.warn("The pull request changed during the review, so the comments were left alone.")
        elif self._gives_way(verdict):
            run.warn("Another review of this commit has reached a verdict, which the status and the comments keep.")
        elif not (self._reviewed.restricted and check.denial):
            self._comment(verdict)
        return verdict.report, verdict.report.exit_code or code

    def _settle(self) -> Verdict:
        reviewed, report = self._reviewed, self._reviewed.report
        if self._memory.state and report.usage.cost_usd is not None:
            usage = replace(report.usage, pull_request_cost_usd=self._memory.spent_with(report.usage))
            report = replace(report, usage=usage)
        earlier, waivers = reviewed.memory.blocks(), self._check.waivers
        return settle(report, reviewed.config.gate, earlier, waivers, reviewed.files, reviewed.digests)

    def _status(self) -> Status:
        if self._check.overtaken and not self._is_reloaded:
            self._reload()
        history, verdict = self._check.history, self._settle()
        if self._gives_way(verdict):
            return history.reaffirmed()
        return verdict.status(history, self._basis, self._packed(verdict))

    def _reload(self) -> None:
        self._is_reloaded = True
        with optional(self._run, "The summary comment could not be read again."):
            self._memory.load()

    def _packed(self, verdict: Verdict) -> str:
        return self._memory.packed(self._memory.after(verdict.report), verdict.report, verdict.held)

    def _gives_way(self, verdict: Verdict) -> bool:
        """A run that learnt nothing must not replace a verdict that is known."""
        reviewed, gate, known = self._reviewed, verdict.report.gate, self._check.history.verdict
        if gate.outcome != "incomplete" or known is None or known.status.mark.kind != "pass":
            return False
        if self._check.overtaken:
            return True
        blameless = reviewed.restricted or all(gap.outage for gap in gate.gaps)
        return blameless and not reviewed.interrupted and known.status.mark.basis == self._basis

    def _comment(self, verdict: Verdict) -> None:
        run, reviewed, report = self._run, self._reviewed, verdict.report
        with optional(run, "The summary comment was not updated."):
            shown = replace(report, warnings=tuple(dict.fromkeys((*report.warnings, *run.warnings))))
            self._memory.save(shown, self._packed(verdict))
        if not reviewed.interrupted:
            comment_inline(run, self._check.pull, report, reviewed.files, reviewed.config.github)
            escalate(run, self._check.pull, report, reviewed.config.github)
