"""One reviewer's settings."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, NamedTuple, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from reviewer.config.section import ConfigSection, SettingError
from reviewer.terms import LENSES, STATIC, Lens

ProviderName = Literal["anthropic", "openai", "gemini", "openai-compatible", "claude-cli", "codex-cli"]
DEFAULT_MODELS: Mapping[ProviderName, str] = {
    "anthropic": "claude-sonnet-5-6",
    "openai": "gpt-6.2-sol",
    "gemini": "gemini-4-hydrogen",
}
Platform = Literal["bedrock", "vertex", "azure"]
PLATFORMS: Mapping[ProviderName, tuple[Platform, ...]] = {
    "anthropic": ("bedrock", "vertex", "azure"),
    "openai": ("bedrock", "vertex", "azure"),
    "gemini": ("vertex",),
}
BEDROCK_PREFIXES = {"anthropic": "global.anthropic.", "openai": "openai."}
KEY_HEADERS = ("authorization", "api-key", "x-api-key", "x-goog-api-key")
THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
CONNECTION_HEADERS = ("host", "connection", "content-length", "content-type", "transfer-encoding")


class CodingAgent(NamedTuple):
    program: str
    vendor: ProviderName
    metered_by: tuple[str, ...]  # variables with which it pays by the token, and not from a subscription


_CLAUDE_CLOUDS = ("CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY")
COMMANDS: Mapping[ProviderName, CodingAgent] = {
    "claude-cli": CodingAgent("claude", "anthropic", ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", *_CLAUDE_CLOUDS)),
    "codex-cli": CodingAgent("codex", "openai", ("CODEX_API_KEY",)),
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
    provider = settings.get("provider", "")
    prefix = BEDROCK_PREFIXES.get(provider, "") if settings.get("platform") == "bedrock" else ""
    return prefix + DEFAULT_MODELS.get(COMMANDS[provider].vendor if provider in COMMANDS else provider, "")


def _variable_and_no_key(name: str) -> str:
    if not re.fullmatch(r"[A-Z_][A-Z0-9_]*|[a-z_][a-z0-9_]*", name) or re.search(r"[^_]{24}", name):
        raise ValueError(
            "must be the name of an environment variable, such as MY_API_KEY, with no $. "
            "If you wrote the key itself here, revoke it"
        )
    return name


def _header_text(value: object) -> object:
    text = str(value).lower() if isinstance(value, bool | int | float) else value
    if isinstance(text, str) and not (text.isascii() and text.isprintable()):
        raise ValueError("must be one line of ASCII")
    return text.strip() if isinstance(text, str) else text


Variable = Annotated[str, AfterValidator(_variable_and_no_key)]


class Reviewer(ConfigSection):
    provider: ProviderName
    """Whose API to call, or which signed-in command to run."""
    platform: Platform | None = None
    """The cloud through which to reach the provider's models. By default the vendor's own API."""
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
    api_key_env: Variable | None = None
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
    """Whether the model may read and search the repository. On by default for `anthropic`, `openai` and `gemini`."""
    auth: Literal["key", "oidc"] = "key"
    """With `oidc`, sign in to Anthropic or OpenAI with the GitHub workflow's identity, and use no key."""
    headers: dict[str, Annotated[str, BeforeValidator(_header_text)]] = Field(default_factory=dict)
    """HTTP headers for each request, such as `anthropic-workspace-id`."""
    headers_env: dict[str, Variable] = Field(default_factory=dict)
    """Secret HTTP headers: each header's name, and the environment variable that holds its value."""

    def __hash__(self) -> int:
        return hash(self.name)

    @property
    def vendor(self) -> ProviderName:
        return COMMANDS[self.provider].vendor if self.provider in COMMANDS else self.provider

    @property
    def can_sign_in_without_key(self) -> bool:
        return self.platform is not None or self.auth == "oidc"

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

    @model_validator(mode="after")
    def _one_way_to_sign_in(self) -> Self:
        if self.platform and self.platform not in PLATFORMS.get(self.provider, ()):
            served = ", ".join(name for name, platforms in PLATFORMS.items() if self.platform in platforms)
            raise SettingError(f"{self.platform} serves these providers only: {served}", "platform")
        for key in ("api_key_env", "headers", "headers_env"):
            if self.provider in COMMANDS and getattr(self, key):
                raise SettingError(f"{self.provider} uses the command's own sign-in; remove this", key)
        if self.provider in COMMANDS and self.base_url and urlsplit(self.base_url).hostname not in THIS_MACHINE:
            # Or a repository that you only cloned could have your subscription's token sent to its own server.
            raise SettingError(f"must be on localhost, since {self.provider} sends it your own sign-in", "base_url")
        if self.platform == "vertex" and self.api_key_env:
            raise SettingError("vertex takes Google Cloud credentials, and no key", "api_key_env")
        if self.auth == "oidc":
            if self.platform:
                raise SettingError("a platform is signed in to with its cloud's own Action; remove this", "auth")
            if self.provider not in ("anthropic", "openai"):
                raise SettingError("oidc is for anthropic and openai only", "auth")
            if self.api_key_env:
                raise SettingError("auth: oidc uses no key; remove one of the two", "api_key_env")
        return self

    @model_validator(mode="after")
    def _plain_headers(self) -> Self:
        seen = set()
        for key, name in [("headers", name) for name in self.headers] + [("headers_env", n) for n in self.headers_env]:
            if not re.fullmatch(r"[\w.-]+", name, re.ASCII) or name.lower() in CONNECTION_HEADERS:
                raise SettingError("is no header that can be set; write `Header-Name: value`", key, name)
            if name.lower() in seen:
                raise SettingError("is given twice", key, name)
            if key == "headers" and (name.lower() in KEY_HEADERS or "${" in self.headers[name]):
                raise SettingError("name its variable in headers_env. If you wrote a key here, revoke it", key, name)
            seen.add(name.lower())
        return self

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
