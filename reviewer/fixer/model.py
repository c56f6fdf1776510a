"""What the stages produced. Field names are those of the JSON that `reviewer fix` and `reviewer pipeline` write."""

from dataclasses import dataclass
from typing import Literal

from reviewer.agent.usage import Usage
from reviewer.chairman.findings import Finding
from reviewer.errors import Exit
from reviewer.report.model import Report

SCHEMA_VERSION = 1
EXIT_CODES = {"pass": Exit.OK, "blocked": Exit.BLOCKED, "incomplete": Exit.INCOMPLETE}

Outcome = Literal["pass", "blocked", "incomplete"]


@dataclass(frozen=True, slots=True)
class Verification:
    """One run of the user's command."""

    passed: bool
    status: str  # "passed", "failed with exit code 1", "timed out after 300 s"
    output: str = ""  # its end, redacted


@dataclass(frozen=True, slots=True)
class Answer:
    """The fixer's own word on one finding."""

    id: str
    fixed: bool
    why: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Stage:
    """One agent's invocation."""

    model: str
    steps: int
    stopped: str | None = None  # why it did not finish; its edits were then discarded
    summary: str = ""
    answers: tuple[Answer, ...] = ()
    paths: tuple[str, ...] = ()  # that it changed
    refusals: tuple[str, ...] = ()  # the actions that were not carried out
    verifications: tuple[Verification, ...] = ()  # if it changed anything, the last is of the code as it left it


@dataclass(frozen=True, slots=True, kw_only=True)
class Attempt:
    """One finding in one round."""

    finding: Finding
    claimed_fixed: bool
    why: str
    fresh_review: Literal["reported again", "not reported again", "unknown"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Round:
    fixer: Stage
    attempts: tuple[Attempt, ...]
    review: Report | None  # by a fresh panel; None if the fixer changed nothing


@dataclass(frozen=True, slots=True, kw_only=True)
class Result:
    schema_version: int = SCHEMA_VERSION
    outcome: Outcome  # of the code with the patch
    reason: str
    trigger: str
    warnings: tuple[str, ...] = ()
    writer: Stage | None = None
    review: Report | None = None  # the one that the first fixer was given; None if the writer wrote nothing
    rounds: tuple[Round, ...] = ()
    baseline: Verification | None = None  # of the code without the patch
    verification: Verification | None = None  # of the patch; None if nothing was run on it
    diff: str = ""  # the patch for reading: decoded and redacted
    patch_path: str | None = None
    applied: bool = False
    usage: Usage  # of all stages

    @property
    def reviews(self) -> tuple[Report, ...]:
        return tuple(filter(None, (self.review, *(round_.review for round_ in self.rounds))))

    @property
    def exit_code(self) -> Exit:
        return EXIT_CODES[self.outcome]
