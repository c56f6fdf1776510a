"""The figures. Field names are those of the JSON output."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, get_args

from reviewer.terms import Priority

SCHEMA_VERSION = 1

BlockOutcome = Literal["fixed", "dismissed", "appealed", "bypassed", "merged_regardless", "open", "closed", "other"]
BLOCK_OUTCOMES: tuple[BlockOutcome, ...] = get_args(BlockOutcome)

# `gone` is a finding that never blocked, and that the review of a later push did not repeat.
FindingOutcome = Literal["fixed", "dismissed", "refuted", "gone", "standing"]

UnknownReason = Literal[
    "no_status",
    "foreign_status",
    "unread_statuses",
    "force_push",
    "unreviewed_push",
    "ledger",
    "unnamed_blocks",
    "comment_missing",
    "comment_unverified",
    "earlier_findings",
    "earlier_cost",
    "unknown_price",
]
HIDES_COST: set[UnknownReason] = {"comment_missing", "comment_unverified", "earlier_cost", "unknown_price"}


@dataclass(frozen=True, slots=True, kw_only=True)
class BlockStats:
    id: str
    outcome: BlockOutcome
    priority: Priority | None  # this and the title are None where only a status remembers the block
    title: str | None


@dataclass(frozen=True, slots=True, kw_only=True)
class FindingStats:
    id: str
    reviewers: tuple[str, ...]
    blocked: bool
    outcome: FindingOutcome


@dataclass(frozen=True, slots=True, kw_only=True)
class PullStats:
    repository: str
    number: int
    state: Literal["open", "merged", "closed"]
    opened_at: str
    result: Literal["pass", "blocked", "incomplete", "skipped", "none"]  # of its last commit
    reviewed: bool
    blocked: bool
    would_block: bool  # only ever in advisory mode
    bypassed: bool
    blocks: tuple[BlockStats, ...]
    findings: tuple[FindingStats, ...]
    cost_usd: float | None  # the part that is known
    cost_is_whole: bool
    seconds_to_verdict: tuple[int, ...]  # for each commit
    unknown: tuple[UnknownReason, ...]

    @property
    def name(self) -> str:
        return f"{self.repository}#{self.number}"


@dataclass(frozen=True, slots=True, kw_only=True)
class Spread:
    count: int
    median: float
    p90: float
    max: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Totals:
    pull_requests: int
    reviewed: int
    blocked: int
    would_block: int
    incomplete: int
    skipped: int
    bypassed: int
    blocks: Mapping[BlockOutcome, int]
    cost_usd: float | None
    cost_is_whole: bool
    cost_usd_per_pull_request: Spread | None
    seconds_to_verdict: Spread | None


@dataclass(frozen=True, slots=True, kw_only=True)
class ReviewerStats:
    name: str
    findings: int
    alone: int  # that no other reviewer reported
    blocked: int
    fixed: int
    dismissed: int
    refuted: int
    gone: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Unknown:
    reason: UnknownReason
    text: str
    pull_requests: tuple[str, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Stats:
    schema_version: int = SCHEMA_VERSION
    since: str | None
    totals: Totals
    repositories: Mapping[str, Totals]
    weeks: Mapping[str, Totals]  # by their Mondays
    reviewers: tuple[ReviewerStats, ...]
    unknown: tuple[Unknown, ...]
    pull_requests: tuple[PullStats, ...]
