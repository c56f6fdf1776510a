"""A file's diff as models read it: numbered so that they can cite lines, and split where it is too large."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from reviewer.change.model import SUBMODULE_MODE, SYMLINK_MODE, FileChange, Hunk, Line
from reviewer.plan.model import Piece
from reviewer.wording import printable

MAX_HEADING = 80
MIN_ROOM = 400  # for a heading, a line number and some code, however long the path is


def pieces(file: FileChange, max_bytes: int) -> list[Piece]:
    """The whole file if it fits; else parts that end at a hunk, at a line, or at worst inside a line."""
    deleted = file.kind == "deleted"
    listed = [(hunk, _hunk_text(hunk, deleted)) for hunk in file.hunks]
    whole = _piece(file, _header(file), listed)
    if whole.size <= max_bytes:
        return [whole]

    header = _header(file, "one part of its diff")
    room = max(max_bytes - _size(header), MIN_ROOM)
    parts: list[list[tuple[Hunk, str]]] = []
    used = room
    for hunk, text in listed:
        fitting = [(hunk, text)] if _size(text) <= room else _split_hunk(hunk, deleted, room)
        for entry in fitting:
            size = _size(entry[1])
            if used + size > room:
                parts.append([])
                used = 0
            parts[-1].append(entry)
            used += size
    return [_piece(file, header, part) for part in parts] or [whole]


def _piece(file: FileChange, header: str, listed: list[tuple[Hunk, str]]) -> Piece:
    text = header + "".join(text for _, text in listed)
    return Piece(replace(file, hunks=tuple(hunk for hunk, _ in listed)), text, _size(text))


def _header(file: FileChange, *more: str) -> str:
    facts = [f"{file.kind} from {printable(file.old_path)}" if file.old_path else file.kind]
    mode = file.new_mode or file.old_mode
    if mode == SYMLINK_MODE:
        facts.append("a symbolic link: the line is its target")
    elif mode == SUBMODULE_MODE:
        facts.append("a submodule")
    if file.note:
        facts.append(file.note)
    if file.old_mode and file.new_mode and file.old_mode != file.new_mode:
        facts.append(f"mode {file.old_mode} to {file.new_mode}")
    return f"=== {printable(file.path)} ({'; '.join([*facts, *more])})\n"


def _hunk_text(hunk: Hunk, deleted: bool) -> str:
    # Every line of a change passes here, and making a `Line` of each would take three times as long.
    raws = hunk.body.split("\n")
    if deleted:
        return _heading(hunk) + "".join([f"{number} {raw}\n" for number, raw in enumerate(raws, hunk.old_start)])
    numbers = count(hunk.new_start)
    return _heading(hunk) + "".join([f" {raw}\n" if raw[0] == "-" else f"{next(numbers)} {raw}\n" for raw in raws])


def _heading(hunk: Hunk) -> str:
    return f"@@ {hunk.heading[:MAX_HEADING]}".rstrip() + "\n"


def _line_text(line: Line, deleted: bool) -> str:
    if line.sign == "-":
        return f"{line.old if deleted else ''} -{line.text}\n"
    return f"{line.new} {line.sign}{line.text}\n"


def _split_hunk(hunk: Hunk, deleted: bool, room: int) -> list[tuple[Hunk, str]]:
    room -= _size(_heading(hunk))
    runs: list[list[Line]] = []
    used = room
    for line in hunk.lines():
        whole = _size(_line_text(line, deleted))
        for part, size in [(line, whole)] if whole <= room else _split_line(line, deleted, room):
            # A continuation starts a hunk of its own, which is how it keeps the line's number.
            if used + size > room or part is not line:
                runs.append([])
                used = 0
            runs[-1].append(part)
            used += size
    hunks = (Hunk(run[0].old, run[0].new, "\n".join(x.sign + x.text for x in run), hunk.heading) for run in runs)
    return [(part, _hunk_text(part, deleted)) for part in hunks]


def _split_line(line: Line, deleted: bool, room: int) -> Iterator[tuple[Line, int]]:
    """Each part, with the size of its listing."""
    data = line.text.encode()
    frame = _size(_line_text(line._replace(text=""), deleted))
    start = 0
    while start < len(data):
        text = data[start : start + room - frame].decode(errors="ignore")  # drops only a character cut at the end
        yield line._replace(text=text), frame + _size(text)
        start += _size(text)


def _size(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode())
