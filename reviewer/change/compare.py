"""The difference between two trees of git objects, whatever anyone's settings and attributes say."""

from dataclasses import replace

from reviewer.change.assets import is_asset
from reviewer.change.git import Git
from reviewer.change.limits import MAX_DIFF_BYTES, check_diff_size
from reviewer.change.model import FileChange
from reviewer.change.parser import parse_diff
from reviewer.change.trees import GitTree

# Defaults, spelt out where git has changed them or may.
_FORMAT = ("--patch", "--unified=3", "--diff-algorithm=myers", "--indent-heuristic")
_RENAMES = ("--find-renames", "-l1000")


def compare(git: Git, scratch: Git, old: str, new: str) -> tuple[FileChange, ...]:
    """`scratch` is `git`'s scratch repository."""
    _fetch_missing_blobs(git, scratch, old, new)
    with scratch.output("diff-tree", "-r", *_FORMAT, *_RENAMES, old, new) as stream:
        diff = stream.read(MAX_DIFF_BYTES + 1)
        check_diff_size(len(diff))
    files = parse_diff(diff)
    decoded = _decode_binaries(scratch, files, GitTree(scratch, old), GitTree(scratch, new), len(diff))
    return tuple(decoded.get(file.path, file) for file in files)


def _fetch_missing_blobs(git: Git, scratch: Git, old: str, new: str) -> None:
    """A partial clone fetches content when it is first needed, which only the repository itself can do."""
    if git.ask("config", "--get-regexp", r"^(remote\..*\.promisor|extensions\.partialclone)$"):
        borrowed = {"GIT_ALTERNATE_OBJECT_DIRECTORIES": str(scratch.directory / "objects")}
        Git(git.directory, git.environ | borrowed).run("diff-tree", "-r", "--shortstat", old, new)


def _decode_binaries(
    scratch: Git, files: tuple[FileChange, ...], old: GitTree, new: GitTree, size: int
) -> dict[str, FileChange]:
    """Real diffs for the source files that git takes for binary, such as UTF-16 or one with a stray NUL."""
    readable: dict[str, FileChange] = {}
    sides: tuple[list[bytes], list[bytes]] = ([], [])
    for file in files:
        if not file.binary or is_asset(file.path):
            continue
        before, after = old.read(file.old_path or file.path), new.read(file.path)
        current = before if file.kind == "deleted" else after
        if current is None or current.startswith("version https://git-lfs"):
            continue
        name = str(len(readable))
        readable[name] = replace(file, binary=False, hunks=(), added=0, removed=0)
        for side, text in zip(sides, (before, after), strict=True):
            data = (text or "").encode()
            side.append(b"M 100644 inline %b\ndata %d\n%b\n" % (name.encode(), len(data), data))
            size += len(data)
        check_diff_size(size)
    if not readable:
        return {}
    script = [
        b"commit refs/heads/%b\ncommitter - <> 0 +0000\ndata 0\n%b" % (branch, b"".join(side))
        for branch, side in zip((b"before", b"after"), sides, strict=True)
    ]
    scratch.run("fast-import", "--quiet", stdin=b"".join(script))
    for diff in parse_diff(scratch.run("diff-tree", "--text", *_FORMAT, "before", "after")):
        readable[diff.path] = replace(readable[diff.path], hunks=diff.hunks, added=diff.added, removed=diff.removed)
    return {file.path: file for file in readable.values()}
