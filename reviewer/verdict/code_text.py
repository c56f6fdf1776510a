"""A file's code apart from its comments, and short digests that tell later whether a piece of it is still there."""

import hashlib
import zlib
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import cached_property, lru_cache
from typing import Literal

from reviewer.chairman.placement import spellings, squeeze
from reviewer.verdict.languages import language_of

MAX_DIGESTED = 2_000  # bytes of a piece of code

# A digest holds while a piece has at least so many copies, or at most so many, or while the whole file is as it was.
Condition = Literal["p", "m", "w"]
PRESENT: Condition = "p"
MISSING: Condition = "m"
WHOLE: Condition = "w"


def path_hash(path: str | None) -> str:
    return hashlib.sha256((path or "").encode()).hexdigest()[:6]


def file_of(digest: str) -> str:
    """The `path_hash` of the file that it was made of."""
    return digest.partition("-")[0]


def condition_of(digest: str) -> str:
    return digest.partition("-")[2][:1]


def moved_to(path: str | None, digest: str) -> str:
    return digest and path_hash(path) + digest.removeprefix(file_of(digest))


@lru_cache(maxsize=64)  # a run settles many times
def code_text(path: str, text: str) -> "CodeText":
    return CodeText(path, text)


class CodeText:
    def __init__(self, path: str, text: str) -> None:
        self.path, self.language = path, language_of(path)
        self._text, self._code = text, self.language.without_comments(text)
        self._squeezed = squeeze(self._code).encode()
        self._counted: dict[tuple[int, int], int] = {}

    @cached_property
    def lines(self) -> dict[int, str]:
        """The lines with code, by index, and without the white space that means nothing."""
        return {index: self.language.plain(line) for index, line in enumerate(self._code.split("\n")) if line.strip()}

    def lines_not_in(self, other: "CodeText") -> set[int]:
        """Those that were added, edited or moved, but not merely wrapped anew."""
        if self._squeezed == other._squeezed and len(self.lines) != len(other.lines):
            return set()
        # Only lines that both have equally often need aligning, which takes quadratic time once they differ.
        own, others = Counter(self.lines.values()), Counter(other.lines.values())
        shared = {index: line for index, line in self.lines.items() if own[line] == others[line]}
        here, there = list(shared.values()), [line for line in other.lines.values() if own[line] == others[line]]
        runs = SequenceMatcher(None, here, there).get_matching_blocks() if here != there else [(0, 0, len(here))]
        indexes = list(shared)
        return self.lines.keys() - {index for start, _, size in runs for index in indexes[start : start + size]}

    def quoted(self, quote: str) -> Iterator[dict[int, str]]:
        """Wherever the quote stands, with its comments or without: the code that it takes from each line."""
        for text in dict.fromkeys((self._text, self._code)):
            squeezed = squeeze(text)
            for spelling in (spelling for spelling in spellings(quote) if spelling in squeezed):
                offsets = [at for at, character in enumerate(text) if not character.isspace()]
                at = line = last = 0
                while (at := squeezed.find(spelling, at)) >= 0:
                    start, end = offsets[at], offsets[at + len(spelling) - 1] + 1
                    at, line, last = at + len(spelling), line + text.count("\n", last, start), start
                    pieces = enumerate(map(squeeze, self._code[start:end].split("\n")), line)
                    if found := {index: piece for index, piece in pieces if piece}:
                        yield found

    def digest(self, condition: Condition, code: str = "", *, copies: int | None = None) -> str:
        """What holds now. By default `copies` is how many there are."""
        data = "\n".join(self.lines.values()).encode() if condition == WHOLE else squeeze(code).encode()[:MAX_DIGESTED]
        size, checksum = len(data), zlib.crc32(data)
        if copies is None:
            copies = 1 if condition == WHOLE else self._copies(size, checksum)
        return f"{path_hash(self.path)}-{condition}{copies}-{size}-{checksum:x}"

    def holds(self, digest: str) -> bool:
        """Whatever file the digest was made of. One that is damaged holds nowhere."""
        if condition_of(digest) == WHOLE:
            return self.digest(WHOLE) == moved_to(self.path, digest)
        try:
            _, condition, size, checksum = digest.split("-")
            copies, limit = self._copies(int(size), int(checksum, 16)), int(condition[1:])
        except ValueError:
            return False
        return copies >= limit if condition[0] == PRESENT else copies <= limit

    def _copies(self, size: int, checksum: int) -> int:
        if (size, checksum) not in self._counted:
            data = self._squeezed
            checksums = [zlib.crc32(data[at : at + size]) for at in range(len(data) - size + 1)]
            self._counted[size, checksum] = checksums.count(checksum)
        return self._counted[size, checksum]
