"""Putting a finished review on its pull request: the status first, then the memory, then the rest."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from reviewer.action.check import Check
from reviewer.action.failures import CANCELLED, SECONDS_AFTER_SIGNAL, Cancelled
from reviewer.action.memory import Memory
from reviewer.action.remarks import comment_inline, escalate, optional
from reviewer.action.run import Run
from reviewer.action.verdict import OVERFLOW, Verdict, basis_of, settle, with_gaps
from reviewer.change.model import FileChange
from reviewer.config.settings import Config
from reviewer.consensus.decision import Gap
from reviewer.errors import Exit
from reviewer.github.client import GitHubError
from reviewer.github.pull import get_pull
from reviewer.github.statuses import Status
from reviewer.report.model import Report
from reviewer.review import Job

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

    def go(self, *, reload: bool = False) -> tuple[Report, Exit]:
        run, check = self._run, self._check
        try:
            now = get_pull(run.client, check.pull.number)
            if now.base != check.pull.base:
                run.warn("The base branch changed during the review, so this verdict was not posted.")
                return self._settle().report, Exit.INCOMPLETE
            check.publish(self._status)
        except GitHubError as error:
            run.warn(f"The status could not be set. {error}")
            report = self._settle().report
            return report, report.exit_code or Exit.INCOMPLETE

        verdict = self._settle()
        if now.head != check.pull.head:
            run.warn("A newer commit was pushed during the review, so the comments were left alone.")
        elif self._gives_way(verdict):
            run.warn("Another review of this commit has reached a verdict, which the status and the comments keep.")
        elif not (self._reviewed.restricted and check.denial):
            verdict = self._comment(verdict, reload=reload or check.overtaken)
        return verdict.report, verdict.report.exit_code

    def _settle(self) -> Verdict:
        reviewed, check = self._reviewed, self._check
        overflow = reviewed.memory.overflow(reviewed.digests)
        gate, earlier = reviewed.config.gate, check.history.binding
        return settle(reviewed.report, gate, earlier, check.waivers, overflow=overflow, files=reviewed.files)

    def _status(self) -> Status:
        history, verdict = self._check.history, self._settle()
        return history.reaffirmed() if self._gives_way(verdict) else verdict.status(history, self._basis)

    def _gives_way(self, verdict: Verdict) -> bool:
        """A run that learnt nothing must not replace a verdict that is known."""
        reviewed, gate, known = self._reviewed, verdict.report.gate, self._check.history.verdict
        if gate.outcome != "incomplete" or known is None or known.status.mark.kind != "pass":
            return False
        if self._check.overtaken:
            return True
        blameless = reviewed.restricted or all(gap.outage for gap in gate.gaps)
        return blameless and not reviewed.interrupted and known.status.mark.basis == self._basis

    def _comment(self, verdict: Verdict, *, reload: bool) -> Verdict:
        run, reviewed, memory = self._run, self._reviewed, self._reviewed.memory
        report = verdict.report
        with optional(run, "The summary comment was not updated."):
            if reload:
                memory.load()
            if memory.state and report.usage.cost_usd is not None:
                report = replace(
                    report, usage=replace(report.usage, pull_request_cost_usd=memory.spent_with(report.usage))
                )
            report = replace(report, warnings=tuple(dict.fromkeys((*report.warnings, *run.warnings))))
            held = memory.state and OVERFLOW in verdict.held and memory.state.overflow_among(reviewed.digests)
            memory.save(memory.after(report, held or ()))
        if not reviewed.interrupted:
            comment_inline(run, self._check.pull, report, reviewed.files, reviewed.config.github)
            escalate(run, self._check.pull, report, reviewed.config.github)
        return replace(verdict, report=report)
