"""The code that a careful reader would open beside a diff: the whole of each changed function, then the users of
changed names, then the definitions that the added lines use."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence, Set
from functools import cache, lru_cache, partial
from itertools import chain, zip_longest
from typing import NamedTuple, TypeVar

from reviewer.change.model import FileChange, Tree
from reviewer.plan.context import offers
from reviewer.plan.context.definitions import Definitions
from reviewer.plan.context.edits import EditedFile, read_edits
from reviewer.plan.context.languages import LONGEST_LINE, language_of
from reviewer.plan.context.outline import Definition
from reviewer.plan.context.packing import Offer, Packer, Span
from reviewer.plan.context.source import SourceFile
from reviewer.plan.context.symbols import Impact, Symbol, changed_symbols
from reviewer.plan.context.users import Users
from reviewer.plan.focus import is_test
from reviewer.plan.model import Chunk, Excerpt
from reviewer.redaction.files import is_secret_file

T = TypeVar("T")

MANY_EDITS = 40  # with more, only their functions and the users that the change may break are shown
MOST_ADDED_LINES = 200  # of a file, to be read for the names that they use
_PROSE = (".md", ".mdx", ".rst", ".txt", ".adoc", ".po", ".pot", ".csv", ".svg", ".snap")


class _ChunkEdits(NamedTuple):
    files: list[EditedFile]
    symbols: list[Symbol]


class Surroundings:
    def __init__(
        self, head: Tree, may_read: Callable[[str], bool], redact: Callable[[str], str], changed: Collection[str] = ()
    ) -> None:
        """`changed` has the paths of the whole change."""
        self._head = head
        self._may_read = cache(may_read)
        self._redact = redact
        self._changed = frozenset(changed)
        self._cached = lru_cache(maxsize=2048)(self._read)
        self._redacted = lru_cache(maxsize=256)(self._redact_whole)
        self._edits = cache(self._read_edits)
        self._users = Users(head, self._may_read, self._source)
        self._definitions = Definitions(head, self._source)

    def prepare(self, chunks: Sequence[Chunk]) -> None:
        """Searches the repository once for all the chunks. It saves time and changes no result."""
        self._users.search(symbol for chunk in chunks for symbol in self._edits(chunk).symbols)

    def of_chunk(self, chunk: Chunk, max_bytes: int) -> tuple[Excerpt, ...]:
        files, symbols = self._edits(chunk)
        shown: dict[str, set[int]] = {}
        for file in files:
            shown.setdefault(file.change.path, set()).update(*file.shown)
        self._users.search(symbols)
        users = sorted(user for symbol in symbols for user in self._users.of(symbol, shown))
        breaking = [user for user in users if user.impact != Impact.MEANING and not user.in_test]

        # A push that moves the lines of a changed file should not change the prompts of other chunks.
        packer = Packer(max_bytes, shown, partial(self._cut, self._changed.difference(chunk.paths)))
        lines = partial(_in_turns, files, _edited_lines)
        packer.pack(_functions(lines(), packer.taken), leave=max_bytes // 8 if breaking else 0)
        packer.pack(
            offers.user(source, user.line, user.why)
            for user in (*breaking, *users)
            if (source := self._source(user.path))
        )
        if not _is_crowded(files):
            packer.pack(offers.definition(*found) for found in _in_turns(files, self._used_definitions))
            packer.pack(filter(None, (offers.small_type(*place) for place in lines())))
            packer.pack(offers.window(*place) for place in lines() if _wants_window(*place))
        return packer.excerpts()

    def of_place(self, path: str, line: int | None, max_bytes: int) -> tuple[Excerpt, ...]:
        """The code around one line, or the top of the file, and the definitions that it uses."""
        packer, source = Packer(max_bytes, {}, partial(self._cut, frozenset())), self._source(path)
        if source is None or not source.lines:
            return ()
        number = min(max(line or 1, 1), len(source.lines))
        around = offers.function(source, number) or offers.window(source, number)
        views = around.views if line else [[(1, end)] for end in (200, 80, 25)]
        views = [*([*view, (number - 3, number + 3)] for view in [*views, []]), [(number, number)]]
        packer.pack([Offer(source, "around the finding", views)])
        nearest = sorted(packer.taken.get(path, ()), key=lambda other: (abs(other - number), other))
        packer.pack(
            offers.definition(*found) for found in self._definitions.used_in(source, nearest[:MOST_ADDED_LINES])
        )
        return packer.excerpts()

    def _read(self, path: str) -> SourceFile | None:
        text = self._head.read(path)
        return None if text is None else SourceFile(path, text)

    def _source(self, path: str) -> SourceFile | None:
        return self._cached(path) if self._may_read(path) else None

    def _after(self, file: FileChange) -> SourceFile | None:
        """A file that is reviewed may be shown wherever it is, unless it holds or held secrets."""
        is_secret = is_secret_file(file.path) or is_secret_file(file.old_path or "")
        return None if is_secret or file.kind == "deleted" else self._cached(file.path)

    def _read_edits(self, chunk: Chunk) -> _ChunkEdits:
        changes = [piece.file for piece in chunk.pieces if not piece.file.path.endswith(_PROSE)]
        files = [read_edits(file, self._after(file)) for file in changes]
        is_crowded = _is_crowded(files)
        symbols = [
            symbol
            for file in files
            if language_of(file.change.path) and not (is_crowded and is_test(file.change.path))
            for symbol in changed_symbols(file)
            if language_of(symbol.path)
            and (symbol.impact != Impact.MEANING or not (is_crowded or is_test(symbol.path)))
        ]
        return _ChunkEdits(files, symbols)

    def _used_definitions(self, file: EditedFile) -> Iterable[tuple[SourceFile, Definition]]:
        added = [number for edit in file.edits for number in range(edit.start, edit.start + len(edit.added))]
        return self._definitions.used_in(file.source, added[:MOST_ADDED_LINES]) if file.source else ()

    def _redact_whole(self, source: SourceFile) -> SourceFile:
        """A part of a key that spans lines is not known for what it is."""
        text = self._redact(source.text)
        return source if text == source.text else SourceFile(source.path, text)

    def _cut(self, unnumbered: Set[str], source: SourceFile, span: Span, why: str) -> Excerpt:
        redacted = self._redacted(source)
        lines = redacted.lines[span[0] - 1 : span[1]]
        clipped = tuple(line if len(line) <= LONGEST_LINE else f"{line[:LONGEST_LINE]} [line cut]" for line in lines)
        if redacted is not source:  # a reason holds names from the file
            why = self._redact(why)
        return Excerpt(source.path, span[0], clipped, why, numbered=source.path not in unnumbered)


def _edited_lines(file: EditedFile) -> Iterator[tuple[SourceFile, int]]:
    if (source := file.source) and sum(map(len, file.shown)) < len(source.lines):
        yield from ((source, line) for edit in file.edits for line in edit.lines_in(source))


def _is_crowded(files: Iterable[EditedFile]) -> bool:
    return sum(len(file.edits) for file in files) > MANY_EDITS


def _functions(lines: Iterable[tuple[SourceFile, int]], taken: Mapping[str, set[int]]) -> Iterator[Offer]:
    """Leaves out, without parsing, the definitions that are shown whole."""
    for source, line in lines:
        holder = source.definition_at(line)
        # With the line above, which may be a decorator.
        is_shown = holder and taken[source.path].issuperset(range(max(holder.line - 1, 1), holder.end + 1))
        if not is_shown and (offer := offers.function(source, line)):
            yield offer


def _wants_window(source: SourceFile, line: int) -> bool:
    """Not where its function or type was offered, nor for an import or a comment between definitions."""
    if source.language is None:
        return True
    text = source.line(line).strip()[:LONGEST_LINE]
    if not source.language.code(text) or any(text in statement for statement in source.imports):
        return False
    return not (offers.function(source, line) or offers.small_type(source, line))


def _in_turns(files: Sequence[EditedFile], items: Callable[[EditedFile], Iterable[T]]) -> Iterator[T]:
    """One item of each file, then the next of each. Tests wait until product code is through."""
    for tests in (False, True):
        rows = [items(file) for file in files if is_test(file.change.path) == tests]
        yield from filter(None, chain.from_iterable(zip_longest(*rows)))
