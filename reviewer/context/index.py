"""Where words occur in the head tree. Each word is searched for once."""

import re
from collections.abc import Callable, Iterable, Sequence

from reviewer.change.model import Match, Tree
from reviewer.context.languages import LONGEST_LINE, language_of, suffixes_of

_WORD = re.compile(r"\w+")

Key = tuple[str, str]  # a language family and a word


class Index:
    def __init__(self, head: Tree, may_read: Callable[[str], bool]) -> None:
        self._head = head
        self._may_read = may_read
        self._matches: dict[Key, list[Match]] = {}
        self._declarations: dict[Key, list[Match]] = {}

    def load(self, keys: Iterable[Key]) -> None:
        """Searches once for all the words that are not known yet."""
        wanted: dict[str, dict[str, list[Match]]] = {}
        for family, word in keys:
            if word and (family, word) not in self._matches:
                wanted.setdefault(family, {})[word] = []
        if not wanted:
            return
        suffixes = sorted(suffix for family in wanted for suffix in suffixes_of(family))
        path, found = "", {}
        for match in sorted(self._head.search(sorted(set().union(*wanted.values())), suffixes)):
            if match.path != path:
                path, language = match.path, language_of(match.path)
                found = wanted.get(language.family, {}) if language and self._may_read(path) else {}
            if found and len(match.text) <= LONGEST_LINE:
                for word in found.keys() & _WORD.findall(match.text):
                    found[word].append(match)
        self._matches.update(((family, word), found) for family in wanted for word, found in wanted[family].items())

    def matches(self, family: str, word: str) -> Sequence[Match]:
        """In the order of path and line, from the files that may be read."""
        return self._matches.get((family, word), ())

    def declarations(self, family: str, name: str) -> Sequence[Match]:
        if (family, name) not in self._declarations:
            self._declarations[family, name] = [
                match
                for match in self.matches(family, name)
                if (language := language_of(match.path)) and language.declared(match.text) == name
            ]
        return self._declarations[family, name]
