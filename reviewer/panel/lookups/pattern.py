"""A model's search pattern. RE2 runs it, in time that is linear in the text."""

import re
from collections.abc import Iterator, Sequence

import re2

LARGEST_PROGRAM = 5_000
LONGEST_LINE = 10_000  # bytes of a line that are searched
_MASK = re.compile(rb"\[REDACTED:[a-z-]+\]")
_ESCAPE_OR_CLASS = re.compile(r"\\(?:[pPx]\{.*?\}|x..|[pP].|\d+|.)|\[\^?+\]?+(?:\[:\^?\w+:\]|\\.|[^\]])*+\]", re.DOTALL)
_CERTAIN_WORD = re.compile(r"\w+(?![*?+])", re.ASCII)
_MOST_WORDS = 8
_GROUP = re.compile(r"\([^()]*\)")


class SearchPattern:
    """It matches as a regular expression and also as plain text, since models write `total(items)` for both."""

    def __init__(self, pattern: str) -> None:
        options = re2.Options()
        options.log_errors, options.never_nl, options.never_capture = False, True, True
        source = pattern.encode(errors="replace")
        self.problem = ""  # why it is no regular expression that we can run
        try:
            if re2.compile(source, options).programsize > LARGEST_PROGRAM:
                self.problem = "it is too complex"
        except re2.error as error:
            self.problem = error.args[0].decode(errors="replace").partition(":")[0]
        plain = re2.escape(source)
        self._compiled = re2.compile(
            plain if self.problem or plain == source else b"(?m)%b|%b" % (plain, source), options
        )
        self._required = [re2.compile(word.encode(), options) for word in required_words(pattern)]
        self._margin = int(b"\\b" in source.lower())  # a word boundary looks one character beyond the match

    def may_match(self, data: bytes) -> bool:
        """Ten times as fast as the pattern itself, unless that starts with plain text."""
        return any(word.search(data) for word in self._required)

    def find(self, data: bytes, start: int) -> int | None:
        found = self._compiled.search(data, start)
        return found.start() if found else None

    def matching_lines(self, masked: Sequence[str]) -> Iterator[int]:
        """Their numbers."""
        data = "\n".join(masked).encode()
        start, number = 0, 1
        while masked and start <= len(data) and (found := self.find(data, start)) is not None:
            number += data.count(b"\n", start, found)
            line = masked[number - 1].encode()
            if self._matches(line):
                yield number
            start, number = data.rfind(b"\n", 0, found) + len(line) + 2, number + 1

    def _matches(self, line: bytes) -> bool:
        """Only between masks, where the line is the same as in the unmasked file.

        Files are picked by their unmasked text. If a mask could match, `REDACTED|ghp_a` would tell a key's letters.
        """
        framed = b"\n" + line + b"\n"
        edges = [1]
        for mask in _MASK.finditer(framed):
            edges += (mask.start() - self._margin, mask.end() + self._margin)
        edges.append(len(line) + 1)
        spans = ((start, min(end, LONGEST_LINE)) for start, end in zip(edges[::2], edges[1::2], strict=True))
        return any(
            start <= end and self.may_match(framed[start:end]) and self._compiled.search(framed, start, end)
            for start, end in spans
        )


def required_words(pattern: str) -> list[str]:
    """Words of which every match holds one. The empty word stands for a pattern where that is hard to tell."""
    if re.search(r"\\Q|\(\?[^:]", pattern):  # quoting and flags change what a letter means
        return [""]
    rest, groups = re.sub(r"\{[\d,]+\}", "*", _ESCAPE_OR_CLASS.sub(".", pattern)), 1
    while groups:
        rest, groups = _GROUP.subn(".", rest)
    words = [max(_CERTAIN_WORD.findall(choice), key=len, default="") for choice in rest.split("|")]
    return words if all(words) and len(words) <= _MOST_WORDS else [""]
