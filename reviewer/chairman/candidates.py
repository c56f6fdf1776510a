"""Which pairs are worth comparing, so that thousands of claims take a time in proportion to their number."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from reviewer.chairman.similarity import Profile

_COMPARE_ALL_UP_TO = 60
_NEIGHBOURS = 5
_MOST_SCANNED = 150


def candidates(profiles: Sequence[Profile], sides: Sequence[str]) -> set[tuple[int, int]]:
    """Index pairs, the lower first, whose sides differ: all of them, or in a crowd those close in place or words."""
    if len(set(sides)) < 2:
        return set()
    if len(profiles) <= _COMPARE_ALL_UP_TO:
        pairs: Iterator[tuple[int, int]] = itertools.combinations(range(len(profiles)), 2)
    else:
        pairs = itertools.chain(_close_in_place(profiles), _close_in_words(profiles, sides))
    return {(i, j) if i < j else (j, i) for i, j in pairs if sides[i] != sides[j]}


def _close_in_place(profiles: Sequence[Profile]) -> Iterator[tuple[int, int]]:
    places = [(p.said.path or "", p.said.line or 0, p.said.description) for p in profiles]
    order = sorted(range(len(places)), key=places.__getitem__)
    for step in range(1, _NEIGHBOURS + 1):
        yield from zip(order, order[step:], strict=False)


def _close_in_words(profiles: Sequence[Profile], sides: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Pairs each claim with those that share the most of its rarest terms."""
    users = defaultdict(list)
    for i, profile in enumerate(profiles):
        for term in profile.terms:
            users[term].append(i)
    for i, profile in enumerate(profiles):
        seen: list[int] = []
        for others in sorted([users[term] for term in profile.terms], key=len):
            if len(seen) + len(others) > _MOST_SCANNED:
                break
            seen += others
        ranked = ((j, shared) for j, shared in Counter(seen).most_common() if sides[j] != sides[i])
        closest = list(itertools.islice(ranked, _NEIGHBOURS))
        yield from ((i, j) for j, shared in closest if 3 * shared > closest[0][1])  # far behind the best is chance
