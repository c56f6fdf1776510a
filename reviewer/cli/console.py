"""Standard error is for progress, standard output for the result."""

import contextlib
import errno
import os
import shutil
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TextIO

from reviewer.agent.progress import Progress
from reviewer.cli.streams import remove_result, write_or_drop
from reviewer.errors import InputError
from reviewer.report.escape import terminal_text

MAX_WIDTH = 120
BAR_WIDTH = 20
_CLEAR_LINE = "\r\x1b[K"


def say(text: str) -> None:
    clear = _CLEAR_LINE if _is_terminal(sys.stderr) else ""
    write_or_drop(sys.stderr, f"{clear}{terminal_text(text)}\n")


def wants_colour(output: Path | None, environ: Mapping[str, str]) -> bool:
    return (
        output is None
        and not environ.get("NO_COLOR")
        and (_is_terminal(sys.stdout) or bool(environ.get("FORCE_COLOR")))
    )


def width() -> int:
    return min(shutil.get_terminal_size((MAX_WIDTH, 24)).columns, MAX_WIDTH)


def check_writable(output: Path | None) -> None:
    """Before any call is paid for."""
    if output is None:
        return
    if output.is_dir() or not output.parent.is_dir():
        raise InputError(f"Cannot write {output}. Name a file in a folder that exists.")
    if not os.access(output if output.exists() else output.parent, os.W_OK):
        raise InputError(f"Cannot write {output}: permission denied. Name another file.")


def emit(text: str, output: Path | None) -> None:
    text = text if text.endswith("\n") or not text else text + "\n"
    if output is not None:
        try:
            output.write_text(text, encoding="utf-8")
        except OSError as error:
            remove_result(output)
            emit(text, None)
            raise InputError(
                f"Cannot write {output} ({error.strerror}), so the result went to standard output."
            ) from None
        return
    try:
        sys.stdout.flush()
        sys.stdout.buffer.write(text.encode(errors="replace"))
        sys.stdout.buffer.flush()
    except OSError as error:
        # A reader such as `head` has had enough, or the terminal is gone. The exit code must still be the verdict's.
        if error.errno not in (errno.EPIPE, errno.EIO):
            raise InputError(f"Cannot write the result ({error.strerror}). Name a file with --output.") from None


@contextlib.contextmanager
def progress() -> Iterator[Progress]:
    shown = _Bar() if _is_terminal(sys.stderr) else _Log()
    try:
        yield shown
    finally:
        if isinstance(shown, _Bar):
            write_or_drop(sys.stderr, _CLEAR_LINE)


class _Log(Progress):
    _stage, _steps, _done = "", 0, 0

    def begin(self, stage: str, steps: int) -> None:
        self._stage, self._steps, self._done = stage, steps, 0

    def advance(self, what: str) -> None:
        self._done += 1
        self._show(what)

    def note(self, text: str) -> None:
        say(text)

    def _show(self, what: str) -> None:
        say(f"{self._stage} {self._done}/{self._steps}: {what}")


class _Bar(_Log):
    def begin(self, stage: str, steps: int) -> None:
        super().begin(stage, steps)
        self._show("")

    def note(self, text: str) -> None:
        self._show(text)

    def _show(self, what: str) -> None:
        filled = BAR_WIDTH * self._done // max(self._steps, 1)
        line = f"{self._stage} {'━' * filled}{'·' * (BAR_WIDTH - filled)} {self._done}/{self._steps}  {what}"
        write_or_drop(sys.stderr, _CLEAR_LINE + terminal_text(line.replace("\n", " "))[: width() - 1])


def _is_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"
