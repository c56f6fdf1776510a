"""The result of an evaluation. Field names are those of its JSON."""

from dataclasses import dataclass
from typing import Literal

from reviewer.agent.usage import Usage
from reviewer.evaluation.intervals import Estimate
from reviewer.terms import Outcome, Priority

SCHEMA_VERSION = 1


@dataclass(frozen=True, slots=True, kw_only=True)
class Accuracy:
    cases: int
    bugs: int
    shown: int  # findings
    found: int  # bugs; a second finding of one bug adds nothing
    precision: Estimate | None
    recall: Estimate | None
    f1: Estimate | None


@dataclass(frozen=True, slots=True, kw_only=True)
class BlockRate:
    cases: int
    blocked: int
    share: Estimate | None


@dataclass(frozen=True, slots=True, kw_only=True)
class JudgedFinding:
    path: str | None
    line: int | None
    priority: Priority
    title: str
    description: str
    reviewers: tuple[str, ...]
    status: str
    blocking: bool
    bug: int | None  # an index into the case's bugs


@dataclass(frozen=True, slots=True, kw_only=True)
class CaseResult:
    name: str
    problem: str | None  # why it is left out of the panel's figures
    outcome: Outcome | None
    bugs: int
    missed: tuple[int, ...]  # by the standing findings; empty for a case that is left out
    findings: tuple[JudgedFinding, ...]
    seconds: float
    lookups: int  # by the reviewers
    lookup_bytes: int  # of their results


@dataclass(frozen=True, slots=True, kw_only=True)
class PanelResult:
    config: str
    reviewers: dict[str, Accuracy]
    union: Accuracy
    agreement: dict[int, Accuracy]  # at least so many reviewers, before the validator
    validated: Accuracy | None  # None where the validator is off
    blocking: Accuracy
    buggy: BlockRate
    clean: BlockRate
    usage: Usage
    # Of one review. Both are None where replies came from the cache, which costs nothing and takes no time.
    cost_per_case_usd: float | None
    seconds_per_case: Estimate | None
    cases: tuple[CaseResult, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Contest:
    """On how many cases each of two configs did better than the other."""

    first: int
    second: int
    p_value: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Comparison:
    cases: int  # that both completed
    findings: Contest  # fewer missed bugs and other standing findings
    verdicts: Contest  # blocked a buggy change, or passed a clean one


@dataclass(frozen=True, slots=True, kw_only=True)
class Judge:
    method: Literal["place_and_text", "model"]
    model: str | None = None
    usage: Usage | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Evaluation:
    schema_version: int = SCHEMA_VERSION
    complete: bool  # no case is left out
    origins: dict[str, int]  # how many cases state each origin
    judge: Judge
    panels: tuple[PanelResult, ...]
    comparison: Comparison | None
