"""What the ledger holds. Field names are the stored ones."""

import uuid
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Literal, Self

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, model_validator

from reviewer.chairman.findings import Claim, Finding, Waiver
from reviewer.errors import InputError
from reviewer.terms import Lens, Priority, Tier
from reviewer.verdict.prior import BlockRef

RecordKind = Literal["bypass", "revocation", "dismissal"]

BYPASS_LIFETIME = timedelta(hours=24)
MAX_REASON_LENGTH = 2000
MAX_OTHER_WORDINGS = 2
MAX_TEXT_LENGTH = 2000


def current_time() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


def check_reason(reason: str) -> str:
    reason = reason.strip()
    if not any(character.isalnum() for character in reason) or reason == "REASON":
        raise InputError("A reason is required. Say why in a few words: it goes on the record.")
    if len(reason) > MAX_REASON_LENGTH:
        raise InputError(f"The reason is over {MAX_REASON_LENGTH:,} characters. Shorten it, or link to the rest.")
    return reason


class _Stored(BaseModel):
    """Fields that a later release added are passed over."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Wording(_Stored):
    title: str
    description: str
    remediation: str


class Likeness(_Stored):
    """As much of a finding as it takes to know it again. It is apart from `Finding`, which is free to change."""

    path: str | None
    line: int | None
    end_line: int | None
    category: Lens
    priority: Priority
    quote: str
    file_digest: str | None
    wordings: tuple[Wording, ...] = Field(min_length=1)  # the leading one first, and whole
    reviewers: tuple[str, ...] = ()  # for statistics

    @classmethod
    def of(cls, finding: Finding, clean: Callable[[str], str]) -> Self:
        def wording(said: Finding | Claim, most: int | None) -> Wording:
            return Wording(**{name: clean(getattr(said, name))[:most] for name in Wording.model_fields})

        others = [source for source in finding.sources if source.description != finding.description]
        return cls(
            path=finding.path,
            line=finding.line,
            end_line=finding.end_line,
            category=finding.category,
            priority=finding.priority,
            # Part of a quote would vouch for code that has changed. With none, the whole file must be unchanged.
            quote=clean(finding.quote) if len(finding.quote) <= MAX_TEXT_LENGTH else "",
            file_digest=finding.file_digest,
            wordings=(wording(finding, None), *(wording(s, MAX_TEXT_LENGTH) for s in others[:MAX_OTHER_WORDINGS])),
            reviewers=finding.reviewers,
        )

    def as_finding(self, name: str) -> Finding:
        place = self.model_dump(exclude={"wordings", "file_digest", "reviewers"})
        claims = (Claim(reviewer="", **place, **wording.model_dump()) for wording in self.wordings)
        return Finding.rebuilt(name, *claims, file_digest=self.file_digest)


class Record(_Stored):
    kind: RecordKind
    who: str
    reason: str
    at: AwareDatetime
    until: AwareDatetime | None = None
    pr: int | None = None
    commit: str | None = None
    scope: str | None = None  # of a local dismissal: the branch, or what stands in for one
    score: float | None = None
    tier: Tier | None = None
    trigger: str  # what asked for it; the ledger takes one record for each
    finding_id: str | None = None
    finding: Likeness | None = None
    finding_hash: str | None = None  # in place of `finding`, where only a status remembered it

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.kind == "bypass" and not (self.commit and self.until):
            raise ValueError("a bypass needs a commit and an expiry")
        if self.kind == "dismissal" and not self.finding_id:
            raise ValueError("a dismissal needs a finding_id")
        if self.at.utcoffset() or (self.until and self.until.utcoffset()):
            raise ValueError("times must be in UTC")
        return self

    @property
    def dismissed(self) -> Finding | BlockRef:
        name = self.finding_id or ""
        return self.finding.as_finding(name) if self.finding else BlockRef(name, finding_hash=self.finding_hash or "")

    @property
    def waiver(self) -> Waiver:
        until = timestamp(self.until) if self.until else None
        return Waiver(who=self.who, reason=self.reason, at=timestamp(self.at), until=until)


def new_trigger() -> str:
    return f"once:{uuid.uuid4().hex[:16]}"


def timestamp(moment: datetime) -> str:
    return moment.strftime("%Y-%m-%dT%H:%M:%SZ")
