"""The names whose meaning a change alters, and how gravely."""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from reviewer.plan.context.edits import EditRun, Edits, EditSite, place_of_removal
from reviewer.plan.context.evidence import import_words, module_name
from reviewer.plan.context.languages import LONGEST_LINE, Language
from reviewer.plan.context.outline import Definition
from reviewer.plan.context.source import SourceFile, indent
from reviewer.plan.context.statements import arguments, code_of, occurrences

_CONSTRUCTORS = ("__init__", "__new__", "initialize", "constructor")
_LONGEST_SIGNATURE = 40
_TEST = "test_"  # nothing calls a test by its name
_TYPE_KEYWORD = re.compile(r"\b(?:class|struct|interface|enum|trait|module|record|impl)\b")
_RECEIVER = re.compile(r"func \([^)\[]*\b(\w+)[)\[]|[^(]*\b(\w+)::\w+\(")
_FIELD = re.compile(
    r"""\s++ (?:(?:pub|public|protected|readonly)\ )*+
        (?: (\w+)\??:\                              # name: type
          | ([A-Z]\w*+) (?:[,(]|\ +\S) (?!.*;)      # a member of an enum, or a field in Go
          | (?=.*;$) [^=(]* \b(\w+) (?:\ =.*)? ;$ ) # type name;""",
    re.VERBOSE,
)
_BARE_METHOD = re.compile(r"\s++\w+(?:<.*>)?\(\{?$")  # in JavaScript, the start of a method or of a call
_WORD = re.compile(r"\w+|\*")
_TOKEN = re.compile(r"\w+|[^\s,]")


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


def changed_signatures(edits: Edits, language: Language, source: SourceFile | None) -> list[Symbol]:
    """What was removed, renamed or given another signature. `source` is None where only the diff can be read."""
    file = edits.file
    if file.kind in ("added", "copied"):
        return []
    old_path = file.path if file.kind == "deleted" else file.old_path
    found = [Symbol(Impact.GONE, old_path, module_name(old_path), is_module=True)] if old_path else []
    outlined = source if language.grammar else None
    found += _by_declaration(edits, language, outlined)
    if outlined:
        found += _by_outline(edits.runs, language, outlined)
        found += _fields_gone(edits.runs, outlined)
    return [symbol for symbol in dict.fromkeys(found) if _is_searchable(symbol)]


def changed_body(edits: Edits, place: EditSite, source: SourceFile) -> Symbol | None:
    """The definition that holds the place, unless the change brings it in."""
    found = _innermost(place.around(source))
    if found is None or (_is_added(found.line, edits.runs) and not _has_word(_removed_text(edits.runs), found.name)):
        return None
    symbol = _symbol(Impact.BODY, source.path, found.name, found.owner, () if found.kind == "function" else None)
    return symbol if _is_searchable(symbol) else None


def _by_declaration(edits: Edits, language: Language, source: SourceFile | None) -> Iterator[Symbol]:
    """The declarations among the removed lines that do not come back; without a parser, also those that differ."""
    removed = [(run, text, name) for run in edits.runs for name, text in language.declared_in(run.removed)]
    if all(name.startswith(_TEST) for _, _, name in removed):
        return
    added = dict(language.declared_in([text for run in edits.runs for text in run.added]))
    holder: tuple[int, str] | None = None  # the last removed type, which may hold the lines that follow
    for run, text, name in removed:
        if holder and indent(text) <= holder[0]:
            holder = None
        nested = source and name not in added and indent(text)
        around = place_of_removal(run, text, source).around(source) if source and nested else []
        owner = holder[1] if holder else around[-1].name if around and around[-1].kind == "type" else _receiver(text)
        if _TYPE_KEYWORD.search(text.partition(name)[0]):
            holder = (indent(text), name)
        if name not in added:
            local = any(found.kind == "function" and found.name for found in around)
            passed_on = source and not owner and any(name in import_words(line) for line in source.imports)
            if not local and not passed_on:
                yield _symbol(Impact.GONE, edits.file.path, name, owner)
        elif source is None and added[name].split() != text.split():
            parameters = arguments(code_of(added[name], language), name)
            yield _symbol(Impact.PARAMETERS, edits.file.path, name, owner, parameters)


def _receiver(declaration: str) -> str:
    found = _RECEIVER.match(declaration)
    return found[found.lastindex or 0] if found else ""


def _fields_gone(runs: Sequence[EditRun], source: SourceFile) -> Iterator[Symbol]:
    """The fields and enum members whose names the file no longer has."""
    for run in runs:
        for text in run.removed:
            field = _FIELD.match(text) if len(text) <= LONGEST_LINE else None
            name = field[field.lastindex or 0] if field else ""
            if name and not _has_word(source.text, name) and "private " not in text:
                around = place_of_removal(run, text, source).around(source)
                if around and around[-1].kind == "type":
                    yield Symbol(Impact.GONE, source.path, name, around[-1].name)


def _by_outline(runs: Sequence[EditRun], language: Language, source: SourceFile) -> Iterator[Symbol]:
    """The definitions that were there before with another signature. Text narrows down what must be parsed."""
    numbers = []
    removed = _removed_text(runs)
    for run in runs:
        names = enumerate(map(language.declared, run.added) if run.removed else (), run.start)
        declaring = [n for n, name in names if name and not name.startswith(_TEST) and _has_word(removed, name)]
        declaring += _open_signature(run.start, (run.added or run.removed)[0], language, source)
        if declaring and not _only_reformats(run, language):
            numbers += declaring
    for found in dict.fromkeys(_innermost(source.around(number)) for number in numbers):
        if found and found.kind != "value" and (symbol := _compare(found, runs, language, source)):
            yield symbol


def _only_reformats(run: EditRun, language: Language) -> bool:
    before, after = (_TOKEN.findall(code_of("\n".join(lines), language)) for lines in (run.removed, run.added))
    return before == after


def _open_signature(start: int, text: str, language: Language, source: SourceFile) -> list[int]:
    """The line of a declaration that may still be going on at `start`."""
    depth = indent(text) + text.lstrip().startswith((")", "}", "]"))
    for number in range(start - 1, max(0, start - _LONGEST_SIGNATURE), -1):
        above = source.line(number)
        if not depth or not above:  # signatures have no empty lines
            break
        if indent(above) < depth:
            if above.count("(") + above.count("[") <= above.count(")") + above.count("]"):
                break
            if name := language.declared(above):
                return [] if name.startswith(_TEST) else [number]
            if language.family == "javascript" and _BARE_METHOD.match(above):
                return [number]
            depth = indent(above)
    return []


def _compare(found: Definition, runs: Sequence[EditRun], language: Language, source: SourceFile) -> Symbol | None:
    first, last = found.line, found.signature_end
    new_lines = source.lines[first - 1 : last]
    old_lines = list(new_lines)
    for run in reversed(runs):  # undo the edits from the bottom up
        if run.start <= last and run.start + len(run.added) > first:
            old_lines[max(0, run.start - first) : run.start + len(run.added) - first] = run.removed
    start = next((index for index, text in enumerate(old_lines) if language.declared(text) == found.name), 0)
    old = code_of("\n".join(old_lines[start : start + _LONGEST_SIGNATURE]), language)
    new = code_of("\n".join(new_lines), language)
    parameters = arguments(new, found.name)
    if _contract(arguments(old, found.name)) != _contract(parameters):
        impact = Impact.PARAMETERS
    elif not _squeezed(old).startswith(_squeezed(new)):
        impact = Impact.SIGNATURE
    else:
        return None
    return _symbol(impact, source.path, found.name, found.owner, parameters if found.kind == "function" else None)


def _contract(parameters: Sequence[str] | None) -> list[tuple[list[str], bool]]:
    """What a caller must match, but for annotations: names or types, and which have a default."""
    return [(_WORD.findall(part.partition(":")[0].partition("=")[0]), "=" in part) for part in parameters or ()]


def _squeezed(code: str) -> str:
    return "".join(code.replace(",", "").split())


def _innermost(around: Sequence[Definition]) -> Definition | None:
    return next((found for found in reversed(around) if found.name and not found.local), None)


def _is_added(number: int, runs: Sequence[EditRun]) -> bool:
    return any(run.start <= number < run.start + len(run.added) for run in runs)


def _removed_text(runs: Sequence[EditRun]) -> str:
    return "\n".join([text for run in runs for text in run.removed])


def _has_word(text: str, word: str) -> bool:
    return next(occurrences(text, word), None) is not None


def _symbol(impact: Impact, path: str, name: str, owner: str, parameters: Sequence[str] | None = None) -> Symbol:
    if name in (*_CONSTRUCTORS, owner):  # called by the name of its class
        name, owner = owner, ""
    return Symbol(impact, path, name, owner, None if parameters is None else tuple(parameters))


def _is_searchable(symbol: Symbol) -> bool:
    return symbol.name.isascii() and len(symbol.name) > 1 and not symbol.name.startswith(("__", _TEST))
