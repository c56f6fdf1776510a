"""Finding the code that uses what a change redefines."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from typing import NamedTuple

from reviewer.plan.context import evidence
from reviewer.plan.context.index import Index, Key
from reviewer.plan.context.languages import Language, language_of
from reviewer.plan.context.mentions import Mention
from reviewer.plan.context.source import SourceFile
from reviewer.plan.context.statements import Shape, arguments, code_of, fits, shape_of, statement_end
from reviewer.plan.context.symbols import Impact, Symbol
from reviewer.plan.focus import is_test

_MOST_CALLERS = {Impact.GONE: 4, Impact.PARAMETERS: 6, Impact.SIGNATURE: 3, Impact.BODY: 2}
_CONVINCING = 3  # points of evidence
_MOST_TESTS = 2
_MOST_GUESSES = 2  # callers shown on the name alone, where there is no better one
_MOST_TIED_FILES = 500
_MOST_LOOSE_FILES = 16
_MOST_READ = 200  # calls of one name for which a file is read, as they span lines


class Caller(NamedTuple):
    # Compared in this order, the least first.
    in_test: bool
    fits: bool  # False where the change looks to break it
    turn: int  # how many callers of the name come before it
    impact: Impact
    path: str
    line: int
    why: str


def search_keys(symbol: Symbol) -> list[Key]:
    language = language_of(symbol.path)
    words = (symbol.name, symbol.owner, evidence.module_name(symbol.path))
    return [(language.family, word) for word in words] if language else []


def find_callers(
    symbol: Symbol, index: Index, shown: Mapping[str, Set[int]], read: Callable[[str], SourceFile | None]
) -> list[Caller]:
    """The best first. Calls take turns by their shape, so that the one that differs from fifty others is seen."""
    language = language_of(symbol.path)
    if language is None:
        return []
    scored = _importers(symbol, language, index) if symbol.is_module else _users(symbol, language, index)
    unseen = [(score, found) for score, found in scored if found.match.line not in shown.get(found.match.path, ())]
    ranked = []
    shapes: Counter[object] = Counter()
    files: Counter[str] = Counter()
    for position, mention in enumerate(_likeliest(symbol, unseen)):
        path, shape = mention.match.path, None
        if mention.verb == "calls" and symbol.impact == Impact.PARAMETERS:
            shape = _shape(symbol.name, mention, read if position < _MOST_READ else None)
        broken = symbol.impact == Impact.GONE
        if shape is not None and symbol.parameters is not None:
            broken = not fits(shape, symbol.parameters, language)
        variety = (shapes[mention.verb, shape] > 0, mention.verb != "calls", files[path])
        ranked.append((is_test(path), not broken, variety, position, mention))
        shapes[mention.verb, shape] += 1
        files[path] += 1
    ranked.sort()
    best = [entry for entry in ranked if not entry[0]] + [entry for entry in ranked if entry[0]][:_MOST_TESTS]
    return [
        Caller(in_test, fitting, turn, symbol.impact, found.match.path, found.match.line, f"{found.verb} {symbol.name}")
        for turn, (in_test, fitting, _, _, found) in enumerate(best[: _MOST_CALLERS[symbol.impact]])
    ]


def _likeliest(symbol: Symbol, scored: list[tuple[int, Mention]]) -> list[Mention]:
    def order(entry: tuple[int, Mention]) -> tuple[bool, int, int]:
        path = entry[1].match.path
        return is_test(path), -entry[0], evidence.distance(path, symbol.path)

    best = sorted((entry for entry in scored if entry[0] >= _CONVINCING), key=order)
    if symbol.impact <= Impact.PARAMETERS and all(is_test(found.match.path) for _, found in best):
        guesses = [(score, found) for score, found in scored if score < _CONVINCING and found.verb == "calls"]
        best += sorted(guesses, key=order)[:_MOST_GUESSES]
    return [found for _, found in best]


def _shape(name: str, mention: Mention, read: Callable[[str], SourceFile | None] | None) -> Shape | None:
    passed = arguments(mention.code, name)
    path, line, _ = mention.match
    if passed is None and "(" in mention.code and read and (source := read(path)) and source.language:
        statement = "\n".join(source.lines[line - 1 : statement_end(source.lines, line)])
        passed = arguments(code_of(statement, source.language), name)
    return None if passed is None else shape_of(passed)


def _importers(symbol: Symbol, language: Language, index: Index) -> Iterator[tuple[int, Mention]]:
    for path, matches in index.imports(language.family, symbol.name).items():
        for match in matches:
            if evidence.import_strength(path, [match.text], symbol.path) == 2 and index.may_read(path):
                yield _CONVINCING, Mention(match, "imports")


def _users(symbol: Symbol, language: Language, index: Index) -> Iterator[tuple[int, Mention]]:
    """Each mention that may mean the symbol, with the points for its file and for the word before its dot."""
    family = language.family
    imports = index.imports(family, evidence.module_name(symbol.path))
    know_owner = index.files(family, symbol.owner)
    definers = index.definers(family, symbol.name)
    rivals = [path for path in definers if path != symbol.path and index.defines(family, symbol.name, path)]
    rare = all(map(is_test, rivals)) and (evidence.is_distinctive(symbol.name) or family == "c")
    for path in _candidate_files(symbol, family, index, rare):
        has_rival = bool(rivals) and path != symbol.path and index.defines(family, symbol.name, path)
        lines = [match.text for match in imports.get(path, ())]
        imported = evidence.import_strength(path, lines, symbol.path) if lines else 0
        tied = path == symbol.path or bool(imported) or path in know_owner
        if not tied and ((has_rival and not symbol.owner) or (rivals and symbol.impact == Impact.GONE)):
            continue  # it has its own, or what is gone here is found elsewhere
        if symbol.impact == Impact.GONE and rivals and not symbol.owner and language.scope != "file":
            continue  # it has moved, and its users need no import to follow
        points = _file_points(symbol, path, imported, path in know_owner) + 3 * rare
        if points <= 0 and symbol.impact == Impact.BODY:
            continue
        mentions = index.mentions(family, symbol.name, path)
        statements = [found.match.text for found in mentions if found.verb == "imports"]
        if statements and not tied and not symbol.owner:
            if not _may_pass_on(symbol, path, statements, rivals, rare):
                continue
            points += 3
        for mention in mentions:
            if _is_relevant(symbol, mention, path != symbol.path and tied, language):
                more = _qualifier_points(symbol, mention, language, lines, has_rival)
                if more is not None:
                    yield points + more, mention


def _candidate_files(symbol: Symbol, family: str, index: Index, rare: bool) -> list[str]:
    """A common name is in thousands of files. Those are read that have some tie to the symbol, and the nearest."""
    files = index.files(family, symbol.name)
    if len(files) <= _MOST_LOOSE_FILES:
        return list(files)
    importers = index.imports(family, evidence.module_name(symbol.path))
    tied = files.keys() & {symbol.path, *importers, *index.files(family, symbol.owner)}
    if symbol.owner:
        receivers = index.receivers(family, symbol.name).items()
        likely = [paths for word, paths in receivers if evidence.resembles(word, symbol.owner)]
    else:
        likely = [list(index.imports(family, symbol.name))]
    groups = [(sorted(tied), _MOST_TIED_FILES), (list(files), _MOST_TIED_FILES if rare else _MOST_LOOSE_FILES)]
    groups += [(paths, _MOST_LOOSE_FILES) for paths in likely]
    return sorted({path for paths, most in groups for path in _nearest(paths, symbol.path, most)})


def _nearest(paths: Sequence[str], path: str, most: int) -> Sequence[str]:
    start = max(0, min(bisect_left(paths, path) - most // 2, len(paths) - most))
    return paths[start : start + most]


def _file_points(symbol: Symbol, path: str, imported: int, knows_owner: bool) -> int:
    if path == symbol.path:
        return 6
    points = (0, 3, 5)[imported] + (0, 1, 3)[evidence.neighbourhood(path, symbol.path)]
    return min(points, 3) + 3 * knows_owner if symbol.owner else points


def _may_pass_on(symbol: Symbol, path: str, statements: Sequence[str], rivals: Sequence[str], rare: bool) -> bool:
    """Whether imports of the name from another module may lead to the symbol, and not to a namesake or a library."""
    if any(evidence.import_strength(path, statements, rival) for rival in rivals):
        return False
    packages = evidence.module_parts(symbol.path)
    return rare or any(evidence.is_relative(x) or not evidence.import_words(x).isdisjoint(packages) for x in statements)


def _is_relevant(symbol: Symbol, mention: Mention, tied_elsewhere: bool, language: Language) -> bool:
    if mention.verb == "also declares":  # an override or a prototype must follow the signature
        return symbol.impact <= Impact.PARAMETERS and tied_elsewhere and bool(symbol.owner or language.family == "c")
    if mention.verb == "imports":
        return symbol.impact == Impact.GONE and not symbol.owner
    # That a function or a class is named in passing, as in an annotation, matters only once it is gone.
    return mention.verb == "calls" or symbol.impact == Impact.GONE or symbol.parameters is None


def _qualifier_points(
    symbol: Symbol, mention: Mention, language: Language, imports: Sequence[str], has_rival: bool
) -> int | None:
    """None where the word before the dot rules the symbol out."""
    qualifier = mention.qualifier
    if mention.verb in ("also declares", "imports"):
        return 0
    if symbol.owner:
        if qualifier is None:  # only some languages call a method without naming the object
            return None if has_rival or language.scope == "file" or language.family == "go" else 0
        if qualifier in evidence.OWN:
            return None if has_rival else 0
        if evidence.resembles(qualifier, symbol.owner):
            return 3
        return None if language.family == "rust" and qualifier[:1].isupper() else -1
    if qualifier is None:
        return 0
    if qualifier in evidence.module_parts(symbol.path) or any(qualifier in evidence.import_words(x) for x in imports):
        return 3
    # Elsewhere it may be a namespace that no file is named after.
    return None if language.family in ("python", "javascript", "go") or not qualifier else -1
