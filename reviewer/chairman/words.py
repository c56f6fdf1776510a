"""How alike two texts are, by the words that they share. A text's terms depend on nothing but that text."""

import itertools
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache

Terms = Mapping[str, float]

# A finding says first what is wrong, and then what follows and what to do. The word at this position counts half.
_HALF_WEIGHT_AT = 15
_MOST_CHARACTERS = 4000
_STEM_LENGTH = 6

# Chinese, Japanese, Korean and Thai are compared by pairs of letters. Hiragana is grammar, and only separates words.
_UNSPACED = "\u0e00-\u0e7f\u30a1-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7af"
_WORD = re.compile(f"[{_UNSPACED}]+|[^\\W{_UNSPACED}\u3040-\u309f]+")
_ASCII_WORD = re.compile(r"\w+", re.ASCII)
_UNSPACED_WORD = re.compile(f"[{_UNSPACED}]")
_PARTICLE = re.compile("[的了在是和与或会被将把时这该也都就而]")
_JOINT = re.compile(r"_+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|(?<=\D)(?=\d)|(?<=\d)(?=\D)")
_NAME = re.compile(r"[a-z\d]_[a-z]|[A-Z\d]_[A-Z]|[a-z][A-Z][a-z]")
_ENDING = re.compile(r"(?<=...)(?:ing|ed|es|(?<!s)s|e)$")

_ENGLISH = """
a after all also an and any are as at be because been before being both but by can could did do does doesn don e each eg
etc even for from g had has have if in instead into is isn it its may might more no not of on only or other out rather s
should since so still such t than that the their then there these they this those to up via was were when where which
while will with without won would
"""
_GERMAN = """
aber als am auch auf aus bei beim bis da damit dann das dass dem den der des die diese diesem dieser dieses durch ein
eine einem einen einer eines es für im ist kann kein keine können mit nach nicht noch nur ob oder ohne sich sie sind
sodass sollte statt über um und vom von vor weil wenn werden wie wird wodurch wurde zu zum zur
"""
_COMMON = frozenset((_ENGLISH + _GERMAN).split())


def terms(text: str) -> Terms:
    """The text as a vector of length one. A word of several parts, such as `find_user`, shares one word's weight."""
    weights: defaultdict[str, float] = defaultdict(float)
    for lateness, parts in enumerate(map(_parts, _words(text)), _HALF_WEIGHT_AT):
        for part in parts:
            weights[part] += 1 / (lateness * len(parts))
    total = sum(weights.values())
    return {term: math.sqrt(weight / total) for term, weight in weights.items()}


def likeness(a: Terms, b: Terms) -> float:
    """The cosine: 0 for no word in common, 1 for the same text."""
    # fsum gives the same result in whatever order the set yields its terms.
    return math.fsum([a[term] * b[term] for term in a.keys() & b.keys()])


def names(text: str) -> frozenset[str]:
    """The words that can only be identifiers, such as `findUser`. Exceptions are left out: any code may raise one."""
    found = (word for word in set(_words(text)) if _NAME.search(word) and not word.endswith(("Error", "Exception")))
    return frozenset(word.replace("_", "").lower() for word in found)


def _words(text: str) -> list[str]:
    text = unicodedata.normalize("NFKC", text[:_MOST_CHARACTERS])
    if text.isascii():
        return _ASCII_WORD.findall(text)
    words = []
    for word in _WORD.findall(_PARTICLE.sub(" ", text)):
        pairs = [a + b for a, b in itertools.pairwise(word)] if _UNSPACED_WORD.match(word) else []
        words += pairs or [word]
    return words


@lru_cache(maxsize=1 << 16)
def _parts(word: str) -> tuple[str, ...]:
    parts = (part.lower() for part in _JOINT.split(word))
    return tuple(_stem(part) for part in parts if part and part not in _COMMON)


def _stem(part: str) -> str:
    return _ENDING.sub("", part)[:_STEM_LENGTH] if part.isalpha() else part
