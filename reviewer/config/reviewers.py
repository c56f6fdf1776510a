"""One reviewer's settings."""

from typing import Literal

from pydantic import Field

from reviewer.config.section import Section
from reviewer.terms import LENSES, Lens

ProviderName = Literal["anthropic", "openai", "gemini", "openai-compatible"]


class Price(Section):
    input: float = Field(ge=0)
    """Dollars per million input tokens."""
    output: float = Field(ge=0)
    """Dollars per million output tokens, reasoning included."""
    cached_input: float | None = Field(default=None, ge=0)
    """Dollars per million tokens read from the vendor's prompt cache. By default the input price."""


class Reviewer(Section):
    name: str = Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]{0,39}$")
    """What reports call this reviewer: letters, digits, dots, hyphens and underscores."""
    provider: ProviderName
    """Whose API to call."""
    model: str = Field(min_length=1)
    """The vendor's model id."""
    lenses: tuple[Lens, ...] = Field(default=LENSES, min_length=1)
    """What this reviewer looks for."""
    base_url: str | None = None
    """The API's address. Required for `openai-compatible`, where it usually ends in `/v1`."""
    api_key_env: str | None = None
    """The environment variable that holds the key, in place of the vendor's usual one."""
    effort: Literal["none", "low", "medium", "high", "xhigh", "max"] | None = None
    """Reasoning effort. By default `medium` where the model is known to take it; `none` sends no such setting."""
    context_tokens: int | None = Field(default=None, gt=0)
    """The model's window. By default its known window, or 32,768 for an `openai-compatible` server."""
    max_output_tokens: int | None = Field(default=None, gt=0)
    """Room for the reply, reasoning included. By default 32,000, or a quarter of a smaller window."""
    timeout_seconds: float = Field(default=420, gt=0)
    """The longest that one call may take."""
    price: Price | None = None
    """Prices for a model that the built-in table lacks or has wrong."""
