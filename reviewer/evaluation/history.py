"""Cases from a repository's own commits: one that a fix had to mend has a known bug, and the rest may be clean."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice
from pathlib import Path
from typing import NamedTuple

import yaml

from reviewer.change import refs
from reviewer.change.git import Git
from reviewer.change.model import FileChange
from reviewer.errors import InputError
from reviewer.evaluation.blame import Commit, History, Origin
from reviewer.evaluation.cases import FORMAT_VERSION, Place
from reviewer.evaluation.messages import evidence, may_be_a_fix, without_trailers
from reviewer.plan.focus import is_configuration
from reviewer.plan.selection import Selector
from reviewer.redaction.redactor import Redactor

MAX_COMMITS = 2000


class _Size(NamedTuple):
    files: int
    lines: int

    def fits(self, files: Sequence[FileChange]) -> bool:
        is_small = len(files) <= self.files and sum(file.added + file.removed for file in files) <= self.lines
        return is_small and not all(is_configuration(file.path) for file in files)


LARGEST_CASE = _Size(files=20, lines=1000)
LARGEST_FIX_TO_BLAME = _Size(files=3, lines=50)  # a larger one also replaces lines that were not at fault


class Mined(NamedTuple):
    name: str
    buggy: bool
    text: str


@dataclass(frozen=True, slots=True)
class _TracedBug:
    culprit: Commit
    fix: Commit
    places: Sequence[Place]
    is_named: bool


def mine(git: Git, most: int, selector: Selector, redactor: Redactor) -> Iterator[Mined]:
    """Up to `most` cases of each kind. The surest bugs come first, and among equals the newest."""
    history = History(git, selector)
    listed = history.log("--no-merges", f"--max-count={MAX_COMMITS}", refs.resolve(git, "HEAD"))
    commits = [commit for commit in listed if commit.parents]
    fixes = sorted((c for c in commits if evidence(c.message)), key=lambda fix: -evidence(fix.message))
    bugs: dict[Commit, list[_TracedBug]] = {}
    for fix in fixes:
        if len(bugs) == most:
            break
        if bug := _trace(history, fix):
            bugs.setdefault(bug.culprit, []).append(bug)
    for commit in (*bugs, *islice(_clean(history, commits), most)):
        yield _case(commit, history.code(commit), bugs.get(commit, ()), redactor)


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


def _trace(history: History, fix: Commit) -> _TracedBug | None:
    mended = history.code(fix)
    if not LARGEST_CASE.fits(mended) or not any(any(history.edits(fix, file)) for file in mended):
        return None
    if named := history.named_by(fix):
        places = _places_in(history, named, fix) if LARGEST_CASE.fits(history.code(named)) else None
        return _TracedBug(named, fix, places, is_named=True) if places else None
    if not LARGEST_FIX_TO_BLAME.fits(mended) or not (origins := list(history.origins(fix))):
        return None
    culprit = history.most_to_blame(origins)
    places = _ranges(origins, culprit, history.code(culprit)) if LARGEST_CASE.fits(history.code(culprit)) else None
    return _TracedBug(culprit, fix, places, is_named=False) if places else None


def _places_in(history: History, culprit: Commit, fix: Commit) -> list[Place]:
    """Its lines that the fix replaced or added to, else its edits to the files that the fix touched, else all."""
    files = history.code(culprit)
    for beside in (False, True):
        if places := _ranges(history.origins(fix, beside=beside, by_merge=len(culprit.parents) > 1), culprit, files):
            return places
    mended = {file.old_path or file.path for file in history.code(fix)}
    return [place for file in [file for file in files if file.path in mended] or files for place in _hunks(file)]


def _clean(history: History, commits: Sequence[Commit]) -> Iterator[Commit]:
    """Any doubt counts here, also that of a fix which is too unsure to make a case."""
    suspects: set[str] = set()
    for commit in commits:
        if not may_be_a_fix(commit.message):
            if commit.id not in suspects and LARGEST_CASE.fits(history.code(commit)):
                yield commit
            continue
        if (named := history.named_by(commit)) and named.parents:
            suspects.update(each.id for each in history.log(named.id, f"^{named.parents[0]}"))
        elif LARGEST_CASE.fits(history.code(commit)):
            suspects.update(
                origin.commit for beside in (False, True) for origin in history.origins(commit, beside=beside)
            )


def _case(commit: Commit, files: Sequence[FileChange], bugs: Sequence[_TracedBug], redactor: Redactor) -> Mined:
    found = "a later fix names it" if all(bug.is_named for bug in bugs) else "a later fix replaced its lines"
    fields = {
        "version": FORMAT_VERSION,
        "origin": f"the commit that brought a bug in; {found}" if bugs else "an ordinary commit, presumed clean",
        "bugs": [
            {"at": list(map(str, bug.places)), "description": redactor.text(without_trailers(bug.fix.message))}
            for bug in bugs
        ],
        "base": commit.parents[0],
        "head": commit.id,
        "paths": [file.path for file in files],
    }
    notes = "".join(f"# To see the fix: git show {bug.fix.id[:12]}\n" for bug in bugs)
    text = notes + yaml.safe_dump(fields, sort_keys=False, allow_unicode=True, width=120)
    return Mined(f"{'bug' if bugs else 'clean'}-{commit.id[:12]}.yaml", bool(bugs), text)


def _ranges(origins: Iterable[Origin], commit: Commit, files: Sequence[FileChange]) -> list[Place]:
    paths = {file.path for file in files}
    lines = sorted(
        {(origin.path, origin.line) for origin in origins if origin.commit == commit.id and origin.path in paths}
    )
    runs = groupby(enumerate(lines), key=lambda each: (each[1][0], each[1][1] - each[0]))
    spans = ((path, [line for _, (_, line) in run]) for (path, _), run in runs)
    return [Place(path=path, line=numbers[0], end_line=numbers[-1]) for path, numbers in spans]


def _hunks(file: FileChange) -> Iterator[Place]:
    """Code that is missing is placed at the line that follows the gap, or else the last."""
    for hunk in file.hunks:
        remaining = [line.new for line in hunk.lines() if line.sign != "-"]
        if not remaining:
            yield Place(path=file.path)
            continue
        changed = [min(line.new, remaining[-1]) for line in hunk.lines() if line.sign != " "]
        yield Place(path=file.path, line=changed[0], end_line=changed[-1])
