"""Where a command writes. No state of a stream may change its exit code, and no old result may pass for its own."""

import argparse
import contextlib
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TextIO

from reviewer.errors import InputError

_INPUT_FLAGS = ("diff", "config", "spec", "report", "ledger", "compare", "judge")
_JUDGING_COMMANDS = ("run", "plan", "fix", "pipeline", "audit", "eval")  # an old result of these would mislead


@contextlib.contextmanager
def guarded() -> Iterator[None]:
    """A closed stream leads nowhere. Python would exit with 120 if it could not flush one at the end."""
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:  # or the next file to be opened would stand in for it
        os.set_inheritable(descriptor, True)
    os.close(descriptor)
    sys.stdout = sys.stdout or os.fdopen(1, "w", errors="replace", closefd=False)
    sys.stderr = sys.stderr or os.fdopen(2, "w", errors="replace", closefd=False)
    try:
        yield
    finally:
        write_or_drop(sys.stdout, "")
        write_or_drop(sys.stderr, "")


def write_or_drop(stream: TextIO, text: str) -> None:
    try:
        stream.write(text)
        stream.flush()
    except OSError:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())


def clear_output(argv: Sequence[str]) -> None:
    """Comes before all that can fail, even the check of the other flags."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    for flag in ("output", *_INPUT_FLAGS):
        parser.add_argument(f"--{flag}", nargs="?")
    args = parser.parse_known_args(argv)[0]
    if not args.output or not {"-h", "--help"}.isdisjoint(argv):
        return
    for flag in _INPUT_FLAGS:
        given = getattr(args, flag)
        if given and _is_same_file("/dev/stdin" if given == "-" else given, args.output):
            raise InputError(f"--output would overwrite {given}, which --{flag} names. Write to another file.")
    if argv[0] in _JUDGING_COMMANDS:
        remove_result(Path(args.output))


def remove_result(path: Path) -> None:
    """A link stays, as does a file in a folder that is read-only; then it is emptied."""
    with contextlib.suppress(OSError):
        if path.is_file() and not path.is_symlink() and os.access(path, os.W_OK):
            path.unlink()
    with contextlib.suppress(OSError):
        if path.is_file():
            os.truncate(path, 0)


def _is_same_file(first: str, second: str) -> bool:
    with contextlib.suppress(OSError):
        return Path(first).samefile(second) and Path(first).is_file()
    return os.path.realpath(first) == os.path.realpath(second)
