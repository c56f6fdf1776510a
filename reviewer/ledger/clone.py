"""What a local record needs to know of the repository around it: who, which commit, and where things are kept."""

import getpass
import os
import re
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from reviewer.change.git import Git, GitError, NotARepositoryError
from reviewer.change.model import Change
from reviewer.change.refs import find_commit
from reviewer.ledger.chain import FILE_NAME

# Under the git directory, where no commit or checkout can put a file.
_FOLDER = "consensus-review"
# A saved report names its pull request only here, at the start of its label.
_PULL_REQUEST = re.compile(r"[\w-]+/[\w.-]+#\d+(?= against )")


class Clone:
    """Also stands for a folder outside any repository, where `git` is None and `problem` says why."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.git: Git | None = None
        self.problem = ""
        try:
            self.git = Git.discover(directory)
        except GitError as error:
            self.problem = "This is not a git repository." if isinstance(error, NotARepositoryError) else str(error)

    @cached_property
    def head(self) -> str | None:
        return find_commit(self.git, "HEAD") if self.git else None

    @cached_property
    def ledger_path(self) -> Path | None:
        """One for all the work trees of a clone."""
        return self.git.path("--git-common-dir") / _FOLDER / FILE_NAME if self.git else None

    @cached_property
    def last_review_path(self) -> Path | None:
        return self.git.path("--git-dir") / _FOLDER / "last-review.json" if self.git else None

    def person(self) -> str:
        """As git would name the author of a commit. Nothing checks it."""
        with suppress(GitError):
            return (self.git or Git(self.directory)).text("var", "GIT_AUTHOR_IDENT").rsplit(" ", 2)[0]
        with suppress(KeyError, OSError):
            return getpass.getuser()
        return "unknown"

    def scope(self, label: str, commit: str | None) -> str | None:
        """What a change belongs to: its pull request, else its branch, else its commit.

        A patch and uncommitted work, which have no commit, belong to the branch that is checked out.
        """
        if pull_request := _PULL_REQUEST.match(label):
            return pull_request[0]
        if self.git is None:
            return commit
        current = self.git.text("branch", "--show-current")
        commit = commit or self.head
        if current and commit == self.head:
            return current
        if commit is None or find_commit(self.git, commit) != commit:
            return commit
        if local := _branch_at(self.git, commit, "refs/heads"):
            return local
        if current and self.head and self.git.ask("merge-base", "--is-ancestor", commit, self.head) is not None:
            return current  # it has moved on since the review
        return _branch_at(self.git, commit, "refs/remotes") or commit

    def tracks(self, path: Path) -> bool:
        with suppress(GitError):  # it is outside the work tree
            return bool(self.git and self.git.run("--literal-pathspecs", "ls-files", "--", os.path.realpath(path)))
        return False

    def is_touched(self, path: Path, change: Change) -> bool:
        """Whether the change adds or edits this file, or a symlink or submodule on the way to it."""
        named, real = path.absolute(), Path(os.path.realpath(path))
        way = {_identity(step) for step in (named, *named.parents, real, *real.parents)} - {None}
        roots = {self.directory, self.git.directory if self.git else self.directory}
        return any(_identity(root / file.path) in way for file in change.files for root in roots)


def _branch_at(git: Git, commit: str, namespace: str) -> str | None:
    names = git.text("for-each-ref", "--format=%(refname:lstrip=2)", f"--points-at={commit}", namespace).split()
    return next((name for name in names if not name.endswith("/HEAD")), None)


def _identity(path: Path) -> tuple[int, int] | None:
    """The same for all names of one file, whatever linked folders and letter case make of them."""
    try:
        status = path.lstat()
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino
