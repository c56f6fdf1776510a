"""The Consensus Score."""

from collections.abc import Mapping, Sequence
from math import fsum

from reviewer.chairman.findings import Claim, Finding
from reviewer.terms import Priority, Tier
from reviewer.verdict.decision import Score

BANDS: Mapping[Priority, tuple[float, float]] = {
    "P0": (9.0, 10.0),
    "P1": (7.0, 8.9),
    "P2": (4.0, 6.9),
    "P3": (0.0, 3.9),
}
PROTECTED_LENSES = frozenset({"security", "reliability"})
PROTECTED_RISK = 8.5
_TIERS: tuple[tuple[float, Tier], ...] = ((9, "critical"), (7, "important"), (4, "moderate"), (0, "informational"))


def risk(finding: Finding) -> float:
    return max(map(_claim_risk, finding.sources))


def is_protected(finding: Finding) -> bool:
    """Whether a reviewer raised it as a matter of security or reliability, where one voice must not be outvoted."""
    return any({source.category, source.lone_lens} & PROTECTED_LENSES for source in finding.sources)


def score(findings: Sequence[Finding], dispatched: int) -> Score:
    if not findings:
        return Score(0.0, "informational", False)
    risks = [risk(finding) for finding in findings]
    mean = fsum(risks) / len(risks)
    agreement = sum(finding.agreement for finding in findings)
    plain = 0.5 * mean + 0.3 * mean * agreement / dispatched + 0.2 * max(risks)
    floor = max(
        (
            0.7 * r + 2
            for r, finding in zip(risks, findings, strict=True)
            if r >= PROTECTED_RISK and is_protected(finding)
        ),
        default=0.0,
    )
    # Rounded before any comparison, so that the figure in the report is the one that decided.
    value = round(min(max(plain, floor), 10.0), 3)
    return Score(value, tier(value), floor > plain)


def tier(value: float) -> Tier:
    return next(name for least, name in _TIERS if value >= least)


def _claim_risk(claim: Claim) -> float:
    low, high = BANDS[claim.priority]
    return round(min(max(claim.severity, low), high) * claim.confidence / 10, 6)
