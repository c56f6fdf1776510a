"""Opens each reviewer's provider when it is first needed, so that a cached run imports no SDK."""

import asyncio
import contextlib
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future

from reviewer.config.reviewers import Reviewer
from reviewer.providers.protocol import Provider

Connect = Callable[[Reviewer, Mapping[str, str]], Provider]
CLOSING_SECONDS = 1


class Connections:
    def __init__(self, connect: Connect, environ: Mapping[str, str]) -> None:
        self._connect = connect
        self._environ = environ
        self._opening: dict[str, asyncio.Future[Provider]] = {}

    async def get(self, reviewer: Reviewer) -> Provider:
        if reviewer.name not in self._opening:
            # An import takes seconds. A thread keeps the other vendors going, and a daemon does not delay an exit.
            opened: Future[Provider] = Future()
            opened.set_running_or_notify_cancel()
            threading.Thread(target=self._open, args=(reviewer, opened), daemon=True).start()
            self._opening[reviewer.name] = asyncio.wrap_future(opened)
        return await asyncio.shield(self._opening[reviewer.name])

    async def close(self) -> None:
        opening, self._opening = self._opening, {}
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(CLOSING_SECONDS):
                for future in opening.values():
                    if not future.cancel() and not future.exception():
                        await future.result().close()

    def _open(self, reviewer: Reviewer, opened: Future[Provider]) -> None:
        try:
            opened.set_result(self._connect(reviewer, self._environ))
        except Exception as error:  # noqa: BLE001 - raised again where the future is awaited
            opened.set_exception(error)
