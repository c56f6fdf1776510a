"""The result of a review. Field names are the JSON report's."""

from dataclasses import dataclass, field, replace
from typing import Any

from reviewer.agent.usage import Usage
from reviewer.chairman.findings import Finding, Waiver
from reviewer.chairman.replies import FileAnalysis, Remark, ReviewerResult
from reviewer.config.settings import Gate
from reviewer.errors import Exit
from reviewer.plan.model import ChunkResult, FileResult
from reviewer.terms import Outcome
from reviewer.verdict.decision import Decision, Score
from reviewer.verdict.overrides import Overrides, SetAside
from reviewer.verdict.prior import Prior
from reviewer.verdict.settle import Verdict, settle
from reviewer.verdict.this_review import NoReview, ThisReview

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
    set_aside: tuple[SetAside, ...] = ()  # dismissals, and appeals that were won
    label: str = ""
    base: str | None = None
    head: str | None = None
    extends: tuple[str, ...] = ()  # shared config files, nearest first, as OWNER/REPO/PATH@COMMIT
    warnings: tuple[str, ...] = ()
    reviewers: tuple[ReviewerResult, ...] = ()
    findings: tuple[Finding, ...] = ()  # worst first
    gone: tuple[Finding, ...] = ()  # those of the last review that this one lacks, and every block that was fixed
    counts: Counts = Counts()
    strengths: tuple[Remark, ...] = ()
    recommendations: tuple[Remark, ...] = ()
    files: tuple[FileResult, ...] = ()
    untracked: int = 0  # how many of `files` went unreviewed because git does not track them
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
        return self.gate.exit_code(bypassed=self.outcome == "bypassed")

    @classmethod
    def of(cls, verdict: Verdict, **details: Any) -> "Report":
        return cls(outcome=verdict.outcome, gate=verdict.decision, score=verdict.score, **details).with_verdict(verdict)

    @classmethod
    def unreviewed(cls, why: str, head: str | None) -> "Report":
        return cls.of(settle(NoReview("failed", why), Prior(), Overrides(), Gate()), head=head)

    def with_verdict(self, verdict: Verdict) -> "Report":
        return replace(
            self.with_bypass(verdict.bypass),
            outcome=verdict.outcome,
            gate=verdict.decision,
            score=verdict.score,
            findings=verdict.findings,
            gone=verdict.gone,
            set_aside=verdict.set_aside,
        )

    def with_bypass(self, bypass: Waiver | None) -> "Report":
        """The gate's own decision stays in the report, so None brings the true outcome back."""
        return replace(self, bypass=bypass, outcome="bypassed" if bypass else self.gate.outcome)

    def as_review(self) -> ThisReview:
        """For settling it again, with no model."""
        return ThisReview(findings=self.findings, gone=self.gone, grounds=self.gate.grounds, is_saved=True)

    def settled(self, overrides: Overrides, gate: Gate) -> "Report":
        return self.with_verdict(settle(self.as_review(), Prior(), overrides, gate))
