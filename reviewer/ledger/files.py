"""The ledger as a file on this machine."""

import contextlib
import os
import shutil
import stat
from collections.abc import Callable
from pathlib import Path

from reviewer.ledger.chain import LedgerError


class FileStore:
    """Writers take turns under a lock. Readers need none, since the file is only ever replaced whole."""

    def __init__(self, path: Path) -> None:
        self.name = str(path)
        self.path = Path(os.path.realpath(path))  # or a write would replace a symlink, and not its target

    def read(self) -> bytes | None:
        try:
            if not stat.S_ISREG(self.path.stat().st_mode):
                raise LedgerError(f"The ledger {self.name} is not a regular file. Name one with --ledger.")
            return self.path.read_bytes()
        except FileNotFoundError:
            return None
        except OSError as error:
            raise LedgerError(f"Cannot read the ledger {self.name}: {error.strerror}. Check the path.") from None

    def update(self, change: Callable[[bytes | None], bytes | None]) -> None:
        from filelock import FileLock  # slow to import, and a review only reads

        self.read()  # so that no lock file is left beside something that is no file
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{self.path}.lock"):
                if (data := change(self.read())) is not None:
                    replace_whole(self.path, data)
        except OSError as error:
            raise LedgerError(
                f"Cannot write the ledger {self.name}: {error.strerror}. Mend that, or name another with --ledger."
            ) from None


def replace_whole(path: Path, data: bytes) -> None:
    """After a crash at any point, the file holds either its old content or the new."""
    draft = path.with_name(f"{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            with contextlib.suppress(FileNotFoundError):
                shutil.copymode(path, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    with contextlib.suppress(OSError):  # Windows and some network drives cannot sync a folder
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
