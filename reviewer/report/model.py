"""The result of a review. Field names are the JSON report's."""

from dataclasses import dataclass, field
from typing import Literal

from reviewer.consensus.decision import Decision, Score
from reviewer.consensus.findings import Finding, Waiver
from reviewer.consensus.replies import FileAnalysis, Remark, ReviewerResult
from reviewer.errors import Exit
from reviewer.providers.protocol import Tokens
from reviewer.terms import Outcome

SCHEMA_VERSION = 1


@dataclass(frozen=True, slots=True, kw_only=True)
class FileResult:
    path: str
    old_path: str | None = None
    added: int | None = 0  # None for a binary or an untracked file
    removed: int | None = 0
    status: Literal["planned", "reviewed", "skipped", "failed"]
    reason: str | None = None


@dataclass(frozen=True, slots=True)
class ChunkResult:
    paths: tuple[str, ...]
    bytes: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Spend:
    """What went through one reviewer's model, its rulings included."""

    reviewer: str
    calls: int = 0
    cache_hits: int = 0
    tokens: Tokens = field(default_factory=Tokens)
    cost_usd: float | None = 0.0  # None: the price is unknown


@dataclass(frozen=True, slots=True, kw_only=True)
class Usage:
    calls: int = 0
    cache_hits: int = 0
    tokens: Tokens = field(default_factory=Tokens)
    cost_usd: float | None = 0.0
    reviewers: tuple[Spend, ...] = ()
    pull_request_cost_usd: float | None = None  # over all pushes, where that is known
    cost_to_finish_usd: float | None = None  # the `max_cost_usd` that would do, when the budget ran out


@dataclass(frozen=True, slots=True)
class Counts:
    raised: int = 0  # claims in all replies
    merged: int = 0  # findings once the Chairman has grouped them
    confirmed: int = 0
    filtered: int = 0  # removed by the validator


@dataclass(frozen=True, slots=True, kw_only=True)
class Report:
    schema_version: int = SCHEMA_VERSION
    outcome: Outcome
    gate: Decision
    score: Score | None  # None when no reviewer answered
    bypass: Waiver | None = None
    label: str = ""
    base: str | None = None
    head: str | None = None
    warnings: tuple[str, ...] = ()
    reviewers: tuple[ReviewerResult, ...] = ()
    findings: tuple[Finding, ...] = ()  # worst first
    gone: tuple[Finding, ...] = ()  # in the earlier review of this pull request, and no longer
    counts: Counts = Counts()
    strengths: tuple[Remark, ...] = ()
    recommendations: tuple[Remark, ...] = ()
    files: tuple[FileResult, ...] = ()
    chunks: tuple[ChunkResult, ...] = ()
    file_analyses: tuple[FileAnalysis, ...] = ()
    usage: Usage = Usage()

    @property
    def standing(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.status == "standing")

    @property
    def green(self) -> bool:
        return self.outcome == "bypassed" or self.gate.green

    @property
    def exit_code(self) -> Exit:
        if self.green:
            return Exit.OK
        return Exit.BLOCKED if self.outcome == "blocked" else Exit.INCOMPLETE
