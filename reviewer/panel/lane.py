"""Bounds the calls in flight to one vendor, and narrows when the vendor pushes back."""

import asyncio


class Lane:
    """First come, first served, which is what lets the riskiest chunks go first."""

    def __init__(self, width: int) -> None:
        self._full_width = self._width = width
        self._slots = asyncio.Semaphore(width)
        self._excess = 0  # slots beyond the width, which are retired as they come back

    async def __aenter__(self) -> None:
        await self._slots.acquire()
        while self._excess:
            self._excess -= 1
            await self._slots.acquire()

    async def __aexit__(self, *_: object) -> None:
        self._release()

    def narrow(self) -> None:
        cut = self._width // 2
        self._width -= cut
        self._excess += cut

    def widen(self) -> None:
        if self._width < self._full_width:
            self._width += 1
            self._release()

    def _release(self) -> None:
        if self._excess:
            self._excess -= 1
        else:
            self._slots.release()
