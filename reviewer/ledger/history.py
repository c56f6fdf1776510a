"""Whether a branch only ever appended to its ledger. Anyone can recompute a chain; they cannot unsay a commit."""

from collections.abc import Iterator

from reviewer.change.git import Git
from reviewer.ledger.chain import FILE_NAME, LedgerError, decode, plainly_extends


def _versions(git: Git, ref: str) -> Iterator[tuple[str, bytes | None]]:
    """Each commit with its ledger, oldest first, and one at a time, since together they can be gigabytes."""
    commits = git.text("rev-list", "--first-parent", "--reverse", ref, "--").split()
    names = "".join(f"{commit}:{FILE_NAME}\n" for commit in commits)
    with git.output("cat-file", "--batch", stdin=names.encode()) as stream:
        for commit in commits:
            *_, kind, size = stream.readline().split()
            data = None if size == b"missing" else stream.read(int(size) + 1)[:-1]
            yield commit, data if kind == b"blob" else None


def rewrites(git: Git, ref: str) -> Iterator[str]:
    """A sentence for each commit that did more than append."""
    for commit in git.text("rev-list", "--merges", ref, "--").split():
        yield f"Commit {commit[:12]} is a merge, which can hide another history of the ledger."
    before = None
    for commit, after in _versions(git, ref):
        if before is not None and (harm := _harm(before, after)):
            yield f"Commit {commit[:12]} {harm}."
        before = after


def _harm(before: bytes, after: bytes | None) -> str | None:
    if after is None:
        return "deleted the ledger"
    if after == before or plainly_extends(before, after):
        return None
    try:
        old, new = decode(before, FILE_NAME).stored, decode(after, FILE_NAME).stored
    except LedgerError:
        return "damaged the ledger, or replaced a damaged one"
    changed = (number for number, fields in enumerate(old, 1) if new[number - 1 : number] != (fields,))
    first = next(changed, None)
    return None if first is None else f"{'changed' if first <= len(new) else 'removed'} record {first}"
