import pytest

from reviewer.config.reviewers import DEFAULT_MODELS, Price
from reviewer.providers.prices import RATES, cost, listed_cost
from reviewer.providers.protocol import Tokens
from tests.providers.calls import COMPATIBLE, reviewer_of

CALL = Tokens(input=100_000, output=10_000, cached=20_000, cache_written=10_000)
# Released after the price list, at the price of the model before.
PREDECESSORS = {"claude-sonnet-5-6": "claude-sonnet-5-5", "claude-opus-5-6": "claude-opus-5-5"}


def test_each_kind_of_token_has_its_rate():
    assert cost(reviewer_of("anthropic"), CALL) == pytest.approx(0.14 + 0.10 + 0.002 + 0.025)


@pytest.mark.parametrize(("provider", "model"), RATES)
@pytest.mark.parametrize("size", [30_000, 272_000, 272_001, 900_000])
def test_our_rates_equal_the_price_lists(provider, model, size):
    tokens = Tokens(size, 10_000, 20_000, 10_000)
    listed = listed_cost(reviewer_of(provider, model=model), tokens)
    if listed is None:
        listed = listed_cost(reviewer_of(provider, model=PREDECESSORS[model]), tokens)
    assert cost(reviewer_of(provider, model=model), tokens) == pytest.approx(listed)


def test_no_default_model_needs_the_price_list():
    assert set(DEFAULT_MODELS.items()) <= set(RATES)


def test_another_known_model_is_looked_up():
    assert cost(reviewer_of("gemini", model="models/gemini-4-neon"), Tokens(100_000, 10_000)) == pytest.approx(0.45)


@pytest.mark.parametrize(("provider", "model"), [("openai", "unheard-of"), (COMPATIBLE, "gpt-6.2-sol")])
def test_an_unknown_price_is_not_guessed(provider, model):
    assert cost(reviewer_of(provider, model=model), CALL) is None


@pytest.mark.parametrize(
    ("price", "dollars"),
    [
        (Price(input=1, output=4, cached_input=0), 0.07 + 0.04 + 0.0125),
        (Price(input=1, output=4), 0.09 + 0.04 + 0.0125),
        (Price(input=0, output=0), 0),
    ],
)
def test_the_configs_price_comes_first(price, dollars):
    assert cost(reviewer_of("openai", price=price), CALL) == pytest.approx(dollars)


@pytest.mark.parametrize("model", ["claude-sonnet-5-6", "claude-sonnet-5-5"])
def test_cached_tokens_counted_beside_the_input_are_no_discount(model):
    assert cost(reviewer_of("anthropic", model=model), Tokens(input=1000, cached=10_000)) == pytest.approx(0.003)


@pytest.mark.parametrize(
    ("provider", "model"),
    [
        ("anthropic", "global.anthropic.claude-sonnet-5-5"),
        ("anthropic", "us.anthropic.claude-sonnet-5-5"),
        ("anthropic", "eu.anthropic.claude-haiku-4-5-20251001-v1:0"),
        ("openai", "global.openai.gpt-6.2-sol"),
        ("openai", "us.openai.gpt-6.2-sol"),
    ],
)
def test_a_bedrock_id_costs_what_amazons_list_says(provider, model):
    from genai_prices import Usage, calc_price

    listed = calc_price(Usage(input_tokens=100_000, output_tokens=10_000), model, provider_id="aws").total_price
    ours = cost(reviewer_of(provider, platform="bedrock", model=model), Tokens(100_000, 10_000))
    assert ours == pytest.approx(float(listed))
