"""YAML as values that remember their lines.

Scalars stay text and the models convert them, so YAML's guesses (`no` is false, `010` is 8, `4.10` is 4.1) never
apply. Building from the parser's events lets the limits stop a file before it has used time or memory.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import yaml

from reviewer.config.section import Key
from reviewer.config.source import MAX_BYTES, ConfigFile
from reviewer.config.typography import disguised_character

MAX_DEPTH = 20
MAX_VALUES = 20_000

_UNNAMED = ConfigFile("")
_NULLS = ("", "~", "null", "Null", "NULL")
_QUOTE_IT = 'put a value that starts with *, ! or @ in quotes, as in "*.snap"'


class DocumentError(Exception):
    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


@dataclass(frozen=True, slots=True)
class Node:
    value: "str | list[Node] | dict[str, Node] | None"
    line: int  # in a mapping, the line of its key
    file: ConfigFile

    def plain(self) -> object:
        if isinstance(self.value, list):
            return [item.plain() for item in self.value]
        if isinstance(self.value, dict):
            return {key: item.plain() for key, item in self.value.items()}
        return self.value

    def line_of(self, key: Key) -> int:
        return self.at(key).line

    def at(self, key: Key) -> "Node":
        """A setting, or the nearest thing around it that the file has."""
        if key and isinstance(self.value, dict) and key[0] in self.value:
            return self.value[str(key[0])].at(key[1:])
        if key and isinstance(self.value, list) and isinstance(key[0], int):
            return self.value[key[0]].at(key[1:])
        return self

    def walk(self, key: Key = ()) -> Iterator[tuple[Key, "Node"]]:
        yield key, self
        for step, child in self._children():
            yield from child.walk((*key, step))

    def _children(self) -> Iterable[tuple[str | int, "Node"]]:
        if isinstance(self.value, dict):
            return self.value.items()
        return enumerate(self.value) if isinstance(self.value, list) else ()


def read_document(text: str, file: ConfigFile = _UNNAMED) -> Node:
    if len(text.encode(errors="replace")) > MAX_BYTES:
        raise DocumentError(1, "the file is larger than 1 MB, the limit for a config")
    if control := yaml.reader.Reader.NON_PRINTABLE.search(text):
        line = text.count("\n", 0, control.start()) + 1
        raise DocumentError(line, f"remove the control character U+{ord(control[0]):04X}")
    try:
        return _Builder(yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)), file).document()
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, text) from None


def _syntax_error(error: yaml.MarkedYAMLError, text: str) -> DocumentError:
    """PyYAML's own message shows the line, which may hold a key."""
    lines = text.split("\n")
    # Where the token or the bracket opened. The start of a block, by contrast, can be far above the slip.
    opened, found = error.context_mark, error.problem_mark
    is_inside = isinstance(error, yaml.scanner.ScannerError) or _character(lines, opened) in ("[", "{")
    mark = opened if opened and is_inside and _character(lines, found) != "\t" else found
    index = min(mark.line if mark else 0, len(lines) - 1)
    if re.match(r" *\t", lines[index]):
        advice = "indent with spaces, not tabs"
    elif lines[index].startswith("```"):
        advice = "remove the ``` lines"
    elif "\xa0" in text:
        advice = "the file has no-break spaces (U+00A0), as text from a web page does; make them plain spaces"
    elif character := disguised_character("".join(lines[max(index - 1, 0) : index + 1])):
        advice = f"check the quotes and brackets, and retype the typographic or invisible character {character}"
    elif found and _character(lines, found) == "[":
        advice = 'put a value with brackets in quotes, as in "dependabot[bot]"'
    elif _character(lines, mark) in tuple("*!@%`"):
        advice = _QUOTE_IT
    else:
        advice = "check the indentation, quotes and brackets"
    return DocumentError(index + 1, f"not valid YAML ({error.problem}); {advice}")


def _character(lines: list[str], mark: yaml.Mark | None) -> str:
    return lines[mark.line][mark.column : mark.column + 1] if mark and mark.line < len(lines) else ""


class _Builder:
    def __init__(self, events: Iterator[yaml.Event], file: ConfigFile) -> None:
        self._file = file
        self._events = events
        self._anchors: dict[str, Node] = {}
        self._values = 0
        self._characters = 0

    def document(self) -> Node:
        roots = [self._node(event, 0) for event in self._events if isinstance(event, yaml.NodeEvent)]
        filled = [root for root in roots if root.value is not None]
        if len(filled) > 1:
            raise DocumentError(filled[1].line, "a second YAML document starts here; remove the --- above it")
        return filled[0] if filled else Node({}, 1, self._file)

    def _node(self, event: yaml.Event, depth: int) -> Node:
        assert isinstance(event, yaml.NodeEvent)
        line = event.start_mark.line + 1 if event.start_mark else 1
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise DocumentError(line, f"this alias has no anchor before it; {_QUOTE_IT}")
            self._count_copy(self._anchors[event.anchor], depth, line)
            return replace(self._anchors[event.anchor], line=line)
        if getattr(event, "tag", None):
            raise DocumentError(line, f"YAML reads this as a tag; {_QUOTE_IT}")
        self._count(getattr(event, "value", ""), depth, line)
        if isinstance(event, yaml.ScalarEvent):
            node = Node(None if not event.style and event.value in _NULLS else event.value, line, self._file)
        elif isinstance(event, yaml.SequenceStartEvent):
            node = Node(list(self._children(depth)), line, self._file)
        else:
            node = Node(self._mapping(depth), line, self._file)
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _children(self, depth: int) -> Iterator[Node]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield self._node(event, depth + 1)

    def _mapping(self, depth: int) -> dict[str, Node]:
        entries: dict[str, Node] = {}
        children = self._children(depth)
        for key in children:
            if not isinstance(key.value, str):
                raise DocumentError(key.line, "a key must be a word; ${{ }} and other templates are not filled in here")
            if key.value in entries:
                first = entries[key.value].line
                raise DocumentError(key.line, f"the key {key.value[:40]!r} is already on line {first}; keep one")
            entries[key.value] = replace(next(children), line=key.line)
        if merge := entries.pop("<<", None):
            for source in merge.value if isinstance(merge.value, list) else [merge]:
                if not isinstance(source.value, dict):
                    raise DocumentError(merge.line, "<< takes an alias of a mapping")
                entries = source.value | entries
        return entries

    def _count_copy(self, node: Node, depth: int, line: int) -> None:
        self._count(node.value if isinstance(node.value, str) else "", depth, line)
        if isinstance(node.value, list | dict):
            for child in node.value.values() if isinstance(node.value, dict) else node.value:
                self._count_copy(child, depth + 1, line)

    def _count(self, text: str, depth: int, line: int) -> None:
        self._values += 1
        self._characters += len(text)
        if depth > MAX_DEPTH:
            raise DocumentError(line, f"nested more than {MAX_DEPTH} levels deep, the limit for a config")
        if self._values > MAX_VALUES or self._characters > MAX_BYTES:
            raise DocumentError(
                line, f"more than {MAX_VALUES:,} values or 1 MB, aliases counted: the limit for a config"
            )
