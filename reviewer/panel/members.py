"""Who is on the panel."""

from collections.abc import Mapping

from pydantic import Field

from reviewer.config.reviewers import COMMANDS, DEFAULT_MODELS, ProviderName, Reviewer
from reviewer.config.settings import Config
from reviewer.providers.keys import key_variable, secret_values, why_no_sign_in

_DEFAULT_NAMES: Mapping[ProviderName, str] = {"anthropic": "claude", "openai": "gpt", "gemini": "gemini"}


class NarrowedConfig(Config):
    """A config whose panel a flag has chosen."""

    left_out: tuple[Reviewer, ...] = Field(default=(), exclude=True)


def candidates(config: Config) -> tuple[Reviewer, ...]:
    """The configured reviewers, or else one for each vendor, whether or not they have keys."""
    return config.reviewers or tuple(
        Reviewer(name=name, provider=provider, model=DEFAULT_MODELS[provider])
        for provider, name in _DEFAULT_NAMES.items()
    )


def secrets_of(config: Config, environ: Mapping[str, str]) -> frozenset[str]:
    """The secrets of a reviewer that is not asked this time are secrets all the same."""
    left_out = config.left_out if isinstance(config, NarrowedConfig) else ()
    return secret_values((*config.reviewers, *left_out), environ)


def lacks_key(reviewer: Reviewer, environ: Mapping[str, str]) -> bool:
    """Or whatever else the reviewer signs in with."""
    return why_no_sign_in(reviewer, environ) is not None


def how_to_sign_in(config: Config, environ: Mapping[str, str]) -> str:
    """What would give an empty panel a model, as the end of a sentence."""
    variables = ", ".join(dict.fromkeys(filter(None, map(key_variable, candidates(config)))))
    others = (why_no_sign_in(reviewer, environ) for reviewer in config.reviewers if not key_variable(reviewer))
    ways = dict.fromkeys(filter(None, [variables and f"set a key ({variables})", *others]))
    return "; ".join(ways) + offer_of_commands(environ)


def offer_of_commands(environ: Mapping[str, str]) -> str:
    """The end of a sentence about missing keys; empty unless a coding agent's command is installed."""
    flags = " ".join(f"--provider {name}" for name in COMMANDS if not lacks_key(Reviewer(provider=name), environ))
    return flags and f", or use your signed-in tool with `reviewer run {flags}`"


def panel_of(config: Config, environ: Mapping[str, str]) -> tuple[Reviewer, ...]:
    """Empty when no model can be called. A configured reviewer that lacks its key still counts, as unavailable."""
    ready = tuple(reviewer for reviewer in candidates(config) if not lacks_key(reviewer, environ))
    return config.reviewers if ready and config.reviewers else ready
