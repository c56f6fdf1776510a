"""One file of the head tree: its lines, and the definitions around any of them."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from reviewer.plan.context.languages import language_of
from reviewer.plan.context.outline import Definition, Outline, read_outline
from reviewer.plan.context.statements import occurrences

LARGEST_PARSE = 500_000
# A larger file can span many chunks. It is read once for all names, or the cost would grow with the square of its size.
LARGEST_SCAN = 200_000
MOST_DECLARATIONS = 100
# What looks like the start of a top-level definition: a word in the first column after an empty line.
_TOP_LEVEL = re.compile(r"\n\r?\n(?=[A-Za-z_@/#])")
_IMPORTS = re.compile(
    r"\n[ \t]*+((?:(?:from \S+ )?import|(?:pub\S* )?use|using|#\s*include|require\w*"
    r"|const(?= (?:\w++|\{[^{}]*+\}) = require))\b"
    r"(?:[^\n({]*+(?:\([^()]*+\)|\{(?:[^;{}]++|\{[^;{}]*+\})*+\}))?.*)"
)

Outlines = dict[tuple[str, int, int], Outline]


class SourceFile:
    def __init__(self, path: str, text: str, redact: Callable[[str], str], outlines: Outlines) -> None:
        """`outlines` keeps what was parsed for longer than the text is kept."""
        self.path = path
        self.text = text
        self.language = language_of(path)
        self.redact = redact
        self._outlines = outlines

    @cached_property
    def lines(self) -> list[str]:
        return _split(self.text)

    @cached_property
    def redacted_lines(self) -> list[str]:
        # The whole file at once: a part of a key that spans lines is not known for what it is.
        redacted = self.redact(self.text)
        return self.lines if redacted == self.text else _split(redacted)

    @cached_property
    def imports(self) -> list[str]:
        """Each import statement on one line, and each line of Go's import block by itself."""
        statements = _IMPORTS.findall(f"\n{self.text}")
        if self.path.endswith(".go"):
            return [line for statement in statements for line in statement.split("\n")]
        return [" ".join(statement.split()) for statement in statements]

    def line(self, number: int) -> str:
        return self.lines[number - 1] if 0 < number <= len(self.lines) else ""

    def declaring(self, name: str) -> list[int]:
        """The lines that declare the name."""
        assert self.language
        if len(self.text) > LARGEST_SCAN:
            return self._declared.get(name, [])[-MOST_DECLARATIONS:]
        numbers = dict.fromkeys(self._numbers(occurrences(self.text, name)))
        return [number for number in numbers if self.language.declared(self.line(number)) == name]

    def around(self, line: int) -> list[Definition]:
        """The definitions that hold the line, outermost first."""
        if self.language is None or self.language.grammar is None or not 0 < line <= len(self.lines):
            return []
        # Parsing is most of the cost, so only the top-level block is read, unless that turns out to be a wrong cut.
        block = self.block(line)
        outline = self._outline(block[0], block[-1])
        if not outline.clean and len(self.text) <= LARGEST_PARSE:
            outline = self._outline(1, len(self.lines))
        return [found for found in outline.definitions if found.start <= line <= found.end]

    def block(self, line: int) -> range:
        """The lines of what looks like the top-level definition that holds the line, with the empty ones below."""
        index = min(bisect_right(self._block_starts, max(line, 1)), len(self._block_starts) - 1)
        return range(self._block_starts[index - 1], self._block_starts[index])

    @cached_property
    def _declared(self) -> dict[str, list[int]]:
        assert self.language
        found: dict[str, list[int]] = {}
        for number, name in enumerate(map(self.language.declared, self.lines), 1):
            if name:
                found.setdefault(name, []).append(number)
        return found

    @cached_property
    def _block_starts(self) -> list[int]:
        return [1, *self._numbers(found.end() for found in _TOP_LEVEL.finditer(self.text)), len(self.lines) + 1]

    def _numbers(self, offsets: Iterable[int]) -> Iterator[int]:
        number, counted = 1, 0
        for offset in offsets:
            number += self.text.count("\n", counted, offset)
            counted = offset
            yield number

    def _outline(self, first: int, last: int) -> Outline:
        assert self.language
        key = (self.path, first, last)
        if key not in self._outlines:
            text = "\n".join(self.lines[first - 1 : last]) + "\n"
            small = len(text) <= LARGEST_PARSE
            self._outlines[key] = read_outline(self.language, text, first) if small else Outline((), True)
        return self._outlines[key]


def indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _split(text: str) -> list[str]:
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []
