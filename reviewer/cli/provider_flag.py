"""`--provider NAME`: a panel that needs no config."""

from collections.abc import Sequence
from typing import get_args

from pydantic import ValidationError

from reviewer.config.reviewers import ProviderName, Reviewer
from reviewer.config.settings import Config
from reviewer.errors import InputError
from reviewer.panel.members import NarrowedConfig


def with_providers(config: Config, names: Sequence[str]) -> Config:
    """For each provider the config's own reviewers, or else its default one. All the other settings stay."""
    reviewers: list[Reviewer] = []
    for name in dict.fromkeys(names):
        reviewers += [reviewer for reviewer in config.reviewers if reviewer.provider == name] or [_default(name)]
    panel = {"reviewers": reviewers, "left_out": [each for each in config.reviewers if each not in reviewers]}
    try:
        return NarrowedConfig.model_validate(config.model_dump(exclude_unset=True) | panel)
    except ValidationError as error:
        from reviewer.config.problems import problems, spell_key

        key, why = next(iter(problems(error)))
        raise InputError(f"The config does not fit the panel that --provider names. {spell_key(key)}: {why}") from None


def _default(name: str) -> Reviewer:
    if name not in get_args(ProviderName):
        raise InputError(f"--provider {name} is unknown. Choose from {', '.join(get_args(ProviderName))}.")
    try:
        return Reviewer.model_validate({"provider": name})
    except ValidationError:
        raise InputError(f"--provider {name} needs an address and a model. Add the reviewer to the config.") from None
