"""What people have set aside, and which findings a dismissal covers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from reviewer.chairman.findings import Finding, Waiver
from reviewer.chairman.placement import Places, squeeze
from reviewer.verdict.identity import same_findings
from reviewer.verdict.prior import BlockRef


@dataclass(frozen=True, slots=True)
class Dismissal:
    finding: Finding | BlockRef  # as it stood when it was dismissed, as far as that was known
    waiver: Waiver
    position: int = 0  # among its pull request's ledger records
    same_commit: bool = True


@dataclass(frozen=True, slots=True, kw_only=True)
class Overrides:
    bypass: Waiver | None = None  # in force now
    dismissals: tuple[Dismissal, ...] = ()
    records: int = 0  # how many the ledger holds for this pull request


def dismiss(findings: Sequence[Finding], dismissals: Sequence[Dismissal], places: Places) -> list[Finding]:
    findings = list(findings)
    for dismissal in dismissals:
        for index in same_findings([dismissal.finding], findings).values():
            if findings[index].status == "standing" and _covers(dismissal.finding, findings[index], places):
                findings[index] = replace(
                    findings[index], status="dismissed", blocking=False, dismissal=dismissal.waiver
                )
    return findings


def _covers(before: Finding | BlockRef, now: Finding, places: Places) -> bool:
    """Whether the finding is no graver than it was, and is about the very code that was dismissed."""
    if isinstance(before, BlockRef):  # its hash holds the priority and the file's digest
        return True
    if now.priority < before.priority:
        return False
    if before.path is None:
        return True
    same_file = before.file_digest == now.file_digest
    if not same_file and "[REDACTED:" in before.quote:  # another secret may stand behind the marker
        return False
    if (home := places.line_of(before.path, before.quote, before.line)) is not None:
        # The same statement further down is another bug.
        return places.line_of(before.path, before.quote, now.line) == home
    return same_file or (bool(before.quote.strip()) and squeeze(before.quote) == squeeze(now.quote))
