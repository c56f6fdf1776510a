"""Which findings go to the validator, and what its rulings do."""

from dataclasses import replace

from reviewer.chairman.findings import Finding, Ruling
from reviewer.verdict.score import is_protected


def is_due(finding: Finding, *, same_commit: bool) -> bool:
    # No rerun may talk a commit out of its block, and a refutation that was outvoted is no news after a push.
    is_settled = finding.carried and (same_commit or finding.disputed)
    return finding.status == "standing" and finding.priority <= "P2" and not is_settled


def with_ruling(finding: Finding, ruling: Ruling | None) -> Finding:
    if ruling is None or finding.status != "standing":
        return finding
    if ruling.ruling != "refuted":
        confirmed_before = finding.carried and finding.ruling is not None and finding.ruling.ruling == "confirmed"
        return finding if confirmed_before else replace(finding, ruling=ruling)
    outvoted = finding.agreement > 1 or (finding.priority == "P0" and is_protected(finding))
    if outvoted and finding.recurrence != "unrepeated":
        return replace(finding, ruling=ruling)
    return replace(finding, ruling=ruling, status="refuted")
