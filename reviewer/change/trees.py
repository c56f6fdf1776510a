"""The files of one version of a repository: in a commit, or in a directory."""

import os
import stat
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path, PurePosixPath

from reviewer.change.blobs import Blobs, read_blob
from reviewer.change.encoding import decode_path, decode_text, encode_path
from reviewer.change.git import Git, GitError
from reviewer.change.limits import MAX_FILE_BYTES
from reviewer.change.model import Match, Tree
from reviewer.change.scratch import scratch_repository
from reviewer.change.search import grep, scan
from reviewer.change.worktree import opaque_attributes

MAX_LOOSE_ENTRIES = 5000
_NOT_THE_PROJECT = ("node_modules", "__pycache__", "venv")


class GitTree(Tree):
    def __init__(self, git: Git, commit: str) -> None:
        self.git = git
        self.commit = commit
        self._blobs = Blobs(git)

    @cached_property
    def _ids(self) -> dict[str, bytes | None]:
        """Each regular file's object id, and None for each symlink and submodule."""
        listing = self.git.run("ls-tree", "-rz", "--full-tree", "--end-of-options", self.commit)
        entries = (entry.partition(b"\t") for entry in listing.split(b"\0") if entry)
        return {
            decode_path(name): about.rpartition(b" ")[2] if about.startswith(b"100") else None
            for about, _, name in entries
        }

    @cached_property
    def _paths(self) -> tuple[str, ...]:
        return tuple(sorted(path for path, object_id in self._ids.items() if object_id))

    def paths(self) -> Sequence[str]:
        return self._paths

    def exists(self, path: str) -> bool:
        return path in self._ids or any(
            self._ids.get(str(folder), b"") is None for folder in PurePosixPath(path).parents
        )

    def read(self, path: str) -> str | None:
        data = self.read_bytes(path)
        return None if data is None else decode_text(data)

    def read_bytes(self, path: str) -> bytes | None:
        object_id = self._ids.get(path)
        return self._blobs.read(object_id) if object_id else None

    def read_many(self, paths: Sequence[str]) -> Iterator[tuple[str, str]]:
        wanted = [(path, object_id) for path in paths if (object_id := self._ids.get(path))]
        request = b"".join(object_id + b"\n" for _, object_id in wanted)
        with self._offline.output("cat-file", "--batch", "--buffer", stdin=request) as stream:
            for path, _ in wanted:
                if (data := read_blob(stream)) is not None and (text := decode_text(data)) is not None:
                    yield path, text

    @cached_property
    def _offline(self) -> Git:
        """A partial clone would fetch each file that it lacks on its own."""
        return scratch_repository(self.git)

    def search(self, words: Collection[str], suffixes: Collection[str]) -> Sequence[Match]:
        return grep(self.git, self.commit, words, suffixes)


class DirectoryTree(Tree):
    """In a repository, what git does not ignore. Elsewhere, a directory too large to be one project lists nothing."""

    def __init__(self, root: Path, git_environ: Mapping[str, str] | None = None) -> None:
        self._root = root.resolve()
        self.git = Git(self._root, git_environ)

    @cached_property
    def _known_to_git(self) -> frozenset[str] | None:
        try:
            if self.git.text("rev-parse", "--show-prefix") and self.git.ask("check-ignore", "."):
                return None
            return frozenset(self.git.names("ls-files", "-z", "--cached", "--others", "--exclude-standard"))
        except GitError:
            return None

    @cached_property
    def private(self) -> frozenset[str]:
        """What is here but not, or not in this form, for others to see: ignored, untracked and decrypted files."""
        if self._known_to_git is None:
            with suppress(GitError):  # a patch can be reviewed without git
                scratch = scratch_repository()
                git = Git(self._root, scratch.environ | {"GIT_WORK_TREE": str(self._root)})
                return frozenset(git.names("ls-files", "-zoi", "--exclude-standard") if self._paths else ())
            return frozenset()
        hidden = [f":(exclude,{attribute})" for attribute in opaque_attributes(self.git)]
        return self._known_to_git.difference(self.git.names("ls-files", "-z", "--", ".", *hidden))

    @cached_property
    def _paths(self) -> tuple[str, ...]:
        candidates = self._walk() if self._known_to_git is None else self._known_to_git
        return tuple(sorted(path for path in candidates if self._locate(path)))

    def paths(self) -> Sequence[str]:
        return self._paths

    def exists(self, path: str) -> bool:
        mode = self._entry(path)[1]
        return stat.S_ISREG(mode) or stat.S_ISLNK(mode)

    def read(self, path: str) -> str | None:
        file = self._locate(path)
        if file is None or (self._known_to_git is not None and path not in self._known_to_git):
            return None
        try:
            return decode_text(file.read_bytes()) if file.stat().st_size <= MAX_FILE_BYTES else None
        except OSError:
            return None

    def search(self, words: Collection[str], suffixes: Collection[str]) -> Sequence[Match]:
        if self._known_to_git is None:
            return scan(self, self._paths, words, suffixes)
        readable = cache(self._locate)
        return [match for match in grep(self.git, None, words, suffixes) if readable(match.path)]

    def _locate(self, path: str) -> Path | None:
        place, mode = self._entry(path)
        return Path(place) if stat.S_ISREG(mode) else None

    def _entry(self, path: str) -> tuple[str, int]:
        """Where a path leads and the mode there, going no further than a symlink. The mode is 0 for nowhere."""
        place, mode = str(self._root), 0
        try:
            for part in os.fsdecode(encode_path(path)).split("/"):
                if part.lower() in ("", ".", "..", ".git") or os.sep in part:
                    return place, 0
                place += os.sep + part
                mode = os.lstat(place).st_mode
                if stat.S_ISLNK(mode):
                    break
        except (OSError, ValueError):
            return place, 0
        return place, mode

    def _walk(self) -> list[str]:
        found: list[str] = []
        entries = 0
        for parent, directories, files in os.walk(self._root):
            entries += len(directories) + len(files)
            if entries > MAX_LOOSE_ENTRIES:
                return []
            directories[:] = [d for d in directories if d == ".github" or (d[0] != "." and d not in _NOT_THE_PROJECT)]
            prefix = Path(parent).relative_to(self._root)
            found += (decode_path(os.fsencode((prefix / name).as_posix())) for name in files)
        return found
