"""What the reviewers said, and what the Chairman selects from it beside findings."""

from dataclasses import dataclass
from typing import Literal

from reviewer.chairman.findings import Claim
from reviewer.terms import Lens, ReviewerVerdict

ANALYSIS_FIELDS = ("role", "changes", "data_flow", "design_decisions", "side_effects")


@dataclass(frozen=True, slots=True, kw_only=True)
class FileAnalysis:
    path: str
    reviewer: str | None  # None: none given
    role: str = ""
    changes: str = ""
    data_flow: str = ""
    design_decisions: str = ""
    side_effects: str = ""


@dataclass(frozen=True, slots=True, order=True)
class Lookup:
    """One call of a read-only tool."""

    tool: str
    arguments: str  # masked
    bytes: int = 0  # of the result
    failed: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Reply:
    """One reviewer's answer to one chunk, or to a part of it."""

    reviewer: str
    chunk: int = 0
    claims: tuple[Claim, ...] = ()
    summary: str = ""
    strengths: tuple[str, ...] = ()
    recommendations: tuple[str, ...] = ()
    verdict: ReviewerVerdict | None = None
    verdict_reason: str = ""
    file_analyses: tuple[FileAnalysis, ...] = ()
    spec_without_whole_change: bool = False  # so it cannot know that a criterion is met nowhere
    lookups: tuple[Lookup, ...] = ()


@dataclass(frozen=True, slots=True)
class Failure:
    """Why a reviewer has not answered a chunk. Replies to its other parts still count as findings."""

    reviewer: str
    chunk: int
    reason: str
    outage: bool = False
    needs_setup: bool = False  # no retry will mend it: a key, a quota or a model id
    lookups: tuple[Lookup, ...] = ()  # made before it failed


@dataclass(frozen=True, slots=True)
class PanelMember:
    name: str
    provider: str  # "static" for the built-in reviewer
    model: str | None
    lenses: tuple[Lens, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Replies:
    """Everything that the panel gave back. A member has answered each chunk for which it has no failure."""

    members: tuple[PanelMember, ...]
    chunks: tuple[tuple[str, ...], ...]  # the paths in each
    received: tuple[Reply, ...] = ()
    failures: tuple[Failure, ...] = ()
    shown: frozenset[str] = frozenset()  # files that were sent as surrounding code


@dataclass(frozen=True, slots=True)
class ChunkVerdict:
    chunk: int
    verdict: ReviewerVerdict | None
    reason: str
    summary: str


@dataclass(frozen=True, slots=True, kw_only=True)
class ReviewerResult:
    name: str
    provider: str
    model: str | None
    lenses: tuple[Lens, ...]
    status: Literal["ok", "partial", "unavailable"]
    reason: str | None = None  # why it is not ok
    needs_setup: bool = False  # no retry will mend that
    verdict: ReviewerVerdict | None = None  # its gravest
    verdict_reason: str | None = None
    verdicts: tuple[ChunkVerdict, ...] = ()
    lookups: tuple[Lookup, ...] = ()


@dataclass(frozen=True, slots=True)
class Remark:
    """A strength or a recommendation, in a reviewer's own words."""

    text: str
    reviewers: tuple[str, ...]
