"""A directory as it is after a patch, worked out in memory."""

from collections.abc import Collection, Sequence

from reviewer.change.model import SUBMODULE_MODE, SYMLINK_MODE, FileChange, Match
from reviewer.change.search import Words, scan
from reviewer.change.series import histories
from reviewer.change.trees import DirectoryTree


class PatchedTree:
    """The directory may have the patch already, or not yet. A changed file that fits neither reads as None."""

    def __init__(self, directory: DirectoryTree, steps: Sequence[FileChange], files: Sequence[FileChange]) -> None:
        self._directory = directory
        self._histories = histories(steps)
        self._files = {file.path: file for file in files}
        self._touched = {*self._files, *(step.old_path for step in steps if step.kind == "renamed")}
        self._present = {
            file.path
            for file in files
            if file.kind != "deleted" and file.new_mode not in (SYMLINK_MODE, SUBMODULE_MODE)
        }
        self._texts: dict[str, str | None] = {}

    def paths(self) -> Sequence[str]:
        return sorted(self._present.union(path for path in self._directory.paths() if path not in self._touched))

    def exists(self, path: str) -> bool:
        if path not in self._touched:
            return self._directory.exists(path)
        return path in self._files and self._files[path].kind != "deleted"

    def read(self, path: str) -> str | None:
        if path not in self._touched:
            return self._directory.read(path)
        if path not in self._texts:
            known = path in self._present and not self._files[path].binary
            self._texts[path] = self._post_image(self._files[path]) if known else None
        return self._texts[path]

    def search(self, words: Collection[str], suffixes: Collection[str]) -> Sequence[Match]:
        endings = tuple(suffixes)
        changed = scan(((path, self.read(path)) for path in self._present if path.endswith(endings)), Words(words))
        return sorted([*changed, *(m for m in self._directory.search(words, suffixes) if m.path not in self._touched)])

    def _post_image(self, file: FileChange) -> str | None:
        history = self._histories[file.path]
        applied = self._directory.read(history[0].old_path or history[0].path)
        for step in history:
            applied = _apply(step, "" if step.kind == "added" else applied)
        as_it_is = self._directory.read(file.path)
        # Both can fit, as when lines come or go at the end of a file. The side with more lines is the better evidence.
        already_there = file.kind != "added" and file.added >= file.removed and not file.old_path
        candidates = (as_it_is, applied) if already_there else (applied, as_it_is)
        return next((text for text in candidates if text is not None and _fits(file, _lines(text), "new")), None)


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
