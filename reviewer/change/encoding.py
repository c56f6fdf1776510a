"""Bytes to text, for files as people really save them. No result holds a surrogate."""

import codecs
import re

_WIDE_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),  # first, since it starts with the UTF-16 mark
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CONTROLS = bytes(set(range(32)) - set(b"\t\n\v\f\r\x1b"))
_LEGACY = {0xDC00 + byte: bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(128, 256)}
_NARROW_TEXT = re.compile(rb"[\t\n -~]{64}|\n[\t -~]{0,60}[a-z]{2} [ -~]{2}")
_LIKE_AN_ESCAPE = re.compile(rb"\\(?=x(?:5c|[89a-f][0-9a-f]))")
_ESCAPE = re.compile(rb"\\x(5c|[89a-f][0-9a-f])")


def decode_text(data: bytes) -> str | None:
    """A whole file's text, without its byte order mark. None for binary data."""
    if data in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        return ""
    if b"\0" not in data:
        return decode_narrow(data).removeprefix("\ufeff")
    wide = decode_wide(data)
    if wide is not None:
        return wide
    text = decode_narrow(data)
    if data.startswith(b"#!"):  # a script runs, whatever follows it
        return text
    is_utf8 = text.encode() == data
    return text.removeprefix("\ufeff") if _control_share(data) <= (0.15 if is_utf8 else 0.02) else None


def decode_narrow(data: bytes) -> str:
    """UTF-8, with each stray byte read as Windows-1252, so that a line reads the same alone as in its file."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode(errors="surrogateescape").translate(_LEGACY)


def decode_wide(data: bytes) -> str | None:
    """The text if `data` is UTF-16 or UTF-32, and otherwise None."""
    codec = next((codec for bom, codec in _WIDE_BOMS if data.startswith(bom)), None) or _unmarked_utf16(data)
    # A script behind a false mark still runs, and would be unreadable once decoded in pairs.
    if codec is None or _NARROW_TEXT.search(data):
        return None
    try:
        text = data.decode(codec)
    except UnicodeDecodeError:
        return None
    return text if _control_share(text.encode()) <= 0.02 else None


def decode_path(name: bytes) -> str:
    r"""A file name as text. A byte that is not UTF-8 becomes `\xe9`, and no two names give the same text."""
    escaped = _LIKE_AN_ESCAPE.sub(rb"\\x5c", name) if b"\\" in name else name
    return escaped.decode(errors="backslashreplace")


def encode_path(path: str) -> bytes:
    return _ESCAPE.sub(lambda escape: bytes([int(escape[1], 16)]), path.encode(errors="surrogatepass"))


def _unmarked_utf16(data: bytes) -> str | None:
    start = data[:4096]
    even, odd = start[::2].count(0), start[1::2].count(0)
    if max(even, odd) < len(start) / 4 or min(even, odd) > len(start) / 40:
        return None
    return "utf-16-le" if odd > even else "utf-16-be"


def _control_share(data: bytes) -> float:
    return 1 - len(data.translate(None, _CONTROLS)) / len(data) if data else 0
