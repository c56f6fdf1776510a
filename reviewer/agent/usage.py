"""What a run's calls used and cost. Field names are the JSON report's."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

from reviewer.providers.protocol import Tokens


@dataclass(frozen=True, slots=True, kw_only=True)
class Spend:
    """What went through one reviewer's model, its rulings included."""

    reviewer: str
    calls: int = 0
    cache_hits: int = 0
    tokens: Tokens = field(default_factory=Tokens)
    cost_usd: float | None = 0.0  # None: the price is unknown


@dataclass(frozen=True, slots=True, kw_only=True)
class Usage:
    calls: int = 0
    cache_hits: int = 0
    tokens: Tokens = field(default_factory=Tokens)
    cost_usd: float | None = 0.0
    reviewers: tuple[Spend, ...] = ()
    pull_request_cost_usd: float | None = None  # over all pushes, where that is known
    cost_to_finish_usd: float | None = None  # the `max_cost_usd` that would do, when the budget ran out


def total_usage(spends: Iterable[Spend]) -> Usage:
    spends = tuple(spends)
    costs = [spend.cost_usd for spend in spends if spend.cost_usd is not None]
    return Usage(
        calls=sum(spend.calls for spend in spends),
        cache_hits=sum(spend.cache_hits for spend in spends),
        tokens=sum((spend.tokens for spend in spends), Tokens()),
        cost_usd=round(math.fsum(costs), 6) if len(costs) == len(spends) else None,
        reviewers=spends,
    )


def total_spend(reviewer: str, spends: Iterable[Spend]) -> Spend:
    own = total_usage(spend for spend in spends if spend.reviewer == reviewer)
    return Spend(
        reviewer=reviewer, calls=own.calls, cache_hits=own.cache_hits, tokens=own.tokens, cost_usd=own.cost_usd
    )
