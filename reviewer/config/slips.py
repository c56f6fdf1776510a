"""Values that are valid and cannot be what was meant. A pattern with a slip matches no file, and says nothing.

A file's name can hold any character, so a pattern that matches a real file is never taken for a slip.
"""

import re
from collections.abc import Callable, Iterable

from reviewer.config.patterns import matcher
from reviewer.config.section import Key
from reviewer.config.settings import Config
from reviewer.config.source import ConfigError
from reviewer.config.typography import disguised_character, is_invisible, plain
from reviewer.wording import printable

ListPaths = Callable[[], Iterable[str]]  # called only for a pattern that looks odd

_PATH_SETTINGS = ("exclude", "paths", "link", "shared")
_QUOTED = re.compile(r"""^!?["'`].*["'`]$|^!?["`][^"`]*$|^[^"`]*["`]$|^'[^']*[*/]$|[*/]'$""")
_SEVERAL = re.compile(r"[,;]\s*(\*|$)|(\*\*|/)[,;]|\.[a-z]+[,;]\s|(\*\*|/) +\S|\.[a-z]+ +[-*]")
_COMMENTED = re.compile(r"(\*\*|\w/)#\w")


def slip_at(key: Key, value: str, paths: ListPaths) -> str | None:
    """What is plainly wrong with a setting's name or its text, wherever the file is used."""
    name = str(key[-1]) if key else ""
    if disguised_character(name):
        return _retype(name)
    if len(key) > 1 and isinstance(key[-1], int) and key[-2] in _PATH_SETTINGS:
        slip = _slip_in_path(value)
        return slip if slip and not _first_match(value, paths) else None
    if name == "deliverables":
        return _slip_in_path(value)
    is_disguised = name != "text" and not value.isascii() and plain(value).isascii()  # `text` is prose
    return _retype(value) if is_disguised else None


def check_near_misses(config: Config, paths: ListPaths) -> None:
    """Raises for a pattern that matches no file, where it would match one if it were typed plainly."""
    for pattern in (*config.exclude, *(pattern for entry in config.gate.paths for pattern in entry.paths)):
        readings = [part for part in re.split(r"[,;] *", plain(pattern)) if part.strip("*/") and part != pattern]
        found = next(filter(None, (_first_match(reading, paths) for reading in readings)), None)
        if found and not _first_match(pattern, paths):
            why = _retype(pattern) if disguised_character(pattern) else "looks like several; give each its own item"
            raise ConfigError(f"The config's pattern {pattern!r} misses {printable(found)}, because it {why}.")


def _slip_in_path(text: str) -> str | None:
    meant = plain(text)
    # After other scripts' letters and in emoji, invisible characters are part of the spelling.
    hidden = (now for before, now in zip(f" {text}", text, strict=False) if before.isascii() and is_invisible(now))
    if character := next(hidden, None):
        return _retype(character)
    if _QUOTED.search(meant):
        quoted = "has a quote that YAML took as part of it; put one pair of plain quotes around it"
        return _retype(text) if disguised_character(text) else quoted
    if text != meant and re.search(r"^-? | $", meant):
        return _retype(text)
    if _SEVERAL.search(meant):
        return "looks like several patterns; give each its own item in the list"
    return "runs into a comment; put a space before the #" if _COMMENTED.search(meant) else None


def _first_match(pattern: str, paths: ListPaths) -> str | None:
    try:
        matches = matcher([pattern.removeprefix("!")])
    except (ValueError, re.error):
        return None
    return next(filter(matches, paths()), None)


def _retype(text: str) -> str:
    fix = "retype it in plain characters and save the file as UTF-8"
    return f"has the typographic or invisible character {disguised_character(text)}; {fix}"
