"""Keeps `budget.max_cost_usd`: a call starts only if it and all calls in flight could do their worst within it."""

import asyncio
import json
import math
from dataclasses import replace

from reviewer.agent.usage import Spend
from reviewer.config.models import limits
from reviewer.config.reviewers import Price, Reviewer
from reviewer.plan.blocks import prose, schema_tokens
from reviewer.providers.prices import cost
from reviewer.providers.protocol import CallError, Request, Tokens, Turn, UserMessage

# Above every model that we know, so that an unknown price cannot overrun the budget.
ASSUMED_PRICE = Price(input=10, output=50)
TYPICAL_BYTES_PER_TOKEN = 2.5
TYPICAL_REPLY_TOKENS = 4000
SCHEMA_TOKENS = 1500
TYPICAL_LOOKUP_ROUNDS, TYPICAL_LOOKUP_BYTES, TYPICAL_CALL_TOKENS = 2, 10_000, 500
# The advice on what would finish must also cover rulings on findings that nobody has made yet.
FINISHING_MARGIN = 1.5
# Lookups stop here, in dollars and in minutes. The rest is kept for rulings, whose number nobody knows in advance.
LOOKUP_SHARE = 0.5


def size(request: Request) -> int:
    """The most tokens that it can take: one for each byte."""
    tools = (tool.description + json.dumps(tool.parameters) for tool in request.tools)
    return _bytes(*request.system, *tools) + sum(map(_message_size, request.messages))


def room_in_window(model: Reviewer, request: Request) -> int:
    """The bytes that can be added to the request, and still leave room for a whole reply."""
    taken = size(replace(request, system=())) + sum(prose(block).tokens for block in request.system)
    return limits(model).context_tokens - limits(model).max_output_tokens - schema_tokens(dict(request.schema)) - taken


def typical_tokens(model: Reviewer, size: int) -> Tokens:
    reply = min(TYPICAL_REPLY_TOKENS, limits(model).max_output_tokens)
    return Tokens(input=round(size / TYPICAL_BYTES_PER_TOKEN) + SCHEMA_TOKENS, output=reply)


def typical_turns(model: Reviewer, request: Request, max_rounds: int, max_bytes: int) -> list[Tokens]:
    """A conversation of the usual length, in which each turn finds the one before in the vendor's cache."""
    rounds = min(TYPICAL_LOOKUP_ROUNDS, max_rounds) if request.tools else 0
    turns, cached = [], 0
    for done in range(rounds + 1):
        turn = typical_tokens(model, size(request) + min(TYPICAL_LOOKUP_BYTES, max_bytes) * done // max(rounds, 1))
        output = min(turn.output, TYPICAL_CALL_TOKENS) if done < rounds else turn.output
        turns.append(Tokens(turn.input, output, cached, cache_written=turn.input - cached if rounds else 0))
        cached = turn.input
    return turns


def budgeted_cost(model: Reviewer, tokens: Tokens) -> float:
    known = cost(model, tokens)
    return (tokens.input * ASSUMED_PRICE.input + tokens.output * ASSUMED_PRICE.output) / 1e6 if known is None else known


def worst_cost(model: Reviewer, request: Request) -> float:
    sent = size(request)
    return _worst(model, sent, sent if request.tools else _bytes(*request.system))


class RunBudget:
    def __init__(self, max_cost_usd: float) -> None:
        self.spends: list[Spend] = []
        self._most = max_cost_usd
        self._spent = 0.0
        self._spent_at_worst = 0.0  # what the same calls could have cost
        self._in_flight: list[float] = []
        self._settled = asyncio.Event()
        self._earmarks: dict[int, list[tuple[float, float]]] = {}  # the typical and worst cost of calls to come
        self._refused: list[float] = []
        self._cached: list[tuple[Reviewer, Request]] = []

    def earmark(self, conversation: int, model: Reviewer, *sizes: int) -> None:
        """Notes the calls that a conversation still needs for an answer, in place of those noted before."""
        self._earmarks[conversation] = [
            (budgeted_cost(model, typical_tokens(model, n)), _worst(model, n, n)) for n in sizes
        ]

    @property
    def is_idle(self) -> bool:
        return not self._earmarks

    def release(self, conversation: int) -> None:
        del self._earmarks[conversation]

    def fund_lookups(self, conversation: int, model: Reviewer, *sizes: int) -> bool:
        """Earmarks these calls, if all that wait can still do their worst, and should leave a share for rulings."""
        before = self._earmarks[conversation]
        self.earmark(conversation, model, *sizes)
        calls, share = [call for calls in self._earmarks.values() for call in calls], self._share_of_worst(0)
        worsts = [worst for _, worst in calls]
        expected = self._spent + sum(max(typical, share * worst) for typical, worst in calls)
        if self._spent + sum(worsts) <= self._most and expected <= (self._most - max(worsts)) * LOOKUP_SHARE:
            return True
        self._earmarks[conversation] = before[-1:]  # the call for its answer
        return False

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
        unpaid = sum(self._refused) + sum(worst_cost(*hit) for hit in self._cached)
        return math.ceil((self._spent + self._share_of_worst(1) * unpaid) * FINISHING_MARGIN + max(self._refused))

    def _share_of_worst(self, default: float) -> float:
        return self._spent / self._spent_at_worst if self._spent_at_worst else default


def _worst(model: Reviewer, sent: int, cache_written: int) -> float:
    output = limits(model).max_output_tokens
    return budgeted_cost(model, Tokens(sent + SCHEMA_TOKENS, output, cache_written=cache_written))


def _message_size(message: UserMessage | Turn) -> int:
    if isinstance(message, UserMessage):
        return _bytes(message.text, *(result.text for result in message.results))
    written = _bytes(message.text, *(call.arguments for call in message.calls))
    return max(written, message.tokens.output if message.tokens else 0)  # its reasoning goes back too


def _bytes(*texts: str) -> int:
    return sum(len(text.encode(errors="replace")) for text in texts)
