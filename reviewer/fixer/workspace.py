"""The scratch copy: edits in memory, over the git objects of the change's head and the user's untracked files.

An agent's path is only ever a key here, never a place on a disk, so no link or name can lead it elsewhere.
"""

import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from reviewer.change.blobs import Blobs
from reviewer.change.compare import compare
from reviewer.change.encoding import decode_path, encode_path
from reviewer.change.git import Git
from reviewer.change.model import Snapshot
from reviewer.change.scratch import scratch_repository
from reviewer.change.trees import GitTree
from reviewer.errors import InputError
from reviewer.fixer.checkout import REGULAR_MODE, Checkout, File
from reviewer.fixer.guard import Outside, Refusal, fold

Edits = Mapping[str, File | None]  # None deletes


class Workspace:
    def __init__(self, snapshot: Snapshot, checkout: Checkout | None = None) -> None:
        """`checkout` is given when the change is that of a working tree."""
        if not isinstance(snapshot.head, GitTree):
            raise InputError("Only code in a git repository can be fixed.")
        self._snapshot, self._checkout = snapshot, checkout
        self._head = snapshot.head
        self._git = scratch_repository(self._head.git)
        self._blobs = Blobs(self._git)
        self._tracked: dict[str, tuple[str, bytes]] = {}
        self._links: set[str] = set()  # symlinks, submodules and nested repositories
        for entry in self._git.run("ls-tree", "-rz", self._head.commit).split(b"\0")[:-1]:
            about, _, name = entry.partition(b"\t")
            mode, _, object_id = about.split()
            if mode.startswith(b"100"):
                self._tracked[decode_path(name)] = mode.decode(), object_id
            else:
                self._links.add(decode_path(name))
        untracked = set(snapshot.change.untracked)
        links = {path for path in untracked if path.endswith("/") or (checkout and checkout.place(path).is_symlink())}
        self._links.update(path.removesuffix("/") for path in links)
        self._untracked = untracked - links
        self._originals: dict[str, File | None] = {}
        self.edits: Edits = {}  # replaced and never changed, so that keeping it keeps a state

    def paths(self) -> list[str]:
        everything = self._tracked.keys() | self._untracked | self.edits.keys()
        return sorted(path for path in everything if self.edits.get(path, True))

    def is_untracked(self, path: str) -> bool:
        return path in self._untracked

    def read(self, path: str) -> File | None:
        """None if no file is there."""
        if not self._links.isdisjoint((path, *_folders(path))):
            raise Outside("symbolic links and submodules are not followed")
        return self.edits[path] if path in self.edits else self._original(path)

    def write(self, path: str, data: bytes | None) -> None:
        now = self.read(path)
        original = self._originals.setdefault(path, self._original(path))
        if now is None and original is None:
            self._check_vacant(path)
        file = None if data is None else File(original.mode if original else REGULAR_MODE, data)
        others = {name: edit for name, edit in self.edits.items() if name != path}
        self.edits = others if file == original else others | {path: file}

    def patch(self) -> bytes:
        if not self.edits:
            return b""
        before = self._tree(None, {path: self._originals[path] for path in self.edits})
        return self._git.run("diff-tree", "-r", "--binary", "--no-renames", before, self._tree(None, self.edits))

    def snapshot(self) -> Snapshot:
        """The whole change, as it would stand with the patch."""
        change, tree = self._snapshot.change, self._tree(self._head.commit, self.edits)
        compared = compare(self._git, scratch_repository(self._git), change.base or self._git.text("mktree"), tree)
        # An edit behind a filter such as git-crypt is in no tree, and is still part of the change.
        files = {file.path: file for file in (*compared, *(file for file in change.files if file.binary))}
        patched = replace(
            change,
            files=tuple(files.values()),
            label=f"{change.label}, with the patch",
            head=None,
            untracked=tuple(path for path in change.untracked if path not in self.edits),
        )
        return replace(self._snapshot, change=patched, head=GitTree(self._git, tree))

    def copy_to(self, folder: Path, leave_out: Callable[[str], bool]) -> None:
        """Writes the files into an empty folder. Nothing is ever read back from there."""
        untracked = {path: self._checkout.read(path) for path in self._untracked} if self._checkout else {}
        absent = dict.fromkeys(filter(leave_out, self.paths()))
        tree = self._tree(self._head.commit, {**untracked, **self.edits, **absent})
        index = self._git.directory / "copy-index"
        index.unlink(missing_ok=True)
        places = {"GIT_WORK_TREE": str(folder), "GIT_INDEX_FILE": str(index)}
        Git(folder, self._git.environ | places).run("read-tree", "--reset", "-u", tree)

    def _original(self, path: str) -> File | None:
        if path in self._originals:
            return self._originals[path]
        if path in self._tracked:
            mode, object_id = self._tracked[path]
            if (data := self._blobs.read(object_id)) is not None:
                return File(mode, data)
        elif path not in self._untracked:
            return None
        elif self._checkout and (file := self._checkout.read(path)):
            return file
        raise Refusal("it is too large, or cannot be read")

    def _check_vacant(self, path: str) -> None:
        files = {*self._tracked, *self._untracked, *self._links, *self.edits}
        folders = {folder for file in files for folder in _folders(file)}
        if not path or path in folders or not files.isdisjoint(_folders(path)):
            raise Refusal("a path cannot be both a file and a folder")
        taken = files | folders
        if not {fold(name) for name in (path, *_folders(path)) if name not in taken}.isdisjoint(map(fold, taken)):
            raise Refusal("that path differs only in letter case from one that exists")
        if self._checkout and (self._checkout.ignores(path) or os.path.lexists(self._checkout.place(path))):
            raise Refusal("git ignores that path, or something that is not in this copy stands there")

    def _tree(self, start: str | None, files: Edits) -> str:
        script = [b"commit refs/heads/built\ncommitter - <> 0 +0000\ndata 0\n"]
        if start:
            script.append(b'M 040000 %b ""\n' % self._git.text("rev-parse", f"{start}^{{tree}}").encode())
        for path, file in files.items():
            name = b'"%b"' % b"".join(b"\\%03o" % byte for byte in encode_path(path))
            if file is None:
                script.append(b"D %b\n" % name)
            else:
                script += [b"M %b inline %b\ndata %d\n" % (file.mode.encode(), name, len(file.data)), file.data, b"\n"]
        self._git.run("fast-import", "--quiet", "--force", stdin=b"".join(script))
        return self._git.text("rev-parse", "refs/heads/built^{tree}")


def _folders(path: str) -> Iterator[str]:
    while path := path.rpartition("/")[0]:
        yield path
