"""From a fix back to the commit that brought its bug in: the one that it names, or else SZZ's answer."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from statistics import multimode
from typing import NamedTuple

from reviewer.change.compare import compare
from reviewer.change.git import Git, GitError
from reviewer.change.model import FileChange
from reviewer.change.refs import find_commit
from reviewer.change.scratch import scratch_repository
from reviewer.change.trees import GitTree
from reviewer.errors import InputError
from reviewer.evaluation.edits import FileEdits, Tokens, edits_of
from reviewer.evaluation.messages import blamed_changes
from reviewer.plan.focus import PROSE_SUFFIXES, is_test
from reviewer.plan.selection import Selector

_NEWS = re.compile(r"(?:^|/)(?:CHANGE(?:S|LOG)|NEWS|HISTORY)$|(?:^|/)(?:\.changeset|changelog\.d|newsfragments)/")
_BLAME = ("blame", "--line-porcelain", "-w", "-M", "-C", "--no-textconv", "--no-ignore-revs-file")
_MARGIN = 3  # lines; git knows code as moved only by a stretch of it
_BLAMED_LINE = re.compile(r"^([0-9a-f]{40,}) (\d+) (\d+).*\n(?:.*\n)*?filename (.*)", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Commit:
    id: str
    parents: tuple[str, ...]  # none for the first commit, nor for the oldest of a shallow clone
    message: str


class Origin(NamedTuple):
    """Where a line was written, by its path and number in that commit."""

    commit: str
    path: str
    line: int


class History:
    def __init__(self, git: Git, selector: Selector) -> None:
        self._git, self._selector = git, selector
        self.commit, self.code, self.edits = cache(self._commit), cache(self._code), cache(self._edits)

    def log(self, *selection: str) -> list[Commit]:
        """Newest first."""
        listing = self._git.text(
            "rev-list", "--topo-order", "--encoding=UTF-8", "--format=%P%n%B%x00", *selection, "--"
        )
        entries = (entry.lstrip().split("\n", 2) for entry in listing.split("\0")[:-1])
        return [Commit(head.split()[1], tuple(parents.split()), text.strip()) for head, parents, text in entries]

    def named_by(self, fix: Commit) -> Commit | None:
        """The first change that the message blames and that really came before it."""
        for name in blamed_changes(fix.message):
            if name.startswith("#"):
                merged = re.compile(rf"Merge pull request {name} .*|.*\({name}\)")
                mentions = self.log("--fixed-strings", f"--grep={name}", fix.parents[0])
                if found := [commit for commit in mentions if merged.fullmatch(commit.message.partition("\n")[0])]:
                    return found[0]
            elif (commit := find_commit(self._git, name)) and not self.log("-n1", commit, f"^{fix.parents[0]}"):
                return self.commit(commit)
        return None

    def most_to_blame(self, origins: Collection[Origin]) -> Commit:
        """The commit that wrote most of the lines, and among equals the newest."""
        return self.log("-n1", *multimode(origin.commit for origin in origins))[0]

    def origins(self, fix: Commit, *, beside: bool = False, by_merge: bool = False) -> Iterator[Origin]:
        """Of the lines that the fix replaced or, with `beside`, of those between which it only inserted code."""
        for file in self.code(fix):
            edits = self.edits(fix, file)
            lines = {number: line.changed_part() for number, line in edits.removed.items()}
            lines = dict.fromkeys(edits.beside, ()) if beside else lines
            yield from self._blame(fix.parents[0], file.old_path or file.path, lines, ("--first-parent",) * by_merge)

    def _blame(
        self, start: str, path: str, lines: Mapping[int, Tokens], options: tuple[str, ...], *, skip: bool = False
    ) -> Iterator[Origin]:
        """`lines` has the part of each that the fix changed. A commit that found that part in place is looked past."""
        if not lines:
            return
        ranges = (f"-L{max(line - _MARGIN, 1)},{line + _MARGIN}" for line in sorted(lines))
        wanted = (*options, *("--ignore-rev", start) * skip, *ranges)
        try:
            listing = self._git.text("-c", "core.quotePath=false", *_BLAME, *wanted, start, "--", path)
        except GitError:  # as for a name that is not UTF-8; one file must not cost the other cases
            return
        older: dict[tuple[str, str], dict[int, Tokens]] = defaultdict(dict)
        for name, line_then, line_now, path_then in _BLAMED_LINE.findall(listing):
            origin, faulty = Origin(name, path_then, int(line_then)), lines.get(int(line_now))
            if faulty is None:
                continue
            if self._wrote(origin, faulty):
                yield origin
            elif not (skip and name == start):
                older[name, path_then][origin.line] = faulty
        for (name, path_then), rest in older.items():
            yield from self._blame(name, path_then, rest, options, skip=True)

    def _wrote(self, origin: Origin, part: Tokens) -> bool:
        commit = self.commit(origin.commit)
        file = next((file for file in self.code(commit) if file.path == origin.path), None)
        if file is None:  # a commit that cannot be read, and so makes no case, keeps the blame
            return True
        line = self.edits(commit, file).added.get(origin.line)
        return line is not None and line.brings(part)

    def _commit(self, name: str) -> Commit:
        return self.log("-n1", name)[0]

    def _code(self, commit: Commit) -> tuple[FileChange, ...]:
        """Its change without tests, prose and the files that a review would skip."""
        if not commit.parents:
            return ()
        try:
            files = compare(self._git, scratch_repository(self._git), commit.parents[0], commit.id)
        except GitError:
            raise
        except InputError:  # too large to read, and so for a case
            return ()
        return tuple(
            file for file in files if file.hunks and _is_code(file.path) and not self._selector.skip_reason(file)
        )

    def _edits(self, commit: Commit, file: FileChange) -> FileEdits:
        before = GitTree(self._git, commit.parents[0]).read(file.old_path or file.path)
        return edits_of(file, before or "", GitTree(self._git, commit.id).read(file.path) or "")


def _is_code(path: str) -> bool:
    return not (
        is_test(path)
        or path.endswith(PROSE_SUFFIXES)
        or path.startswith(("doc/", "docs/", "examples/"))
        or _NEWS.search(path)
    )
