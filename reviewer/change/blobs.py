"""Reading many git objects through one process."""

import os
import subprocess
import threading
import weakref
from contextlib import suppress
from typing import IO

from reviewer.change.git import Git, GitError
from reviewer.change.limits import MAX_FILE_BYTES


class Blobs:
    """Safe to share between threads. The process starts at the first read and ends with this object."""

    def __init__(self, git: Git) -> None:
        self._git = git
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None

    def read(self, object_id: bytes) -> bytes | None:
        """None for an object that is missing or too large."""
        with self._lock:
            if self._process is None or self._process.poll() is not None:  # Ctrl-C ends it, and we go on to report
                self._process = self._git.start("cat-file", "--batch", stdin=subprocess.PIPE, stderr=subprocess.DEVNULL)
                weakref.finalize(self, _stop, self._process)
            assert self._process.stdin and self._process.stdout
            try:
                with suppress(BrokenPipeError):  # then there is no answer either
                    os.write(self._process.stdin.fileno(), object_id + b"\n")
                return read_blob(self._process.stdout)
            except BaseException:
                _stop(self._process)  # half an answer may be left in the pipe
                raise


def read_blob(stream: IO[bytes]) -> bytes | None:
    """The next answer of `git cat-file --batch`."""
    header = stream.readline().split()
    if header[-1:] == [b"missing"]:
        return None
    size = int(header[-1]) if header else 0
    for _ in range(size // (MAX_FILE_BYTES + 1)):
        stream.read(MAX_FILE_BYTES + 1)
    data = stream.read(size % (MAX_FILE_BYTES + 1))
    if stream.read(1) != b"\n":
        raise GitError("git could not read a file. Check the repository with `git fsck`.")
    return data if size <= MAX_FILE_BYTES else None


def _stop(process: subprocess.Popen[bytes]) -> None:
    with process:
        process.kill()
