"""Fitting lines of code into a budget of bytes."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from itertools import groupby
from typing import NamedTuple

from reviewer.plan.context.source import SourceFile
from reviewer.plan.model import Excerpt

_MOST_MISSES = 4
_LEAST_EXCERPT = 40

Span = tuple[int, int]  # the first line and the last
Cut = Callable[[SourceFile, Span, str], Excerpt]


class Offer(NamedTuple):
    """Code worth showing, as alternatives from the fullest to the barest."""

    source: SourceFile
    why: str
    views: Sequence[Sequence[Span]]


class Packer:
    def __init__(self, max_bytes: int, shown: Mapping[str, Set[int]], cut: Cut) -> None:
        """`shown` has the lines of each file that the reader sees already."""
        self.taken = {path: set(numbers) for path, numbers in shown.items()}
        self._room = max_bytes
        self._cut = cut
        self._files: dict[str, list[Excerpt]] = {}

    def pack(self, offers: Iterable[Offer], leave: int = 0) -> None:
        """Takes each offer at its fullest view that fits, until only `leave` bytes are left."""
        remaining, misses = iter(offers), 0
        # An offer is read and parsed as it is drawn, so none is drawn that has little chance.
        while self._room - leave >= _LEAST_EXCERPT and misses < _MOST_MISSES and (offer := next(remaining, None)):
            misses += not any(self._add(offer, view, self._room - leave) for view in offer.views)

    def excerpts(self) -> tuple[Excerpt, ...]:
        """Files in the order of their rank, and each from top to bottom."""
        return tuple(found for file in self._files.values() for found in sorted(file, key=lambda found: found.start))

    def _add(self, offer: Offer, view: Sequence[Span], limit: int) -> bool:
        source, taken = offer.source, self.taken.setdefault(offer.source.path, set())
        numbers = sorted({n for first, last in view for n in range(max(first, 1), min(last, len(source.lines)) + 1)})
        why = offer.why if view == offer.views[0] else f"{offer.why}, in part"
        excerpts = [self._cut(source, span, why) for span in _runs(source, [n for n in numbers if n not in taken])]
        if (cost := sum(len(excerpt.text.encode()) for excerpt in excerpts)) > limit:
            return False
        self._files.setdefault(source.path, []).extend(excerpts)
        self._room -= cost
        taken.update(numbers)
        return True


def _runs(source: SourceFile, numbers: Sequence[int]) -> Iterator[Span]:
    """Of consecutive lines, without blank edges and without runs that only close a block."""
    for _, run in groupby(enumerate(numbers), lambda entry: entry[1] - entry[0]):
        filled = [number for _, number in run if source.lines[number - 1].strip()]
        if any(source.line(number).strip(" \t)]};,") not in ("", "end") for number in filled):
            yield filled[0], filled[-1]
