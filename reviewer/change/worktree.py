"""Uncommitted work as a git tree, written to a scratch repository so that the real one does not change."""

import os
import re
import shutil
import time
from typing import NamedTuple

from reviewer.change.encoding import encode_path
from reviewer.change.git import Git, GitError

# Behind these filters the file on disk is not what gets committed: it is huge, or it is a secret in the clear.
_OPAQUE_FILTER = re.compile(r"[\w-]*(?:lfs|crypt|sops)[\w-]*", re.ASCII)


class WorkingTree(NamedTuple):
    tree: str
    filtered: list[str]  # edited behind an opaque filter; the tree has their staged version
    untracked: list[str]


def capture(git: Git, scratch: Git) -> WorkingTree:
    if git.text("rev-parse", "--is-inside-work-tree") != "true":
        raise GitError("This repository has no work tree. Name two commits with --base and --head.")
    index, copy = git.path("--git-path", "index"), scratch.directory / "work-index"
    staging = Git(
        git.directory,
        git.environ | {"GIT_INDEX_FILE": str(copy), "GIT_OBJECT_DIRECTORY": str(scratch.directory / "objects")},
    )
    settings = ["core.splitIndex=false", "core.safecrlf=false"]
    # A filter is a program, and may be one of the repository's own scripts.
    settings += [
        f"filter.{name}.{key}=" for name in _filters(git) for key in ("clean", "smudge", "process", "required")
    ]
    options = [part for setting in settings for part in ("-c", setting)]

    def edited(*args: str) -> list[str]:
        return staging.names(*options, "diff-files", "--name-only", "-z", "--ignore-submodules=dirty", *args)

    filtered = []
    if index.exists():
        # git compares by content any file as new as the index. Unfiltered, an encrypted one would always differ.
        shutil.copyfile(index, copy)
        os.utime(copy, (time.time() + 60,) * 2)
        if opaque := opaque_attributes(git):
            filtered = edited("--diff-filter=d", "--", *(f":({attribute})" for attribute in opaque))
        shutil.copystat(index, copy)
        shown = ["--", ".", *(f":(exclude,{attribute})" for attribute in opaque)]
        for action, names in (
            ("--force-remove", edited("--diff-filter=D")),
            ("--remove", edited("--diff-filter=d", *shown)),
        ):
            if names:
                listing = b"".join(encode_path(name) + b"\0" for name in names)
                staging.run(*options, "update-index", action, "-z", "--stdin", stdin=listing)
    tree = staging.text(*options, "write-tree", "--missing-ok")
    return WorkingTree(tree, filtered, git.names("ls-files", "-z", "--others", "--exclude-standard"))


def opaque_attributes(git: Git) -> list[str]:
    """Pathspec magic for the files behind such a filter."""
    return [f"attr:filter={name}" for name in _filters(git) if _OPAQUE_FILTER.fullmatch(name)]


def _filters(git: Git) -> list[str]:
    keys = git.ask("config", "--name-only", "--get-regexp", r"^filter\..*\.(clean|process)$") or ""
    return sorted({key.removeprefix("filter.").rpartition(".")[0] for key in keys.split("\n") if key})
