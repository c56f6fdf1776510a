"""Keeps `budget.max_cost_usd`: a call starts only if it and all calls in flight could do their worst within it."""

import asyncio
import math
from collections.abc import Iterable

from reviewer.config.models import limits
from reviewer.config.reviewers import Price, Reviewer
from reviewer.plan.model import Prompt
from reviewer.providers.prices import cost
from reviewer.providers.protocol import CallError, Tokens

# Above every model that we know, so that an unknown price cannot overrun the budget.
ASSUMED_PRICE = Price(input=10, output=50)
TYPICAL_BYTES_PER_TOKEN = 2.5
TYPICAL_REPLY_TOKENS = 4000
SCHEMA_TOKENS = 1500
# The advice on what would finish must also cover rulings on findings that nobody has made yet.
FINISHING_MARGIN = 1.5


def typical_tokens(reviewer: Reviewer, prompt: Prompt) -> Tokens:
    reply = min(TYPICAL_REPLY_TOKENS, limits(reviewer).max_output_tokens)
    return Tokens(input=round(prompt.size / TYPICAL_BYTES_PER_TOKEN) + SCHEMA_TOKENS, output=reply)


def budgeted_cost(reviewer: Reviewer, tokens: Tokens) -> float:
    known = cost(reviewer, tokens)
    return (tokens.input * ASSUMED_PRICE.input + tokens.output * ASSUMED_PRICE.output) / 1e6 if known is None else known


def worst_cost(reviewer: Reviewer, prompt: Prompt) -> float:
    stable = sum(len(block.encode()) for block in prompt.stable)
    tokens = Tokens(prompt.size + SCHEMA_TOKENS, limits(reviewer).max_output_tokens, cache_written=stable)
    return budgeted_cost(reviewer, tokens)


class Budget:
    def __init__(self, max_cost_usd: float) -> None:
        self._most = max_cost_usd
        self._spent: list[tuple[float, float]] = []  # each paid call's cost, and the worst that it could have cost
        self._total = 0.0
        self._in_flight: list[float] = []
        self._settled = asyncio.Event()
        self._refused: list[float] = []

    async def reserve(self, worst: float) -> None:
        while self._total + sum(self._in_flight) + worst > self._most:
            if self._total + worst > self._most:
                self._refused.append(worst)
                raise CallError("budget", f"budget.max_cost_usd (${self._most:g}) does not cover another call")
            self._settled.clear()
            await self._settled.wait()
        self._in_flight.append(worst)

    def settle(self, worst: float, actual: float) -> None:
        self._in_flight.remove(worst)
        if actual:
            self._spent.append((actual, worst))
            self._total += actual
        self._settled.set()

    def cost_to_finish(self, cached: Iterable[float]) -> float | None:
        """A budget for the whole review, once this one ran out. The next run may lack the cache, so hits count."""
        if not self._refused:
            return None
        share = self._total / sum(worst for _, worst in self._spent) if self._spent else 1.0
        expected = self._total + share * (sum(self._refused) + sum(cached))
        return math.ceil(expected * FINISHING_MARGIN + max(self._refused))
