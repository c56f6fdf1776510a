import pytest

from reviewer.config.models import Limits, effort, limits
from tests.providers.calls import COMPATIBLE, reviewer_of


@pytest.mark.parametrize(
    ("provider", "settings", "expected"),
    [
        ("anthropic", {}, Limits(1_000_000, 32_000)),
        ("anthropic", {"model": "claude-haiku-4-5-20251001"}, Limits(200_000, 32_000)),
        ("openai", {}, Limits(922_000, 32_000)),
        ("openai", {"model": "gpt-4o-mini"}, Limits(128_000, 16_384)),
        ("openai", {"model": "unheard-of"}, Limits(128_000, 32_000)),
        ("gemini", {"max_output_tokens": 60_000}, Limits(1_048_576, 60_000)),
        (COMPATIBLE, {"model": "gpt-6.2-sol"}, Limits(32_768, 8192)),
        (COMPATIBLE, {"context_tokens": 8192}, Limits(8192, 2048)),
    ],
)
def test_limits(provider, settings, expected):
    assert limits(reviewer_of(provider, **settings)) == expected


@pytest.mark.parametrize(
    ("provider", "model", "asked", "sent"),
    [
        ("anthropic", "claude-sonnet-5-6", None, "medium"),
        ("anthropic", "claude-sonnet-5-6", "none", None),
        ("anthropic", "claude-opus-4-7", "max", "max"),
        ("anthropic", "claude-opus-4-6", "xhigh", "high"),
        ("anthropic", "claude-haiku-4-5", "high", None),
        ("openai", "gpt-6-luna", "max", "max"),
        ("openai", "gpt-5.1", "max", "high"),
        ("openai", "unheard-of", None, None),
        ("gemini", "models/gemini-4-neon", None, "medium"),
        ("gemini", "gemini-4-neon", "max", "xhigh"),
        ("gemini", "gemini-flash-latest", "max", "xhigh"),
        (COMPATIBLE, "qwen", None, None),
        (COMPATIBLE, "qwen", "high", "high"),
    ],
)
def test_effort(provider, model, asked, sent):
    assert effort(reviewer_of(provider, model=model, effort=asked)) == sent


@pytest.mark.parametrize("provider", ["anthropic", "openai", "gemini", COMPATIBLE])
def test_lookups_are_on_by_default_except_on_a_compatible_server(provider):
    assert reviewer_of(provider).looks_up == (provider != COMPATIBLE)
    assert [reviewer_of(provider, lookups=choice).looks_up for choice in (True, False)] == [True, False]
