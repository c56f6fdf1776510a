"""Gets one turn from a model: within the vendor's rate limit, the run's budget and its deadline, with retries."""

import asyncio
import random
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import cache

from reviewer.agent.answers import extract_json
from reviewer.agent.budget import LOOKUP_SHARE, RunBudget, budgeted_cost, size, typical_tokens
from reviewer.agent.connections import Connect, Connections
from reviewer.agent.deadline import Deadline
from reviewer.agent.progress import Progress
from reviewer.agent.rate_limiter import RateLimiter
from reviewer.agent.toolbox import Shortfall
from reviewer.config.reviewers import Reviewer
from reviewer.config.settings import Config
from reviewer.providers.imitation import ImitatedTools
from reviewer.providers.protocol import OUTAGES, SETUP_FAULTS, CallError, Request, Tokens, Turn

ATTEMPTS = {"rate_limit": 6, "server": 4, "timeout": 2, "malformed": 3}
FIRST_BACKOFF_SECONDS = 0.5


class Caller:
    """What all the conversations of a run share."""

    def __init__(self, config: Config, environ: Mapping[str, str], progress: Progress, connect: Connect) -> None:
        self.budget = RunBudget(config.budget.max_cost_usd)
        self.deadline = Deadline(config.budget.max_minutes)
        self.connections = Connections(connect, environ)
        self.without_tools: set[str] = set()  # the models whose servers have none
        self.shortfalls: dict[str, set[Shortfall]] = defaultdict(set)  # by model, behind the answers that it gave
        self._progress = progress
        self._limiters: dict[tuple[str, str], RateLimiter] = defaultdict(lambda: RateLimiter(config.budget.concurrency))
        self._answered: set[str] = set()
        self._outages: dict[str, CallError] = {}
        self._broken: dict[str, CallError] = {}

    def begin(self, ticket: int, model: Reviewer, size: int) -> None:
        """A conversation that finds no other opens a stage, such as the rulings, with the time that is left."""
        if self.budget.is_idle:
            self.deadline.begin_stage()
        self.budget.earmark(ticket, model, size)

    def fund_lookups(self, ticket: int, model: Reviewer, *sizes: int) -> Shortfall | None:
        """Finds the time and the money for calls of these sizes, or says which is lacking."""
        limiter = self._limiter(model)
        wait = limiter.backlog_seconds()
        can_answer = wait + len(sizes) * limiter.slowest_seconds < self.deadline.seconds_left()
        if self.deadline.has_used(LOOKUP_SHARE, wait) or not can_answer:
            return "time"
        return None if self.budget.fund_lookups(ticket, model, *sizes) else "money"

    async def complete(self, model: Reviewer, request: Callable[[], Request], ticket: int) -> Turn:
        """Of the calls that wait for a vendor, the lowest `ticket` goes first. Only then is its request made."""
        try:
            async with self.deadline.enforced():
                return await self._with_retries(model, cache(request), ticket)
        except CallError as error:
            if error.fault == "budget" and self.deadline.is_over() and model.name not in self._answered:
                raise self._outages.get(model.name, error) from None  # the time went on a vendor that was down
            raise

    def _limiter(self, model: Reviewer) -> RateLimiter:
        return self._limiters[model.provider, model.base_url or ""]

    async def _with_retries(self, model: Reviewer, request: Callable[[], Request], ticket: int) -> Turn:
        limiter, attempt = self._limiter(model), 0
        while True:
            async with limiter.slot(ticket):
                if model.name in self._broken:
                    raise self._broken[model.name]
                attempt, started = attempt + 1, asyncio.get_running_loop().time()
                try:
                    turn = await self._attempt(model, request())
                except CallError as error:
                    if error.fault == "no_tools" and request().needs_tools and model.name not in self.without_tools:
                        self.without_tools.add(model.name)
                        continue
                    if error.fault in SETUP_FAULTS:
                        self._broken[model.name] = error
                    elif error.fault in OUTAGES:
                        self._outages[model.name] = error
                    if error.fault == "rate_limit":
                        limiter.narrow(since=started)
                    pause = max(error.retry_after or 0, FIRST_BACKOFF_SECONDS * 3 ** (attempt - 1))
                    pause *= random.uniform(1, 1.25)
                    if attempt >= ATTEMPTS.get(error.fault, 1) or pause >= self.deadline.seconds_left():
                        raise
                    self._progress.note(f"{model.name}: {error}; trying again in {pause:.0f} s")
                    await asyncio.sleep(pause)  # in its slot, so that waiting slows the vendor's other calls too
                else:
                    self._answered.add(model.name)
                    limiter.widen(since=started)
                    return turn

    async def _attempt(self, model: Reviewer, request: Request) -> Turn:
        provider = await self.connections.get(model)
        if request.needs_tools and model.name in self.without_tools:
            provider = ImitatedTools(provider, extract_json)
        worst = await self.budget.reserve(model, request)
        tokens: Tokens | None = None  # stays None for a call whose bill we never see
        charge = worst
        try:
            async with asyncio.timeout(model.timeout_seconds):
                turn = await provider.complete(request)
            tokens = turn.tokens
            charge = budgeted_cost(model, tokens or typical_tokens(model, size(request)))
            return turn
        except TimeoutError:
            raise CallError("timeout", f"timed out after {model.timeout_seconds:g} s") from None
        except CallError as error:
            tokens = error.tokens or Tokens()
            charge = budgeted_cost(model, tokens)
            raise
        finally:
            self.budget.settle(model, worst, charge, tokens)
