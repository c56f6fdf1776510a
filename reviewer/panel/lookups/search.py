"""Searching a whole repository many times over. Its text is read once, and only files with a match are masked."""

import time
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from reviewer.panel.lookups.files import VisibleFiles
from reviewer.panel.lookups.pattern import SearchPattern

MAX_SECONDS = 5  # of CPU, for one search
MAX_KEPT_BYTES = 250_000_000
_BATCH_FILES = 1_000  # read by one git process
_BLOCK_BYTES = 128_000  # searched by one call, which cannot be interrupted


class SearchTimeoutError(Exception):
    pass


class _TextBlock(NamedTuple):
    data: bytes
    starts: list[int]  # where the text of each path starts
    paths: list[str]


class Searcher:
    def __init__(self, files: VisibleFiles) -> None:
        self._files = files
        self._batches: dict[int, list[_TextBlock]] = {}
        self._kept_bytes = 0

    def matches(self, pattern: SearchPattern, paths: Sequence[str]) -> Iterator[tuple[str, int]]:
        """The path and the number of each matching line, in order. `paths` are sorted."""
        deadline = time.thread_time() + MAX_SECONDS
        wanted = set(paths)
        for block in self._blocks(paths):
            for path in () if wanted.isdisjoint(block.paths) else _candidates(pattern, block):
                if path in wanted:
                    wanted.remove(path)  # a large file is in several blocks
                    for lines, offset in _slices(self._files.lines(path) or ()):
                        yield from ((path, offset + number) for number in pattern.matching_lines(lines))
                        _check(deadline)
            _check(deadline)

    def _blocks(self, paths: Sequence[str]) -> Iterator[_TextBlock]:
        everything = self._files.paths
        for first in range(0, len(everything), _BATCH_FILES):
            batch = everything[first : first + _BATCH_FILES]
            if bisect_left(paths, batch[0]) == bisect_right(paths, batch[-1]):
                continue
            yield from self._batches.get(first) or self._load(first, batch)

    def _load(self, first: int, batch: Sequence[str]) -> Iterator[_TextBlock]:
        """Keeps the batch if there is room for it."""
        blocks, size = [], self._kept_bytes
        unread = _pack(self._files.unmasked(batch))
        for block in unread:
            blocks.append(block)
            if (size := size + len(block.data)) > MAX_KEPT_BYTES:
                return chain(blocks, unread)
        self._batches[first], self._kept_bytes = blocks, size
        return iter(blocks)


def _pack(files: Iterable[tuple[str, str]]) -> Iterator[_TextBlock]:
    parts: list[bytes] = []
    starts, paths, size = [], [], 0
    for path, text in files:
        texts = [text] if len(text) <= _BLOCK_BYTES else ["\n".join(part) for part, _ in _slices(text.split("\n"))]
        for part in map(str.encode, texts):
            parts.append(part)
            starts.append(size)
            paths.append(path)
            if (size := size + len(part) + 1) >= _BLOCK_BYTES:
                yield _TextBlock(b"\n".join(parts), starts, paths)
                parts, starts, paths, size = [], [], [], 0
    yield _TextBlock(b"\n".join(parts), starts, paths)


def _slices(lines: Sequence[str]) -> Iterator[tuple[Sequence[str], int]]:
    """Runs of about a block's size, each with the number of lines before it. A longer line loses its end."""
    if sum(map(len, lines)) <= _BLOCK_BYTES:
        yield lines, 0
        return
    start = size = 0
    for end, line in enumerate(lines, 1):
        if (size := size + len(line) + 1) >= _BLOCK_BYTES or end == len(lines):
            yield [*lines[start : end - 1], line[:_BLOCK_BYTES]], start
            start, size = end, 0


def _candidates(pattern: SearchPattern, block: _TextBlock) -> Iterator[str]:
    index = 0 if pattern.may_match(block.data) else len(block.starts)
    while index < len(block.starts) and (found := pattern.find(block.data, block.starts[index])) is not None:
        index = bisect_right(block.starts, found)
        yield block.paths[index - 1]


def _check(deadline: float) -> None:
    if time.thread_time() > deadline:
        raise SearchTimeoutError
