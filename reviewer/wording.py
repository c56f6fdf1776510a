"""Counts, lists and paths in text."""

from collections.abc import Sequence


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(names: Sequence[str], most: int = 3) -> str:
    rest = len(names) - most
    return ", ".join(names[:most]) + (f" and {rest:,} more" if rest > 0 else "")


def printable(path: str) -> str:
    """A path that stays on its line of a listing."""
    return path if path.isprintable() else path.encode("unicode_escape").decode()
