"""One file's part of a diff: its headers, in git's dialect or that of plain `diff`, and its hunks."""

import hashlib
import re
from dataclasses import replace
from typing import Literal, NamedTuple

from reviewer.change.encoding import UNDECODABLE, decode_path, is_text
from reviewer.change.model import FileChange
from reviewer.change.names import NO_FILE, marker_name, marks_absence, split_pair, unquote, without_prefix
from reviewer.change.pointers import is_pointer
from reviewer.change.scanner import Scanner

_GIT_FIELD = re.compile(
    rb"((?:old|new|new file|deleted file) mode|(?:rename|copy) (?:from|to)|(?:dis)?similarity index|index) (.+)"
)
_BINARY_NOTE = re.compile(rb"Binary files (.+) differ *")
_BINARY_BLOCK = re.compile(rb"(?:literal|delta) \d+")
_EDIT = re.compile(rb"\n[+-].*")
_MODE = re.compile(rb"[0-7]{6}")
# The id of the empty file in SHA-1 or SHA-256, or a placeholder padded with zeros.
_NO_CONTENT = rb"(?:(?:e69d|473a)[0-9a-f]*|[0-9a-f]{0,2}0{6,})"
_EMPTY_INDEX = re.compile(_NO_CONTENT + rb"\.\." + _NO_CONTENT)


class DiffSection(NamedTuple):
    file: FileChange
    names: tuple[bytes, ...] = ()  # old and new, from plain `diff`, where what counts as a prefix is a guess


def read_section(scanner: Scanner) -> DiffSection | None:
    """The section that starts at the scanner's line, if one does."""
    if scanner.line.startswith(b"diff --git "):
        return DiffSection(_read_git_section(scanner))
    if _at_markers(scanner):
        return _read_plain_section(scanner)
    if note := _BINARY_NOTE.fullmatch(scanner.line):
        old, new = split_pair(note[1], b" and ") or (b"", b"")
        file = FileChange(path=_path(scanner, without_prefix(old, new)), binary=True)
        scanner.advance()
        return DiffSection(file, (old, new))
    return None


def _at_markers(scanner: Scanner) -> bool:
    return scanner.line.startswith(b"--- ") and scanner.next_starts_with(b"+++ ")


def _read_plain_section(scanner: Scanner) -> DiffSection:
    before, after = scanner.advance()[4:], scanner.advance()[4:]
    old, new = marker_name(before), marker_name(after)
    file = _with_hunks(scanner, FileChange(path=_path(scanner, without_prefix(old, new))))
    length = sum(hunk.body.count("\n") + 1 for hunk in file.hunks)
    if old == NO_FILE or (marks_absence(before) and file.added == length):
        file = replace(file, kind="added")
    elif new == NO_FILE or (marks_absence(after) and file.removed == length):
        file = replace(file, kind="deleted")
    return DiffSection(file, () if NO_FILE in (old, new) else (old, new))


def _read_git_section(scanner: Scanner) -> FileChange:
    pair = scanner.advance().removeprefix(b"diff --git ")
    fields = {}
    while field := _GIT_FIELD.fullmatch(scanner.line):
        fields[field[1].decode()] = field[2]
        scanner.advance()
    # A name may end in a space, but where other values do too, the lines were padded, as by a terminal.
    if any(value.endswith(b" ") for key, value in fields.items() if not key.endswith(("from", "to"))):
        pair, fields = pair.rstrip(), {key: value.rstrip() for key, value in fields.items()}
    names = split_pair(pair)
    if _at_markers(scanner):
        old, new = marker_name(scanner.advance()[4:]), marker_name(scanner.advance()[4:])
        # Only by comparing two names can a prefix be told from a directory, so the first line fills in for no file.
        if old == NO_FILE:
            fields.setdefault("new file mode", b"")
            old = names[0] if names else old
        elif new == NO_FILE:
            fields.setdefault("deleted file mode", b"")
            old, new = names[1] if names else new, old
        return _with_hunks(scanner, _described(scanner, (old, new), fields))
    file = _described(scanner, names, fields)
    if _skip_binary(scanner):
        return replace(file, binary=True)
    if not _whole_without_hunks(file, fields, scanner.at_end):
        raise scanner.cut_off("after a file's header")
    return file


def _described(scanner: Scanner, names: tuple[bytes, bytes] | None, fields: dict[str, bytes]) -> FileChange:
    kind: Literal["added", "modified", "deleted", "renamed", "copied"] = "modified"
    name, old_path = without_prefix(*names) if names else b"", None
    if "new file mode" in fields:
        kind = "added"
    elif "deleted file mode" in fields:
        kind = "deleted"
    elif "rename from" in fields or "copy from" in fields:
        verb, kind = ("rename", "renamed") if "rename from" in fields else ("copy", "copied")
        name, old_path = unquote(fields.get(f"{verb} to", b"")), _path(scanner, unquote(fields[f"{verb} from"]))

    def mode(*keys: str) -> str | None:
        endings = (fields.get(key, b"").rpartition(b" ")[2] for key in keys)
        return next((ending.decode() for ending in endings if _MODE.fullmatch(ending)), None)

    return FileChange(
        path=_path(scanner, name),
        old_path=old_path,
        kind=kind,
        old_mode=mode("old mode", "deleted file mode", "index"),
        new_mode=mode("new mode", "new file mode", "index"),
    )


def _path(scanner: Scanner, name: bytes) -> str:
    if not name or name == NO_FILE:
        raise scanner.cut_off("in a file's name")
    return decode_path(name)


def _whole_without_hunks(file: FileChange, fields: dict[str, bytes], at_end: bool) -> bool:
    if file.kind in ("added", "deleted"):
        return _EMPTY_INDEX.fullmatch(fields["index"]) is not None if "index" in fields else not at_end
    if "index" in fields:
        return False
    if file.old_path:
        return fields.get("similarity index", b"100%").startswith(b"100%")
    return bool(file.old_mode and file.new_mode)


def _skip_binary(scanner: Scanner) -> bool:
    if _BINARY_NOTE.fullmatch(scanner.line):
        scanner.advance()
        return True
    if scanner.line != b"GIT binary patch":
        return False
    scanner.advance()
    while True:
        while scanner.line[:1].isalpha() and not scanner.line.startswith(b"diff --git "):
            scanner.advance()
        if scanner.at_end or scanner.advance():  # a blank line closes each block
            raise scanner.cut_off("in a binary patch")
        if not _BINARY_BLOCK.fullmatch(scanner.line):
            return True


def _with_hunks(scanner: Scanner, file: FileChange) -> FileChange:
    hunks, bodies = [], []
    while scanner.line.startswith(b"@@ "):
        hunk, body = scanner.read_hunk()
        hunks.append(hunk)
        bodies.append(body)
        while not scanner.line and not scanner.at_end:
            scanner.advance()
    if not hunks:
        raise scanner.cut_off("after a file's header")
    data = b"".join(bodies)
    whole = replace(file, hunks=tuple(hunks), added=data.count(b"\n+"), removed=data.count(b"\n-"))
    if sum(hunk.body.count(UNDECODABLE) for hunk in hunks) > data.count(UNDECODABLE.encode()):
        whole = replace(whole, undecodable=hashlib.sha256(b"".join(_EDIT.findall(data))).hexdigest())
    return replace(file, binary=True) if _hides_content(whole, has_nul=b"\0" in data) else whole


def _hides_content(file: FileChange, *, has_nul: bool) -> bool:
    """Whether the lines are no text at all, or only point to content that is kept outside git."""
    if not (file.undecodable or has_nul or (len(file.hunks) == 1 and file.added < 10)):
        return False
    absent = "+" if file.kind == "deleted" else "-"
    text = "\n".join(line.text for line in file.lines() if line.sign != absent)
    return is_pointer(text) or not is_text(text)
