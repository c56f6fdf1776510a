"""What a call costs, in dollars."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from reviewer.config.models import vendor_model
from reviewer.config.reviewers import Reviewer
from reviewer.providers.protocol import Tokens

PRICE_LISTS = {"anthropic": "anthropic", "openai": "openai", "gemini": "google"}
REGIONAL_SURCHARGE = 1.1  # Bedrock's, on a model that is kept in one part of the world


@dataclass(frozen=True, slots=True)
class Rates:
    """Dollars per million tokens."""

    input: float
    output: float
    cached: float
    cache_written: float
    above: int = 0  # the input tokens of one call past which these rates hold


# The default models, since genai-prices takes 0.4 s to import, and the models that it lacks. A test compares the two.
RATES: Mapping[tuple[str, str], tuple[Rates, ...]] = {
    ("anthropic", "claude-sonnet-5-6"): (Rates(2, 10, 0.10, 2.5),),
    ("anthropic", "claude-opus-5-6"): (Rates(4, 20, 0.20, 5),),
    ("openai", "gpt-6.2-sol"): (Rates(2, 10, 0.10, 2.5), Rates(4, 15, 0.20, 5, above=272_000)),
    ("gemini", "gemini-4-hydrogen"): (Rates(1.5, 7.5, 0.075, 1.5),),
}


def cost(reviewer: Reviewer, tokens: Tokens) -> float | None:
    """Of one call, since some rates rise with the size of the prompt. None where the price is unknown."""
    tokens = _consistent(tokens)
    if price := reviewer.price:
        cached = price.input if price.cached_input is None else price.cached_input
        surcharge = 1.25  # what the vendors that report cache writes charge for them
        return _at(Rates(price.input, price.output, cached, price.input * surcharge), tokens)
    undated = re.sub(r"-\d{4}-?\d\d-?\d\d$", "", vendor_model(reviewer))
    if tiers := RATES.get((reviewer.vendor, undated)):
        dollars = _at(next((rates for rates in reversed(tiers) if tokens.input > rates.above), tiers[0]), tokens)
    elif (listed := listed_cost(reviewer, tokens)) is None:
        return None
    else:
        dollars = listed
    is_regional = reviewer.platform == "bedrock" and "global." not in reviewer.model
    return dollars * REGIONAL_SURCHARGE if is_regional else dollars


def listed_cost(reviewer: Reviewer, tokens: Tokens) -> float | None:
    """From the list that ships with genai-prices. What a compatible server charges, its model's name does not tell."""
    if reviewer.vendor not in PRICE_LISTS:
        return None
    from genai_prices import Usage, calc_price

    usage = Usage(
        input_tokens=tokens.input,
        output_tokens=tokens.output,
        cache_read_tokens=tokens.cached,
        cache_write_tokens=tokens.cache_written,
    )
    try:
        return float(calc_price(usage, vendor_model(reviewer), provider_id=PRICE_LISTS[reviewer.vendor]).total_price)
    except LookupError:
        return None


def _at(rates: Rates, tokens: Tokens) -> float:
    fresh = tokens.input - tokens.cached - tokens.cache_written
    sent = fresh * rates.input + tokens.cached * rates.cached + tokens.cache_written * rates.cache_written
    return (sent + tokens.output * rates.output) / 1_000_000


def _consistent(tokens: Tokens) -> Tokens:
    """A gateway may count cached tokens beside the input instead of within it."""
    if tokens.cached + tokens.cache_written <= tokens.input:
        return tokens
    return tokens + Tokens(input=tokens.cached + tokens.cache_written)
