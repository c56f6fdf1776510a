"""Which claims are the same issue, within one review and from one review to the next."""

import hashlib
import itertools
import math
from collections.abc import Sequence

from reviewer.consensus.findings import Claim, Finding
from reviewer.consensus.words import terms

SAME_ISSUE = 0.325


def fingerprint(claim: Claim) -> str:
    place = f"{claim.path or ''}:{(claim.line or 0) // 3}:{claim.category}"
    return hashlib.sha256(place.encode(errors="replace")).hexdigest()


def group(claims: Sequence[Claim]) -> list[tuple[Claim, ...]]:
    """Every claim in exactly one group, the richest first, whatever the order of `claims`."""
    ordered = sorted(claims, key=lambda claim: (-len(claim.description), repr(claim)))
    words = [terms(f"{claim.title} {claim.description}") for claim in ordered]
    links = []
    for (i, a), (j, b) in itertools.combinations(enumerate(ordered), 2):
        if a.reviewer != b.reviewer and a.path == b.path:
            near = a.line is not None and b.line is not None and abs(a.line - b.line) <= 5
            links.append((-_cosine(words[i], words[j]) - 0.2 * near, i, j))
    home = [[i] for i in range(len(ordered))]
    for score, i, j in sorted(links):
        if -score >= SAME_ISSUE and {ordered[k].reviewer for k in home[i]}.isdisjoint(
            ordered[k].reviewer for k in home[j]
        ):
            joined = sorted(home[i] + home[j])
            for k in joined:
                home[k] = joined
    return [tuple(ordered[k] for k in members) for i, members in enumerate(home) if members[0] == i]


def match(earlier: Sequence[Finding], now: Sequence[Finding]) -> list[tuple[int, int]]:
    """One-to-one index pairs that are the same issue in two reviews."""
    links = sorted(
        (-_cosine(terms(f"{a.title} {a.description}"), terms(f"{b.title} {b.description}")), i, j)
        for i, a in enumerate(earlier)
        for j, b in enumerate(now)
        if a.path == b.path
    )
    pairs: dict[int, int] = {}
    for score, i, j in links:
        if -score >= SAME_ISSUE and i not in pairs and j not in pairs.values():
            pairs[i] = j
    return sorted(pairs.items())


def _cosine(a: frozenset[str], b: frozenset[str]) -> float:
    return len(a & b) / math.sqrt(len(a) * len(b)) if a and b else 0.0
