"""What is a comment in a file's language, and which of its white space has a meaning."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any

from reviewer.chairman.placement import squeeze

if TYPE_CHECKING:
    from pygments.lexer import Lexer

_INDENTED = {"Python", "YAML", "YAML+Jinja", "Makefile", "Haskell", "CoffeeScript", "Cython", "F#", "Nimrod", "Elm"}
_PROSE = {"Markdown", "reStructuredText"}

# For a language that no lexer knows.
_USUAL_COMMENT = re.compile(r"(?<!\S)(?:(?:#|//|-- )[^\n]*|/\*[\s*].*?(?:\*/|\Z)|<!--.*?(?:-->|\Z))", re.DOTALL)
# Lexers pass over comments in a script or a query that stands in a string, and YAML's over some of its own.
_COMMENT_LINE = re.compile(r"^[ \t]*(?:#(?! *(?:include|define|undef|if|else|elif|endif|pragma)\b)|//|--) .*", re.M)
_HASH_LINE = re.compile(rf"^[ \t]*#(?!!).*|{_COMMENT_LINE.pattern}", re.M)
_TEXT_CELL = re.compile(r'"cell_type":\s*"(?:markdown|raw)".*?(?="cell_type"|\Z)', re.DOTALL)
_STRING_OR_SPACE = re.compile(r"""("[^"]*"|'[^']*')|\s+""")
_EXPECTS_A_VALUE = tuple("([{,=+%\\")


@dataclass(frozen=True)
class Language:
    lexer: "Lexer | None"
    is_notebook: bool = False

    @property
    def is_prose(self) -> bool:
        return self.lexer is not None and self.lexer.name in _PROSE

    @property
    def _is_indented(self) -> bool:
        return self.lexer is not None and self.lexer.name in _INDENTED

    def without_comments(self, text: str) -> str:
        """Spaces take their place, so that all else keeps its offset."""
        if self.is_notebook:
            text = _TEXT_CELL.sub(_blank, text)
        if self.lexer is None:
            return _USUAL_COMMENT.sub(_blank, text)
        code = list(text)
        for at, comment in _comments(self.lexer, text):
            code[at : at + len(comment)] = re.sub(".", " ", comment)
        return (_HASH_LINE if self._is_indented else _COMMENT_LINE).sub(_blank, "".join(code)[: len(text)])

    def plain(self, line: str) -> str:
        """Without the white space that means nothing."""
        indent = line.removesuffix(line.lstrip()) if self._is_indented else ""
        return indent + (_STRING_OR_SPACE.sub(r"\1", line) if '"' in line or "'" in line else squeeze(line))


def language_of(path: str) -> Language:
    name = PurePosixPath(path).name
    return Language(_lexer("cells.py"), is_notebook=True) if name.lower().endswith(".ipynb") else Language(_lexer(name))


@cache
def _lexer(name: str) -> "Lexer | None":
    from pygments.lexers import find_lexer_class_for_filename  # few reviews need it

    known = find_lexer_class_for_filename(name) or find_lexer_class_for_filename(name.lower())
    return known() if known and known.name != "Text only" else None


def _comments(lexer: "Lexer", text: str) -> Iterator[tuple[int, str]]:
    from pygments.token import Comment, String

    last = ""
    # Some lexers know a comment only by the end of its line.
    tokens: Iterable[tuple[int, Any, str]] = lexer.get_tokens_unprocessed(text + "\n")
    for at, kind, token in tokens:
        is_comment = kind in Comment and kind not in (Comment.Preproc, Comment.PreprocFile, Comment.Hashbang)
        # Python's lexer takes any long string that starts a line for documentation, even a query that is an argument.
        is_value = token.endswith(('"""', "'''")) and last.endswith(_EXPECTS_A_VALUE)
        if is_comment or (kind in String.Doc and not is_value):
            yield at, token
        elif kind is not String.Affix:
            last = token.strip() or last


def _blank(found: re.Match[str]) -> str:
    return re.sub(".", " ", found[0])
