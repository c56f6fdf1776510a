"""The result of a review. Field names are the JSON report's."""

from dataclasses import dataclass, field

from reviewer.agent.usage import Usage
from reviewer.chairman.findings import Finding, Waiver
from reviewer.chairman.replies import FileAnalysis, Remark, ReviewerResult
from reviewer.errors import Exit
from reviewer.plan.model import ChunkResult, FileResult
from reviewer.terms import Outcome
from reviewer.verdict.decision import Decision, Score

SCHEMA_VERSION = 1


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
    usage: Usage = field(default_factory=Usage)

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
