"""Turns a finding's text into the terms by which it is compared."""

import re

_WORD = re.compile(r"\w+")
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\WA-Z_\d]+|\d+")
_ENDING = re.compile(r"(?<=...)(?:ing|ed|es|s|e)$")
_COMMON = frozenset(
    "a an and are as at be by can for from if in is it may not of on or so that the this to when which will with".split()  # noqa: SIM905
)


def terms(text: str) -> frozenset[str]:
    found = set()
    for word in _WORD.findall(text):
        for part in (word, *_PART.findall(word)):
            if (lower := part.casefold()) not in _COMMON:
                found.add(_ENDING.sub("", lower))
    return frozenset(found)
