"""What came of one pull request, its blocks and its findings."""

from collections.abc import Iterator, Mapping
from datetime import timedelta
from functools import reduce
from typing import Literal

from reviewer.chairman.findings import Finding
from reviewer.github.memory.comment_state import SHORTENED, CommentState
from reviewer.github.memory.recap import CONFIG_BLOCK, Blocked, BlockState, Recap
from reviewer.github.survey.history import PullHistory
from reviewer.report import wording
from reviewer.stats.model import (
    HIDES_COST,
    BlockOutcome,
    BlockStats,
    FindingOutcome,
    FindingStats,
    PullStats,
    UnknownReason,
)
from reviewer.verdict.prior import OVERFLOW

COMMENT_DELAY = timedelta(minutes=10)  # a run writes its comment within this time of its status

_RESULTS: dict[str, Literal["pass", "blocked", "incomplete", "skipped"]] = {
    "pass": "pass",
    "blocked": "blocked",
    "incomplete": "incomplete",
    "tolerated": "incomplete",
    "failed": "incomplete",
    "skipped": "skipped",
}
_STILL_STANDING: dict[str, BlockOutcome] = {"merged": "merged_regardless", "open": "open", "closed": "closed"}


def pull_stats(repository: str, history: PullHistory) -> PullStats:
    return _Pull(history).stats(repository)


class _Pull:
    def __init__(self, history: PullHistory) -> None:
        self.history = history
        self.commits = list(history.in_order())
        self.head = history.commits.get(history.listed.head)
        self.recap = reduce(lambda so_far, commit: so_far.then(commit.recap, "fixed"), self.commits, Recap())
        self.is_bypassed = bool(self.head and self.head.last.until)
        self.state = history.state
        self.findings = {finding.id: finding for finding in _findings(self.state)}
        self.gone = {finding.id for finding in self.state.report.gone} if self.state and self.state.report else set()
        self.dismissals = {r.finding_id: position for position, r in enumerate(history.records) if r.finding_id}
        # The ledger remembers a dismissed finding after the comment has dropped it.
        recorded = {r.finding_id: r.finding for r in history.records if r.finding_id and r.finding}
        self.reviewers = {name: each.reviewers for name, each in (recorded | self.findings).items() if each.reviewers}
        self.described = {name: likeness.as_finding(name) for name, likeness in recorded.items()} | self.findings
        self.won = {each.id for commit in self.commits for each in commit.last.appeals if each.state == "won"}

    def stats(self, repository: str) -> PullStats:
        listed = self.history.listed
        outcomes = {name: self._block_outcome(name, state) for name, state in self._blocks().items()}
        unknown = tuple(self._unknown(outcomes))
        is_whole = self.state is not None and not HIDES_COST.intersection(unknown)
        spent = self.state.spent_usd if self.state else 0.0
        return PullStats(
            repository=repository,
            number=listed.number,
            state=listed.state,
            opened_at=f"{listed.opened_at:%Y-%m-%dT%H:%M:%SZ}",
            result=_RESULTS.get(self.head.recap.result if self.head else "", "none"),
            reviewed=self.recap.is_reviewed,
            blocked=self.recap.blocked is Blocked.FOR_REAL,
            would_block=self.recap.blocked is Blocked.IN_ADVISORY_MODE,
            bypassed=self.is_bypassed,
            blocks=tuple(self._block(name, outcome) for name, outcome in outcomes.items()),
            findings=tuple(
                FindingStats(
                    id=name,
                    reviewers=reviewers,
                    blocked=name in outcomes,
                    outcome=self._finding_outcome(self.described[name], outcomes.get(name)),
                )
                for name, reviewers in self.reviewers.items()
            ),
            cost_usd=round(spent, 6) if spent or is_whole else None,
            cost_is_whole=is_whole,
            seconds_to_verdict=tuple(each.recap.seconds for each in self.commits if each.recap.seconds is not None),
            unknown=unknown,
        )

    def _blocks(self) -> dict[str, BlockState]:
        """A status has room for a few blocks, and the comment names the rest."""
        blocks = dict(self.recap.blocks)
        for name, finding in self.findings.items():
            if finding.blocking or finding.fix:
                blocks.setdefault(name, "fixed" if finding.fix else blocks.get(OVERFLOW, "standing"))
        if len(blocks) > len(self.recap.blocks) and self.state and not self.state.overflow:
            blocks.pop(OVERFLOW, None)
        return blocks

    def _block_outcome(self, name: str, state: BlockState) -> BlockOutcome:
        # A block that a verdict upheld in knowledge of its dismissal has come back since.
        if name in self.dismissals and (state != "standing" or self.dismissals[name] >= self.recap.records):
            return "dismissed"
        if state == "standing":
            return "bypassed" if self.is_bypassed else _STILL_STANDING[self.history.listed.state]
        if name in self.won:
            return "appealed"
        is_still_reported = name in self.findings and name not in self.gone and not self.findings[name].fix
        return "fixed" if state == "fixed" and not is_still_reported else "other"

    def _block(self, name: str, outcome: BlockOutcome) -> BlockStats:
        if finding := self.described.get(name):
            return BlockStats(id=name, outcome=outcome, priority=finding.priority, title=wording.title(finding))
        return BlockStats(id=name, outcome=outcome, priority=None, title=None)

    def _finding_outcome(self, finding: Finding, as_block: BlockOutcome | None) -> FindingOutcome:
        if as_block == "dismissed" or (as_block is None and finding.id in self.dismissals):
            return "dismissed"
        if as_block == "fixed":
            return "fixed"
        if as_block == "appealed" or finding.status == "refuted":
            return "refuted"
        return "gone" if finding.id in self.gone else "standing"

    def _unknown(self, blocks: Mapping[str, BlockOutcome]) -> Iterator[UnknownReason]:
        history, summary, report = self.history, self.history.listed.summary, self.state and self.state.report
        sealed = [commit.at for commit in self.commits if commit.recap.seal and commit.recap.result != "skipped"]
        # A comment holds the last review, and what that found gone.
        named = (blocks.keys() | self.dismissals.keys()) - {CONFIG_BLOCK, OVERFLOW}
        has_all = report and SHORTENED not in report.warnings and len(sealed) <= 2 and named <= self.reviewers.keys()
        is_standing = any(outcome in (*_STILL_STANDING.values(), "bypassed") for outcome in blocks.values())
        is_unpriced = self.state and (self.state.has_unpriced_calls or (report and report.usage.cost_usd is None))
        doubts: dict[UnknownReason, object] = {
            "no_status": not (self.commits or history.strangers),
            "foreign_status": history.strangers,
            "unread_statuses": history.unread,
            "force_push": history.listed.was_force_pushed and self.commits,
            "unreviewed_push": is_standing and not (self.head and self.head.recap.is_reviewed),
            "ledger": any(commit.last.records > len(history.records) for commit in self.commits),
            "unnamed_blocks": OVERFLOW in blocks,
            "comment_missing": sealed and not summary,
            "comment_unverified": summary and not self.state,
            "earlier_findings": self.state and not has_all,
            "earlier_cost": self.state and summary and sealed and min(sealed) + COMMENT_DELAY < summary.created_at,
            "unknown_price": is_unpriced,
        }
        return (reason for reason, applies in doubts.items() if applies)


def _findings(state: CommentState | None) -> tuple[Finding, ...]:
    if state is None:
        return ()
    return (*state.others, *((*state.report.gone, *state.report.findings) if state.report else ()))
