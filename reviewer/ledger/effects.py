"""What a bypass and a dismissal do to a report. No model is asked."""

from collections.abc import Sequence
from dataclasses import replace

from reviewer.chairman.findings import Dismissal, Waiver
from reviewer.change.model import FileChange
from reviewer.config.settings import Gate
from reviewer.report.model import Report
from reviewer.verdict.decision import Gap, Grounds
from reviewer.verdict.gate import decide
from reviewer.verdict.memory import dismiss


def with_bypass(report: Report, bypass: Waiver | None) -> Report:
    """The findings and the gate's own decision stay, so None brings the true verdict back."""
    return replace(report, bypass=bypass, outcome="bypassed" if bypass else report.gate.outcome)


def with_dismissals(
    report: Report, dismissals: Sequence[Dismissal], gate: Gate, files: Sequence[FileChange] = ()
) -> Report:
    """Marks the findings that were dismissed, and decides again."""
    findings, score, decision = decide(dismiss(report.findings, dismissals, files), report.gate.grounds, gate)
    return with_bypass(replace(report, findings=findings, score=score, gate=decision), report.bypass)


def unreviewed(why: str, head: str | None) -> Report:
    """The report of a run that never got as far as a review."""
    _, _, decision = decide((), Grounds(dispatched=0, answered=False, gaps=(Gap(why),)), Gate())
    return Report(outcome=decision.outcome, gate=decision, score=None, head=head)
