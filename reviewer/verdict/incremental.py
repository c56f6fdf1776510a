"""Which files a push need not pay for again."""

import hashlib
from collections.abc import Collection, Iterable, Mapping

from reviewer.change.model import Change, FileChange
from reviewer.verdict.prior import Reading, Readings
from reviewer.verdict.reviewed_code import diff_digest


def unread(change: Change, shown: Iterable[FileChange], settings: object) -> Readings:
    """A change that nobody has read yet. `shown` are its files that are reviewed, in the form in which they are."""

    def digest(value: object) -> str:
        return hashlib.sha256(repr(value).encode()).hexdigest()[:16]

    files = {file.path: file for file in (*change.files, *shown)}.values()
    known = {f.path: Reading(diff_digest(f), digest([hunk.old_start for hunk in f.hunks]), "") for f in files}
    return Readings(settings=digest(settings), merge_base=change.base, files=known)


def read_earlier(earlier: Readings, now: Readings, *, has_spec: bool) -> dict[str, str]:
    """The files whose own diff a complete review has read, each with that review's commit."""
    if earlier.settings != now.settings or not earlier.files.keys() <= now.files.keys():
        return {}  # the other files may have leant on one that has left
    # A new merge base shifts lines by itself. On the same one, a hunk that shifts is in other code.
    compared = 2 if earlier.merge_base == now.merge_base else 1
    same = {path: was.commit for path, was in earlier.files.items() if was[:compared] == now.files[path][:compared]}
    if has_spec and len(same) < len(now.files):
        return {}  # whether a criterion is met anywhere shows only in the whole change
    return {path: commit for path, commit in same.items() if commit}


def after_review(now: Readings, earlier: Mapping[str, str], read: Collection[str], commit: str) -> Readings:
    """`read` are the files of a review that was complete."""
    commits = dict.fromkeys(read, commit) | dict(earlier)
    files = {path: reading._replace(commit=commits.get(path, "")) for path, reading in now.files.items()}
    return Readings(settings=now.settings, merge_base=now.merge_base, files=files)
