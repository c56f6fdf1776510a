"""File names as a diff's headers spell them: quoted, prefixed, and with no sure separator."""

import re

NO_FILE = b"/dev/null"

_QUOTED = rb'"(?:[^"\\]|\\.)*+"'
_QUOTED_NAME = re.compile(_QUOTED)
_ESCAPE = re.compile(rb"\\([0-3][0-7]{2}|.)")
_ESCAPED = {b"a": b"\a", b"b": b"\b", b"f": b"\f", b"n": b"\n", b"r": b"\r", b"t": b"\t", b"v": b"\v"}
# Some editors turn the tab before a time stamp into spaces.
_STAMP = re.compile(rb"(?:\t| (?=\d{4}-\d\d-\d\d \d\d:\d\d)).*", re.DOTALL)
_EPOCH = re.compile(rb"\s(?:1970-01-01|1969-12-31) |\s(?:Thu Jan  1|Wed Dec 31) [\d:]{8} 19(?:70|69)")
_GIT_PREFIX = re.compile(rb"[abciow12]/")  # the usual two, and those of diff.mnemonicPrefix


def unquote(name: bytes) -> bytes:
    if not _QUOTED_NAME.fullmatch(name):
        return name
    return _ESCAPE.sub(lambda m: bytes([int(m[1], 8)]) if len(m[1]) == 3 else _ESCAPED.get(m[1], m[1]), name[1:-1])


def marker_name(text: bytes) -> bytes:
    """The name in what follows `--- ` or `+++ `."""
    if quoted := _QUOTED_NAME.match(text):
        return unquote(quoted[0])
    return text.partition(b"\t")[0] if b"\t" in text else _STAMP.sub(b"", text).rstrip(b" ")


def marks_absence(text: bytes) -> bool:
    """Whether such a line is dated at the epoch, which is how `diff -N` says that there is no file."""
    return _EPOCH.search(text) is not None


def split_pair(text: bytes, separator: bytes = b" ") -> tuple[bytes, bytes] | None:
    """The two names in `a/my file b/my file`, or None where that is ambiguous."""
    if (quoted := _QUOTED_NAME.match(text)) and text.startswith(separator, quoted.end()):
        return unquote(quoted[0]), unquote(text[quoted.end() + len(separator) :])
    if text.count(separator) == 1:
        old, new = text.split(separator)
        return old, unquote(new)
    half = (len(text) - len(separator)) // 2
    if text == text[:half] + separator + text[:half]:
        return text[:half], text[:half]
    start = text.find(b"/") + 1
    for prefix in re.finditer(re.escape(separator) + rb"([^ /]*+/)", text):
        if prefix.start() - start == len(text) - prefix.end() and text[start : prefix.start()] == text[prefix.end() :]:
            return text[: prefix.start()], text[prefix.start(1) :]
    return None


def without_prefix(old: bytes, new: bytes) -> bytes:
    """The file's own name, given its names on both sides."""
    if NO_FILE in (old, new):
        name = old if new == NO_FILE else new
        return name[2:] if name.startswith((b"a/", b"b/")) else name.removeprefix(b"./")
    old, new = old.removeprefix(b"./"), new.removeprefix(b"./")
    old_top, _, old_rest = old.partition(b"/")
    new_top, _, new_rest = new.partition(b"/")
    if (
        old_top != new_top
        and new_rest
        and (old_rest == new_rest or (_GIT_PREFIX.match(old) and _GIT_PREFIX.match(new)))
    ):
        return new_rest
    return new
