"""One reviewer's settings."""

import re
from collections.abc import Mapping
from typing import Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, field_validator, model_validator

from reviewer.config.section import ConfigSection, SettingError
from reviewer.terms import LENSES, STATIC, Lens

ProviderName = Literal["anthropic", "openai", "gemini", "openai-compatible"]
DEFAULT_MODELS: Mapping[ProviderName, str] = {
    "anthropic": "claude-sonnet-5-6",
    "openai": "gpt-6.2-sol",
    "gemini": "gemini-4-hydrogen",
}


class Price(ConfigSection):
    input: float = Field(ge=0)
    """Dollars per million input tokens."""
    output: float = Field(ge=0)
    """Dollars per million output tokens, reasoning included."""
    cached_input: float | None = Field(default=None, ge=0)
    """Dollars per million tokens read from the vendor's prompt cache. By default the input price."""


def is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def _default_model(settings: dict[str, Any]) -> str:
    return DEFAULT_MODELS.get(settings.get("provider", ""), "")


class Reviewer(ConfigSection):
    provider: ProviderName
    """Whose API to call."""
    name: str = Field(
        default_factory=lambda settings: settings.get("provider", ""), pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]{0,39}$"
    )
    """What reports call this reviewer: letters, digits, dots, hyphens and underscores. By default the provider."""
    model: str = Field(default_factory=_default_model, min_length=1)
    """The vendor's model id. Required for `openai-compatible`; the other providers have a default."""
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
    lookups: bool | None = None
    """Whether the model may read and search the repository. On by default, except for `openai-compatible`."""

    @property
    def looks_up(self) -> bool:
        return self.provider in DEFAULT_MODELS if self.lookups is None else self.lookups

    @field_validator("name")
    @classmethod
    def _not_reserved(cls, name: str) -> str:
        if name.lower() == STATIC:
            raise ValueError("static is the built-in reviewer's name; choose another")
        return name

    @field_validator("lenses")
    @classmethod
    def _in_one_order(cls, lenses: tuple[Lens, ...]) -> tuple[Lens, ...]:
        """Reviewers with the same lenses must get the same prompt, however the lenses were listed."""
        return tuple(lens for lens in LENSES if lens in lenses)

    @field_validator("base_url")
    @classmethod
    def _plain_address(cls, url: str | None) -> str | None:
        if url is None:
            return None
        if not is_web_address(url) or re.search(r"\s", url):
            raise ValueError("must be an http or https address, such as http://localhost:11434/v1")
        parts = urlsplit(url)
        if "@" in parts.netloc or parts.query or parts.fragment:
            raise ValueError("must hold no user, password or query; name the key's variable in api_key_env")
        return url

    @field_validator("api_key_env")
    @classmethod
    def _variable_and_no_key(cls, name: str | None) -> str | None:
        if name is not None and (
            not re.fullmatch(r"[A-Z_][A-Z0-9_]*|[a-z_][a-z0-9_]*", name) or re.search(r"[^_]{24}", name)
        ):
            raise ValueError(
                "must be the name of an environment variable, such as MY_API_KEY, with no $. "
                "If you wrote the key itself here, revoke it"
            )
        return name

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.provider == "openai-compatible":
            if not self.base_url:
                raise SettingError("openai-compatible needs it, such as http://localhost:11434/v1", "base_url")
            if not self.model:
                raise SettingError("openai-compatible needs it: the name that the server gives the model", "model")
        if self.context_tokens and self.max_output_tokens and self.max_output_tokens >= self.context_tokens:
            raise SettingError("must be less than context_tokens, or no room is left for code", "max_output_tokens")
        return self
