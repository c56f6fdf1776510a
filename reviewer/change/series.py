"""Several sections for one file, from a series of patches or a change of type, made into one FileChange."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import reduce

from reviewer.change.model import FileChange, Hunk, Line

_MAX_COMPOSING = 20_000_000  # steps times characters: each step goes over all the earlier ones again


def combine(steps: Iterable[FileChange]) -> tuple[FileChange, ...]:
    return tuple(map(as_one, histories(steps).values()))


def histories(steps: Iterable[FileChange]) -> dict[str, list[FileChange]]:
    """Each final path's steps, in order."""
    by_path: dict[str, list[FileChange]] = {}
    for step in steps:
        earlier = by_path.get(step.old_path or "")
        # Two renames that meet may be a swap inside one patch, so they are left as two files.
        if step.kind == "renamed" and earlier and not earlier[0].old_path and step.path not in by_path:
            by_path[step.path] = by_path.pop(step.old_path or "")
        by_path.setdefault(step.path, []).append(step)
    return by_path


def as_one(history: Sequence[FileChange]) -> FileChange:
    first, last = history[0], history[-1]
    if len(history) == 1:
        return first
    hunks = tuple(hunk for step in history for hunk in step.hunks)
    if len(history) == 2 or len(history) * sum(len(hunk.body) for hunk in hunks) <= _MAX_COMPOSING:
        with suppress(_UnrelatedError):  # then the hunks stay as they came, one patch after the other
            hunks = reduce(_compose, (step.hunks for step in history))
    origin = next((step for step in history if step.old_path), None)
    if last.kind == "deleted":
        named = last
    elif first.kind == "added":
        named = first
    else:
        named = origin or FileChange(path=last.path)
    return FileChange(
        path=last.path,
        old_path=named.old_path,
        kind=named.kind,
        hunks=hunks,
        added=sum(f"\n{hunk.body}".count("\n+") for hunk in hunks),
        removed=sum(f"\n{hunk.body}".count("\n-") for hunk in hunks),
        binary=any(step.binary for step in history),
        oversized=any(step.oversized for step in history),
        old_mode=first.old_mode,
        new_mode=last.new_mode,
        undecodable="".join(step.undecodable or "" for step in history) or None,
    )


class _UnrelatedError(Exception):
    """The second patch was not made on top of the first."""


def _compose(first: tuple[Hunk, ...], second: tuple[Hunk, ...]) -> tuple[Hunk, ...]:
    """Both patches as one, numbered as the final file. A line that one adds and the next takes out shows as removed."""
    left, removed = _by_middle_number(first, "-")
    found, added = _by_middle_number(second, "+")
    headings = {hunk.old_start: hunk.heading for hunk in second} | {hunk.new_start: hunk.heading for hunk in first}
    runs: list[tuple[int, int, str, list[str]]] = []
    old_shift = new_shift = 0
    expected = None
    for number in sorted({*left, *removed, *found, *added}):
        if number != expected:
            runs.append((max(number + old_shift, 1), max(number + new_shift, 1), headings.get(number, ""), []))
        body = runs[-1][3]
        body += removed[number] + added[number]
        old_shift += len(removed[number])
        new_shift += len(added[number])
        before, after = left.get(number), found.get(number)
        if before and after and before.text != after.text:
            raise _UnrelatedError
        if line := before or after:
            is_new, is_gone = bool(before and before.sign == "+"), bool(after and after.sign == "-")
            body.append(("-" if is_gone else "+" if is_new else " ") + line.text)
            old_shift -= is_new
            new_shift -= is_gone
            expected = number + 1
    return tuple(Hunk(old, new, "\n".join(body), heading) for old, new, heading, body in runs)


def _by_middle_number(hunks: tuple[Hunk, ...], absent: str) -> tuple[dict[int, Line], dict[int, list[str]]]:
    """A patch's lines by their place in the version between the two: those that it has, and those before each."""
    present: dict[int, Line] = {}
    between: dict[int, list[str]] = defaultdict(list)
    for hunk in hunks:
        for line in hunk.lines():
            number = line.new if absent == "-" else line.old
            if line.sign == absent:
                between[number].append(line.sign + line.text)
            elif present.setdefault(number, line) is not line:
                raise _UnrelatedError
    return present, between
