"""The ways in which a run ends without a review: cancellation, bad input, an outage of GitHub, or our own bug."""

import signal
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from reviewer.action.runner import Runner
from reviewer.errors import Exit, InputError
from reviewer.github.client import GitHubError

# The runner sends SIGINT, SIGTERM 7.5 s later, and then kills. This leaves time to write the report.
SECONDS_AFTER_SIGNAL = 4.0
CANCELLED = "The run was cancelled."


class Cancelled(BaseException):
    """Not an Exception, so that no library swallows it."""


@contextmanager
def cancellable() -> Iterator[None]:
    """The first SIGINT or SIGTERM raises Cancelled; later ones must not break into the clean-up."""
    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()

    def cancel(*_: object) -> None:
        for number in numbers:
            signal.signal(number, signal.SIG_IGN)
        raise Cancelled

    before = [signal.signal(number, cancel) for number in numbers]
    try:
        yield
    finally:
        for number, handler in zip(numbers, before, strict=True):
            signal.signal(number, handler)


def explain(error: BaseException, runner: Runner) -> tuple[str, Exit]:
    """A sentence for people and the exit code. A bug's traceback goes to the log."""
    if isinstance(error, Cancelled):
        return CANCELLED, Exit.INCOMPLETE
    if isinstance(error, InputError):
        is_outage = isinstance(error, GitHubError) and error.is_outage
        return runner.redact(str(error)), Exit.INCOMPLETE if is_outage else Exit.BAD_INPUT
    runner.note("".join(traceback.format_exception(error)))
    return f"Consensus Review has a bug ({type(error).__name__}). Please report it with the run's log.", Exit.BUG
