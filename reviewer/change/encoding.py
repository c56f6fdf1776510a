"""Bytes to text: UTF-8, unless a byte order mark says UTF-16. No encoding is ever guessed."""

import re
from collections.abc import Sequence

import webencodings

from reviewer.wording import some

UNDECODABLE = "\N{REPLACEMENT CHARACTER}"

_CONTROLS = bytes(set(range(32)) - set(b"\t\n\v\f\r\x1a\x1b"))
_ASCII_LINES = re.compile(rb"[\t\n -~]{64}|\n[\t -~]{0,60}[a-z]{2} [ -~]{2}")
_LIKE_AN_ESCAPE = re.compile(rb"\\(?=x(?:5c|[89a-f][0-9a-f]))")
_ESCAPE = re.compile(rb"\\x(5c|[89a-f][0-9a-f])")


def decode(data: bytes, errors: str = "replace") -> str:
    """Without the byte order mark, and with UNDECODABLE for the bytes that mean nothing in that encoding."""
    return webencodings.decode(data, "utf-8", errors)[0]


def as_utf8(data: bytes) -> bytes:
    """For git and the parser: a byte that is not UTF-8 stays as it is. Damaged UTF-16 raises UnicodeError."""
    return decode(data, "surrogateescape").encode(errors="surrogateescape")


def decode_text(data: bytes) -> str | None:
    """A whole file's text, or None for binary data."""
    if not is_text(text := decode(data)):
        return None
    # A script behind a false UTF-16 mark still runs, though the decoded text shows none of it.
    lines = _ASCII_LINES.search(data)
    return None if lines and lines[0].decode() not in text else text


def is_text(text: str) -> bool:
    """A stray NUL does not make a file binary, and a script runs whatever follows its first line."""
    if text.startswith("#!") or not ("\0" in text or UNDECODABLE in text):
        return True
    data = text.encode()
    return len(data) - len(data.translate(None, _CONTROLS)) <= len(text) * (0.02 if UNDECODABLE in text else 0.15)


def not_utf8(names: Sequence[str]) -> str:
    """The warning for files that were read with UNDECODABLE in them."""
    return f"Text that is not UTF-8 was read as {UNDECODABLE} in {some(names, 20)}. Save it as UTF-8."


def decode_path(name: bytes) -> str:
    r"""A file name as text. A byte that is not UTF-8 becomes `\xe9`, and no two names give the same text."""
    escaped = _LIKE_AN_ESCAPE.sub(rb"\\x5c", name) if b"\\" in name else name
    return escaped.decode(errors="backslashreplace")


def encode_path(path: str) -> bytes:
    return _ESCAPE.sub(lambda escape: bytes([int(escape[1], 16)]), path.encode(errors="surrogatepass"))
