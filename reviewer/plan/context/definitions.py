"""Finding the definitions that lines of code use, in the files that their imports and names lead to."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from reviewer.change.model import Tree
from reviewer.plan.context.imports import module_parts, words_of
from reviewer.plan.context.languages import LONGEST_LINE, language_of
from reviewer.plan.context.outline import Definition
from reviewer.plan.context.references import Reference, references, refers_to
from reviewer.plan.context.source import Read, SourceFile, is_import
from reviewer.plan.context.symbols import Impact, Symbol
from reviewer.plan.context.users import nearest
from reviewer.plan.focus import is_test

_CALLED_OR_CAPITALISED = re.compile(r"\b(?:_?[A-Z]\w++|\w++(?=[?!]?\())")
_MOST_NAMES = 20
_MOST_NAMESAKES = 4  # files of one name
_MOST_NEIGHBOURS = 20


class Definitions:
    def __init__(self, head: Tree, read: Read) -> None:
        self._head = head
        self._read = read

    def used_in(self, user: SourceFile, numbers: Iterable[int]) -> Iterator[tuple[SourceFile, Definition]]:
        """Those of the functions that the lines call, and of their types and constants."""
        if user.language is None:
            return
        used: dict[tuple[str, str | None], Reference] = {}
        for number in numbers:
            text = user.code_lines[number - 1][:LONGEST_LINE]
            code = "" if is_import(text) else user.language.code(text)
            for name in _CALLED_OR_CAPITALISED.findall(code):
                for reference in references(code, number, name):
                    used.setdefault(reference[:2], reference)
            if len(used) >= _MOST_NAMES:
                break
        for reference in sorted(used.values(), key=lambda reference: not reference.is_call):
            if found := next(self._meant(user, reference), None):
                yield found

    def _meant(self, user: SourceFile, reference: Reference) -> Iterator[tuple[SourceFile, Definition]]:
        for source in self._candidates(user, reference, follow=True):
            for found in reversed(source.definitions.get(reference.name, ())):  # of overloads, the last says most
                symbol = Symbol(Impact.MEANING, source.path, found.name, found.owner)
                if refers_to(symbol, user, reference, unique=False):
                    yield source, found

    def _candidates(self, user: SourceFile, reference: Reference, *, follow: bool) -> Iterator[SourceFile]:
        assert user.language
        yield user
        key, (family, scope) = reference.qualifier or reference.name, (user.language.family, user.language.scope)
        origins = [statement for statement in user.imports if key in words_of(statement)]
        words = {key}.union(*map(words_of, origins or (user.imports if scope == "program" else ())))
        groups = [self._modules.get((family, _plain(word)), []) for word in sorted(words)]
        if scope == "directory":  # where a module is a directory
            own = self._modules.get((family, _plain(module_parts(user.path)[-1])), [])
            groups.append(own)
        most = _MOST_NEIGHBOURS if scope == "directory" else _MOST_NAMESAKES
        for path in (path for paths in groups for path in nearest(paths, user.path, most)):
            source = self._read(path) if is_test(user.path) or not is_test(path) else None
            if source and reference.name in source.text:
                passes_on = follow and origins and reference.name not in source.definitions
                bare = reference._replace(qualifier=None)
                yield from self._candidates(source, bare, follow=False) if passes_on else [source]

    @cached_property
    def _modules(self) -> dict[tuple[str, str], list[str]]:
        """The files by their language family and the last word of their module."""
        modules: dict[tuple[str, str], list[str]] = {}
        for path in self._head.paths():
            if language := language_of(path):
                modules.setdefault((language.family, _plain(module_parts(path)[-1])), []).append(path)
        return modules


def _plain(name: str) -> str:
    return name.replace("_", "").replace("-", "").lower()
