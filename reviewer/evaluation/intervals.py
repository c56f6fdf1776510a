"""How little a small set of cases can show. Every interval is for 95% confidence."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist, median

_Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True, slots=True)
class Estimate:
    value: float
    low: float
    high: float


def share(part: int, whole: int) -> Estimate | None:
    """Wilson's interval, which stays honest at none and at all. None where there is nothing to take a share of."""
    if not whole:
        return None
    centre = (part + _Z**2 / 2) / (whole + _Z**2)
    reach = _Z * math.sqrt(part * (whole - part) / whole + _Z**2 / 4) / (whole + _Z**2)
    return _rounded(part / whole, max(0, centre - reach), min(1, centre + reach))


def f1(found: int, shown: int, bugs: int) -> Estimate | None:
    """F1 is 2J / (1 + J), where J is the share of hits among hits, misses and false alarms. So is its interval."""
    hits = share(found, shown + bugs - found)
    if hits is None or not bugs:
        return None
    return _rounded(2 * found / (shown + bugs), 2 * hits.low / (1 + hits.low), 2 * hits.high / (1 + hits.high))


def middle(values: Sequence[float]) -> Estimate | None:
    """The median, between the two values that the sign test allows. Under six values, those are the extremes."""
    if not values:
        return None
    ordered, skipped = sorted(values), 0
    while sign_test(skipped + 1, len(values) - skipped - 1) <= 0.05 and skipped < len(values) // 2:
        skipped += 1
    return _rounded(median(ordered), ordered[skipped], ordered[-1 - skipped])


def sign_test(wins: int, losses: int) -> float:
    """The chance of a split as uneven as this one between two equals."""
    tosses = wins + losses
    return min(1.0, 2 * sum(math.comb(tosses, k) for k in range(min(wins, losses) + 1)) / (1 << tosses))


def _rounded(*numbers: float) -> Estimate:
    return Estimate(*(round(number, 4) for number in numbers))
