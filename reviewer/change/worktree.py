"""Uncommitted work as a git tree, written to a scratch repository so that the real one does not change."""

import os
import re
import shutil
import time
from typing import NamedTuple

from reviewer.change.encoding import decode_path
from reviewer.change.git import Git, GitError

# Behind these filters the file on disk is not what gets committed: it is huge, or it is a secret in the clear.
_CONCEALING = re.compile(r"[\w-]*(?:lfs|crypt|sops)[\w-]*", re.ASCII)


class Work(NamedTuple):
    tree: str
    concealed: tuple[str, ...]  # edited behind a concealing filter; the tree has their staged version
    untracked: tuple[str, ...]


def capture(git: Git, scratch: Git) -> Work:
    if git.text("rev-parse", "--is-inside-work-tree") != "true":
        raise GitError("This repository has no work tree. Name two commits with --base and --head.")
    index, copy = git.path("--git-path", "index"), scratch.directory / "work-index"
    staging = Git(
        git.directory,
        git.environ | {"GIT_INDEX_FILE": str(copy), "GIT_OBJECT_DIRECTORY": str(scratch.directory / "objects")},
    )
    filters = _filters(git)
    settings = ["core.splitIndex=false", "core.safecrlf=false"]
    # A filter is a program, and may be one of the repository's own scripts.
    settings += [f"filter.{name}.{key}=" for name in filters for key in ("clean", "smudge", "process", "required")]
    options = [part for setting in settings for part in ("-c", setting)]

    def edited(*args: str) -> list[bytes]:
        return _names(staging.run(*options, "diff-files", "--name-only", "-z", "--ignore-submodules=dirty", *args))

    concealed = []
    if index.exists():
        # git compares by content any file as new as the index. Unfiltered, a concealed one would always differ.
        shutil.copyfile(index, copy)
        os.utime(copy, (time.time() + 60,) * 2)
        if pathspecs := [f":(attr:filter={name})" for name in filters if _CONCEALING.fullmatch(name)]:
            concealed = edited("--diff-filter=d", "--", *pathspecs)
        shutil.copystat(index, copy)
        shown = ["--", ".", *(pathspec.replace("(", "(exclude,") for pathspec in pathspecs)]
        for action, names in (
            ("--force-remove", edited("--diff-filter=D")),
            ("--remove", edited("--diff-filter=d", *shown)),
        ):
            if names:
                staging.run(*options, "update-index", action, "-z", "--stdin", stdin=b"\0".join(names) + b"\0")
    untracked = _names(git.run("ls-files", "-z", "--others", "--exclude-standard"))
    return Work(
        tree=staging.text(*options, "write-tree", "--missing-ok"),
        concealed=tuple(map(decode_path, concealed)),
        untracked=tuple(map(decode_path, untracked)),
    )


def _filters(git: Git) -> list[str]:
    keys = git.ask("config", "--name-only", "--get-regexp", r"^filter\..*\.(clean|process)$") or ""
    return sorted({key.removeprefix("filter.").rpartition(".")[0] for key in keys.split("\n") if key})


def _names(listing: bytes) -> list[bytes]:
    return sorted({name for name in listing.split(b"\0") if name})
