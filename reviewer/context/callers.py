"""Finding the code that uses what a change redefines."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from reviewer.change.model import Match
from reviewer.context import evidence
from reviewer.context.edits import Impact, Symbol
from reviewer.context.index import Index, Key
from reviewer.context.languages import Language, language_of
from reviewer.context.source import Source
from reviewer.context.statements import Shape, arguments, code_of, fits, shape_of, statement_end
from reviewer.plan.focus import is_test

_CONVINCING = 3
_MOST_GUESSES = 2  # callers shown on the name alone, where there is no better one
_MOST_READ = 200  # calls of one name that span lines, and for which the file is read


class Caller(NamedTuple):
    # Compared in this order, the least first.
    in_test: bool
    fits: bool  # False where the call looks broken by the change
    turn: int  # how many callers of the name come before it
    impact: Impact
    path: str
    line: int
    why: str


class _Reference(NamedTuple):
    match: Match
    score: int
    verb: str
    code: str


def search_keys(symbol: Symbol) -> list[Key]:
    language = language_of(symbol.path)
    words = (symbol.name, symbol.owner, evidence.module_name(symbol.path))
    return [(language.family, word) for word in words] if language else []


def find_callers(
    symbol: Symbol, index: Index, is_shown: Callable[[Match], bool], read: Callable[[str], Source | None]
) -> list[Caller]:
    """The best first. Calls take turns by their shape, so that the one that differs from fifty others is seen."""
    language = language_of(symbol.path)
    if language is None:
        return []
    found = [reference for reference in _references(symbol, language, index) if not is_shown(reference.match)]
    found.sort(key=lambda r: (is_test(r.match.path), -r.score, evidence.distance(r.match.path, symbol.path)))
    convincing = [reference for reference in found if reference.score >= _CONVINCING]
    if symbol.impact <= Impact.PARAMETERS and all(is_test(reference.match.path) for reference in convincing):
        convincing += [r for r in found if 0 <= r.score < _CONVINCING and r.verb == "calls"][:_MOST_GUESSES]
    ranked = []
    shapes: Counter[object] = Counter()
    files: Counter[str] = Counter()
    for position, (match, _, verb, code) in enumerate(convincing):
        shape = None
        if verb == "calls" and symbol.impact in (Impact.PARAMETERS, Impact.SIGNATURE):
            shape = _shape(symbol.name, match, code, read if position < _MOST_READ else None)
        broken = symbol.impact == Impact.GONE or (
            shape is not None and symbol.parameters is not None and not fits(shape, symbol.parameters)
        )
        rank = (is_test(match.path), not broken, shapes[verb, shape] > 0, verb != "calls", files[match.path], position)
        ranked.append((rank, match, verb))
        shapes[verb, shape] += 1
        files[match.path] += 1
    return [
        Caller(rank[0], rank[1], turn, symbol.impact, match.path, match.line, f"{verb} {symbol.name}")
        for turn, (rank, match, verb) in enumerate(sorted(ranked))
    ]


def _shape(name: str, match: Match, code: str, read: Callable[[str], Source | None] | None) -> Shape | None:
    passed = arguments(code, name)
    if passed is None and read and (source := read(match.path)) and source.language:
        statement = "\n".join(source.lines[match.line - 1 : statement_end(source.lines, match.line)])
        passed = arguments(code_of(statement, source.language), name)
    return None if passed is None else shape_of(passed)


def _references(symbol: Symbol, language: Language, index: Index) -> Iterator[_Reference]:
    family = language.family
    imports: dict[str, list[str]] = {}
    for match in index.matches(family, evidence.module_name(symbol.path)):
        if evidence.is_import(match.text):
            imports.setdefault(match.path, []).append(match.text)
            if symbol.is_module and evidence.import_strength(match.path, [match.text], symbol.path) == 2:
                yield _Reference(match, _CONVINCING, "imports", "")
    if symbol.is_module:
        return
    declarations = set(index.declarations(family, symbol.name))
    rivals = {match.path for match in declarations if not match.text.rstrip().endswith(";")} - {symbol.path}
    rare = all(map(is_test, rivals)) and (evidence.is_distinctive(symbol.name) or language.scope == "program")
    know_owner = {match.path for match in index.matches(family, symbol.owner)}
    module = evidence.module_parts(symbol.path)[-1]
    needs_import = language.scope == "file"
    usage = re.compile(rf"(?:(\w*)[)\]]?(\??\.|::|->))?\b{symbol.name}\b([?!]?\s?(?:<[^(]*>)?\()?")
    for path, group in groupby(index.matches(family, symbol.name), lambda match: match.path):
        matches = list(group)
        imported = evidence.import_strength(path, imports.get(path, ()), symbol.path)
        own = path == symbol.path
        linked = 6 if own else 2 * imported + (imported == 1) + evidence.neighbourhood(path, symbol.path) * 3 // 2
        if symbol.owner and not own:
            linked = min(linked, 4) - 1 + 3 * (path in know_owner)
        base = max(linked, 0) + 3 * rare
        if not symbol.owner and not own and not imported and (path in rivals or _imports_namesake(matches, rivals)):
            continue
        if symbol.impact == Impact.GONE and rivals and not (own or imported or path in know_owner):
            base = -1  # it has moved, or there is a namesake that stays
        for match in matches:
            if match in declarations:
                if symbol.impact < Impact.BODY and not own and (path in know_owner or (imported and not needs_import)):
                    yield _Reference(match, base, "also declares", "")
                continue
            if evidence.is_import(match.text):
                if symbol.impact == Impact.GONE and not symbol.owner:
                    yield _Reference(match, base, "imports", "")
                continue
            code = code_of(match.text, language_of(path) or language)
            for found in usage.finditer(code) if symbol.name in code else ():
                verb = _verb(symbol, language, found)
                fit = _qualifier_score(symbol, language, found, module, own, path in rivals)
                if verb and fit is not None:
                    yield _Reference(match, base + fit, verb, code)
                    break


def _imports_namesake(matches: Sequence[Match], rivals: set[str]) -> bool:
    lines = [match.text for match in matches if evidence.is_import(match.text)]
    return bool(lines) and any(evidence.import_strength(matches[0].path, lines, rival) for rival in sorted(rivals)[:20])


def _verb(symbol: Symbol, language: Language, found: re.Match[str]) -> str | None:
    """None for prose, and for a variable that only shares the name."""
    if found[3]:
        return "calls"
    before, after = found.string[: found.start()], found.string[found.end() :]
    if language.family == "ruby" and symbol.name.islower() and not re.match(r":|\s*=[^=]", after):
        return "calls" if found[2] or evidence.is_distinctive(symbol.name) else None
    if before.endswith("<") and language.family == "javascript":
        return "calls"
    if re.match(r"\s*=[^=]|:(?!:|$)", after) or (re.search(r"[a-z] $", before) and re.match(r" [a-z]+ [a-z]", after)):
        return None
    plain_word = symbol.name.islower() and not evidence.is_distinctive(symbol.name)
    is_function = symbol.parameters is not None
    if is_function and symbol.impact == Impact.BODY and not found[2]:
        return None
    return None if plain_word and not found[2] and not before.endswith("@") else "uses"


def _qualifier_score(
    symbol: Symbol, language: Language, found: re.Match[str], module: str, own: bool, has_rival: bool
) -> int | None:
    """What the word before the dot says; None where it rules the symbol out."""
    qualifier, dot = found[1], found[2]
    if symbol.owner:
        if not dot:  # only some languages call a method without naming the object
            implicit = language.family not in ("python", "javascript", "rust", "go")
            return 0 if implicit and (own or not has_rival) else None
        if qualifier in ("self", "this", "cls", "Self"):
            return None if has_rival else 0
        if evidence.resembles(qualifier, symbol.owner):
            return 3
        return None if qualifier[:1].isupper() and dot == "::" else -1
    if not dot:
        return 0
    if qualifier == module:
        return 3
    return -1 if evidence.is_distinctive(symbol.name) or not symbol.name.islower() else None
