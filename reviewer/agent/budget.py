"""Keeps `budget.max_cost_usd`: a call starts only if it and all calls in flight could do their worst within it."""

import asyncio
import json
import math

from reviewer.agent.usage import Spend
from reviewer.config.models import limits
from reviewer.config.reviewers import Price, Reviewer
from reviewer.providers.prices import cost
from reviewer.providers.protocol import CallError, Request, Tokens, Turn, UserMessage

# Above every model that we know, so that an unknown price cannot overrun the budget.
ASSUMED_PRICE = Price(input=10, output=50)
TYPICAL_BYTES_PER_TOKEN = 2.5
TYPICAL_REPLY_TOKENS = 4000
SCHEMA_TOKENS = 1500
# The advice on what would finish must also cover rulings on findings that nobody has made yet.
FINISHING_MARGIN = 1.5


def size(request: Request) -> int:
    """The most tokens that it can take: one for each byte."""
    tools = (tool.description + json.dumps(tool.parameters) for tool in request.tools)
    return _bytes(*request.system, *tools) + sum(map(_message_size, request.messages))


def typical_tokens(model: Reviewer, size: int) -> Tokens:
    reply = min(TYPICAL_REPLY_TOKENS, limits(model).max_output_tokens)
    return Tokens(input=round(size / TYPICAL_BYTES_PER_TOKEN) + SCHEMA_TOKENS, output=reply)


def budgeted_cost(model: Reviewer, tokens: Tokens) -> float:
    known = cost(model, tokens)
    return (tokens.input * ASSUMED_PRICE.input + tokens.output * ASSUMED_PRICE.output) / 1e6 if known is None else known


def worst_cost(model: Reviewer, request: Request) -> float:
    sent = size(request)
    written = sent if request.tools else _bytes(*request.system)  # to the vendor's cache
    return budgeted_cost(model, Tokens(sent + SCHEMA_TOKENS, limits(model).max_output_tokens, cache_written=written))


class RunBudget:
    def __init__(self, max_cost_usd: float) -> None:
        self.spends: list[Spend] = []
        self._most = max_cost_usd
        self._spent = 0.0
        self._spent_at_worst = 0.0  # what the same calls could have cost
        self._in_flight: list[float] = []
        self._settled = asyncio.Event()
        self._refused: list[float] = []
        self._cached: list[tuple[Reviewer, Request]] = []

    async def reserve(self, model: Reviewer, request: Request) -> float:
        """Returns what it set aside."""
        worst = worst_cost(model, request)
        while self._spent + sum(self._in_flight) + worst > self._most:
            if self._spent + worst > self._most:
                self._refused.append(worst)
                raise CallError("budget", f"budget.max_cost_usd (${self._most:g}) does not cover another call")
            await self._settled.wait()
        self._in_flight.append(worst)
        return worst

    def settle(self, model: Reviewer, worst: float, charge: float, tokens: Tokens | None) -> None:
        self._in_flight.remove(worst)
        self._spent += charge
        self._spent_at_worst += worst if charge else 0
        paid = 0.0 if not worst or tokens == Tokens() else None if tokens is None else cost(model, tokens)
        self.spends.append(Spend(reviewer=model.name, calls=1, tokens=tokens or Tokens(), cost_usd=paid))
        self._settled.set()
        self._settled = asyncio.Event()  # a new one, since an event serves only one event loop

    def count_cache_hit(self, model: Reviewer, request: Request) -> None:
        self.spends.append(Spend(reviewer=model.name, cache_hits=1))
        self._cached.append((model, request))

    def cost_to_finish(self) -> float | None:
        """A budget for the whole review, once this one ran out. The next run may lack the cache, so hits count."""
        if not self._refused:
            return None
        share = self._spent / self._spent_at_worst if self._spent_at_worst else 1.0
        expected = self._spent + share * (sum(self._refused) + sum(worst_cost(*hit) for hit in self._cached))
        return math.ceil(expected * FINISHING_MARGIN + max(self._refused))


def _message_size(message: UserMessage | Turn) -> int:
    if isinstance(message, UserMessage):
        return _bytes(message.text, *(result.text for result in message.results))
    written = _bytes(message.text, *(call.arguments for call in message.calls))
    return max(written, message.tokens.output if message.tokens else 0)  # its reasoning goes back too


def _bytes(*texts: str) -> int:
    return sum(len(text.encode(errors="replace")) for text in texts)
