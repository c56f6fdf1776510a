"""What people have set aside, and which findings a dismissal or an appeal covers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from reviewer.chairman.findings import Appeal, Finding, Waiver
from reviewer.chairman.placement import Places, squeeze
from reviewer.verdict.identity import same_findings
from reviewer.verdict.prior import AppealRef, BlockRef, claim_hash
from reviewer.verdict.reviewed_code import ReviewedCode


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
    author: str | None = None  # the pull request's

    def marked(self, waiver: Waiver) -> Waiver:
        return replace(waiver, by_author=waiver.who.lower() == (self.author or "").lower())


@dataclass(frozen=True, slots=True)
class SetAside:
    kind: Literal["dismissal", "appeal"]
    finding: str  # an id
    by: Waiver


def dismiss(findings: Sequence[Finding], dismissals: Sequence[Dismissal], places: Places) -> list[Finding]:
    findings = list(findings)
    for dismissal in dismissals:
        for index in same_findings([dismissal.finding], findings).values():
            if findings[index].status == "standing" and _covers(dismissal.finding, findings[index], places):
                findings[index] = replace(
                    findings[index], status="dismissed", blocking=False, dismissal=dismissal.waiver
                )
    return findings


def with_appeal(finding: Finding, appeal: AppealRef | None, code: ReviewedCode) -> Finding:
    """A won appeal holds while the quoted code and the code that refuted the finding both stand."""
    if appeal is None or appeal.state != "won" or finding.status != "standing" or not code.commit:
        return finding
    is_same = finding.won_appeal or appeal.claim == claim_hash(finding)
    if not (is_same and all(map(code.holds, (appeal.quoted, *appeal.code.split("~"))))):
        return finding
    known = finding.appeal if finding.won_appeal else Appeal(by=_appellant(appeal), won=True)
    return replace(finding, status="refuted", blocking=False, appeal=known)


def set_aside(
    findings: Sequence[Finding], overrides: Overrides, appeals: Mapping[str, AppealRef]
) -> tuple[SetAside, ...]:
    """On a pull request, also for findings that no reviewer reports any more: their code may be there."""
    shown = {finding.id for finding in findings}
    waivers = {d.finding.id: d.waiver for d in overrides.dismissals if overrides.author and d.finding.id not in shown}
    waivers |= {finding.id: finding.dismissal for finding in findings if finding.dismissal}
    won = {name: _appellant(each) for name, each in appeals.items() if each.state == "won" and name not in shown}
    won |= {f.id: f.appeal.by for f in findings if f.appeal and f.appeal.won and f.status == "refuted"}
    return (
        *(SetAside("dismissal", name, overrides.marked(waiver)) for name, waiver in waivers.items()),
        *(SetAside("appeal", name, overrides.marked(waiver)) for name, waiver in won.items()),
    )


def _appellant(appeal: AppealRef) -> Waiver:
    return Waiver(who=appeal.who, reason="", at="")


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
