"""Finding the code that uses what a change alters."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from functools import cache
from itertools import islice
from typing import NamedTuple

from reviewer.change.model import Match, Tree
from reviewer.plan.context.imports import imports_file, module_parts
from reviewer.plan.context.languages import LONGEST_LINE, Language, language_of, suffixes_of
from reviewer.plan.context.references import is_distinctive, is_of_type, references, refers_to
from reviewer.plan.context.source import Read, SourceFile, is_import
from reviewer.plan.context.symbols import Impact, Symbol
from reviewer.plan.focus import is_test

_MOST_USERS = {Impact.GONE: 4, Impact.PARAMETERS: 6, Impact.MEANING: 3}
_MOST_NEAR_FILES = 20
_MOST_LIKELY_FILES = 60
_MOST_LINES = 20  # of one name in one file
_TEST_DATA = re.compile(r"(^|/)(test[-_]?data|_*fixtures_*|__snapshots__|golden)/")
_WORD = re.compile(r"\w+", re.ASCII)


class User(NamedTuple):
    # Compared in this order, the least first.
    in_test: bool
    turn: int  # how many users of the name come before it
    impact: Impact
    path: str
    line: int
    why: str


class Users:
    def __init__(self, head: Tree, may_read: Callable[[str], bool], read: Read) -> None:
        self._head = head
        self._may_read = may_read
        self._read = read
        self._found: dict[tuple[str, str], dict[str, list[Match]]] = {}  # by language family and name, then by path
        self._texts = cache(self._join_lines)
        self._declaring = cache(self._find_declaring)

    def search(self, symbols: Iterable[Symbol]) -> None:
        """Searches the repository once, for all the names that were not searched for yet."""
        wanted: dict[str, set[str]] = {}
        for family, name in {(_language(symbol.path).family, symbol.name) for symbol in symbols} - self._found.keys():
            wanted.setdefault(family, set()).add(name)
            self._found[family, name] = {}
        suffixes = sorted(suffix for family in wanted for suffix in suffixes_of(family))
        for match in self._head.search(sorted(set().union(*wanted.values())), suffixes) if wanted else ():
            family = _language(match.path).family
            for name in wanted[family].intersection(_WORD.findall(match.text)):
                if len(match.text) <= LONGEST_LINE:
                    self._found[family, name].setdefault(match.path, []).append(match)

    def of(self, symbol: Symbol, shown: Mapping[str, Set[int]]) -> list[User]:
        """The best first. Calls take turns by their shape, so that the one that differs from fifty others is seen."""
        family = _language(symbol.path).family
        files = self._found[family, symbol.name]
        unique = self._declaring(family, symbol.name) <= {symbol.path}
        found = [
            (match, verb, match.text.partition(symbol.name)[2].count(","))
            for path in _candidates(symbol, self._texts(family, symbol.name))
            if not _TEST_DATA.search(path) and (user := self._read(path))
            for match in files[path][:_MOST_LINES]
            if match.line not in shown.get(path, ()) and (verb := _use(symbol, user, match.line, unique))
        ]
        shapes = Counter(entry[1:] for entry in found)
        seen: Counter[object] = Counter()
        ranked = []
        for position, (match, verb, commas) in enumerate(found):
            shape = (verb, commas)
            rank = (seen[shape] > 0, verb != "calls", seen[match.path], shapes[shape], position)
            ranked.append((is_test(match.path), rank, match, f"{verb} {symbol.name}"))
            seen.update((shape, match.path))
        ranked.sort()
        best = ranked[: sum(not entry[0] for entry in ranked) + 1][: _MOST_USERS[symbol.impact]]  # one test at most
        return [User(test, turn, symbol.impact, *match[:2], why) for turn, (test, _, match, why) in enumerate(best)]

    def _join_lines(self, family: str, name: str) -> dict[str, str]:
        return {path: "".join(m.text for m in matches).lower() for path, matches in self._found[family, name].items()}

    def _find_declaring(self, family: str, name: str) -> set[str]:
        """Two of the files that declare the name, which is enough to know that it is not unique."""
        paths = (
            path
            for path, matches in self._found[family, name].items()
            if any(_language(path).declared(match.text) == name and not match.text.endswith(";") for match in matches)
        )
        return set(islice((path for path in paths if not is_test(path) and self._may_read(path)), 2))


def nearest(paths: Sequence[str], path: str, most: int) -> Sequence[str]:
    """Those that stand around `path` in the sorted list."""
    start = max(0, min(bisect_left(paths, path) - most // 2, len(paths) - most))
    return paths[start : start + most]


def _candidates(symbol: Symbol, texts: Mapping[str, str]) -> Iterable[str]:
    """A common name is in thousands of files. Those are read that name its type or module beside it, or are near."""
    home = (symbol.owner or module_parts(symbol.path)[-1]).lower()
    likely = [path for path, text in texts.items() if home in text]
    near = nearest(list(texts), symbol.path, _MOST_NEAR_FILES)
    return dict.fromkeys((*nearest(likely, symbol.path, _MOST_LIKELY_FILES), *near))


def _use(symbol: Symbol, user: SourceFile, line: int, unique: bool) -> str | None:
    """How the line uses the symbol; None where it only shares the name."""
    assert user.language
    text = user.code_lines[line - 1] if line <= len(user.code_lines) else ""
    if symbol.name not in text:
        return None
    if symbol.is_module:
        is_importer = any(text.strip() in s and imports_file(user.path, s, symbol.path) for s in user.imports)
        return "imports" if is_importer else None
    if user.language.declared(text) == symbol.name:  # an override must follow the signature
        must_follow = symbol.owner and symbol.impact != Impact.MEANING and symbol.owner in user.text
        return "also declares" if must_follow and is_of_type(user, line, symbol.owner) else None
    if symbol.impact != Impact.GONE and (is_import(text) or text.strip(" \t,") == symbol.name):
        return None
    for reference in references(user.language.code(text), line, symbol.name):
        is_call = reference.is_call or f"<{symbol.name}" in text
        # Without a call or a dot, a function's plain name is more often that of a variable.
        is_named = reference.qualifier is not None or is_distinctive(symbol.name) or is_import(text)
        if (is_call or is_named or not symbol.is_function) and refers_to(symbol, user, reference, unique=unique):
            return "calls" if is_call else "imports" if is_import(text) else "uses"
    return None


def _language(path: str) -> Language:
    language = language_of(path)
    assert language
    return language
