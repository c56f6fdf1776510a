"""The difference between two trees of git objects, whatever anyone's settings and attributes say."""

from contextlib import suppress
from dataclasses import replace

from reviewer.change.assets import is_asset
from reviewer.change.encoding import as_utf8, decode_text
from reviewer.change.git import Git
from reviewer.change.limits import MAX_INPUT_BYTES, check_input_size
from reviewer.change.model import FileChange
from reviewer.change.parser import parse_diff
from reviewer.change.pointers import is_pointer
from reviewer.change.trees import GitTree

# Defaults, spelt out where git has changed them or may.
_FORMAT = ("--patch", "--unified=3", "--diff-algorithm=myers", "--indent-heuristic")
_RENAMES = ("--find-renames", "-l1000")


def compare(git: Git, scratch: Git, old: str, new: str) -> tuple[FileChange, ...]:
    """`scratch` is `git`'s scratch repository."""
    _fetch_missing_blobs(git, scratch, old, new)
    with scratch.output("diff-tree", "-r", *_FORMAT, *_RENAMES, old, new) as stream:
        diff = stream.read(MAX_INPUT_BYTES + 1)
        check_input_size(len(diff))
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
    readable: list[FileChange] = []
    scripts = [bytearray(b"commit refs/heads/%d\ncommitter - <> 0 +0000\ndata 0\n" % side) for side in (0, 1)]
    for file in files:
        if not file.binary or file.oversized or is_asset(file.path):
            continue
        sides = _text(old, file.old_path or file.path), _text(new, file.path)
        if sides[file.kind != "deleted"] is not None:
            for index, data in enumerate(side or b"" for side in sides):
                scripts[index] += b"M 100644 inline %d\ndata %d\n%b\n" % (len(readable), len(data), data)
            check_input_size(size + sum(map(len, scripts)))
            readable.append(replace(file, binary=False))
    if readable:
        scratch.run("fast-import", "--quiet", stdin=b"".join(scripts))
        for diff in parse_diff(scratch.run("diff-tree", "--text", *_FORMAT, "refs/heads/0", "refs/heads/1")):
            readable[int(diff.path)] = readable[int(diff.path)].with_content(diff)
    return {file.path: file for file in readable}


def _text(tree: GitTree, path: str) -> bytes | None:
    data = tree.read_bytes(path)
    with suppress(UnicodeError):
        if data is not None and (text := decode_text(data)) is not None and not is_pointer(text):
            return as_utf8(data)
    return None
