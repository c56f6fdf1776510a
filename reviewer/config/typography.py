"""Characters that pass for plain ones, or for nothing at all."""

import re
import unicodedata

_LOOK_ALIKES = str.maketrans("\u2022\u2212\u2217\u2215\u2044\u3001\u3002", "--*//,.")
_CYRILLIC = str.maketrans("\u0430\u0435\u043e\u0440\u0441\u0443\u0445\u0456", "aeopcyxi")
_QUOTES = re.compile("QUOTATION|APOSTROPHE|PRIME$|^ACUTE ACCENT|CORNER BRACKET")
_INVISIBLE = re.compile("VARIATION SELECTOR|FILLER|BLANK|JOINER|REPLACEMENT CHARACTER")


def plain(text: str) -> str:
    """As it would have been typed on a plain keyboard. The letters of any language stay."""
    return "".join(_plain_characters(text))


def disguised_character(text: str) -> str | None:
    """Names the first character that `plain` would change."""
    pairs = zip(text, _plain_characters(text), strict=True)
    found = next((typed for typed, meant in pairs if typed != meant), None)
    return found and f"U+{ord(found):04X} ({unicodedata.name(found, 'unnamed').lower()})"


def is_invisible(character: str) -> bool:
    return not _plain_character(character)


def _plain_characters(text: str) -> list[str]:
    if text.isascii():
        return list(text)
    # Only among Latin letters is a Cyrillic one out of place.
    latinised = re.sub(r"[^\W_]+", lambda word: _latinised(word[0]), text)
    return [_plain_character(character) for character in latinised]


def _latinised(word: str) -> str:
    latin = word.translate(_CYRILLIC)
    return latin if latin.isascii() and re.search("[A-Za-z]", word) else word


def _plain_character(character: str) -> str:
    if character.isascii():
        return character
    category, name = unicodedata.category(character), unicodedata.name(character, "")
    if category in ("Cc", "Cf", "Cs") or _INVISIBLE.search(name):
        return ""
    if _QUOTES.search(name):
        return '"' if "DOUBLE" in name else "'"
    if category == "Pd":
        return "-"
    simple = unicodedata.normalize("NFKC", character.translate(_LOOK_ALIKES))
    return simple if simple.isascii() else character
