"""Which findings go to the validator, and what its rulings do."""

from dataclasses import replace

from reviewer.chairman.findings import Finding, Ruling
from reviewer.config.gate import Gate
from reviewer.verdict.gate import blocks_only_if_confirmed
from reviewer.verdict.score import is_protected


def is_due(finding: Finding, gate: Gate) -> bool:
    """Only if a ruling can change something. A block that is carried ends on evidence of a fix, and not here."""
    has_ruling = finding.ruling is not None and finding.ruling.ruling != "unavailable"
    if finding.status != "standing" or finding.priority > "P2" or finding.carried or has_ruling:
        return False
    return not _outvotes_the_validator(finding) or blocks_only_if_confirmed(finding, gate)


def with_ruling(finding: Finding, ruling: Ruling | None) -> Finding:
    if ruling is None or finding.status != "standing":
        return finding
    is_removed = ruling.ruling == "refuted" and not _outvotes_the_validator(finding)
    return replace(finding, ruling=ruling, status="refuted" if is_removed else "standing")


def _outvotes_the_validator(finding: Finding) -> bool:
    return finding.agreement > 1 or (finding.priority == "P0" and is_protected(finding))
