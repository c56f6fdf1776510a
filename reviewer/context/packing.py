"""Fitting lines of code into a budget of bytes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from typing import NamedTuple

from reviewer.context.source import Source
from reviewer.plan.model import Excerpt

WIDEST_LINE = 240
_BRIDGE = 2  # this many lines cost less than another heading
_MOST_REASONS = 3
_MOST_MISSES = 8

Span = tuple[int, int]  # the first line and the last


class Offer(NamedTuple):
    """Code worth showing, as alternatives from the fullest to the barest."""

    source: Source
    why: str
    views: Sequence[Sequence[Span]]


class _Block(NamedTuple):
    start: int
    end: int
    reasons: tuple[str, ...]


class Packer:
    def __init__(self, max_bytes: int, shown: Mapping[str, Set[int]]) -> None:
        """`shown` has the lines of each file that the reader sees already."""
        self.room = max_bytes
        self._shown = shown
        self._files: dict[str, dict[_Block, tuple[Excerpt, int]]] = {}

    def pack(self, offers: Iterable[Offer], each: int, total: int | None = None) -> None:
        """Takes offers in order, at the fullest view that costs at most `each`, until `total` is spent."""
        floor = 0 if total is None else max(0, self.room - total)
        misses = 0
        for offer in offers if self.room > floor else ():
            limits = [each] * (len(offer.views) - 1) + [2 * each]
            tries = zip(offer.views, limits, strict=True)
            misses += not any(self._add(offer, view, min(limit, self.room - floor)) for view, limit in tries)
            if misses >= _MOST_MISSES:  # each further offer would be read and parsed in vain
                break

    def excerpts(self) -> tuple[Excerpt, ...]:
        """Files in the order of their rank, and each from top to bottom."""
        return tuple(excerpt for blocks in self._files.values() for excerpt, _ in blocks.values())

    def _add(self, offer: Offer, view: Sequence[Span], limit: int) -> bool:
        source = offer.source
        shown = self._shown.get(source.path, frozenset())
        if sum(last - first for first, last in view) - len(shown) > limit:
            return False
        added = [_Block(*run, (offer.why,)) for span in view for run in _unseen(source, span, shown)]
        before = self._files.get(source.path, {})
        added = [new for new in added if not any(old.start <= new.start and new.end <= old.end for old in before)]
        if not added:
            return True
        after = {block: before.get(block) or _render(source, block) for block in _merge([*before, *added], shown)}
        cost = sum(size for _, size in after.values()) - sum(size for _, size in before.values())
        if cost > limit:
            return False
        self._files[source.path] = after
        self.room -= cost
        return True


def _unseen(source: Source, span: Span, shown: Set[int]) -> Iterator[Span]:
    """The runs of the span that are not shown, without blank edges and without runs that only close a block."""
    start, last = max(span[0], 1), min(span[1], len(source.lines))
    for stop in [*(number for number in range(start, last + 1) if number in shown), last + 1]:
        filled = [number for number in range(start, stop) if source.lines[number - 1].strip()]
        if any(source.line(number).strip(" \t)]};,") not in ("", "end") for number in filled):
            yield filled[0], filled[-1]
        start = stop + 1


def _merge(blocks: list[_Block], shown: Set[int]) -> list[_Block]:
    merged: list[_Block] = []
    for block in sorted(blocks):
        last = merged[-1] if merged else None
        if last and block.start <= last.end + 1 + _BRIDGE and shown.isdisjoint(range(last.end + 1, block.start)):
            reasons = tuple(dict.fromkeys(last.reasons + block.reasons))[:_MOST_REASONS]
            merged[-1] = _Block(last.start, max(last.end, block.end), reasons)
        else:
            merged.append(block)
    return merged


def _render(source: Source, block: _Block) -> tuple[Excerpt, int]:
    lines = source.redacted_lines[block.start - 1 : block.end]
    clipped = tuple(line if len(line) <= WIDEST_LINE else f"{line[:WIDEST_LINE]} [line cut]" for line in lines)
    excerpt = Excerpt(source.path, block.start, clipped, ", ".join(block.reasons))
    return excerpt, len(excerpt.text.encode())
