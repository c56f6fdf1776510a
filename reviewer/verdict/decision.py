"""What the gate is given beside the findings, and what it decides."""

from dataclasses import dataclass
from typing import Literal

from reviewer.errors import Exit
from reviewer.terms import Tier
from reviewer.verdict.prior import Result

Rule = Literal["score", "p0", "p1", "p2", "regression", "invalid_config", "earlier_block"]


@dataclass(frozen=True, slots=True)
class Score:
    value: float
    tier: Tier
    minority_protection: bool


@dataclass(frozen=True, slots=True)
class Block:
    rule: Rule
    text: str
    findings: tuple[str, ...] = ()  # ids
    entries: tuple[str, ...] = ()  # of `gate.paths`, where the rule comes from there


@dataclass(frozen=True, slots=True)
class Gap:
    """A reason why the review is not complete."""

    text: str
    outage: bool = False  # nothing but time-outs, rate limits and server errors caused it
    skipped: bool = False  # the config says that this change needs no review


@dataclass(frozen=True, slots=True, kw_only=True)
class Grounds:
    """All that the gate needs beside findings and config, so that it can decide again without a model."""

    dispatched: int
    answered: bool = True  # at least one reviewer did
    gaps: tuple[Gap, ...] = ()
    holds: tuple[Block, ...] = ()  # blocks that no finding of this review stands behind


@dataclass(frozen=True, slots=True, kw_only=True)
class Decision:
    outcome: Literal["pass", "blocked", "incomplete"]
    reason: str  # one sentence
    green: bool  # a pass, a skipped review, or an outage under `on_incomplete: warn`
    advisory: bool = False  # `gate.enforce` is off, so the check is green whatever the outcome
    mode: Literal["findings", "score"]
    score: float | None  # the one that the gate used
    escalate: bool = False
    blocks: tuple[Block, ...] = ()
    gaps: tuple[Gap, ...] = ()
    notes: tuple[str, ...] = ()  # what a reader might otherwise take for a mistake
    grounds: Grounds

    @property
    def result(self) -> Result:
        if self.outcome == "incomplete" and self.green:
            return "skipped" if any(gap.skipped for gap in self.gaps) else "tolerated"
        return self.outcome

    def exit_code(self, *, bypassed: bool) -> Exit:
        if bypassed or self.green or self.advisory:
            return Exit.OK
        return Exit.BLOCKED if self.outcome == "blocked" else Exit.INCOMPLETE
