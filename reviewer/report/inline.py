"""Which findings deserve a place beside the code. The rest stay in the summary's fold."""

from reviewer.chairman.findings import Finding
from reviewer.report.model import Report


def inline_findings(report: Report) -> list[Finding]:
    """Worst first."""
    if report.gate.grounds.dispatched > 1 or any(finding.ruling for finding in report.findings):
        return [finding for finding in report.standing if _is_grave_or_backed(finding)]
    # One reviewer and no validator: nothing can be backed, so the score stands in.
    quiet = report.score is None or report.score.tier == "informational"
    return [finding for finding in report.standing if finding.blocking or (finding.priority <= "P2" and not quiet)]


def _is_grave_or_backed(finding: Finding) -> bool:
    confirmed = finding.ruling is not None and finding.ruling.ruling == "confirmed"
    return finding.blocking or finding.priority <= "P1" or finding.agreement > 1 or confirmed
