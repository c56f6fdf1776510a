"""What the gate is given beside the findings, and what it decides."""

from dataclasses import dataclass
from typing import Literal

from reviewer.errors import Exit
from reviewer.terms import Tier
from reviewer.verdict.prior import Result


@dataclass(frozen=True, slots=True)
class Score:
    value: float
    tier: Tier
    minority_protection: bool


@dataclass(frozen=True, slots=True)
class Block:
    rule: Literal["score", "p0", "p1", "invalid_config", "earlier_block"]
    text: str
    findings: tuple[str, ...] = ()  # ids


@dataclass(frozen=True, slots=True)
class Gap:
    """A reason why the review is not complete."""

    text: str
    outage: bool = False  # nothing but time-outs, rate limits and server errors caused it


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
    green: bool  # a pass, or an outage under `on_incomplete: warn`
    mode: Literal["findings", "score"]
    score: float | None  # the one that the gate used
    escalate: bool = False
    blocks: tuple[Block, ...] = ()
    gaps: tuple[Gap, ...] = ()
    notes: tuple[str, ...] = ()  # what a reader might otherwise take for a mistake
    grounds: Grounds

    @property
    def result(self) -> Result:
        return "tolerated" if self.outcome == "incomplete" and self.green else self.outcome

    def exit_code(self, *, bypassed: bool) -> Exit:
        if bypassed or self.green:
            return Exit.OK
        return Exit.BLOCKED if self.outcome == "blocked" else Exit.INCOMPLETE
