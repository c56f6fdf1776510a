"""A move whose diff would hide what it does, shown as the deletion or the addition that it amounts to."""

from collections import defaultdict
from dataclasses import replace
from enum import Enum

from reviewer.change.assets import is_asset
from reviewer.change.encoding import UNDECODABLE
from reviewer.change.model import SUBMODULE_MODE, SYMLINK_MODE, FileChange, Hunk, Snapshot
from reviewer.change.pointers import is_pointer
from reviewer.plan.file_types import role
from reviewer.plan.selection import Selector
from reviewer.redaction.files import is_secret_file


class Move(Enum):
    """Each value is what models are told."""

    LEAVES = "nobody reviews it at the new path, so it counts as deleted from the old one"
    ENTERS = "the old path was never reviewed, so all of the file counts as new"
    TIGHTENS = "the old path was held to laxer rules, so all of the file counts as new"
    CHANGES_ROLE = "the move may change what the file does or whether it runs, so all of it counts as new"


def classify(file: FileChange, selector: Selector) -> Move | None:
    """None where the diff says it all."""
    old, is_skipped = file.old_path, selector.path_reason
    if not old or (is_asset(old) and is_asset(file.path)) or file.new_mode in (SYMLINK_MODE, SUBMODULE_MODE):
        return None
    if is_skipped(old):
        return None if file.binary else Move.ENTERS
    if is_skipped(file.path):
        return Move.LEAVES
    if role(old, file.old_mode) != role(file.path, file.new_mode):
        return Move.LEAVES if file.binary else Move.CHANGES_ROLE
    return Move.TIGHTENS if not file.binary and selector.gate.tightens(old, file.path) else None


def whole_file(file: FileChange, move: Move, snapshot: Snapshot) -> FileChange | None:
    """None if its content cannot be had, or must not be sent."""
    old = file.old_path or file.path
    tree, path = (snapshot.before, old) if move is Move.LEAVES else (snapshot.head, file.path)
    text = tree.read(path) if tree and not (is_secret_file(old) or is_secret_file(file.path)) else None
    if text is None or is_pointer(text):
        return None
    if not text:
        return file
    lines = text.removesuffix("\n").split("\n")
    if move is Move.LEAVES:
        hunks = (Hunk(1, 1, "\n".join(f"-{line}" for line in lines)), *file.hunks)
    else:
        rows: dict[int, list[str]] = defaultdict(list)
        for line in file.lines():
            if line.sign == "-" and move is not Move.ENTERS:  # what an excluded file has lost stays unsent
                rows[line.new].append(f"-{line.text}")
        for number, added in enumerate(lines, 1):
            rows[number].append(f"+{added}")
        hunks = (Hunk(1, 1, "\n".join(row for number in sorted(rows) for row in rows[number])),)
    return replace(file, hunks=hunks, undecodable=file.undecodable or (old if UNDECODABLE in text else None))
