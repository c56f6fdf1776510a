"""Putting a finished review on its pull request: the status first, then the comments."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace

from reviewer.action.check import Check
from reviewer.action.comments import escalate, optional
from reviewer.action.failures import CANCELLED, SECONDS_AFTER_SIGNAL, Cancelled
from reviewer.action.inline import update_threads
from reviewer.action.run import Run
from reviewer.change.model import Snapshot
from reviewer.config.settings import Config
from reviewer.errors import Exit
from reviewer.github.client import GitHubError
from reviewer.github.pull import get_pull
from reviewer.github.statuses import Status
from reviewer.report.headline import status_line
from reviewer.report.model import Report
from reviewer.verdict.settle import Verdict
from reviewer.verdict.this_review import ThisReview

SECONDS_TO_PUBLISH = 300  # on top of the review's own time, so that a rate limit does not waste what was paid for


@dataclass
class Publication:
    run: Run
    check: Check
    config: Config
    review: ThisReview
    report: Report
    snapshot: Snapshot
    commented: Collection[str] = ()  # the findings whose full text stands on the pull request
    _is_reloaded: bool = False

    def publish(self) -> tuple[Report, Exit]:
        self.run.client.wait_at_most(SECONDS_TO_PUBLISH)
        if self.review.interrupted:
            self.run.client.finish_within(SECONDS_AFTER_SIGNAL)
        try:
            return self._publish()
        except Cancelled:
            self.run.client.finish_within(SECONDS_AFTER_SIGNAL)
            self.review = self.review.interrupted_by(CANCELLED)
            self._reload()
            return self._publish()

    def _publish(self) -> tuple[Report, Exit]:
        run, check = self.run, self.check
        with suppress(GitHubError):
            check.statuses.read_earlier_again()
        verdict, report = self._settle()
        try:
            now = get_pull(run.client, check.pull.number)
        except GitHubError:
            if verdict.decision.green:
                raise  # it may be for a base that the pull request has left
            now = check.pull
        unposted = Exit.INCOMPLETE if self.config.gate.enforce else Exit.OK
        if now.base != check.pull.base and verdict.decision.outcome != "blocked":
            run.warn("The base branch changed during the review, so this verdict was not posted.")
            return report, unposted
        code = Exit.OK
        try:
            check.publish(self._status)
        except GitHubError as error:
            run.warn(f"The status could not be set, or not be read back. {error}")
            code = unposted
        verdict, report = self._settle()
        if (now.head, now.base) != (check.pull.head, check.pull.base):
            run.warn("The pull request changed during the review, so the comments were left alone.")
        elif verdict.earlier:
            run.warn("Another review of this commit has reached a verdict, which the status and the comments keep.")
        elif not (self.review.restricted and check.statuses.denial):
            self._comment(verdict, report)
        return report, verdict.exit_code or code

    def _settle(self) -> tuple[Verdict, Report]:
        memory, usage = self.check.memory, self.report.usage
        if memory.comment.state and usage.cost_usd is not None and not memory.has_unpriced_calls:
            usage = replace(usage, pull_request_cost_usd=memory.spent_with(usage))
        verdict = self.check.settle(self.review)
        return verdict, replace(self.report, usage=usage).with_verdict(verdict)

    def _status(self) -> Status:
        if (earlier := self.check.memory.status_prior().verdict) and earlier.is_concurrent and not self._is_reloaded:
            self._reload()
        verdict, report = self._settle()
        packed = self._packed(verdict, report)
        return self.check.status(verdict, status_line(report), basis=self.review.basis, packed=packed)

    def _reload(self) -> None:
        self._is_reloaded = True
        if self.config.github.comments.summary:
            with optional(self.run, "The summary comment could not be read again."):
                self.check.memory.read_comment()

    def _packed(self, verdict: Verdict, report: Report) -> str:
        memory = self.check.memory
        return memory.pack(
            report, verdict, self.check.overrides.records, memory.spent_with(report.usage), self.review.readings
        )

    def _comment(self, verdict: Verdict, report: Report) -> None:
        run, pull, settings = self.run, self.check.pull, self.config.github
        if not self.review.interrupted:
            self.commented = update_threads(run, self.check, report, self.snapshot, settings.comments)
        shown = replace(report, warnings=tuple(dict.fromkeys((*report.warnings, *run.warnings))))
        if settings.comments.summary and self.check.save_summary(shown, self._packed(verdict, report), self.commented):
            self.commented = {finding.id for finding in report.findings}
        if not self.review.interrupted:
            escalate(run, pull, report, settings)
