"""What one review leaves for the next, packed into the summary comment."""

import base64
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Literal, TypeVar

from pydantic import TypeAdapter

from reviewer.chairman.findings import Claim, Finding
from reviewer.report.model import Report
from reviewer.verdict.gate import gravity
from reviewer.verdict.prior import ANY_FILE, Readings

MAX_PACKED = 30_000
MAX_UNPACKED = 5_000_000
MAX_DIGESTS = 1_000
SHORTENED = "This comment is shortened. The summary of the job that ran the review has the rest."

Told = TypeVar("Told", Claim, Finding)


@dataclass(frozen=True, slots=True, kw_only=True)
class CommentState:
    version: Literal[1] = 1
    head: str
    base: str  # the branch
    report: Report | None  # None when its standing findings do not all fit
    others: tuple[Finding, ...] = ()  # standing findings and fixed blocks that are not in `report`
    overflow: tuple[str, ...] = ()  # digests of the files whose blocking findings did not fit
    records: int = 0  # how many of the pull request's ledger records the run knew
    spent_usd: float = 0.0
    has_unpriced_calls: bool = False  # which `spent_usd` leaves out
    readings: Readings = field(default_factory=Readings)  # only while `report` has every finding

    @property
    def standing(self) -> tuple[Finding, ...]:
        return tuple(f for f in self.remembered if f.status == "standing" and not f.fix)

    @property
    def remembered(self) -> tuple[Finding, ...]:
        """All that a later review must account for."""
        told = (*self.report.findings, *(f for f in self.report.gone if f.fix)) if self.report else ()
        return tuple(f for f in (*told, *self.others) if f.status == "standing" or f.won_appeal)


def pack(state: CommentState) -> str:
    """At most MAX_PACKED characters of Base64. Detail gives way first, and a block is never forgotten."""
    for candidate in _ever_smaller(state):
        data = _adapter().dump_json(candidate)
        if len(data) <= MAX_UNPACKED and len(packed := base64.b64encode(zlib.compress(data, 9))) <= MAX_PACKED:
            return packed.decode()
    raise AssertionError("a state without findings always fits")


def unpack(text: str) -> CommentState | None:
    """None for what is damaged, or of a later version."""
    try:
        return _adapter().validate_json(zlib.decompressobj().decompress(base64.b64decode(text), MAX_UNPACKED))
    except (ValueError, zlib.error):
        return None


@cache
def _adapter() -> TypeAdapter[CommentState]:
    return TypeAdapter(CommentState)


def _ever_smaller(state: CommentState) -> Iterator[CommentState]:
    yield state
    if report := state.report:
        report = replace(
            report,
            warnings=tuple(dict.fromkeys((*report.warnings[:20], SHORTENED))),
            reviewers=tuple(replace(reviewer, verdicts=(), lookups=()) for reviewer in report.reviewers),
            strengths=(),
            recommendations=(),
            file_analyses=(),
        )
        yield replace(state, report=report)
        fixed, others = tuple(_slim(f) for f in report.gone if f.fix), tuple(map(_slim, state.others))
        report = replace(report, findings=tuple(map(_slim, report.findings)), gone=fixed, files=(), chunks=())
        yield replace(state, report=report, others=others)
        report = replace(report, findings=tuple(f for f in report.findings if f.status == "standing" or f.won_appeal))
        yield replace(state, report=report, others=others, readings=Readings())
    findings = sorted(state.remembered, key=lambda f: (not f.blocking, f.history is None, gravity(f)))
    for halvings in range(10):
        keep = 256 >> halvings
        left_out = (finding for finding in findings[keep:] if finding.blocking)
        digests = {*state.overflow, *(f.file_digest if f.path and f.file_digest else ANY_FILE for f in left_out)}
        overflow = tuple(sorted(digests)) if len(digests) <= MAX_DIGESTS else (ANY_FILE,)
        yield replace(
            state, report=None, others=tuple(map(_slim, findings[:keep])), overflow=overflow, readings=Readings()
        )


def _slim(finding: Finding) -> Finding:
    """Enough to know it again and to score it."""
    ruling = finding.ruling and replace(finding.ruling, reason=finding.ruling.reason[:200], quote="")
    return replace(_clipped(finding), sources=tuple(map(_clipped, finding.sources)), ruling=ruling)


def _clipped(told: Told) -> Told:
    title, description, quote = told.title[:150], told.description[:400], told.quote[:300]
    return replace(told, title=title, description=description, quote=quote, impact="", remediation="", suggestion=None)
