"""Uncommitted work as a git tree, written to a scratch repository so that the real one does not change."""

import os
import re
import shutil
import time
from collections.abc import Callable, Iterable
from typing import NamedTuple

from reviewer.change.encoding import encode_path
from reviewer.change.git import Git, GitError

# Behind these filters the file on disk is not what gets committed: it is huge, or it is a secret in the clear.
_OPAQUE_FILTER = re.compile(r"[\w-]*(?:lfs|crypt|sops)[\w-]*", re.ASCII)


class WorkingTree(NamedTuple):
    tree: str
    filtered: list[str]  # new or edited behind an opaque filter; the tree has at most their staged version
    untracked: list[str]


def staged_tree(git: Git, scratch: Git) -> str:
    """What `git commit` would commit. In a hook of `git commit -a`, git names that index in GIT_INDEX_FILE."""
    if unmerged := [entry.partition("\t")[2] for entry in git.names("ls-files", "-z", "--unmerged")]:
        raise GitError(f"{unmerged[0]} has a conflict, so nothing can be committed yet. Resolve it and `git add` it.")
    return _IndexCopy(git, scratch).write_tree()


def capture(git: Git, scratch: Git, include_untracked: Callable[[str], bool] | None = None) -> WorkingTree:
    index = _IndexCopy(git, scratch)
    opaque = opaque_attributes(git)
    plain = ["--", ".", *(f":(exclude,{attribute})" for attribute in opaque)]
    filtered = index.edited_by_time("--", *(f":({attribute})" for attribute in opaque)) if opaque else []
    index.update("--force-remove", index.edited("--diff-filter=D"))
    index.update("--remove", index.edited("--diff-filter=d", *plain))

    others = ("ls-files", "-z", "--others", "--exclude-standard")
    untracked = git.names(*others)
    if include_untracked:
        wanted = {path for path in untracked if include_untracked(path) and not path.endswith("/")}  # or a repository
        readable = wanted.intersection(git.names(*others, *plain))
        index.update("--add", readable)
        filtered += sorted(wanted - readable)
        untracked = [path for path in untracked if path not in wanted]
    return WorkingTree(index.write_tree(), filtered, untracked)


def opaque_attributes(git: Git) -> list[str]:
    """Pathspec magic for the files behind such a filter."""
    return [f"attr:filter={name}" for name in _filters(git) if _OPAQUE_FILTER.fullmatch(name)]


class _IndexCopy:
    def __init__(self, git: Git, scratch: Git) -> None:
        if git.text("rev-parse", "--is-inside-work-tree") != "true":
            raise GitError("This repository has no work tree. Name two commits with --base and --head.")
        self._real, self._copy = git.path("--git-path", "index"), scratch.directory / "work-index"
        if self._real.exists():
            shutil.copy2(self._real, self._copy)
        places = {"GIT_INDEX_FILE": str(self._copy), "GIT_OBJECT_DIRECTORY": str(scratch.directory / "objects")}
        self._git = Git(git.directory, git.environ | places)
        settings = ["core.splitIndex=false", "core.safecrlf=false"]
        for name in _filters(git):  # a filter is a program, and may be one of the repository's own scripts
            settings += [f"filter.{name}.{key}=" for key in ("clean", "smudge", "process", "required")]
        self._options = [part for setting in settings for part in ("-c", setting)]

    def edited(self, *args: str) -> list[str]:
        return self._git.names(*self._options, "diff-files", "--name-only", "-z", "--ignore-submodules=dirty", *args)

    def edited_by_time(self, *args: str) -> list[str]:
        """git compares by content any file as new as the index. Unfiltered, an encrypted one would always differ."""
        if not self._real.exists():
            return []
        os.utime(self._copy, (time.time() + 60,) * 2)
        names = self.edited("--diff-filter=d", *args)
        shutil.copystat(self._real, self._copy)
        return names

    def update(self, action: str, paths: Iterable[str]) -> None:
        if listing := b"".join(encode_path(path) + b"\0" for path in paths):
            self._git.run(*self._options, "update-index", action, "-z", "--stdin", stdin=listing)

    def write_tree(self) -> str:
        return self._git.text(*self._options, "write-tree", "--missing-ok")


def _filters(git: Git) -> list[str]:
    keys = git.ask("config", "--name-only", "--get-regexp", r"^filter\..*\.(clean|process)$") or ""
    return sorted({key.removeprefix("filter.").rpartition(".")[0] for key in keys.split("\n") if key})
