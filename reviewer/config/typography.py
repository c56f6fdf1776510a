"""Characters that pass for plain ones, or for nothing at all. A pattern with one matches no file, and says nothing."""

import re
import unicodedata

_LATIN, _CYRILLIC = "[A-Za-z]", "[\u0400-\u04ff]"
_STRAY_LETTER = re.compile(f"(?<={_LATIN}){_CYRILLIC}|{_CYRILLIC}(?={_LATIN})")
_DISGUISED_NAMES = re.compile("VARIATION SELECTOR|FILLER|BLANK|JOINER|MODIFIER LETTER|REPLACEMENT CHARACTER")


def disguised_character(text: str) -> str | None:
    """Names the first such character in the text. The letters of any language are not among them."""
    if text.isascii():
        return None
    stray = _STRAY_LETTER.search(text)
    found = next(filter(_is_disguised, text), stray[0] if stray else None)
    return found and f"U+{ord(found):04X} ({unicodedata.name(found, 'unnamed').lower()})"


def _is_disguised(character: str) -> bool:
    return not character.isascii() and (
        unicodedata.category(character).startswith(("C", "Z", "P", "Sm", "Sk"))  # invisible, spaces, marks and signs
        or unicodedata.normalize("NFKC", character).isascii()  # ligatures and full-width forms
        or bool(_DISGUISED_NAMES.search(unicodedata.name(character, "")))
    )
