"""Where words occur in the head tree. Each word is searched for once.

A common name is in thousands of files, so a file is looked at only when it is asked about.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from itertools import groupby, islice
from operator import itemgetter

from reviewer.change.model import Match, Tree
from reviewer.plan.context.evidence import is_import
from reviewer.plan.context.languages import LONGEST_LINE, language_of, suffixes_of
from reviewer.plan.context.mentions import Mention, read_mention

MANY = 16
_WORD = re.compile(r"\w+", re.ASCII)

Key = tuple[str, str]  # a language family and a word
ByFile = dict[str, list[Match]]


class Index:
    def __init__(self, head: Tree, may_read: Callable[[str], bool]) -> None:
        self._head = head
        self.may_read = may_read
        self._found: dict[Key, ByFile] = {}
        self.declarations = cache(self._declarations)
        self.definers = cache(self._definers)
        self.receivers = cache(self._receivers)
        self.imports = cache(self._imports)
        self.mentions = cache(self._mentions)

    def load(self, keys: Iterable[Key]) -> None:
        """Searches once for all the words that are not known yet."""
        wanted: dict[str, dict[str, ByFile]] = {}
        for family, word in keys:
            if word and (family, word) not in self._found:
                wanted.setdefault(family, {})[word] = {}
        if not wanted:
            return
        suffixes = sorted(suffix for family in wanted for suffix in suffixes_of(family))
        matches = sorted(self._head.search(sorted(set().union(*wanted.values())), suffixes))
        for path, group in groupby(matches, itemgetter(0)):
            language = language_of(path)
            if language and (found := wanted.get(language.family)):
                for match in group:
                    for word in found.keys() & _WORD.findall(match.text) if len(match.text) <= LONGEST_LINE else ():
                        found[word].setdefault(path, []).append(match)
        self._found.update(((family, word), files) for family in wanted for word, files in wanted[family].items())

    def files(self, family: str, word: str) -> Mapping[str, Sequence[Match]]:
        """In the order of path and line. The word must have been loaded."""
        return self._found[family, word] if word else {}

    def _declarations(self, family: str, name: str, path: str) -> list[Match]:
        language = language_of(path)
        found = [
            match for match in self.files(family, name)[path] if language and language.declared(match.text) == name
        ]
        return found if found and self.may_read(path) else []

    def defines(self, family: str, name: str, path: str) -> bool:
        """A prototype is no definition."""
        return any(not match.text.rstrip().endswith(";") for match in self.declarations(family, name, path))

    def _definers(self, family: str, name: str) -> list[str]:
        """The first files that declare the name, up to MANY."""
        paths = (path for path in self.files(family, name) if self._declarations(family, name, path))
        return list(islice(paths, MANY))

    def _receivers(self, family: str, name: str) -> dict[str, list[str]]:
        """For each word that stands before the name and a dot, the files in which it does."""
        pattern = re.compile(rf"\b(\w++)[?!&]?(?:\.|::|->){name}\b")
        found: dict[str, list[str]] = {}
        for path, matches in self.files(family, name).items():
            for word in set(pattern.findall("\n".join([match.text for match in matches]))):
                found.setdefault(word, []).append(path)
        return found

    def _imports(self, family: str, word: str) -> ByFile:
        files = self.files(family, word).items()
        return {path: found for path, matches in files if (found := [m for m in matches if is_import(m.text)])}

    def _mentions(self, family: str, name: str, path: str) -> list[Mention]:
        language = language_of(path)
        if language is None or not self.may_read(path):
            return []
        return list(filter(None, (read_mention(match, name, language) for match in self.files(family, name)[path])))
