"""The code that a careful reader would open beside a diff: callers, enclosing code and the definitions in use."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import chain, zip_longest
from typing import TypeVar

from reviewer.change.model import FileChange, Match, Tree
from reviewer.context import views
from reviewer.context.callers import Caller, find_callers, search_keys
from reviewer.context.definitions import find_definitions, read_imports
from reviewer.context.edits import Edits, Impact, Place, Symbol, read_edits
from reviewer.context.evidence import is_import
from reviewer.context.index import Index, Key
from reviewer.context.languages import language_of
from reviewer.context.names import Use, used_names
from reviewer.context.packing import Offer, Packer
from reviewer.context.source import Outlines, Source
from reviewer.plan.focus import is_test
from reviewer.plan.model import Chunk, Excerpt
from reviewer.plan.secrets import is_secret_file

T = TypeVar("T")

# For each chunk, so that the search does not grow with it.
MOST_USES = 60
MOST_CHANGED_BODIES = 12
# Callers shown for each name.
MOST_CALLERS = {Impact.GONE: 4, Impact.PARAMETERS: 6, Impact.SIGNATURE: 3, Impact.BODY: 2}
# Bytes for one excerpt before it gives way to a barer view.
CALLER_BYTES = 900
DEFINITION_BYTES = 1500
ENCLOSING_BYTES = 6000

_PROSE = (".md", ".mdx", ".rst", ".txt", ".adoc", ".po", ".pot", ".csv", ".svg", ".snap")


class Surroundings:
    def __init__(self, head: Tree, may_read: Callable[[str], bool], redact: Callable[[str], str]) -> None:
        self._head = head
        self._may_read = cache(may_read)
        self._redact = redact
        self._index = Index(head, self._may_read)
        self._outlines: Outlines = {}
        self._source = lru_cache(maxsize=128)(self._read)
        self._edits = cache(self._read_edits)

    def prepare(self, chunks: Sequence[Chunk]) -> None:
        """Searches the repository once for all the chunks. It saves time and changes no result."""
        self._index.load(key for chunk in chunks for key in _keys(self._edits_of(chunk)))

    def of_chunk(self, chunk: Chunk, max_bytes: int) -> tuple[Excerpt, ...]:
        files = self._edits_of(chunk)
        self._index.load(_keys(files))
        shown: dict[str, set[int]] = {}
        for edits in files:
            shown.setdefault(edits.path, set()).update(edits.shown)
        code = [edits for edits in files if language_of(edits.path)]
        others = [edits for edits in files if not language_of(edits.path)]
        signatures, bodies = _symbols(files)
        callers = self._callers(signatures, shown)
        urgent = [caller for caller in callers if not caller.fits or not (caller.turn or caller.in_test)]
        further = [caller for caller in callers if caller not in urgent]

        packer = Packer(max_bytes, shown)
        packer.pack(self._caller_offers(urgent), CALLER_BYTES)
        packer.pack(self._caller_offers(c for c in further if not c.in_test), CALLER_BYTES, total=max_bytes // 4)
        # With many edits each gets less, so that the first few cannot take it all.
        share = 2 * packer.room // (sum(len({place.around for place in edits.places}) for edits in code) or 1)
        packer.pack(self._enclosing_offers(code), min(max(share, DEFINITION_BYTES), ENCLOSING_BYTES))
        packer.pack(self._enclosing_offers(others), DEFINITION_BYTES, total=max_bytes // 4)
        packer.pack(self._definition_offers(_uses(files)), DEFINITION_BYTES)
        packer.pack(self._small_type_offers(code), DEFINITION_BYTES)
        packer.pack(self._caller_offers(further), CALLER_BYTES)
        packer.pack(self._later_callers(bodies, shown), CALLER_BYTES)
        return packer.excerpts()

    def of_place(self, path: str, line: int | None, max_bytes: int) -> tuple[Excerpt, ...]:
        """The code around one line, or the top of the file, and the definitions that it uses."""
        source = self._source(path) if self._may_read(path) else None
        if source is None or not source.lines:
            return ()
        packer = Packer(max_bytes, {})
        number = min(max(line or 1, 1), len(source.lines))
        around = source.around(number) if line else []
        choices = views.enclosing_views(number, around) if line else [[(1, end)] for end in (200, 80, 25)]
        # The line itself is in every view, down to the barest.
        choices = [[*view, (number, number)] for view in (*choices, [])]
        packer.pack([Offer(source, "around the finding", choices)], max(max_bytes * 2 // 3, min(max_bytes, 1000)))
        if source.language:
            numbers = [n for found in packer.excerpts() for n in range(found.start, found.start + len(found.lines))]
            nearest = sorted(numbers, key=lambda other: abs(other - number))
            groups = (nearest[:1], sorted(nearest[:7]), numbers)
            names = [use for group in groups for use in used_names(list(map(source.line, group)), source.language)]
            uses = [(path, use) for use in dict.fromkeys(names)][: MOST_USES // 3]
            self._index.load(_use_keys(uses))
            packer.pack(self._definition_offers(uses), 2 * DEFINITION_BYTES)
        return packer.excerpts()

    def _read(self, path: str) -> Source | None:
        text = None if is_secret_file(path) else self._head.read(path)
        return None if text is None else Source(path, text, self._redact, self._outlines)

    def _read_edits(self, file: FileChange) -> Edits:
        wanted = file.kind != "deleted" and file.hunks and not file.path.endswith(_PROSE)
        return read_edits(file, self._source(file.path) if wanted else None)

    def _edits_of(self, chunk: Chunk) -> list[Edits]:
        return sorted((self._edits(piece.file) for piece in chunk.pieces), key=lambda edits: is_test(edits.path))

    def _callers(self, symbols: Iterable[Symbol], shown: dict[str, set[int]]) -> list[Caller]:
        def is_shown(match: Match) -> bool:
            return match.line in shown.get(match.path, ())

        found = (find_callers(s, self._index, is_shown, self._source)[: MOST_CALLERS[s.impact]] for s in symbols)
        return sorted(chain.from_iterable(found))

    def _later_callers(self, symbols: Iterable[Symbol], shown: dict[str, set[int]]) -> Iterator[Offer]:
        """A generator, so that they are looked for only if there is room left."""
        yield from self._caller_offers(c for c in self._callers(symbols, shown) if not (c.in_test and c.turn))

    def _caller_offers(self, callers: Iterable[Caller]) -> Iterator[Offer]:
        for caller in callers:
            if source := self._source(caller.path):
                yield Offer(source, self._redact(caller.why), views.caller_views(source, caller.line))

    def _enclosing_offers(self, files: Sequence[Edits]) -> Iterator[Offer]:
        for source, (line, around) in self._places(files):
            if around or not is_import(source.line(line)):
                why = "encloses the change" if around else "near the change"
                yield Offer(source, why, views.enclosing_views(line, around))

    def _small_type_offers(self, files: Sequence[Edits]) -> Iterator[Offer]:
        for source, place in self._places(files):
            if choices := views.small_type_views(place.around):
                yield Offer(source, "encloses the change", choices)

    def _places(self, files: Sequence[Edits]) -> Iterator[tuple[Source, Place]]:
        for path, place in _in_turns(files, lambda edits: edits.places):
            if source := self._source(path):
                yield source, place

    def _definition_offers(self, uses: Sequence[tuple[str, Use]]) -> Iterator[Offer]:
        imports = cache(read_imports)
        for path, use in uses:
            if user := self._source(path):
                for match in find_definitions(use, user, imports(user), self._index):
                    source = self._source(match.path)
                    if source and (choices := views.definition_views(source, match.line)):
                        yield Offer(source, self._redact(f"defines {use.name}"), choices)


def _in_turns(files: Sequence[Edits], items: Callable[[Edits], Sequence[T]]) -> Iterator[tuple[str, T]]:
    """One item of each file, then the next of each. Tests wait until product code is through."""
    for tests in (False, True):
        rows = [[(edits.path, item) for item in items(edits)] for edits in files if is_test(edits.path) == tests]
        yield from filter(None, chain.from_iterable(zip_longest(*rows)))


def _uses(files: Sequence[Edits]) -> list[tuple[str, Use]]:
    return list(_in_turns(files, lambda edits: edits.uses[:MOST_USES]))[:MOST_USES]


def _symbols(files: Sequence[Edits]) -> tuple[list[Symbol], list[Symbol]]:
    """Those whose signatures changed, and some of those whose bodies did."""
    symbols = [symbol for _, symbol in _in_turns(files, lambda edits: edits.symbols)]
    bodies = [symbol for symbol in symbols if symbol.impact == Impact.BODY and not is_test(symbol.path)]
    return [symbol for symbol in symbols if symbol.impact < Impact.BODY], bodies[:MOST_CHANGED_BODIES]


def _use_keys(uses: Iterable[tuple[str, Use]]) -> list[Key]:
    return [(language.family, use.name) for path, use in uses if (language := language_of(path))]


def _keys(files: Sequence[Edits]) -> list[Key]:
    return [*(key for symbol in chain(*_symbols(files)) for key in search_keys(symbol)), *_use_keys(_uses(files))]
