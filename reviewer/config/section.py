"""What all parts of the config have in common."""

from typing import Literal, get_args, get_origin

from pydantic import BaseModel, ConfigDict, model_validator

Key = tuple[str | int, ...]  # the way to a setting, such as ("reviewers", 0, "model")


class SettingError(ValueError):
    """Raised by a check of several settings, to say at which of them the error belongs."""

    def __init__(self, message: str, *key: str | int) -> None:
        super().__init__(message)
        self.key: Key = key


class ConfigSection(BaseModel):
    """An attribute's docstring is its description in the JSON Schema and in the manual."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        use_attribute_docstrings=True,
        allow_inf_nan=False,
        hide_input_in_errors=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _as_people_write_it(cls, given: object) -> object:
        """A key with no value keeps its default, and a choice may be in any letter case."""
        if not isinstance(given, dict):
            return given
        settings = {}
        for key, value in given.items():
            if key not in cls.model_fields:
                settings[key] = value
            elif value is not None:
                settings[key] = _respell(value, choices(cls.model_fields[key].annotation))
        return settings


def choices(annotation: object) -> tuple[str, ...]:
    """The words that a setting of this type takes, if it takes a fixed set."""
    if get_origin(annotation) is Literal:
        return get_args(annotation)
    return tuple(choice for part in get_args(annotation) for choice in choices(part))


def section_of(annotation: object) -> type[ConfigSection] | None:
    """The section that a setting of this type holds, alone or in a list."""
    if isinstance(annotation, type) and issubclass(annotation, ConfigSection):
        return annotation
    return next(filter(None, map(section_of, get_args(annotation))), None)


def _respell(value: object, words: tuple[str, ...]) -> object:
    if words and isinstance(value, list):
        return [_respell(item, words) for item in value]
    if isinstance(value, str):
        return next((word for word in words if word.lower() == value.strip().lower()), value)
    return value
