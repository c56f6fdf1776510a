"""Whether two findings are the same one at different times."""

from collections.abc import Sequence

from reviewer.chairman.findings import Finding
from reviewer.chairman.grouping import match
from reviewer.verdict.prior import BlockRef, finding_hash


def same_findings(earlier: Sequence[Finding | BlockRef], now: Sequence[Finding]) -> dict[int, int]:
    """One-to-one, from indexes of `earlier` to those of `now`: first word for word, then by likeness."""
    by_id = {finding.id: index for index, finding in enumerate(now)}
    pairs = {
        index: by_id.pop(before.id)
        for index, before in enumerate(earlier)
        if before.id in by_id and _is_identical(before, now[by_id[before.id]])
    }
    left = {index: each for index, each in enumerate(earlier) if index not in pairs and isinstance(each, Finding)}
    befores, afters = list(left), sorted(set(range(len(now))) - set(pairs.values()))
    return pairs | {befores[i]: afters[j] for i, j in match(list(left.values()), [now[j] for j in afters])}


def _is_identical(before: Finding | BlockRef, now: Finding) -> bool:
    if isinstance(before, BlockRef):
        return before.finding_hash == finding_hash(now)
    return (before.path, before.description) == (now.path, now.description)
