"""Setting the required status from `settle`, while other runs may be setting it too.

GitHub has no way to set a status only if it is unchanged. So every run reads the list again after it has posted,
and settles again if another run got in between. Whichever posts last has then seen all that came before.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from reviewer.action.comments import optional
from reviewer.action.run import Run
from reviewer.config.settings import Config, Gate
from reviewer.github.client import GitHubError
from reviewer.github.memory.history import is_ahead
from reviewer.github.memory.status_state import StatusState, condense, short_hash
from reviewer.github.memory.store import Memory
from reviewer.github.pull import PullRequest
from reviewer.github.statuses import Status
from reviewer.ledger.chain import LedgerError
from reviewer.report import wording
from reviewer.verdict.overrides import Overrides
from reviewer.verdict.prior import BlockRef
from reviewer.verdict.settle import Verdict, settle
from reviewer.verdict.this_review import NoReview, ThisReview

ROUNDS = 4
RESTATED = NoReview("restated", "Incomplete, not reviewed: comment /review to start the review")


class Check:
    """The status of one pull request's head."""

    def __init__(self, run: Run, pull: PullRequest, before: str = "") -> None:
        self.pull = pull
        self.memory = Memory(run.client, pull, before, run.warn)
        self.statuses = self.memory.statuses
        self.overrides = Overrides()
        self._run = run
        self._has_read_ledger = False

    def read_overrides(self) -> None:
        try:
            self.overrides = self._run.ledger.overrides(self.pull.number, self.pull.head)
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

    def settle(self, review: ThisReview | NoReview, gate: Gate | None = None) -> Verdict:
        prior = self.memory.prior() if isinstance(review, ThisReview) else self.memory.status_prior()
        return settle(review, prior, self.overrides, gate or Gate())

    def inherited(self) -> tuple[Verdict, Status]:
        """The head's verdict for use elsewhere, where a running review or another pull request is of no account."""
        prior = replace(self.memory.status_prior(), is_running=False, rival=None)
        verdict = settle(RESTATED, prior, self.overrides, Gate())
        return verdict, self.status(verdict, RESTATED.why)

    def announce(self, run: NoReview, description: str, *, blindly: bool = False) -> Status:
        return self.publish(lambda: self.status(self.settle(run), description), blindly=blindly)

    def restate(self) -> Status:
        """Brings the status and the summary comment in line with the bypass, or with its end."""
        status = self.announce(RESTATED, RESTATED.why)
        with optional(self._run, "The summary comment was not updated."):
            self.memory.read_comment()
            if report := self.memory.report:
                self.memory.save_comment(report.with_bypass(self.overrides.bypass))
        return status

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

    def status(self, verdict: Verdict, description: str, *, basis: str = "", packed: str = "") -> Status:
        """`description` is of this run's own conclusion, and `packed` is the state for the summary comment."""
        pull, last, bypass = self.pull, self.statuses.head.last, verdict.bypass
        blocking = (BlockRef.of(finding, pull.head) for finding in verdict.findings if finding.blocking)
        stored = StatusState(
            pull=pull.number,
            base=short_hash(pull.base),
            kind=verdict.kind,
            blocking=condense([*verdict.held, *blocking]),  # those held first, since nothing else remembers them
            score=verdict.score.value if verdict.score else None,
            basis=basis,
            seal=packed and short_hash(packed),
            before=self.statuses.head.before if verdict.kind in ("pending", "failed") else "",
        )
        if verdict.earlier and last and verdict.kind != "restated":
            stored = last.status.stored  # so that it is the last word again, after this run's `pending`
        if verdict.rival:
            description = (
                f"#{verdict.rival} has the same commit and has not passed. Settle it, or close it and comment /review"
            )
        elif bypass:
            description = f"{wording.bypass(bypass)}: {bypass.reason}"
        elif verdict.earlier:
            description = verdict.earlier.description
        elif verdict.kind == "restated" and verdict.state == "pending":
            description = "Waiting for the review"
        until = (bypass and bypass.until) or ""
        return Status(verdict.state, description, replace(stored, records=self.overrides.records, until=until))


def basis_of(merge_base: str | None, config: Config) -> str:
    unrelated = {"budget", "github", "pipeline"}
    return short_hash(f"{merge_base} {config.model_dump_json(exclude=unrelated, exclude_defaults=True)}")
