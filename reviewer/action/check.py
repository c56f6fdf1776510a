"""Setting the required status from `settle`, while other runs may be setting it too.

GitHub has no way to set a status only if it is unchanged. So every run reads the list again after it has posted,
and settles again if another run got in between. Whichever posts last has then seen all that came before.
"""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from reviewer.action.comments import optional
from reviewer.action.run import Run
from reviewer.action.settings import gate_on_branch
from reviewer.config.settings import Config, Gate
from reviewer.github.client import GitHubError
from reviewer.github.memory.history import is_ahead
from reviewer.github.memory.status_state import StatusState, condense, short_hash
from reviewer.github.memory.store import Memory
from reviewer.github.pull import PullRequest, final_target
from reviewer.github.replies import list_own_comments
from reviewer.github.statuses import Status
from reviewer.ledger.chain import LedgerError
from reviewer.report.headline import describe
from reviewer.report.model import Report
from reviewer.verdict.overrides import Overrides
from reviewer.verdict.prior import AppealRef, BlockRef, Prior
from reviewer.verdict.settle import Verdict, settle
from reviewer.verdict.this_review import NoReview, ThisReview

ROUNDS = 4
RESTATED = NoReview("restated", "This commit has no review.")


class Check:
    """The status of one pull request's head."""

    def __init__(self, run: Run, pull: PullRequest, before: str = "") -> None:
        self.pull = pull
        self.memory = Memory(run.client, pull, before, run.warn)
        self.statuses = self.memory.statuses
        self.overrides = Overrides()
        self.gate: Gate | None = None  # until the config is known, the gate is enforced
        self.appeal: AppealRef | None = None  # this run's
        self._run = run
        self._has_read_ledger = False

    def read_overrides(self) -> None:
        try:
            self.overrides = self._run.ledger.overrides(self.pull.number, self.pull.head, author=self.pull.author)
        except LedgerError as error:
            self.overrides = Overrides()
            self._run.warn(f"No bypass or dismissal counts. {error}")
        self._has_read_ledger = True

    def read_statuses(self) -> None:
        self.statuses.read()
        if self.statuses.head.records > self.overrides.records:
            self._run.ledger.refresh()
            self.read_overrides()

    def read(self) -> "Check":
        self.read_overrides()
        self.read_statuses()
        return self

    def may_be_bypassed(self) -> bool:
        """The ledger is out of reach, and the last status shows a bypass that has not run out."""
        if not self._has_read_ledger:
            with suppress(GitHubError):
                self.read_statuses()
        return not self._has_read_ledger and is_ahead(self.statuses.head.bypassed_until)

    def require_permission(self) -> None:
        if self.statuses.denial:
            raise self.statuses.denial

    def read_gate(self) -> "Check":
        self.gate = gate_on_branch(self._run, final_target(self._run.client, self.pull))
        return self

    def prior(self, *, whole: bool) -> Prior:
        prior = self.memory.prior() if whole else self.memory.status_prior()
        return replace(prior, appeals={**prior.appeals, self.appeal.id: self.appeal}) if self.appeal else prior

    def settle(self, review: ThisReview | NoReview) -> Verdict:
        return settle(review, self.prior(whole=isinstance(review, ThisReview)), self.overrides, self.gate or Gate())

    def inherited(self) -> tuple[Verdict, Status]:
        """The head's verdict for use elsewhere, where a running review or another pull request is of no account."""
        prior = replace(self.prior(whole=False), is_running=False, rival=None)
        verdict = settle(RESTATED, prior, self.overrides, Gate())
        if verdict.state != "success":  # only then can the config matter
            verdict = settle(RESTATED, prior, self.overrides, self.read_gate().gate or Gate())
        return verdict, self.status(verdict)

    def announce(self, run: NoReview, description: str = "", *, blindly: bool = False) -> Status:
        return self.publish(lambda: self.status(self.settle(run), description), blindly=blindly)

    def restate(self) -> Status:
        """Brings the status and the summary comment in line with a bypass, with its end, or with enforcement."""
        status = self.announce(RESTATED)
        with optional(self._run, "The summary comment was not updated."):
            self.memory.read_comment()
            if report := self.memory.report:
                report = replace(report, gate=replace(report.gate, advisory=status.stored.advisory))
                self.save_summary(report.with_bypass(self.settle(RESTATED).bypass))
        return status

    def save_summary(self, report: Report, packed: str | None = None, commented: Collection[str] | None = None) -> bool:
        """`commented` are the findings that have an inline comment, if the caller knows."""
        with optional(self._run, "The summary comment was not updated."):
            self.memory.save_comment(report, packed, self._commented() if commented is None else commented)
            return True
        return False

    def _commented(self) -> set[str]:
        with suppress(GitHubError, LookupError, TypeError):
            return {
                each.finding for each in list_own_comments(self._run.client, self.pull.number, self.statuses.author)
            }
        return set()

    def publish(self, settled: Callable[[], Status], *, blindly: bool = False) -> Status:
        """`blindly` posts before reading. Bad news gets out even if reading fails."""
        if not blindly or self.overrides.bypass:
            try:
                self.read_statuses()
            except GitHubError:
                if settled().state == "success":
                    raise
        posted = None
        for _ in range(ROUNDS):
            status = settled()
            if status == posted or self.statuses.denial:
                break
            self.statuses.post(posted := status, self._run.url)
            self.read_statuses()
        return status

    def status(self, verdict: Verdict, description: str = "", *, basis: str = "", packed: str = "") -> Status:
        """`description` is of this run's own conclusion, and `packed` is the state for the summary comment."""
        pull, last = self.pull, self.statuses.head.last
        appeals = self.prior(whole=False).appeals
        stored = StatusState(
            pull=pull.number,
            base=short_hash(pull.base),
            kind=verdict.kind,
            blocking=condense([*_blocks(verdict, appeals, pull.head)]),
            score=verdict.score.value if verdict.score else None,
            basis=basis,
            seal=packed and short_hash(packed),
            before=self.statuses.head.before if verdict.kind in ("pending", "failed") else "",
        )
        if verdict.earlier and last:
            is_apt = last.status.stored.advisory == verdict.is_advisory_green
            description = verdict.earlier.description if is_apt else ""
            if verdict.kind != "restated":
                # It is the last word again after this run's `pending`, but must not forget what has been fixed since.
                stored = replace(
                    last.status.stored, blocking=condense([*stored.blocking, *last.status.stored.blocking])
                )
        stored = replace(
            stored,
            records=self.overrides.records,
            until=(verdict.bypass and verdict.bypass.until) or "",
            advisory=verdict.is_advisory_green,
            appeals=tuple(appeals.values()),
        )
        return Status(verdict.state, describe(verdict, description), stored)


def _blocks(verdict: Verdict, appeals: Mapping[str, AppealRef], commit: str) -> Iterator[BlockRef]:
    """Those that stand, and those that could return. References come first, since nothing else remembers them."""
    yield from verdict.references
    for finding in (*verdict.findings, *verdict.gone):
        if finding.blocking or finding.fix:
            yield BlockRef.of(finding, commit)
        elif finding.history and finding.status == "refuted" and finding.id in appeals:
            yield BlockRef.of(finding, commit)._replace(fix=appeals[finding.id].code)


def basis_of(merge_base: str | None, config: Config) -> str:
    return short_hash(f"{merge_base} {config.for_review()}")
