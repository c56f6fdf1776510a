"""When a run's calls must end: after `budget.max_minutes`, or at once on a signal."""

import asyncio
import contextlib
import signal
import threading
import time
from collections.abc import AsyncIterator, Callable, Iterator
from functools import cached_property

from reviewer.providers.protocol import CallError

ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM)


class _CutShort(BaseException):
    pass


class Deadline:
    def __init__(self, minutes: float) -> None:
        self.interrupted = False
        self._minutes = minutes
        self._stage_seconds = minutes * 60
        self._started = time.monotonic()
        self._waits: set[asyncio.Timeout] = set()
        self._may_cut_short = False

    def seconds_left(self) -> float:
        return 0 if self.interrupted else self._ends - asyncio.get_running_loop().time()

    def begin_stage(self) -> None:
        self._stage_seconds = self.seconds_left()

    def has_used(self, share: float, in_seconds: float) -> bool:
        """Whether by then that share is gone of the time that was left when this stage began."""
        return self.seconds_left() - in_seconds <= self._stage_seconds * (1 - share)

    def is_over(self) -> bool:
        return self.seconds_left() <= 0

    def interrupt(self) -> None:
        self.interrupted = True
        for wait in self._waits:
            if not wait.expired():
                wait.reschedule(0)

    @contextlib.asynccontextmanager
    async def enforced(self) -> AsyncIterator[None]:
        """Cancels the work inside when the time comes, and raises CallError."""
        if not self.is_over():
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout_at(self._ends) as wait:
                    self._waits.add(wait)
                    try:
                        yield
                        return
                    finally:
                        self._waits.remove(wait)
        if self.interrupted:
            raise CallError("interrupted", "interrupted")
        raise CallError("budget", f"budget.max_minutes ({self._minutes:g}) ran out")

    def before_calls(self, work: Callable[[], None]) -> None:
        """Does long work that only the calls need, so a signal may end it half-way."""
        with contextlib.suppress(_CutShort):
            try:
                self._may_cut_short = True
                if not self.is_over():
                    work()
            finally:
                self._may_cut_short = False

    @contextlib.contextmanager
    def taking_signals(self, loop: asyncio.AbstractEventLoop) -> Iterator[None]:
        def handle(*_: object) -> None:
            self.interrupted = True  # at once, for work that holds up the loop
            loop.call_soon_threadsafe(self.interrupt)
            if self._may_cut_short:
                self._may_cut_short = False
                raise _CutShort

        with contextlib.ExitStack() as restore:
            for number in ENDING_SIGNALS if threading.current_thread() is threading.main_thread() else ():
                restore.callback(signal.signal, number, signal.signal(number, handle))
            yield

    @cached_property
    def _ends(self) -> float:
        """On the event loop's clock."""
        return asyncio.get_running_loop().time() + self._minutes * 60 - (time.monotonic() - self._started)
