"""Packs a change into chunks whose boundaries hardly move when a push edits or adds a file.

Each piece has a key made of the hashes of its directories and its name. A group that is too large splits at the
first bit in which its keys differ. So a directory stays together for as long as it fits, and a growing file can
split only the group that it is in.
"""

import hashlib
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from reviewer.change.model import FileChange
from reviewer.plan.listing import pieces
from reviewer.plan.model import Chunk, Piece

# Every call repeats the instructions, so groups that fill less than this share are packed once more, together.
SMALL_SHARE = 0.25


class _Keyed(NamedTuple):
    key: str
    part: int
    piece: Piece


def split(files: Iterable[FileChange], max_bytes: int) -> tuple[Chunk, ...]:
    keyed = [
        _Keyed(_key(file.path, index), index, piece)
        for file in files
        for index, piece in enumerate(pieces(file, max_bytes))
    ]
    full: list[list[_Keyed]] = []
    leftovers: list[_Keyed] = []
    for group in _partition(sorted(keyed, key=lambda item: item.key), max_bytes):
        if _size(group) < max_bytes * SMALL_SHARE:
            leftovers += group
        else:
            full.append(group)
    groups = [sorted(group, key=_place) for group in (*full, *_partition(leftovers, max_bytes))]
    groups.sort(key=lambda group: _place(group[0]))
    return tuple(Chunk(tuple(item.piece for item in group)) for group in groups)


def halve(chunk: Chunk) -> tuple[Chunk, ...]:
    """Two halves, for a model that could not take the whole. None where there is nothing left to split."""
    half = chunk.size // 2
    parts = [part for piece in chunk.pieces for part in (pieces(piece.file, half) if piece.size > half else [piece])]
    if len(parts) < 2:
        return ()
    total, before, distances = sum(part.size for part in parts), 0, []
    for part in parts[:-1]:
        before += part.size
        distances.append(abs(total - 2 * before))
    cut = distances.index(min(distances)) + 1
    return Chunk(tuple(parts[:cut])), Chunk(tuple(parts[cut:]))


def _partition(items: list[_Keyed], max_bytes: int) -> Iterator[list[_Keyed]]:
    pending = [items] if items else []
    while pending:
        group = pending.pop()
        if len(group) == 1 or _size(group) <= max_bytes:
            yield group
            continue
        first, last = group[0].key, group[-1].key
        bit = next((i for i, (a, b) in enumerate(zip(first, last, strict=False)) if a != b), None)
        cut = len(group) // 2 if bit is None else bisect_left(group, last[: bit + 1], key=lambda item: item.key)
        pending += [group[cut:], group[:cut]]


def _key(path: str, index: int) -> str:
    *directories, name = path.split("/")
    # The empty name keeps a directory's own files together, apart from its subdirectories.
    return "".join(map(_bits, (*directories, "", name))) + f"{index:024b}"


def _bits(name: str) -> str:
    return f"{int.from_bytes(hashlib.sha256(name.encode()).digest()[:4]):032b}"


def _size(group: list[_Keyed]) -> int:
    return sum(item.piece.size for item in group)


def _place(item: _Keyed) -> tuple[str, int]:
    return item.piece.file.path, item.part
