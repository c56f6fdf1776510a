"""The code that a careful reader would open beside a diff: callers, enclosing code and the definitions in use."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from functools import cache, lru_cache
from itertools import chain, islice, zip_longest
from typing import NamedTuple, TypeVar

from reviewer.change.model import FileChange, Tree
from reviewer.plan.context import views
from reviewer.plan.context.callers import Caller, find_callers, search_keys
from reviewer.plan.context.definitions import Definitions, Lookup
from reviewer.plan.context.edits import Edits, EditSite, read_edits
from reviewer.plan.context.evidence import is_distinctive, is_import
from reviewer.plan.context.index import Index, Key
from reviewer.plan.context.languages import language_of
from reviewer.plan.context.names import used_names
from reviewer.plan.context.packing import Offer, Packer
from reviewer.plan.context.source import Outlines, SourceFile
from reviewer.plan.context.symbols import Impact, Symbol, changed_body, changed_signatures
from reviewer.plan.focus import is_test
from reviewer.plan.model import Chunk, Excerpt
from reviewer.redaction.secrets import is_secret_file

T = TypeVar("T")
_Places = list[tuple[str, EditSite]]

# Bytes for one excerpt before it gives way to a barer view.
CALLER_BYTES = 900
DEFINITION_BYTES = 1500
ENCLOSING_BYTES = 6000
# Limits for each chunk, on what ranks too low to be shown anyway.
MOST_USES = 40
MOST_LINES_READ_FOR_USES = 600
MOST_RETYPED = 20  # signatures that keep their parameters
MANY_PLACES = 40  # with more edits than this, their enclosing code leaves little room

_PROSE = (".md", ".mdx", ".rst", ".txt", ".adoc", ".po", ".pot", ".csv", ".svg", ".snap")


class _Wants(NamedTuple):
    """What a chunk calls for, as far as that is known before the repository is searched."""

    shown: Mapping[str, Set[int]]
    places: _Places
    signatures: list[Symbol]
    bodies: list[Symbol]
    lookups: list[Lookup]

    def search_keys(self) -> Iterator[Key]:
        for symbol in (*self.signatures, *self.bodies):
            yield from search_keys(symbol)
        for lookup in self.lookups:
            yield from lookup.search_keys


class Surroundings:
    def __init__(self, head: Tree, may_read: Callable[[str], bool], redact: Callable[[str], str]) -> None:
        self._head = head
        self._may_read = cache(may_read)
        self._redact = redact
        self._outlines: Outlines = {}
        self._changed_source = lru_cache(maxsize=1024)(self._read)
        self._wants = cache(self._read_wants)
        self._index = Index(head, self._may_read)
        self._definitions = Definitions(head, self._index, self._source)

    def prepare(self, chunks: Sequence[Chunk]) -> None:
        """Searches the repository once for all the chunks. It saves time and changes no result."""
        self._index.load(key for chunk in chunks for key in self._wants(chunk).search_keys())

    def of_chunk(self, chunk: Chunk, max_bytes: int) -> tuple[Excerpt, ...]:
        wants = self._wants(chunk)
        self._index.load(wants.search_keys())
        callers = self._callers(wants.signatures, wants.shown)
        # Those that look broken, and the best one for each other name whose parameters changed.
        urgent = [c for c in callers if not c.fits or (c.impact == Impact.PARAMETERS and not c.turn and not c.in_test)]
        further = sorted(set(callers).difference(urgent))
        in_code = [(path, place) for path, place in wants.places if language_of(path)]
        elsewhere = [(path, place) for path, place in wants.places if not language_of(path)]

        packer = Packer(max_bytes, wants.shown)
        packer.pack(self._caller_offers(urgent), CALLER_BYTES)
        packer.pack(self._caller_offers(c for c in further if not c.in_test), CALLER_BYTES, total=max_bytes // 4)
        # With many edits each gets less, so that the first few cannot take it all.
        share = min(max(3 * packer.room // (len(in_code) or 1), DEFINITION_BYTES), ENCLOSING_BYTES)
        packer.pack(self._enclosing_offers(in_code, wants.shown), share)
        packer.pack(self._enclosing_offers(elsewhere, wants.shown), DEFINITION_BYTES, total=max_bytes // 4)
        packer.pack(self._definition_offers(wants.lookups), DEFINITION_BYTES)
        packer.pack(self._small_type_offers(in_code, wants.shown), DEFINITION_BYTES)
        packer.pack(self._caller_offers(further), CALLER_BYTES)
        others = self._callers(wants.bodies, wants.shown)
        packer.pack(self._caller_offers(c for c in others if not (c.in_test and c.turn)), CALLER_BYTES)
        return packer.excerpts()

    def prepare_places(self, places: Iterable[tuple[str, int | None, int]]) -> None:
        """As `prepare`, for the arguments of many calls of `of_place`."""
        lookups = (lookup for place in places for lookup in self._around_place(*place)[1])
        self._index.load(key for lookup in lookups for key in lookup.search_keys)

    def of_place(self, path: str, line: int | None, max_bytes: int) -> tuple[Excerpt, ...]:
        """The code around one line, or the top of the file, and the definitions that it uses."""
        packer, lookups = self._around_place(path, line, max_bytes)
        self._index.load(key for lookup in lookups for key in lookup.search_keys)
        packer.pack(self._definition_offers(lookups), 2 * DEFINITION_BYTES)
        return packer.excerpts()

    def _around_place(self, path: str, line: int | None, max_bytes: int) -> tuple[Packer, list[Lookup]]:
        packer, source = Packer(max_bytes, {}), self._source(path)
        if source is None or not source.lines:
            return packer, []
        number = min(max(line or 1, 1), len(source.lines))
        offer = Offer(source, "around the finding", views.place_views(source, number if line else None))
        packer.pack([offer], max(max_bytes * 2 // 3, min(max_bytes, DEFINITION_BYTES)))
        if source.language is None:
            return packer, []
        numbers = [n for found in packer.excerpts() for n in range(found.start, found.start + len(found.lines))]
        nearest = sorted(numbers, key=lambda other: abs(other - number))
        groups = (nearest[:1], sorted(nearest[:7]), numbers)
        uses = [use for group in groups for use in used_names(list(map(source.line, group)), source.language)]
        return packer, self._definitions.look_up(source, list(dict.fromkeys(uses))[:MOST_USES])[: MOST_USES // 3]

    def _read(self, path: str) -> SourceFile | None:
        text = None if is_secret_file(path) else self._head.read(path)
        return None if text is None else SourceFile(path, text, self._redact, self._outlines)

    def _source(self, path: str) -> SourceFile | None:
        return self._changed_source(path) if self._may_read(path) else None

    def _read_wants(self, chunk: Chunk) -> _Wants:
        files = [self._read_edits(piece.file) for piece in chunk.pieces if not piece.file.path.endswith(_PROSE)]
        shown: dict[str, set[int]] = {}
        for edits in files:
            shown.setdefault(edits.file.path, set()).update(edits.shown)
        places = list(_in_turns(files, lambda edits: edits.places))
        crowded = len(places) > MANY_PLACES

        symbols = [symbol for _, symbol in _in_turns(files, self._signatures)]
        retyped = [symbol for symbol in symbols if symbol.impact == Impact.SIGNATURE]
        retyped.sort(key=lambda symbol: not is_distinctive(symbol.name))
        signatures = [symbol for symbol in symbols if symbol.impact < Impact.SIGNATURE] + retyped[:MOST_RETYPED]
        known = {(symbol.path, symbol.name) for symbol in signatures}
        bodies = [] if crowded else [s for s in self._bodies(places) if (s.path, s.name) not in known]

        most = MOST_USES // (4 if crowded else 1)
        parts = 4 * len(files) if crowded else len(files)
        lookups = _in_turns(files, lambda edits: self._lookups(edits, max(MOST_LINES_READ_FOR_USES // parts, 20)))
        named = [(edits.file.path, place) for edits, place in places]
        return _Wants(shown, named, signatures, bodies, [lookup for _, lookup in islice(lookups, most)])

    def _read_edits(self, file: FileChange) -> Edits:
        return read_edits(file, self._changed_source(file.path) if file.kind != "deleted" else None)

    def _source_of(self, edits: Edits) -> SourceFile | None:
        return self._changed_source(edits.file.path) if edits.in_tree else None

    def _signatures(self, edits: Edits) -> list[Symbol]:
        language = language_of(edits.file.path)
        return changed_signatures(edits, language, self._source_of(edits)) if language else []

    def _bodies(self, places: Iterable[tuple[Edits, EditSite]]) -> list[Symbol]:
        found = (
            changed_body(edits, place, source)
            for edits, place in places
            if not is_test(edits.file.path) and edits.file.kind != "added" and (source := self._source_of(edits))
        )
        return list(dict.fromkeys(filter(None, found)))

    def _lookups(self, edits: Edits, most_lines: int) -> list[Lookup]:
        source = self._source_of(edits)
        if source is None or source.language is None:
            return []
        added = (text for run in edits.runs for text in run.added if not is_import(text))
        uses = used_names(list(islice(added, most_lines)), source.language)
        return self._definitions.look_up(source, uses[: 2 * MOST_USES]) if uses else []

    def _callers(self, symbols: Iterable[Symbol], shown: Mapping[str, Set[int]]) -> list[Caller]:
        return sorted(caller for s in symbols for caller in find_callers(s, self._index, shown, self._source))

    def _caller_offers(self, callers: Iterable[Caller]) -> Iterator[Offer]:
        for caller in callers:
            if source := self._source(caller.path):
                yield views.caller_offer(source, caller.line, caller.why)

    def _partly_shown(self, places: _Places, shown: Mapping[str, Set[int]]) -> Iterator[tuple[SourceFile, EditSite]]:
        """Leaves out the places that need not even be parsed."""
        for path, place in places:
            source = self._changed_source(path)
            if source and not views.has_nothing_around(source, place.line, shown[path]):
                yield source, place

    def _enclosing_offers(self, places: _Places, shown: Mapping[str, Set[int]]) -> Iterator[Offer]:
        for source, place in self._partly_shown(places, shown):
            if choices := views.enclosing_views(source, place.line, around := place.around(source)):
                yield Offer(source, "encloses the change" if around else "near the change", choices)

    def _small_type_offers(self, places: _Places, shown: Mapping[str, Set[int]]) -> Iterator[Offer]:
        for source, place in self._partly_shown(places, shown):
            if choices := views.small_type_views(place.around(source)):
                yield Offer(source, "encloses the change", choices)

    def _definition_offers(self, lookups: Iterable[Lookup]) -> Iterator[Offer]:
        for match in chain.from_iterable(map(self._definitions.find, lookups)):
            source = self._source(match.path)
            if source and (offer := views.definition_offer(source, match.line)):
                yield offer


def _in_turns(files: Sequence[Edits], items: Callable[[Edits], Sequence[T]]) -> Iterator[tuple[Edits, T]]:
    """One item of each file, then the next of each. Tests wait until product code is through."""
    for tests in (False, True):
        rows = [[(edits, item) for item in items(edits)] for edits in files if is_test(edits.file.path) == tests]
        yield from filter(None, chain.from_iterable(zip_longest(*rows)))
