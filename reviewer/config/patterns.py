"""Gitignore patterns. pathspec is slow to import, so it is loaded only when there is a pattern."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Annotated

from pydantic import AfterValidator

# Git takes each of these literally, so the pattern would match nothing and its files would be sent.
_MISTAKES = (
    (r"^\s*$|^!\s*$|[\r\n]", "is empty or spans lines"),
    (r"^\s", "starts with a space"),
    (r"^#", r"is a comment; write \# for a name that starts with #"),
    (r"^!?\.\.?/", "starts with ./ or ../; paths start at the top of the repository, as in /docs/"),
    (r"\{[^{},]*,[^{}]*\}", "uses {a,b}, which gitignore patterns lack; write one pattern for each"),
    (r"^!?\^|\$$|\\\.|\||^[^()]*\([^)]*$", "looks like a regular expression; write a gitignore pattern such as *.snap"),
    (r"\\\w|\w\\\*", "has a backslash; separate folders with /"),
)


def check_pattern(pattern: str) -> str:
    """Returns the pattern, or raises ValueError if it cannot mean what its author intended."""
    from pathspec import GitIgnoreSpec

    if len(pattern) > 1000:
        raise ValueError("the pattern is longer than 1,000 characters")
    for mistake, explanation in _MISTAKES:
        if re.search(mistake, pattern):
            raise ValueError(f"the pattern {pattern!r} {explanation}")
    try:
        usable = any(rule.include is not None for rule in GitIgnoreSpec.from_lines([pattern]).patterns)
    except (ValueError, re.error):
        usable = False
    if not usable:
        raise ValueError(f"{pattern!r} is not a valid gitignore pattern; check its brackets and backslashes")
    return pattern


Patterns = tuple[Annotated[str, AfterValidator(check_pattern)], ...]


def decider(patterns: Sequence[str]) -> Callable[[str], bool | None]:
    """True for a path that a pattern selects, False for one that a `!pattern` takes back, else None."""
    return _compiled(tuple(patterns)) if patterns else lambda path: None


@lru_cache(maxsize=1024)
def _compiled(patterns: tuple[str, ...]) -> Callable[[str], bool | None]:
    from pathspec import GitIgnoreSpec

    spec = GitIgnoreSpec.from_lines(map(_composed, patterns), backend="simple")
    return lambda path: spec.check_file(_composed(path)).include


def _composed(text: str) -> str:
    """macOS may spell an accented letter as two characters, in a file's name or in a pattern copied from one."""
    return unicodedata.normalize("NFC", text)


def matcher(patterns: Sequence[str]) -> Callable[[str], bool]:
    decide = decider(patterns)
    return lambda path: decide(path) is True


def attribute_matcher(pattern: str) -> Callable[[str], bool]:
    """For `.gitattributes`, where a pattern that names a folder says nothing about the files in it."""
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    try:
        rule = GitIgnoreSpecPattern(pattern)
    except (ValueError, re.error):
        return lambda path: False  # as git does

    def matches(path: str) -> bool:
        found = rule.match_file(path) if rule.include else None
        return found is not None and found.match.lastgroup is None  # pathspec's only group marks a folder

    return matches
