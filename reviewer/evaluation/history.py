"""Cases from a repository's own commits: a bug fix in reverse has a known bug, and an ordinary commit may be clean."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import yaml

from reviewer.chairman.placement import DISTINCTIVE, squeeze
from reviewer.change import refs
from reviewer.change.compare import compare
from reviewer.change.encoding import decode
from reviewer.change.git import Git, GitError
from reviewer.change.model import FileChange
from reviewer.change.scratch import scratch_repository
from reviewer.errors import InputError
from reviewer.evaluation.cases import FORMAT_VERSION, Place
from reviewer.plan.focus import PROSE_SUFFIXES, is_configuration, is_test
from reviewer.plan.selection import Selector
from reviewer.redaction.redactor import Redactor

MAX_COMMITS = 2000
# A larger fix is seldom one bug.
MAX_FILES = 5
MAX_CHANGED_LINES = 150

_FIX = re.compile(r"\b(?:(?:bug|hot)?fix(?:e[sd])?|bug|regression)\b|修复|修正|\bbehoben\b", re.IGNORECASE)
_NO_BUG = re.compile(
    r"\b(?:typos?|spelling|comments?|lint\w*|formatting|mypy|flaky|revert|bump|wip)\b"
    r"|(?:^|\bfix\w*[ (:]+)(?:tests?|docs?|docstrings?|documentation|readme|ci|style|chore|build|deps)\b"
    r"|^(?:fixup|squash)!",
    re.IGNORECASE,
)
_TRAILER = re.compile(r"^(?:[\w-]+-by|Change-Id|Cc):.*$", re.IGNORECASE | re.MULTILINE)
_NEWS = re.compile(r"(?:^|/)(?:CHANGE(?:S|LOG)|NEWS|HISTORY)$|(?:^|/)(?:\.changeset|changelog\.d|newsfragments)/")


class Mined(NamedTuple):
    name: str
    buggy: bool
    text: str


class _Commit(NamedTuple):
    id: str
    parent: str
    message: str


def mine(git: Git, most: int, selector: Selector, redactor: Redactor) -> Iterator[Mined]:
    """Up to `most` cases of each kind, from the newest commits."""
    scratch = scratch_repository(git)
    room = {True: most, False: most}
    mended: set[tuple[str, str]] = set()  # the lines that newer fixes replaced
    for commit in _commits(git):
        subject = commit.message.partition("\n")[0]
        is_fix = bool(_FIX.search(subject))
        if not any(room.values()):
            return
        if not (room[is_fix] or room[False]) or (is_fix and _NO_BUG.search(subject)):
            continue
        # A fix is read backwards, so in both kinds the added lines are the suspect ones.
        base, head = (commit.id, commit.parent) if is_fix else (commit.parent, commit.id)
        files = _code(git, scratch, base, head, selector)
        if is_fix:
            mended |= _added_lines(files)
        elif _FIX.search(commit.message) or mended & _added_lines(files):
            continue
        if room[is_fix] and _is_small_code_change(files):
            room[is_fix] -= 1
            bug = {
                "at": [str(place) for file in files for place in _places(file)],
                "description": redactor.text(_TRAILER.sub("", commit.message).strip()),
            }
            fields = {
                "version": FORMAT_VERSION,
                "origin": "a bug fix in reverse" if is_fix else "an ordinary commit, presumed clean",
                "bugs": [bug] if is_fix else [],
                "base": base,
                "head": head,
                "paths": [file.path for file in files],
            }
            name = f"{'bug' if is_fix else 'clean'}-{commit.id[:12]}.yaml"
            yield Mined(name, is_fix, yaml.safe_dump(fields, sort_keys=False, allow_unicode=True, width=120))


def store(case: Mined, folder: Path) -> bool:
    """False where the case is there already. It is never overwritten, since someone may have corrected it."""
    path = folder / case.name
    try:
        if path.exists():
            return False
        folder.mkdir(parents=True, exist_ok=True)
        path.write_text(case.text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot write into {folder}: {error.strerror}. Name another folder.") from None
    return True


def _commits(git: Git) -> Iterator[_Commit]:
    head = refs.resolve(git, "HEAD")
    options = ("--no-merges", "--topo-order", f"--max-count={MAX_COMMITS}", "--encoding=UTF-8")
    listing = git.run("rev-list", *options, "--format=%P%n%B%x00", head, "--")
    for entry in listing.split(b"\0")[:-1]:
        header, parent, message = decode(entry).lstrip().split("\n", 2)
        if parent:  # the first commit has none, nor has the oldest of a shallow clone
            yield _Commit(header.removeprefix("commit "), parent, message.strip())


def _code(git: Git, scratch: Git, base: str, head: str, selector: Selector) -> list[FileChange]:
    """The change without its tests and its prose, which would give the bug away."""
    try:
        files = compare(git, scratch, base, head)
    except GitError:
        raise
    except InputError:  # too large to read, and so for a case
        return []
    return [file for file in files if file.hunks and not _tells(file.path) and selector.skip_reason(file) is None]


def _tells(path: str) -> bool:
    return is_test(path) or path.endswith(PROSE_SUFFIXES) or bool(_NEWS.search(path))


def _is_small_code_change(files: Sequence[FileChange]) -> bool:
    small = len(files) <= MAX_FILES and sum(file.added + file.removed for file in files) <= MAX_CHANGED_LINES
    return small and not all(is_configuration(file.path) for file in files)


def _added_lines(files: Sequence[FileChange]) -> set[tuple[str, str]]:
    added = ((file.path, squeeze(line.text)) for file in files for line in file.lines() if line.sign == "+")
    return {(path, text) for path, text in added if len(text) >= DISTINCTIVE}


def _places(file: FileChange) -> Iterator[Place]:
    """One for each hunk. Code that is missing is placed at the line that follows the gap, or else the last."""
    for hunk in file.hunks:
        remaining = [line.new for line in hunk.lines() if line.sign != "-"]
        if not remaining:
            yield Place(path=file.path)
            continue
        changed = [min(line.new, remaining[-1]) for line in hunk.lines() if line.sign != " "]
        yield Place(path=file.path, line=changed[0], end_line=changed[-1])
