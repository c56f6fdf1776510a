"""Which claims are the same issue, within one review and from one review to the next."""

import hashlib
import heapq
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache

from reviewer.chairman.candidates import candidates
from reviewer.chairman.findings import Claim, Finding
from reviewer.chairman.similarity import Profile, fingerprint_parts, margin, margin_across_reviews
from reviewer.chairman.words import likeness

# Words that fit another claim of the same reviewer as well describe the function, not the bug. This share of the
# likeness to such a rival is taken off.
RIVAL_DISCOUNT = 0.4
# No two claims of a group may fall further short than this, so a claim about two bugs cannot chain them together.
WORST_MARGIN = -0.2


def fingerprint(claim: Claim) -> str:
    return hashlib.sha256("{}:{}:{}".format(*fingerprint_parts(claim)).encode(errors="replace")).hexdigest()


def group(claims: Sequence[Claim]) -> list[tuple[Claim, ...]]:
    """Every claim in exactly one group, the richest first, whatever the order of `claims`.

    Two claims of one reviewer share a group only if one repeats the other word for word at the same place. Each file
    is settled on its own first, so what is said elsewhere can add to its groups but never rearrange them.
    """
    ordered = sorted(claims, key=_richest_first)
    repeats: dict[Hashable, list[int]] = defaultdict(list)
    for rank, claim in enumerate(ordered):
        repeats[claim.reviewer, claim.path, claim.line, claim.title, claim.description].append(rank)
    ranks = list(repeats.values())
    distinct = [ordered[first] for first, *_ in ranks]

    merger = _Merger(distinct)
    for members in _by_path(claim.path for claim in distinct):
        merger.join_within_file(members)
    merger.join_across_files()
    return [
        tuple(ordered[rank] for rank in sorted(rank for i in members for rank in ranks[i]))
        for members in merger.groups()
    ]


def match(earlier: Sequence[Finding], now: Sequence[Finding]) -> list[tuple[int, int]]:
    """One-to-one index pairs that are the same issue in two reviews.

    What a finding says now is compared with each wording that an earlier one had in the same file.
    """
    said: list[tuple[str, int, Claim | Finding]] = []
    for i, finding in enumerate(earlier):
        said.append(("earlier", i, finding))
        said += [("earlier", i, source) for source in finding.sources if source.description != finding.description]
    said += [("now", j, finding) for j, finding in enumerate(now)]
    links = []
    for members in _by_path(wording.path for _, _, wording in said):
        sides, indexes, wordings = zip(*(said[k] for k in members), strict=True)
        profiles = [Profile(wording) for wording in wordings]
        for a, b in candidates(profiles, sides):
            if (score := margin_across_reviews(profiles[a], profiles[b])) >= 0:
                i, j = indexes[a], indexes[b]
                links.append((-score, _distance(wordings[a], wordings[b]), earlier[i].id, now[j].id, i, j))
    pairs: dict[int, int] = {}
    taken = set()
    for *_, i, j in sorted(links):
        if i not in pairs and j not in taken:
            pairs[i] = j
            taken.add(j)
    return sorted(pairs.items())


class _Merger:
    """Average linkage: joins the two best-matched groups, again and again, while their mean margin is not below 0."""

    def __init__(self, claims: Sequence[Claim]) -> None:
        self._claims = claims
        self._profiles = [Profile(claim) for claim in claims]
        self._group_of: list[tuple[int, ...]] = [(i,) for i in range(len(claims))]

    def groups(self) -> list[tuple[int, ...]]:
        return sorted(set(self._group_of))

    def join_within_file(self, members: Sequence[int]) -> None:
        alike = {pair: self._likeness(*pair) for pair in self._candidates(members)}
        # For each claim and each other reviewer, how alike that reviewer's claims are to it, the most alike first.
        offers: dict[tuple[int, str], list[float]] = defaultdict(list)
        for i, j in sorted(alike, key=alike.__getitem__, reverse=True):
            offers[i, self._claims[j].reviewer].append(alike[i, j])
            offers[j, self._claims[i].reviewer].append(alike[i, j])

        def rival(one: int, other: int, value: float) -> float:
            best, second, *_ = *offers[one, self._claims[other].reviewer][:2], 0.0, 0.0
            return second if best == value else best

        @cache
        def score(i: int, j: int) -> float:
            value = alike.get((i, j)) or self._likeness(i, j)
            distinctive = value - RIVAL_DISCOUNT * (rival(i, j, value) + rival(j, i, value)) / 2
            return margin(self._profiles[i], self._profiles[j], max(0, distinctive))

        hopeful = [
            (i, j) for (i, j), value in alike.items() if margin(self._profiles[i], self._profiles[j], value) >= 0
        ]
        self._join(hopeful, score)

    def join_across_files(self) -> None:
        def score(i: int, j: int) -> float:
            if self._claims[i].path == self._claims[j].path:
                return float("-inf")
            return margin(self._profiles[i], self._profiles[j], self._likeness(i, j))

        everyone = len({claim.reviewer for claim in self._claims})
        unsettled = [i for i, members in enumerate(self._group_of) if len(members) < everyone]
        if len({self._claims[i].path for i in unsettled}) > 1:
            self._join(self._candidates(unsettled), score)

    def _join(self, pairs: Iterable[tuple[int, int]], score: Callable[[int, int], float]) -> None:
        claims = self._claims
        queue = [(-value, _distance(claims[i], claims[j]), i, j) for i, j in pairs if (value := score(i, j)) >= 0]
        heapq.heapify(queue)
        while queue:
            queued, distance, i, j = heapq.heappop(queue)
            ours, theirs = self._group_of[i], self._group_of[j]
            joined = tuple(sorted(ours + theirs))
            if ours is theirs or len({claims[k].reviewer for k in joined}) < len(joined):
                continue
            margins = [score(min(a, b), max(a, b)) for a in ours for b in theirs]
            if min(margins) < WORST_MARGIN:
                continue
            mean = sum(margins) / len(margins)
            if mean >= -queued:
                for k in joined:
                    self._group_of[k] = joined
            elif mean >= 0:  # a group has grown since the pair was queued, so it waits for its new turn
                heapq.heappush(queue, (-mean, distance, i, j))

    def _candidates(self, members: Sequence[int]) -> list[tuple[int, int]]:
        pairs = candidates([self._profiles[i] for i in members], [self._claims[i].reviewer for i in members])
        return [(members[a], members[b]) for a, b in pairs]

    def _likeness(self, i: int, j: int) -> float:
        return likeness(self._profiles[i].terms, self._profiles[j].terms)


def _richest_first(claim: Claim) -> tuple[int, int, str]:
    """By the fields filled, then by their length. The claim's whole content settles a tie, and never its position."""
    texts = (claim.title, claim.description, claim.impact, claim.remediation)
    fields = (*texts, claim.path, claim.line, claim.quote, claim.suggestion)
    return -sum(map(bool, fields)), -sum(map(len, texts)), repr(claim)


def _distance(a: Claim | Finding, b: Claim | Finding) -> int:
    return abs((a.line or 0) - (b.line or 0))


def _by_path(paths: Iterable[str | None]) -> Iterable[list[int]]:
    indexes = defaultdict(list)
    for index, path in enumerate(paths):
        indexes[path].append(index)
    return indexes.values()
