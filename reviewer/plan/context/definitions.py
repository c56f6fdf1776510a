"""Finding the definitions that changed lines use."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

from reviewer.change.model import Match, Tree
from reviewer.plan.context import evidence
from reviewer.plan.context.index import MANY, Index, Key
from reviewer.plan.context.languages import Language, language_of
from reviewer.plan.context.names import Use
from reviewer.plan.context.source import SourceFile, indent
from reviewer.plan.focus import is_test

_MOST_CANDIDATES = 2  # with more that are equally likely, any choice would be a guess
_GENERIC_DIRECTORIES = frozenset({"src", "lib", "com", "org", "java", "main"})


class Lookup(NamedTuple):
    """A use, with what its own file tells about it."""

    use: Use
    path: str
    language: Language
    imports: Sequence[str]
    origins: Sequence[str]  # the imports that bring in the name, or what stands before its dot
    found: Sequence[Match]  # where the file itself or an import leads straight to the definition

    @property
    def search_keys(self) -> list[Key]:
        return [] if self.found else [(self.language.family, self.use.name)]


class Definitions:
    def __init__(self, head: Tree, index: Index, read: Callable[[str], SourceFile | None]) -> None:
        """`read` gives the files that may be shown."""
        self._head = head
        self._index = index
        self._read = read

    def look_up(self, user: SourceFile, uses: Sequence[Use]) -> list[Lookup]:
        """Settles what it can without a search, and drops what is local, built in or a library's."""
        assert user.language
        imports = user.imports
        imported = [(line, evidence.import_words(line)) for line in imports]
        lookups = []
        for use in uses:
            key = use.name if use.qualifier is None else use.qualifier
            origins = [line for line, words in imported if key in words]
            if origins:
                found = self._in_imported_files(use.name, user.path, origins)
                wanted = found or any(self._is_of_project(line) for line in origins)
            else:
                found = _declarations(user, use) if use.qualifier in (None, *evidence.OWN) else []
                visible = user.language.scope != "file" or any("*" in line for line in imports)
                wanted = found or visible or use.qualifier is not None
            if wanted:
                lookups.append(Lookup(use, user.path, user.language, imports, origins, found))
        return lookups

    def find(self, lookup: Lookup) -> Sequence[Match]:
        """The declarations that the name most likely means; none where the evidence is poor."""
        best = lookup.found or self._search(lookup)
        # Of a prototype and its definition, or of overloads, the last says most.
        return sorted(best, key=lambda match: (match.text.rstrip().endswith(";"), -match.line))[:_MOST_CANDIDATES]

    def _search(self, lookup: Lookup) -> list[Match]:
        family, name = lookup.language.family, lookup.use.name
        paths = self._index.definers(family, name)
        if common := len(paths) == MANY:  # then only a definition that the file has a tie to can be told
            words = set().union(*map(evidence.import_words, lookup.imports))
            tied = {path for word in words for path in self._modules.get((family, word), ())[:MANY]}
            paths = sorted(self._index.files(family, name).keys() & {lookup.path, *tied})
        candidates = [match for path in paths for match in self._index.declarations(family, name, path)]
        if not is_test(lookup.path):
            candidates = [match for match in candidates if not is_test(match.path)]
        rare = not common and _is_few(candidates) and evidence.is_distinctive(name)
        scores = [_score(lookup, match, rare) for match in candidates]
        top = max(scores, default=0)
        best = [match for match, score in zip(candidates, scores, strict=True) if score == top > 0]
        return best if _is_few(best) else []

    def _in_imported_files(self, name: str, importer: str, origins: Sequence[str]) -> list[Match]:
        language = language_of(importer)
        paths = [
            path
            for word in sorted(set().union(*map(evidence.import_words, origins)))
            for path in self._modules.get((language.family if language else "", word), ())
            if evidence.import_strength(importer, origins, path) == 2
        ]
        sources = filter(None, map(self._read, paths[: 2 * _MOST_CANDIDATES]))
        return [match for source in sources for match in _declarations(source, Use(name, ""))]

    def _is_of_project(self, statement: str) -> bool:
        return evidence.is_relative(statement) or not self._names.isdisjoint(evidence.import_words(statement))

    @cached_property
    def _modules(self) -> dict[Key, list[str]]:
        modules: dict[Key, list[str]] = {}
        for path in self._head.paths():
            if language := language_of(path):
                modules.setdefault((language.family, evidence.module_parts(path)[-1]), []).append(path)
        return modules

    @cached_property
    def _names(self) -> set[str]:
        """What an import of the project's own code names: one of its directories, or a file near the top."""
        paths = [path for paths in self._modules.values() for path in paths]
        directories = {part for directory in set(map(evidence.directory_of, paths)) for part in directory.split("/")}
        return directories - _GENERIC_DIRECTORIES | {evidence.module_parts(p)[-1] for p in paths if p.count("/") < 2}


def _declarations(source: SourceFile, use: Use) -> list[Match]:
    assert source.language
    lines = (Match(source.path, number, source.line(number)) for number in source.declaring(use.name))
    return [match for match in lines if _may_mean(use, match, source.language)]


def _may_mean(use: Use, match: Match, language: Language) -> bool:
    """In some languages a bare name is never a method."""
    return use.qualifier is not None or not indent(match.text) or language.family not in ("python", "javascript")


def _is_few(matches: Sequence[Match]) -> bool:
    return len({match.path for match in matches}) <= _MOST_CANDIDATES


def _score(lookup: Lookup, match: Match, rare: bool) -> int:
    use, path = lookup.use, lookup.path
    if not _may_mean(use, match, lookup.language):
        return 0
    *packages, module = evidence.module_parts(match.path)
    if lookup.origins:
        if strength := evidence.import_strength(path, lookup.origins, match.path):
            return 6 + strength
        # A package may pass on what its files define.
        named = frozenset().union(*map(evidence.import_words, lookup.origins))
        shared = len(named.intersection(packages) - _GENERIC_DIRECTORIES)
        return min(5, shared + rare) if lookup.language.scope == "file" else 0
    if match.path == path:
        return 3 * evidence.is_distinctive(use.name)
    score = 2 * rare + 3 * evidence.resembles(use.qualifier or "", module)
    score += 2 * bool(evidence.import_strength(path, lookup.imports, match.path))
    score += evidence.neighbourhood(path, match.path)
    if use.qualifier is None:
        score += 2 * evidence.resembles(module, use.name)
    elif use.qualifier not in evidence.OWN:
        score -= 1
    return score if score >= 2 or rare else 0
