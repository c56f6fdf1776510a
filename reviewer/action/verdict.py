"""From a review's report to the verdict that stands, given the commit's history and the ledger."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from reviewer.action.history import History
from reviewer.action.waivers import Waivers
from reviewer.audit.effects import with_bypass
from reviewer.change.model import FileChange
from reviewer.config.settings import Config, Gate
from reviewer.consensus.decision import Block, Gap
from reviewer.consensus.findings import Finding
from reviewer.consensus.gate import decide
from reviewer.consensus.memory import dismiss
from reviewer.github.statuses import Kind, Mark, Status, short_hash
from reviewer.report.headline import status_line
from reviewer.report.model import Report
from reviewer.wording import some

OVERFLOW = "overflow"  # stands for the blocking findings that there was no room to remember, and is dismissed like one
MAX_MARKED_IDS = 25


@dataclass(frozen=True, slots=True)
class Verdict:
    report: Report
    held: tuple[str, ...] = ()  # ids that blocked this commit before and that no rule would block now

    def status(self, history: History, basis: str) -> Status:
        gate = self.report.gate
        kind: Kind = "tolerated" if gate.outcome == "incomplete" and gate.green else gate.outcome
        ids = [*dict.fromkeys([*(finding.id for finding in self.report.findings if finding.blocking), *self.held])]
        if len(ids) > MAX_MARKED_IDS:
            ids = [*ids[: MAX_MARKED_IDS - 1], OVERFLOW]
        status = history.status(kind, status_line(self.report))
        score = self.report.score.value if self.report.score else None
        return replace(status, mark=replace(status.mark, blocking=tuple(ids), score=score, basis=basis))


def settle(
    report: Report,
    gate: Gate,
    earlier: Mark | None,
    waivers: Waivers,
    *,
    overflow: bool | None,
    files: Sequence[FileChange] | None = None,
) -> Verdict:
    """Decides again, with no model. `overflow` is None when the summary comment cannot tell."""
    findings = [_dismissed_by_id(f, waivers) for f in dismiss(report.findings, waivers.dismissals, files)]
    holds = tuple(block for block in report.gate.grounds.holds if block.rule != "earlier_block")
    grounds = replace(report.gate.grounds, holds=holds)
    decided, score, decision = decide(findings, grounds, gate)
    if held := _held(decided, earlier, waivers, overflow):
        findings = [replace(f, status="standing", carried=True) if f.id in held else f for f in findings]
        hold = Block("earlier_block", _why(held), tuple(f.id for f in findings if f.id in held))
        decided, score, decision = decide(findings, replace(grounds, holds=(*holds, hold)), gate)
    shown = {finding.id for finding in decided}
    unseen = (
        f"{w.who} dismissed the earlier block `{name}`: {w.reason}"
        for name, w in waivers.by_id.items()
        if name not in shown
    )
    warnings = tuple(dict.fromkeys((*report.warnings, *unseen)))
    report = replace(report, gate=decision, score=score, findings=decided, warnings=warnings)
    return Verdict(with_bypass(report, waivers.bypass), held)


def basis_of(report: Report, config: Config) -> str:
    """Two reviews of one commit with the same basis answer the same question."""
    unrelated = {"budget", "github", "pipeline"}
    return short_hash(f"{report.base} {config.model_dump_json(exclude=unrelated, exclude_defaults=True)}")


def with_gaps(report: Report, *gaps: Gap) -> Report:
    """In place of its own. It takes effect when the report is settled."""
    return replace(report, gate=replace(report.gate, grounds=replace(report.gate.grounds, gaps=gaps)))


def _dismissed_by_id(finding: Finding, waivers: Waivers) -> Finding:
    waiver = waivers.by_id.get(finding.id)
    return (
        replace(finding, status="dismissed", dismissal=waiver) if waiver and finding.status == "standing" else finding
    )


def _held(
    findings: Sequence[Finding], earlier: Mark | None, waivers: Waivers, overflow: bool | None
) -> tuple[str, ...]:
    ids = list(earlier.blocking if earlier else ())
    if overflow is not None:
        ids = [name for name in ids if name != OVERFLOW] + [OVERFLOW] * overflow
    released = waivers.dismissed_since(earlier.records) if earlier else set()
    if released.intersection(ids):
        # Findings can block only in company, so after a dismissal the gate decides anew on all that it can see.
        released |= {finding.id for finding in findings if finding.status == "standing"}
    released |= {finding.id for finding in findings if finding.blocking or finding.status == "dismissed"}
    return tuple(name for name in ids if name not in released and name not in waivers.by_id)


def _why(held: Sequence[str]) -> str:
    names = some([f"`{name}`" for name in held], MAX_MARKED_IDS)
    more = " (findings too many to remember)" if held[-1] == OVERFLOW else ""
    return f"An earlier review blocked this code for {names}{more}. Push a fix, or comment `/review dismiss ID REASON`."
