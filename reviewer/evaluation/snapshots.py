"""A case's change, read as any other change is."""

import contextlib
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from reviewer.change import refs
from reviewer.change.git import Git, GitError
from reviewer.change.model import Snapshot
from reviewer.change.sources import from_commits, from_patch
from reviewer.errors import InputError
from reviewer.evaluation.cases import Case, Place


@contextlib.contextmanager
def open_case(case: Case, name: str) -> Iterator[Snapshot]:
    """Commits are those of the repository around the working directory. Raises InputError for a case that is wrong."""
    with tempfile.TemporaryDirectory(prefix="reviewer-") as folder:
        try:
            if case.patch:
                snapshot = _from_text(case.files, case.patch, Path(folder), name)
            else:
                snapshot = _from_repository(case.base or "", case.head or "", name)
            snapshot = _narrowed(snapshot, case.paths)
            for bug in case.bugs:
                for place in bug.at:
                    _check(place, snapshot)
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
        yield snapshot


def _from_text(files: Mapping[str, str | None], patch: str, folder: Path, label: str) -> Snapshot:
    for path, text in files.items():
        parts = path.lower().replace("\\", "/").split("/")
        # With `.git` or a `HEAD` at the top, git would take the folder for a repository and obey its settings.
        if {"", ".", "..", ".git"}.intersection(parts) or parts == ["head"] or Path(path).drive:
            raise InputError(f"{path} cannot be among the files. Name a project's file by its relative path.")
        try:
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes((text or "").encode(errors="replace"))
        except (OSError, ValueError):
            raise InputError(f"{path} cannot be written as a file. Check its name against the others.") from None
    snapshot = from_patch(patch.encode(errors="replace"), folder, label)
    for file in snapshot.change.files:
        if (file.old_path or file.path) in files and file.kind != "deleted" and snapshot.head.read(file.path) is None:
            raise InputError(f"the patch does not fit {file.path}. Give that file as it was before the change.")
    return snapshot


def _from_repository(base: str, head: str, label: str) -> Snapshot:
    try:
        git = Git.discover(Path.cwd())
        base, head = refs.resolve(git, base), refs.resolve(git, head)
    except GitError:
        raise InputError(
            f"the commits {base} and {head} are not both here. Run this in the repository that the case comes from, "
            "with its history fetched."
        ) from None
    fork = refs.merge_base(git, base, head, f"{base} and {head}")
    # An older head undoes the base. Conventions still come from the older side, which knows nothing of the fix.
    return from_commits(git, merge_base=base if fork == head else fork, head=head, trusted=fork, label=label)


def _narrowed(snapshot: Snapshot, paths: tuple[str, ...]) -> Snapshot:
    files = tuple(file for file in snapshot.change.files if not paths or file.path in paths)
    if unchanged := set(paths).difference(file.path for file in files):
        raise InputError(f"{min(unchanged)} is under paths, but the change does not touch it. Remove it there.")
    if not files:
        raise InputError("the change is empty. Check patch, or base and head.")
    return replace(snapshot, change=replace(snapshot.change, files=files))


def _check(place: Place, snapshot: Snapshot) -> None:
    text = snapshot.head.read(place.path)
    if text is None and all(file.path != place.path for file in snapshot.change.files):
        raise InputError(f"a bug is at {place}, but there is no such file. Check the path.")
    if text is not None and (place.end_line or place.line or 0) > len(text.removesuffix("\n").split("\n")):
        raise InputError(f"a bug is at {place}, past the end of the file. Count lines as they are after the change.")
