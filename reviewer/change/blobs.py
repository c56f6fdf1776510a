"""Reading many git objects through one process."""

import subprocess
import threading
import weakref
from contextlib import suppress
from typing import IO

from reviewer.change.git import Git, GitError
from reviewer.change.limits import MAX_FILE_BYTES

_UNREADABLE = "git could not read a file. Check the repository with `git fsck`."


class Blobs:
    """Safe to share between threads. The process starts at the first read and ends with this object."""

    def __init__(self, git: Git) -> None:
        self._git = git
        self._lock = threading.Lock()
        self._running: list[subprocess.Popen[bytes]] = []  # none or one; a list so that the finalizer can share it
        weakref.finalize(self, _stop, self._running)

    def read(self, object_id: bytes) -> bytes | None:
        """None for an object that is missing or too large."""
        with self._lock:
            try:
                return self._exchange(object_id)
            except BaseException as error:
                _stop(self._running)  # half an answer may be left in the pipe
                if isinstance(error, OSError):
                    raise GitError(_UNREADABLE) from None
                raise

    def _exchange(self, object_id: bytes) -> bytes | None:
        if self._running and self._running[0].poll() is not None:  # Ctrl-C reaches it too, and we go on to report
            _stop(self._running)
        if not self._running:
            self._running.append(
                self._git.start("cat-file", "--batch", stdin=subprocess.PIPE, stderr=subprocess.DEVNULL)
            )
        process = self._running[0]
        assert process.stdin and process.stdout
        process.stdin.write(object_id + b"\n")
        process.stdin.flush()
        return read_blob(process.stdout)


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
        raise GitError(_UNREADABLE)
    return data if size <= MAX_FILE_BYTES else None


def _stop(running: list[subprocess.Popen[bytes]]) -> None:
    while running:
        with suppress(BrokenPipeError), running.pop() as process:
            process.kill()
