"""Fitting lines of code into a budget of bytes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from itertools import groupby
from typing import NamedTuple

from reviewer.plan.context.source import SourceFile
from reviewer.plan.model import Excerpt

WIDEST_LINE = 240
_BRIDGE = 2  # this many lines cost less than another heading
_MOST_REASONS = 3
_MOST_MISSES = 4
_LEAST_EXCERPT = 40

Span = tuple[int, int]  # the first line and the last


class Offer(NamedTuple):
    """Code worth showing, as alternatives from the fullest to the barest."""

    source: SourceFile
    why: str
    views: Sequence[Sequence[Span]]
    end: int = 0  # a view that stops before this line says so


class _Block(NamedTuple):
    start: int
    end: int
    reasons: tuple[str, ...]


class Packer:
    def __init__(self, max_bytes: int, shown: Mapping[str, Set[int]]) -> None:
        """`shown` has the lines of each file that the reader sees already."""
        self.room = max_bytes
        self._shown = shown
        self._taken: dict[str, set[int]] = {}  # those, and the lines of all the views so far
        self._files: dict[str, dict[_Block, tuple[Excerpt, int]]] = {}

    def pack(self, offers: Iterable[Offer], each: int, total: int | None = None) -> None:
        """Takes offers in order until `total` is spent, each at its fullest view that costs at most `each`.

        The barest view may cost twice that.
        """
        floor = 0 if total is None else max(0, self.room - total)
        remaining, misses = iter(offers), 0
        # An offer is read and parsed as it is drawn, so none is drawn that has little chance.
        while self.room - floor >= _LEAST_EXCERPT and misses < _MOST_MISSES and (offer := next(remaining, None)):
            tries = zip(offer.views, [each] * (len(offer.views) - 1) + [2 * each], strict=True)
            misses += not any(self._add(offer, view, min(limit, self.room - floor)) for view, limit in tries)

    def excerpts(self) -> tuple[Excerpt, ...]:
        """Files in the order of their rank, and each from top to bottom."""
        return tuple(excerpt for blocks in self._files.values() for excerpt, _ in blocks.values())

    def _add(self, offer: Offer, view: Sequence[Span], limit: int) -> bool:
        source = offer.source
        shown = self._shown.get(source.path, frozenset())
        before = self._files.get(source.path, {})
        if source.path not in self._taken:
            self._taken[source.path] = set(shown)
        taken, lines = self._taken[source.path], source.lines
        if all(taken.issuperset(range(first, last + 1)) for first, last in view):
            return True  # as for most edits in a function after its first
        fresh = [n for first, last in view for n in range(max(first, 1), min(last, len(lines)) + 1) if n not in taken]
        if sum([min(len(lines[number - 1]), WIDEST_LINE) for number in fresh]) > limit:
            return False
        why = offer.why if view[-1][1] >= offer.end else f"{offer.why}, in part"
        added = [_Block(*run, (why,)) for span in view for run in _unseen(source, span, shown)] if fresh else []
        if not added:
            return True
        after = {block: before.get(block) or _render(source, block) for block in _merge([*before, *added], shown)}
        cost = sum(size for _, size in after.values()) - sum(size for _, size in before.values())
        if cost > limit:
            return False
        self._files[source.path] = after
        self.room -= cost
        taken.update(fresh)
        return True


def _unseen(source: SourceFile, span: Span, shown: Set[int]) -> Iterator[Span]:
    """The runs of the span that are not shown, without blank edges and without runs that only close a block."""
    for is_shown, run in groupby(range(max(span[0], 1), min(span[1], len(source.lines)) + 1), shown.__contains__):
        filled = [] if is_shown else [number for number in run if source.lines[number - 1].strip()]
        if any(source.line(number).strip(" \t)]};,") not in ("", "end") for number in filled):
            yield filled[0], filled[-1]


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


def _render(source: SourceFile, block: _Block) -> tuple[Excerpt, int]:
    lines = source.redacted_lines[block.start - 1 : block.end]
    clipped = tuple(line if len(line) <= WIDEST_LINE else f"{line[:WIDEST_LINE]} [line cut]" for line in lines)
    why = ", ".join(block.reasons)
    if source.redacted_lines is not source.lines:  # a reason holds names from the file
        why = source.redact(why)
    excerpt = Excerpt(source.path, block.start, clipped, why)
    return excerpt, len(excerpt.text.encode())
