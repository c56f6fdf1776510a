"""What one piece of a diff does to its file: where it edits, what it redefines and which names it uses."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import groupby
from typing import NamedTuple

from reviewer.change.model import FileChange, Line
from reviewer.context.evidence import module_name
from reviewer.context.languages import Language, language_of
from reviewer.context.names import Use, used_names
from reviewer.context.outline import Definition
from reviewer.context.source import Source, indent
from reviewer.context.statements import arguments, code_of

_CONSTRUCTORS = ("__init__", "__new__", "initialize", "constructor")
_TYPE_KEYWORD = re.compile(r"\b(?:class|struct|interface|enum|trait|module|record|impl)\b")


class Impact(IntEnum):
    """How likely a change is to break those who use the name, the likeliest first."""

    GONE = 0
    PARAMETERS = 1
    SIGNATURE = 2
    BODY = 3


class Symbol(NamedTuple):
    impact: Impact
    path: str
    name: str
    owner: str = ""  # the type, for a member
    parameters: tuple[str, ...] | None = None  # as they are now, where known
    is_module: bool = False


class Place(NamedTuple):
    line: int
    around: tuple[Definition, ...]


@dataclass(slots=True)
class Edits:
    path: str
    shown: set[int] = field(default_factory=set)
    places: list[Place] = field(default_factory=list)
    symbols: list[Symbol] = field(default_factory=list)
    uses: list[Use] = field(default_factory=list)


class _Run(NamedTuple):
    """Changed lines with no unchanged line between them."""

    removed: list[Line]
    added: list[Line]


def read_edits(file: FileChange, source: Source | None) -> Edits:
    lines = list(file.lines())
    edits = Edits(file.path, {line.new for line in lines if line.sign != "-"})
    runs = [_run(list(run)) for changed, run in groupby(lines, lambda line: line.sign != " ") if changed]
    if source and not _agrees(source, lines):
        source = None
    # A new file that is shown whole has nothing around its edits, and changes no signature.
    if source and (file.kind != "added" or len(edits.shown) < len(source.lines)):
        edits.places = [place for run in runs for place in _places(source, run)]
    if language := language_of(file.path):
        edits.uses = used_names([line.text for run in runs for line in run.added], language)
        if file.kind != "added":
            symbols = [*_modules_gone(file), *_by_declaration(file.path, lines, language, source)]
            edits.symbols = _gravest([*(_by_outline(source, runs) if source else ()), *symbols])
    return edits


def _run(lines: list[Line]) -> _Run:
    return _Run([line for line in lines if line.sign == "-"], [line for line in lines if line.sign == "+"])


def _agrees(source: Source, lines: Sequence[Line]) -> bool:
    """Whether the file is the one that the diff leads to. That of a patch may be any other version."""
    return all(
        line.sign == "-" or line.text.removesuffix("\r") in source.line(line.new) or "[REDACTED:" in line.text
        for line in lines
    )


def _places(source: Source, run: _Run) -> Iterator[Place]:
    """The two ends of a run: whatever starts and ends between them is in the diff."""
    if filled := [line.new for line in run.added if line.text.strip()]:
        for number in dict.fromkeys((filled[0], filled[-1])):
            yield Place(number, tuple(source.around(number)))
    elif first := next((line for line in run.removed if line.text.strip()), None):
        yield _place_of_removal(source, first)


def _place_of_removal(source: Source, line: Line) -> Place:
    """A removed line belongs to the definitions above it that are indented less, or that go on below it."""
    above = line.new - 1
    while above > 1 and not source.line(above).strip():
        above -= 1
    depth = indent(line.text)
    around = (
        found for found in source.around(above) if found.end >= line.new or indent(source.line(found.line)) < depth
    )
    return Place(above, tuple(around))


def _modules_gone(file: FileChange) -> Iterator[Symbol]:
    path = file.path if file.kind == "deleted" else file.old_path if file.kind == "renamed" else None
    if path:
        yield Symbol(Impact.GONE, path, module_name(path), is_module=True)


def _by_declaration(path: str, lines: Sequence[Line], language: Language, source: Source | None) -> Iterator[Symbol]:
    """The names whose declarations are among the removed lines, and are not added again as they were."""
    removed = [(line, name) for line in lines if line.sign == "-" and (name := language.declared(line.text))]
    if not removed:
        return
    added = {name: line.text for line in lines if line.sign == "+" and (name := language.declared(line.text))}
    outlined = source is not None and language.grammar is not None
    holder: tuple[int, str] | None = None  # the last removed type, which may hold the lines that follow
    for line, name in removed:
        if holder and indent(line.text) <= holder[0]:
            holder = None
        around = _place_of_removal(source, line).around if source and name not in added else ()
        owner = holder[1] if holder else around[-1].name if around and around[-1].kind == "type" else ""
        if _TYPE_KEYWORD.search(line.text.partition(name)[0]):
            holder = (indent(line.text), name)
        if name not in added:
            if not any(found.kind == "function" and found.name for found in around):
                yield _symbol(Impact.GONE, path, name, owner or _receiver(line.text))
        elif not outlined and added[name].split() != line.text.split():
            parameters = arguments(code_of(added[name], language), name)
            yield _symbol(Impact.PARAMETERS, path, name, owner, parameters)


def _receiver(declaration: str) -> str:
    found = re.match(r"func \([^)\[]*\b(\w+)[)\[]|[^(]*\b(\w+)::\w+\(", declaration)
    return found[found.lastindex or 0] if found else ""


def _by_outline(source: Source, runs: Sequence[_Run]) -> Iterator[Symbol]:
    """The definitions that were there before and are different now."""
    assert source.language
    added = {line.new for run in runs for line in run.added}
    removed: dict[int, list[Line]] = {}
    for run in runs:
        for line in run.removed:
            removed.setdefault(line.new, []).append(line)
    if not removed and len(added) == len(source.lines):
        return
    old_words = set(re.findall(r"\w+", "\n".join(line.text for run in runs for line in run.removed)))
    touched: dict[Definition, None] = {}
    for run in runs:
        chains = [place.around for place in _places(source, run)]
        if run.removed:  # a rewritten signature may stand anywhere in the run
            declared = ((line, source.language.declared(line.text)) for line in run.added)
            chains += [tuple(source.around(line.new)) for line, name in declared if name in old_words]
        for chain in chains:
            named = [found for found in chain if found.name and not found.local]
            touched.update(dict.fromkeys(named[-1:]))
    for found in touched:
        if found.line not in added or found.name in old_words:
            yield _compare(source, found, added, runs)


def _compare(source: Source, found: Definition, added: set[int], runs: Sequence[_Run]) -> Symbol:
    assert source.language
    numbers = range(found.line, found.signature_end + 1)
    new = code_of("\n".join(map(source.line, numbers)), source.language)
    parameters = arguments(new, found.name) if found.kind != "value" else None
    edited = [run for run in runs if any(line.new in numbers for line in run.added) or _cuts(run, numbers)]
    impact = Impact.BODY
    if edited and found.kind != "value":
        kept = [(number, 1, source.line(number)) for number in numbers if number not in added]
        gone = [(line.new, 0, line.text) for run in edited for line in run.removed]
        old = code_of("\n".join(text for *_, text in sorted(kept + gone, key=lambda row: row[:2])), source.language)
        if _first_words(arguments(old, found.name)) != _first_words(parameters):
            impact = Impact.PARAMETERS
        elif _squeezed(new) not in _squeezed(old):
            impact = Impact.SIGNATURE
    return _symbol(impact, source.path, found.name, found.owner, parameters if found.kind == "function" else None)


def _cuts(run: _Run, numbers: range) -> bool:
    return bool(run.removed) and run.removed[0].new in numbers[1:]


def _first_words(parameters: Sequence[str] | None) -> list[tuple[list[str], bool]]:
    """What a caller must match: names or types, and which have a default."""
    return [(re.findall(r"\w+|\*", part.partition(":")[0].partition("=")[0]), "=" in part) for part in parameters or ()]


def _squeezed(code: str) -> str:
    return re.sub(r"[\s,]+", "", code)


def _symbol(impact: Impact, path: str, name: str, owner: str, parameters: Sequence[str] | None = None) -> Symbol:
    if name in (*_CONSTRUCTORS, owner):  # called by the name of its class
        name, owner = owner, ""
    return Symbol(impact, path, name, owner, None if parameters is None else tuple(parameters))


def _gravest(symbols: Sequence[Symbol]) -> list[Symbol]:
    """One for each name."""
    found: dict[tuple[str, str, bool], Symbol] = {}
    for symbol in sorted(symbols, key=lambda symbol: symbol.impact):
        if symbol.name.isascii() and len(symbol.name) > 1 and not symbol.name.startswith("__"):
            found.setdefault((symbol.name, symbol.owner, symbol.is_module), symbol)
    return list(found.values())
