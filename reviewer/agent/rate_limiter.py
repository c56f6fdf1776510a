"""Bounds the calls in flight to one vendor, and narrows when the vendor pushes back."""

import asyncio
import contextlib
import heapq
import math
from collections.abc import AsyncIterator


class RateLimiter:
    def __init__(self, width: int) -> None:
        self._full_width = width
        self._width = float(width)
        self._narrowed = -math.inf
        self._in_use = 0
        self.slowest_seconds = 0.0
        self._waiting: list[tuple[int, asyncio.Future[None]]] = []

    @contextlib.asynccontextmanager
    async def slot(self, ticket: int) -> AsyncIterator[None]:
        admitted = asyncio.get_running_loop().create_future()
        heapq.heappush(self._waiting, (ticket, admitted))
        asyncio.get_running_loop().call_soon(self._admit)
        try:
            await admitted
            yield
        finally:
            if not admitted.cancelled():
                self._in_use -= 1
                # Not at once: a call that retries must be back in the queue first.
                asyncio.get_running_loop().call_soon(self._admit)

    def narrow(self, since: float) -> None:
        """Halves once for a burst of refusals: a call that started before the last cut says nothing new."""
        if since >= self._narrowed:
            self._width = max(self._width / 2, 1)
            self._narrowed = asyncio.get_running_loop().time()

    def backlog_seconds(self) -> float:
        """How long the calls that wait will take, if each is as slow as the slowest so far."""
        return math.ceil(len(self._waiting) / int(self._width)) * self.slowest_seconds

    def widen(self, since: float) -> None:
        """By one for each full round of calls that went well."""
        self.slowest_seconds = max(self.slowest_seconds, asyncio.get_running_loop().time() - since)
        self._width = min(self._width + 1 / self._width, self._full_width)

    def _admit(self) -> None:
        while self._waiting and self._in_use < int(self._width):
            _, admitted = heapq.heappop(self._waiting)
            if not admitted.cancelled():
                self._in_use += 1
                admitted.set_result(None)
