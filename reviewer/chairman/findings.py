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
    by_author: bool = False  # of the pull request


@dataclass(frozen=True, slots=True, kw_only=True)
class BlockHistory:
    """What it takes to tell later whether a blocking finding was fixed."""

    commit: str  # the first that it blocked
    code: str  # a digest of the code that it quotes
    judged: str  # a digest of the last diff for which a model upheld it
    recheck: Ruling | None = None  # why the last push did not end it


@dataclass(frozen=True, slots=True, kw_only=True)
class Fix:
    """Why a block has ended."""

    commit: str
    reason: str
    rulings: tuple[Ruling, ...] = ()
    code: tuple[str, ...] = ()  # digests of the code that they quote; the block returns if it goes


@dataclass(frozen=True, slots=True, kw_only=True)
class Appeal:
    by: Waiver  # with the argument as its reason
    won: bool
    rulings: tuple[Ruling, ...] = ()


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
    carried: bool = False  # it blocked before and nothing has ended that, so the earlier evidence still counts
    file_digest: str | None = None
    gate_paths: tuple[str, ...] = ()  # whose entries in `gate.paths` apply
    history: BlockHistory | None = None
    fix: Fix | None = None
    appeal: Appeal | None = None

    @classmethod
    def rebuilt(cls, name: str, *sources: Claim, file_digest: str | None = None) -> "Finding":
        """From the little that a store has kept of it."""
        shared = {key: getattr(sources[0], key) for key in cls.__dataclass_fields__.keys() & Claim.__dataclass_fields__}
        return cls(
            id=name, fingerprint="", agreement=1, dispatched=1, sources=sources, file_digest=file_digest, **shared
        )

    @property
    def reviewers(self) -> tuple[str, ...]:
        return tuple(sorted({source.reviewer for source in self.sources}))

    @property
    def disputed(self) -> bool:
        return self.status == "standing" and self.ruling is not None and self.ruling.ruling == "refuted"

    @property
    def is_security_p0(self) -> bool:
        return self.priority == "P0" and any("security" in (each.category, each.lone_lens) for each in self.sources)

    @property
    def won_appeal(self) -> bool:
        return self.appeal is not None and self.appeal.won

    @property
    def needs_judgment(self) -> bool:
        return self.status == "standing" and self.priority <= "P1" and not self.blocking
