"""A directory as it is after a patch, worked out in memory."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import cache, cached_property

from reviewer.change.model import SUBMODULE_MODE, SYMLINK_MODE, FileChange, Hunk, Match, Tree
from reviewer.change.search import scan
from reviewer.change.series import as_one, histories
from reviewer.change.trees import DirectoryTree

_SIGN = re.compile(r"^[+-]", re.MULTILINE)


class PatchedTree(Tree):
    """The directory may have the patch already, or not yet. A changed file that fits neither reads as None."""

    def __init__(self, directory: DirectoryTree, steps: Iterable[FileChange]) -> None:
        self._directory = directory
        self._histories = cache(lambda: histories(steps))
        self._patched = cache(self._post_image)

    @cached_property
    def _touched(self) -> dict[str, FileChange | None]:
        """The last step of each path that the patch names, or None where it leaves no file."""
        steps = (step for history in self._histories().values() for step in history)
        moved = dict.fromkeys(step.old_path for step in steps if step.old_path and step.kind == "renamed")
        return moved | {
            path: None if last.kind == "deleted" else last for path, (*_, last) in self._histories().items()
        }

    def paths(self) -> Sequence[str]:
        changed = (path for path, step in self._touched.items() if _is_regular(step))
        return sorted({*self._directory.paths()}.difference(self._touched, self._directory.private).union(changed))

    def exists(self, path: str) -> bool:
        return self._touched[path] is not None if path in self._touched else self._directory.exists(path)

    def read(self, path: str) -> str | None:
        if path in self._touched:
            return self._patched(path) if _is_regular(self._touched[path]) else None
        return None if path in self._directory.private else self._directory.read(path)

    def search(self, words: Collection[str], suffixes: Collection[str]) -> Sequence[Match]:
        outdated = self._directory.private.union(self._touched)
        others = (match for match in self._directory.search(words, suffixes) if match.path not in outdated)
        return sorted([*scan(self, self._touched, words, suffixes), *others])

    def _post_image(self, path: str) -> str | None:
        history = self._histories()[path]
        if (file := as_one(history)).binary or file.oversized:
            return None

        def read(name: str) -> str | None:
            """Naming a private file does not open it: only its own edit is under review."""
            is_open = name not in self._directory.private or (name == path and file.hunks)
            return self._directory.read(name) if is_open else None

        applied = read(history[0].old_path or history[0].path)
        for step in history:
            applied = _apply(step, "" if step.kind == "added" else applied)
        as_it_is = read(file.path)
        # Both can fit, as when lines come or go at the end of a file. The side with more lines is the better evidence.
        already_there = file.kind != "added" and file.added >= file.removed and not file.old_path
        candidates = (as_it_is, applied) if already_there else (applied, as_it_is)
        return next((text for text in candidates if text is not None and _fits(file, _lines(text), "new")), None)


def reverse(step: FileChange) -> FileChange:
    """The step that undoes this one."""
    hunks = tuple(
        Hunk(hunk.new_start, hunk.old_start, _SIGN.sub(lambda sign: "-" if sign[0] == "+" else "+", hunk.body))
        for hunk in step.hunks
    )
    undone = replace(step, hunks=hunks, added=step.removed, removed=step.added, new_mode=step.old_mode)
    if step.kind == "renamed":
        return replace(undone, path=step.old_path or "", old_path=step.path)
    if step.kind in ("added", "copied"):
        return replace(undone, kind="deleted", old_path=None)
    return replace(undone, kind="added") if step.kind == "deleted" else undone


def _is_regular(step: FileChange | None) -> bool:
    return step is not None and step.new_mode not in (SYMLINK_MODE, SUBMODULE_MODE)


def _apply(step: FileChange, text: str | None) -> str | None:
    if text is None or not step.hunks:
        return text
    before = _lines(text)
    if not _fits(step, before, "old"):
        return None
    after: list[str] = []
    done = 0
    for hunk in step.hunks:
        if not done <= hunk.old_start - 1 <= len(before):
            return None
        after += before[done : hunk.old_start - 1]
        done = hunk.old_start - 1
        for line in hunk.lines():
            done += line.sign != "+"
            if line.sign != "-":
                after.append(line.text)
    return "".join(f"{line}\n" for line in after + before[done:]).removeprefix("\ufeff")


def _fits(file: FileChange, lines: list[str], side: str) -> bool:
    """Whether every line that the diff shows on that side stands at its number."""
    for line in file.lines():
        number, absent = (line.old, "+") if side == "old" else (line.new, "-")
        if line.sign != absent and (number > len(lines) or _bare(lines[number - 1]) != _bare(line.text)):
            return False
    return True


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _bare(line: str) -> str:
    """Without what a checkout or an editor changes."""
    return line.removeprefix("\ufeff").rstrip()
