"""A file's code apart from its comments, and short digests that tell later whether a piece of it is still there."""

import hashlib
import zlib
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from functools import cached_property
from typing import Any, Literal

from reviewer.chairman.placement import spellings, squeeze

MAX_DIGESTED = 2_000  # bytes of a piece of code
_INDENTED = {"Python", "YAML", "YAML+Jinja", "Makefile", "Haskell", "CoffeeScript", "Cython", "FSharp", "Nimrod", "Elm"}
_PROSE = {"Markdown", "reStructuredText"}

# At least so many copies of a piece, at most so many, or the whole file as it is.
Condition = Literal["p", "m", "w"]


def path_hash(path: str | None) -> str:
    return hashlib.sha256((path or "").encode()).hexdigest()[:6]


class CodeText:
    def __init__(self, path: str, text: str) -> None:
        from pygments.lexers import find_lexer_class_for_filename, get_lexer_by_name  # few reviews need it
        from pygments.token import Comment, String

        known = find_lexer_class_for_filename(path.replace(".ipynb", ".py"))
        lexer = known() if known else get_lexer_by_name("bash")  # files with no known name mostly comment with `#`
        code = list(text)
        tokens: Iterable[tuple[int, Any, str]] = lexer.get_tokens_unprocessed(text)
        for at, kind, token in tokens:
            if (kind in Comment and kind not in (Comment.Preproc, Comment.PreprocFile)) or kind in String.Doc:
                code[at : at + len(token)] = (each if each == "\n" else " " for each in token)
        self.path = path
        self.is_prose = lexer.name in _PROSE
        self._is_indented = lexer.name in _INDENTED
        self._text, self._code = text, "".join(code)

    @cached_property
    def lines(self) -> dict[int, str]:
        """The lines with code, by index, and without the white space that means nothing."""
        return {
            index: (line.removesuffix(line.lstrip()) if self._is_indented else "") + squeeze(line)
            for index, line in enumerate(self._code.split("\n"))
            if line.strip()
        }

    def lines_not_in(self, other: "CodeText") -> set[int]:
        indexes = list(self.lines)
        edits = SequenceMatcher(None, list(self.lines.values()), list(other.lines.values()), autojunk=False)
        return {index for tag, start, end, *_ in edits.get_opcodes() if tag != "equal" for index in indexes[start:end]}

    def quoted(self, quote: str) -> Iterator[dict[int, str]]:
        """Wherever the quote stands, with its comments or without: the code that it takes from each line."""
        for text in dict.fromkeys((self._text, self._code)):
            offsets = [at for at, character in enumerate(text) if not character.isspace()]
            squeezed = squeeze(text)
            for spelling in spellings(quote):
                at = squeezed.find(spelling)
                while at >= 0:
                    start, end = offsets[at], offsets[at + len(spelling) - 1] + 1
                    pieces = enumerate(map(squeeze, self._code[start:end].split("\n")), text.count("\n", 0, start))
                    if found := {index: piece for index, piece in pieces if piece}:
                        yield found
                    at = squeezed.find(spelling, at + len(spelling))

    def digest(self, condition: Condition, code: str = "", *, copies: int | None = None) -> str:
        """What holds now. By default `copies` is how many there are."""
        data = "\n".join(self.lines.values()).encode() if condition == "w" else squeeze(code).encode()[:MAX_DIGESTED]
        size, checksum = len(data), zlib.crc32(data)
        if copies is None:
            copies = 1 if condition == "w" else self._copies(size, checksum)
        return f"{path_hash(self.path)}-{condition}{copies}-{size}-{checksum:x}"

    def holds(self, digest: str) -> bool:
        """Whatever file the digest was made of. One that is damaged holds nowhere."""
        try:
            _, condition, size, checksum = digest.split("-")
            if condition[0] == "w":
                return self.digest("w").split("-")[1:] == [condition, size, checksum]
            copies = self._copies(int(size), int(checksum, 16))
            return copies >= int(condition[1:]) if condition[0] == "p" else copies <= int(condition[1:])
        except (ValueError, IndexError):
            return False

    def _copies(self, size: int, checksum: int) -> int:
        data = memoryview(squeeze(self._code).encode())
        return sum(zlib.crc32(data[at : at + size]) == checksum for at in range(len(data) - size + 1))
