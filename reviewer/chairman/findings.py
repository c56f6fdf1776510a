"""Findings, from one reviewer's claim to the group that the report shows. Field names are the JSON report's."""

from dataclasses import dataclass
from typing import Literal

from reviewer.terms import Lens, Priority


@dataclass(frozen=True, slots=True, kw_only=True)
class Claim:
    """One finding as one reviewer reported it."""

    reviewer: str
    description: str
    path: str | None = None
    line: int | None = None
    end_line: int | None = None
    category: Lens = "correctness"
    priority: Priority = "P2"
    severity: float = 5.0
    confidence: float = 5.0
    title: str = ""
    impact: str = ""
    quote: str = ""
    remediation: str = ""
    suggestion: str | None = None
    preexisting: bool = False
    regression: bool = False  # something that worked before the change now fails
    lone_lens: Lens | None = None  # the reviewer's lens, where it has only one
    chunk: int = 0
    unplaced_path: str | None = None  # as written, where it fits no one file; `path` is then None


@dataclass(frozen=True, slots=True, kw_only=True)
class Ruling:
    ruling: Literal["confirmed", "refuted", "unsure", "unavailable"]
    reason: str = ""
    quote: str = ""
    validator: str | None = None
    outage: bool = False  # for `unavailable`: only outages stood in the way


@dataclass(frozen=True, slots=True, kw_only=True)
class Waiver:
    """A person's decision to set a finding, or the whole verdict, aside."""

    who: str
    reason: str
    at: str  # ISO 8601, UTC
    until: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    """The claims that are one issue. Place and words are the leading claim's, which is `sources[0]`."""

    id: str
    fingerprint: str
    path: str | None
    line: int | None
    end_line: int | None = None
    unplaced_path: str | None = None
    category: Lens
    priority: Priority
    title: str
    description: str
    impact: str = ""
    quote: str = ""
    remediation: str = ""
    suggestion: str | None = None
    regression: bool = False  # a source that counts says so
    agreement: int
    dispatched: int
    sources: tuple[Claim, ...]
    did_not_identify: tuple[str, ...] = ()
    unavailable: tuple[str, ...] = ()
    status: Literal["standing", "refuted", "dismissed", "outside_change"] = "standing"
    blocking: bool = False
    ruling: Ruling | None = None
    dismissal: Waiver | None = None
    # Against the earlier review of the same pull request. `unrepeated`: no reviewer said it this time.
    recurrence: Literal["new", "repeated", "unrepeated"] = "new"
    carried: bool = False  # it blocked before and its file is unchanged, so the earlier evidence still counts
    file_digest: str | None = None

    @property
    def reviewers(self) -> tuple[str, ...]:
        return tuple(sorted({source.reviewer for source in self.sources}))

    @property
    def disputed(self) -> bool:
        return self.status == "standing" and self.ruling is not None and self.ruling.ruling == "refuted"

    @property
    def needs_judgment(self) -> bool:
        return self.status == "standing" and self.priority <= "P1" and not self.blocking
