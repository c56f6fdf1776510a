"""Every call to a model goes through here: cache, concurrency, budget, retries and the deadline."""

import asyncio
import contextlib
import gc
import random
import signal
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Coroutine, Iterator, Mapping
from dataclasses import replace
from typing import Any, TypeVar
from urllib.parse import urlsplit

from reviewer.agent.budget import Budget, budgeted_cost, typical_tokens, worst_cost
from reviewer.agent.cache import ReplyCache
from reviewer.agent.connections import Connect, Connections
from reviewer.agent.progress import Progress
from reviewer.agent.rate_limiter import RateLimiter
from reviewer.agent.usage import Spend, Usage, total_usage
from reviewer.config.reviewers import Reviewer
from reviewer.config.settings import Config
from reviewer.panel.members import candidates, lacks_key, panel_of
from reviewer.plan.model import Prompt
from reviewer.providers.connect import connect
from reviewer.providers.keys import address, key_variable, secret_values
from reviewer.providers.prices import cost
from reviewer.providers.protocol import OUTAGES, SETUP_FAULTS, CallError, Completion, Tokens

T = TypeVar("T")

ATTEMPTS = {"rate_limit": 6, "server": 4, "timeout": 2}
FIRST_BACKOFF_SECONDS = 0.5
OBJECTS_BETWEEN_COLLECTIONS = 50_000


class _CutShort(BaseException):
    pass


class Panel:
    """One run's models. The budget and the deadline hold for all that it is asked."""

    def __init__(
        self,
        config: Config,
        environ: Mapping[str, str],
        *,
        cache: ReplyCache | None = None,
        progress: Progress | None = None,
        connect: Connect = connect,
    ) -> None:
        self.reviewers = panel_of(config, environ)
        self.secrets = secret_values(candidates(config), environ)
        self.progress = progress or Progress()
        self.cache = cache
        self.interrupted = False
        self._may_cut_short = False
        self._environ = environ
        self._minutes = config.budget.max_minutes
        self._started = time.monotonic()
        self._deadline: float | None = None
        self._waits: set[asyncio.Timeout] = set()
        self._budget = Budget(config.budget.max_cost_usd)
        self._limiters: dict[tuple[str, str], RateLimiter] = defaultdict(lambda: RateLimiter(config.budget.concurrency))
        self._connections = Connections(connect, environ)
        self._spends = {reviewer.name: Spend(reviewer=reviewer.name) for reviewer in self.reviewers}
        self._cached: list[tuple[Reviewer, Prompt]] = []
        self._answered: set[str] = set()
        self._outages: dict[str, CallError] = {}
        self._broken: dict[str, CallError] = {}

    def destinations(self) -> str:
        """Who will see the code, for the first line of a log."""
        reachable = [reviewer for reviewer in self.reviewers if not lacks_key(reviewer, self._environ)]
        hosts = {r.name: urlsplit(address(r, self._environ)).netloc for r in reachable}
        return (
            ", ".join(f"{r.name} ({r.model} at {hosts[r.name]})" for r in reachable) or "no model, since no key is set"
        )

    def usage(self) -> Usage:
        usage = total_usage(self._spends.values())
        cached = (worst_cost(reviewer, prompt) for reviewer, prompt in self._cached)
        return replace(usage, cost_to_finish_usd=self._budget.cost_to_finish(cached))

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        """Runs `work` to its end. SIGINT and SIGTERM only fail the calls, so that it can report what was done."""

        async def main() -> T:
            try:
                return await work
            finally:
                await self.close()

        with asyncio.Runner() as runner, self._interruptible(runner.get_loop()), _rare_collection():
            return runner.run(main())

    async def close(self) -> None:
        await self._connections.close()
        if self.cache:
            self.cache.prune()

    def interrupt(self) -> None:
        self.interrupted = True
        for wait in self._waits:
            if not wait.expired():
                wait.reschedule(0)

    def is_over(self) -> bool:
        return self.interrupted or asyncio.get_running_loop().time() >= self._ends()

    def before_calls(self, work: Callable[[], None]) -> None:
        """Does long work that only the calls need, so a signal may end it half-way."""
        with contextlib.suppress(_CutShort):
            try:
                self._may_cut_short = True
                if not self.is_over():
                    work()
            finally:
                self._may_cut_short = False

    async def check(self, reviewer: Reviewer) -> None:
        """Raises CallError unless the reviewer's key works and its model exists."""
        self._require_key(reviewer)
        await (await self._connections.get(reviewer)).check()

    async def ask(self, reviewer: Reviewer, prompt: Prompt, read: Callable[[str], T]) -> T:
        """`read` raises ValueError for a reply that cannot be used. Only one that it took is cached."""
        self._require_key(reviewer)
        if self.cache and (text := self.cache.get(reviewer, prompt)) is not None:
            with contextlib.suppress(ValueError):
                answer = read(text)
                self._record(reviewer, Spend(reviewer=reviewer.name, cache_hits=1))
                self._cached.append((reviewer, prompt))
                return answer
        text = await self._before_deadline(reviewer, prompt)
        try:
            answer = read(text)
        except ValueError as error:
            raise CallError("unreadable", f"unreadable: {error}") from None
        if self.cache:
            self.cache.put(reviewer, prompt, text)
        return answer

    async def _before_deadline(self, reviewer: Reviewer, prompt: Prompt) -> str:
        if not self.is_over():
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout_at(self._ends()) as wait:
                    self._waits.add(wait)
                    try:
                        return await self._with_retries(reviewer, prompt)
                    finally:
                        self._waits.remove(wait)
        if self.interrupted:
            raise CallError("interrupted", "interrupted")
        if reviewer.name in self._outages and reviewer.name not in self._answered:
            raise self._outages[reviewer.name]  # the time went on a vendor that was down throughout
        raise CallError("budget", f"budget.max_minutes ({self._minutes:g}) ran out")

    async def _with_retries(self, reviewer: Reviewer, prompt: Prompt) -> str:
        limiter = self._limiters[reviewer.provider, reviewer.base_url or ""]
        ticket, attempt = limiter.ticket(), 0
        while True:
            async with limiter.slot(ticket):
                if reviewer.name in self._broken:
                    raise self._broken[reviewer.name]
                attempt, started = attempt + 1, asyncio.get_running_loop().time()
                try:
                    completion = await self._attempt(reviewer, prompt)
                except CallError as error:
                    if error.fault in SETUP_FAULTS:
                        self._broken[reviewer.name] = error
                    elif error.fault in OUTAGES:
                        self._outages[reviewer.name] = error
                    if error.fault == "rate_limit":
                        limiter.narrow(since=started)
                    pause = max(error.retry_after or 0, FIRST_BACKOFF_SECONDS * 3 ** (attempt - 1))
                    pause *= random.uniform(1, 1.25)
                    in_time = asyncio.get_running_loop().time() + pause < self._ends()
                    if attempt >= ATTEMPTS.get(error.fault, 1) or not in_time:
                        raise
                    self.progress.note(f"{reviewer.name}: {error}; trying again in {pause:.0f} s")
                    await asyncio.sleep(pause)  # in the limiter, so that waiting slows the vendor's other calls too
                else:
                    self._answered.add(reviewer.name)
                    limiter.widen()
                    return completion.text

    async def _attempt(self, reviewer: Reviewer, prompt: Prompt) -> Completion:
        provider = await self._connections.get(reviewer)
        worst = worst_cost(reviewer, prompt)
        await self._budget.reserve(worst)
        tokens: Tokens | None = None  # stays None for a call whose bill we never see
        charge = worst
        try:
            async with asyncio.timeout(reviewer.timeout_seconds):
                completion = await provider.complete(prompt)
            tokens = completion.tokens
            charge = budgeted_cost(reviewer, tokens or typical_tokens(reviewer, prompt))
            return completion
        except TimeoutError:
            raise CallError("timeout", f"timed out after {reviewer.timeout_seconds:g} s") from None
        except CallError as error:
            tokens = error.tokens or Tokens()
            charge = budgeted_cost(reviewer, tokens)
            raise
        finally:
            self._budget.settle(worst, charge)
            paid = 0.0 if not worst or tokens == Tokens() else None if tokens is None else cost(reviewer, tokens)
            self._record(reviewer, Spend(reviewer=reviewer.name, calls=1, tokens=tokens or Tokens(), cost_usd=paid))

    def _record(self, reviewer: Reviewer, spend: Spend) -> None:
        total = total_usage([self._spends.get(reviewer.name, Spend(reviewer=reviewer.name)), spend])
        self._spends[reviewer.name] = replace(
            spend, calls=total.calls, cache_hits=total.cache_hits, tokens=total.tokens, cost_usd=total.cost_usd
        )

    def _require_key(self, reviewer: Reviewer) -> None:
        if lacks_key(reviewer, self._environ):
            raise CallError("missing_key", f"no key: set {key_variable(reviewer)}")

    def _ends(self) -> float:
        if self._deadline is None:
            used = time.monotonic() - self._started
            self._deadline = asyncio.get_running_loop().time() + self._minutes * 60 - used
        return self._deadline

    @contextlib.contextmanager
    def _interruptible(self, loop: asyncio.AbstractEventLoop) -> Iterator[None]:
        def handle(*_: object) -> None:
            self.interrupted = True  # at once, for work that holds up the loop
            loop.call_soon_threadsafe(self.interrupt)
            if self._may_cut_short:
                self._may_cut_short = False
                raise _CutShort

        numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
        before = {number: signal.signal(number, handle) for number in numbers}
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)


@contextlib.contextmanager
def _rare_collection() -> Iterator[None]:
    """A review keeps most of what it makes, and Python would search it all for garbage again and again."""
    before = gc.get_threshold()
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*before)
