"""pydantic's errors in a user's words. No message repeats a value that could be a key."""

import difflib
import re
from collections.abc import Collection, Iterator

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from reviewer.config.section import ConfigSection, Key, SettingError, choices, section_of
from reviewer.config.settings import Config

_EXPECTED = {
    "bool": "must be true or false",
    "int": "must be a whole number, with no unit or comma",
    "float": "must be a number such as 7 or 7.5, with no unit or comma",
    "finite": "must be a finite number",
    "string": "must be text",
    "dict": "must be 'name: value' pairs",
    "tuple": "must be a list: write [a, b], or start each item's line with '- '",
}
# What people call our words, where the spelling gives no hint.
_OTHER_NAMES = {
    "api_key": "api_key_env",
    "key": "api_key_env",
    "ignore": "exclude",
    "skip": "exclude",
    "models": "reviewers",
    "threshold": "score",
    "url": "base_url",
    "endpoint": "base_url",
    "claude": "anthropic",
    "google": "gemini",
    "ollama": "openai-compatible",
    "openrouter": "openai-compatible",
    "vllm": "openai-compatible",
}


def problems(error: ValidationError) -> Iterator[tuple[Key, str]]:
    errors = error.errors(include_url=False)
    around_errors = {details["loc"][:-1] for details in errors}
    for details in errors:
        # Echoes of another error: a default that depends on a bad value, a list whose items were all bad.
        if details["type"] == "default_factory_not_called":
            continue
        if details["type"] == "too_short" and details["loc"] in around_errors:
            continue
        cause = details.get("ctx", {}).get("error")
        yield details["loc"] + (cause.key if isinstance(cause, SettingError) else ()), _explain(details)


def spell_key(key: Key) -> str:
    return "".join(f"[{part}]" if isinstance(part, int) else f".{_shown(part)}" for part in key).lstrip(".")


def _explain(details: ErrorDetails) -> str:
    kind, key = details["type"], details["loc"]
    match kind:
        case "extra_forbidden":
            return f"unknown key; {_advise_on_key(key)}"
        case "value_error":
            return str(details["ctx"]["error"])
        case "missing":
            return "this key is required"
        case "too_short" | "string_too_short":
            return "must not be empty"
        case "string_pattern_mismatch":
            return "must be at most 40 of A-Z, a-z, 0-9, dots, hyphens and underscores, starting with a letter or digit"
        case "model_type":
            return f"must be 'key: value' pairs, with keys from: {', '.join(_section_at(key).model_fields)}"
        case "literal_error":
            return _advise_on_choice(key, details["input"])
    return _EXPECTED.get(kind.partition("_")[0], details["msg"].replace("Input should", "must"))


def _advise_on_key(key: Key) -> str:
    word, siblings = str(key[-1]), _section_at(key[:-1]).model_fields
    everywhere = list(_all_keys(Config))
    # An exact name elsewhere beats a loose likeness here: `mode` at the top is `gate.mode`.
    near = _nearest(word, siblings, 0.8)
    if not near and (elsewhere := _nearest(word, {name.rpartition(".")[2] for name in everywhere}, 0.8)):
        homes = [name for name in everywhere if name.rpartition(".")[2] == elsewhere]
        homes = [name for name in homes if name.count(".") == min(home.count(".") for home in homes)]
        return f"did you mean {' or '.join(name if '.' in name else f'the top-level {name}' for name in homes)}?"
    near = near or _nearest(word, siblings, 0.6)
    return f"did you mean {near}?" if near else f"the keys here are: {', '.join(siblings)}"


def _advise_on_choice(key: Key, given: object) -> str:
    setting = key[:-1] if isinstance(key[-1], int) else key
    settings = _section_at(setting[:-1]).model_fields
    words = choices(settings[str(setting[-1])].annotation)
    listing = f"must be one of: {', '.join(words)}"
    for name, field in settings.items():
        if str(given).lower() in choices(field.annotation):
            return f"{listing}; {str(given).lower()} is a value of {name}"
    near = _nearest(given, words, 0.6) if isinstance(given, str) else None
    return f"{listing}; did you mean {near} for {_shown(str(given))}?" if near else listing


def _nearest(word: str, valid: Collection[str], cutoff: float) -> str | None:
    word = word[:60].lower()
    if _OTHER_NAMES.get(word) in valid:
        return _OTHER_NAMES[word]
    return next(iter(difflib.get_close_matches(word, valid, 1, cutoff)), None)


def _section_at(key: Key) -> type[ConfigSection]:
    section: type[ConfigSection] = Config
    for part in key:
        if isinstance(part, str):
            section = section_of(section.model_fields[part].annotation) or section
    return section


def _all_keys(section: type[ConfigSection], prefix: str = "") -> Iterator[str]:
    for name, field in section.model_fields.items():
        yield prefix + name
        if inner := section_of(field.annotation):
            yield from _all_keys(inner, f"{prefix}{name}.")


def _shown(word: str) -> str:
    """A word from the file, short and printable. Longer than any of ours, it may be a pasted key."""
    if len(word) > 30:
        return ascii(word[:8] + "...")
    return word if re.fullmatch(r"[\w.-]+", word, re.ASCII) else ascii(word)
