"""Who is on the panel."""

from collections.abc import Mapping

from reviewer.config.reviewers import DEFAULT_MODELS, ProviderName, Reviewer
from reviewer.config.settings import Config
from reviewer.providers.keys import find_key, needs_key

_DEFAULT_NAMES: Mapping[ProviderName, str] = {"anthropic": "claude", "openai": "gpt", "gemini": "gemini"}


def candidates(config: Config) -> tuple[Reviewer, ...]:
    """The configured reviewers, or else one for each vendor, whether or not they have keys."""
    return config.reviewers or tuple(
        Reviewer(name=name, provider=provider, model=DEFAULT_MODELS[provider])
        for provider, name in _DEFAULT_NAMES.items()
    )


def lacks_key(reviewer: Reviewer, environ: Mapping[str, str]) -> bool:
    return needs_key(reviewer) and find_key(reviewer, environ) is None


def panel_of(config: Config, environ: Mapping[str, str]) -> tuple[Reviewer, ...]:
    """Empty when no model can be called. A configured reviewer that lacks its key still counts, as unavailable."""
    ready = tuple(reviewer for reviewer in candidates(config) if not lacks_key(reviewer, environ))
    return config.reviewers if ready and config.reviewers else ready
