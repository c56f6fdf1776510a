"""One version of one file: its lines, its imports and its definitions."""

import re
from bisect import bisect_right
from collections.abc import Callable
from functools import cached_property
from operator import itemgetter

from reviewer.plan.context.languages import LONGEST_LINE, language_of
from reviewer.plan.context.outline import Definition, read_outline
from reviewer.plan.context.syntax import LARGEST_FILE

LONGEST_STATEMENT = 25
_BLOCK_STRING = re.compile(r""""(?<!['\\]")"{2}.*?"{3}|'(?<!["\\]')'{2}.*?'{3}""", re.DOTALL)
_IMPORTS = re.compile(
    r"\n[ \t]*+((?:(?:from \S+ )?import|(?:pub\S* )?use|using|#\s*include|require\w*|export(?= [{*])"
    r"|(?:const|let|var)(?= (?:\w++|\{[^{}]*+\}) = require))\b"
    r"(?:[^\n({]*+(?:\([^()]*+\)|\{(?:[^;{}]++|\{[^;{}]*+\})*+\}))?.*)"
)


class SourceFile:
    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text.replace("\r\n", "\n")
        self.language = language_of(path)

    @cached_property
    def lines(self) -> list[str]:
        return self.text.removesuffix("\n").split("\n") if self.text else []

    @property
    def code(self) -> str:
        """The text with its triple-quoted strings emptied, since they hold prose or test data. Lines stay in place."""
        return _BLOCK_STRING.sub(lambda found: '""' + "\n" * found[0].count("\n") + f'{" " * 80}""', self.text)

    @cached_property
    def code_lines(self) -> list[str]:
        lines = zip(self.lines, self.code.split("\n"), strict=False)
        return [line if line == code else code for line, code in lines]  # sharing the strings halves the memory

    @cached_property
    def imports(self) -> list[str]:
        """Each import statement, and each line of Go's import block by itself."""
        statements: list[str] = _IMPORTS.findall(f"\n{self.code}")
        return "\n".join(statements).split("\n") if self.path.endswith(".go") else statements

    @cached_property
    def outline(self) -> list[Definition]:
        return list(read_outline(self.code, self.language)) if self.language and len(self.text) <= LARGEST_FILE else []

    @cached_property
    def definitions(self) -> dict[str, list[Definition]]:
        found: dict[str, list[Definition]] = {}
        for definition in self.outline:
            found.setdefault(definition.name, []).append(definition)
        return found

    def line(self, number: int) -> str:
        return self.lines[number - 1] if 0 < number <= len(self.lines) else ""

    def definition_at(self, line: int) -> Definition | None:
        """The function or value that holds the line, or else the type."""
        return next(iter(self.definitions_in(line, line)), None) or self.type_at(line)

    def definitions_in(self, first: int, last: int) -> list[Definition]:
        """The functions and values that have any of these lines, and the types that start among them."""
        start, stop = (bisect_right(self.outline, number, key=itemgetter(0)) for number in (first, last))
        near = self.outline[max(start - 1, 0) : stop]
        return [found for found in near if (found.line if found.is_type else found.end) >= first]

    def type_at(self, line: int) -> Definition | None:
        return next((found for found in reversed(self._types) if found.line <= line <= found.end), None)

    def statement_end(self, line: int) -> int:
        """The line on which the parentheses that open on `line` close."""
        depth, number = 0, line
        for number, text in enumerate(self.lines[line - 1 : line - 1 + LONGEST_STATEMENT], line):
            depth += text.count("(", 0, LONGEST_LINE) - text.count(")", 0, LONGEST_LINE)
            if depth <= 0:
                return number
        return number

    @cached_property
    def _types(self) -> list[Definition]:
        return [found for found in self.outline if found.is_type]


Read = Callable[[str], SourceFile | None]


def indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def is_import(line: str) -> bool:
    return _IMPORTS.match(f"\n{line}") is not None
