"""The user's own working tree. `apply` is all that changes it."""

import os
import stat
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from reviewer.change.encoding import encode_path
from reviewer.change.git import Git
from reviewer.change.limits import MAX_FILE_BYTES
from reviewer.config.patterns import matcher

REGULAR_MODE, EXECUTABLE_MODE = "100644", "100755"


class File(NamedTuple):
    mode: str
    data: bytes


class Checkout:
    def __init__(self, git: Git) -> None:
        self.git = git
        self.root = git.directory

    def place(self, path: str) -> Path:
        return self.root / os.fsdecode(encode_path(path))

    def relative(self, file: Path) -> str | None:
        """The path from the top of the repository, or None for a file outside it."""
        real, root = file.resolve(), self.root.resolve()
        return real.relative_to(root).as_posix() if real.is_relative_to(root) else None

    def read(self, path: str) -> File | None:
        """None unless it is a regular file of a usual size, and no symlink leads to it."""
        place = self.place(path)
        try:
            info = place.lstat()
            if stat.S_ISREG(info.st_mode) and info.st_size <= MAX_FILE_BYTES and self.relative(place) == path:
                return File(EXECUTABLE_MODE if info.st_mode & stat.S_IXUSR else REGULAR_MODE, place.read_bytes())
        except OSError:
            pass
        return None

    def ignores(self, path: str) -> bool:
        """Also true below an ignored symlink, which git refuses to be asked about."""
        parts = path.split("/")
        if any(self.place("/".join(parts[:end])).is_symlink() for end in range(1, len(parts))):
            return True
        return self.git.ask("check-ignore", "--", f"./{path}") is not None

    def ignored(self, patterns: Sequence[str]) -> list[str]:
        """The ignored files and folders that match, outermost first."""
        listing = self.git.run("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
        names = (os.fsdecode(name) for name in listing.split(b"\0") if name)
        return sorted(name.removesuffix("/") for name in filter(matcher(patterns), names))

    def apply(self, patch: bytes) -> None:
        """git tries every hunk before it writes any file, so this does all or nothing. Raises GitError."""
        self.git.run("-c", "apply.ignoreWhitespace=no", "apply", "--whitespace=nowarn", stdin=patch)
