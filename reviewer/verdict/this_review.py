"""What one run has learnt, as `settle` takes it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from reviewer.chairman.findings import Finding, Ruling
from reviewer.verdict.decision import Gap, Grounds
from reviewer.verdict.prior import Readings
from reviewer.verdict.reviewed_code import ReviewedCode


@dataclass(frozen=True, slots=True, kw_only=True)
class ThisReview:
    findings: tuple[Finding, ...]
    grounds: Grounds
    rulings: Mapping[str, Ruling] = field(default_factory=dict)  # by the ids that `due_for_ruling` gave
    rechecks: Mapping[str, tuple[Ruling, ...]] = field(default_factory=dict)  # by those of `due_for_recheck`
    validators: int | None = None  # how many different models can rule; None with the validator off
    read_earlier: frozenset[str] = frozenset()  # files that keep their findings, and were not read again
    readings: Readings = field(default_factory=Readings)  # what a later review need not read again
    is_saved: bool = False  # so it has taken in the prior's findings already
    gone: tuple[Finding, ...] = ()  # of a saved review
    code: ReviewedCode = field(default_factory=ReviewedCode)
    unread: frozenset[str] = frozenset()  # paths
    basis: str = ""  # two reviews of one commit with the same basis answer the same question
    interrupted: bool = False
    restricted: bool = False  # GitHub withheld the keys, or write access

    def with_gaps(self, *gaps: Gap) -> "ThisReview":
        """In place of its own."""
        return replace(self, grounds=replace(self.grounds, gaps=gaps))

    def interrupted_by(self, why: str) -> "ThisReview":
        return replace(self.with_gaps(Gap(why), *self.grounds.gaps), interrupted=True)


@dataclass(frozen=True, slots=True)
class NoReview:
    """A run that has not reviewed yet, could not, or only restates the earlier verdict."""

    kind: Literal["pending", "failed", "restated"]
    why: str = ""
