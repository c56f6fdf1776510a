"""Unified diffs to values. What cannot be read in full is refused, never read in part."""

import heapq
import re
from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

from reviewer.change import limits
from reviewer.change.encoding import as_utf8, decode_path, encode_path
from reviewer.change.model import FileChange
from reviewer.change.scanner import Scanner
from reviewer.change.sections import DiffSection, read_section
from reviewer.change.series import combine
from reviewer.change.stray import MAKE_AGAIN, StrayLine, account_for
from reviewer.errors import InputError

_COLOUR = re.compile(rb"\x1b\[[0-9;]*+[mK]")
_HTML = re.compile(rb"\s*+<(?:!doctype|html|head|body|\?xml|!--|div|pre)", re.IGNORECASE)
_MESSAGE_START = re.compile(rb"(?:From|commit) [0-9a-f]{7}|From: |Subject: |Description: |# HG changeset")
_MAIL_START = re.compile(rb"From [0-9a-f]{40}")
_MIME_END = re.compile(rb"-{14}\d[\w. ()-]*--")
_PROSE_DASH = re.compile(rb"- \S|---+$")  # a list item or a rule
_MAX_OTHER_LINES = 200_000
_MAX_PATCHES_PER_FILE = 10  # on average, in a series of the largest size
_HUNK_START = re.compile(rb"\s*+@@+ -\d")
# What diff, Mercurial, Subversion, CVS, Bazaar and Perforce write above a file's `---` line.
_HEADER = re.compile(
    rb"(?P<command>diff -)|(?P<name>Index: |=== \w+ \w+ '|==== //)"
    rb"|(?P<more>={10}|index |RCS file: |retrieving revision )"
)
_NOT_SHOWN = "a file's header is not followed by its diff", MAKE_AGAIN
# For the commonest ways to tell of a change without showing it, there is better advice than the general rule's.
_UNSHOWN = (
    (re.compile(rb"Only in .*: "), "Make the diff with `diff -ruN`."),
    (re.compile(rb"(?:Files|Symbolic links) .* differ$|File .* while file |Cannot display: "), "Use `git diff`."),
    (re.compile(rb"Submodule .* [0-9a-f]{7,64}\.\.\.?[0-9a-f]{7}"), "Make the diff with `--submodule=short`."),
    (re.compile(rb"\* Unmerged path "), "Finish the merge first."),
    (re.compile(rb"\*\*\* .*\t|\d+(?:,\d+)?[acd]\d+(?:,\d+)?$"), "Make the diff with `diff -u`."),
)


class Patch(NamedTuple):
    steps: list[FileChange]  # its sections in order; a series of patches can have several for one path
    stray_lines: list[str]


def parse_diff(data: bytes) -> tuple[FileChange, ...]:
    """One FileChange for each path."""
    return combine(parse_patch(data).steps)


def parse_patch(data: bytes) -> Patch:
    limits.check_input_size(len(data))
    data = _as_git_wrote_it(data)
    if not data or data.isspace():
        return Patch([], [])
    if _HTML.match(data):
        raise InputError("This is a web page, not a diff. Download the raw diff, and check that you are signed in.")
    sections, stray = _read_sections(data)
    if not sections:
        raise InputError(
            "This is not a unified diff: it names no changed file. Make one with `git diff` or `diff -u`, in UTF-8."
        )
    return Patch(_keep_apart(sections), account_for(stray, sections))


def _as_git_wrote_it(data: bytes) -> bytes:
    try:
        data = as_utf8(data)
    except UnicodeError:
        raise InputError("The diff is UTF-16 that is cut off or damaged. Use `git diff --output=FILE`.") from None
    if data.startswith(b"\x1b[") or b"\n\x1b[" in data:  # a file's own escape codes would come after a sign
        data = _COLOUR.sub(b"", data)
    return data if b"\n" in data else data.replace(b"\r", b"\n")


def _read_sections(data: bytes) -> tuple[list[DiffSection], list[StrayLine]]:
    scanner, kept = Scanner(data), _Sections()
    stray: list[StrayLine] = []
    in_message = False  # a commit's message, where any text may stand
    unfinished = False  # whether the diff is cut off if it ends here
    announced: dict[str | None, bytes] = {}  # by kind, the headers that wait for their file's diff
    while not scanner.at_end:
        start = scanner.offset
        if section := read_section(scanner):
            name = encode_path(section.file.path).rpartition(b"/")[2]
            if any(name not in line and b"\\" not in line for kind, line in announced.items() if kind != "more"):
                raise scanner.error(*_NOT_SHOWN)
            kept.add(section, scanner.offset - start)
            in_message, announced = False, {}
            unfinished = not (section.file.hunks or section.file.binary or data.endswith(b"\n"))
            continue
        if len(stray) >= _MAX_OTHER_LINES:
            raise scanner.error(f"more than {_MAX_OTHER_LINES:,} lines so far are not part of any file's diff")
        header = _HEADER.match(scanner.line)
        if _at_signature(scanner, in_message):
            in_message = unfinished = False
        else:
            in_message = in_message or _MESSAGE_START.match(scanner.line) is not None
            unfinished = unfinished or _MAIL_START.match(scanner.line) is not None
            _refuse_stray_hunk(scanner, in_message)
            if not in_message:
                _refuse_stray_change(scanner, is_preamble=not kept.sections)
            if announced and (not header or header.lastgroup in announced.keys() - {"more"}):
                raise scanner.error(*_NOT_SHOWN)
            if header and (announced or header.lastgroup != "more"):
                announced[header.lastgroup] = scanner.line
            else:
                stray.append(StrayLine(scanner.line_number(), scanner.line, in_message))
        scanner.advance()
    if announced:
        raise scanner.error(*_NOT_SHOWN)
    if kept.sections and unfinished:
        raise scanner.cut_off("in its last patch")
    return kept.sections, stray


class _Sections:
    """Past the limit the largest lose their hunks, which is an error only if those files are to be reviewed."""

    def __init__(self) -> None:
        self.sections: list[DiffSection] = []
        self._paths: set[str] = set()
        self._largest: list[tuple[int, int]] = []
        self._size = 0

    def add(self, section: DiffSection, size: int) -> None:
        heapq.heappush(self._largest, (-size, len(self.sections)))
        self.sections.append(section)
        self._paths.add(section.file.path)
        limits.check_file_count(max(len(self._paths), len(self.sections) // _MAX_PATCHES_PER_FILE))
        self._size += size
        while self._size > limits.MAX_DIFF_BYTES:
            negative_size, index = heapq.heappop(self._largest)
            self._size += negative_size
            file, names = self.sections[index]
            self.sections[index] = DiffSection(replace(file, hunks=(), oversized=True), names)


def _at_signature(scanner: Scanner, in_message: bool) -> bool:
    if scanner.line == b"-- " or (scanner.line == b"--" and not in_message):
        return not scanner.next_starts_with(b"+", b"-", b" ", b"@@", b"diff ", b"\\")
    return _MIME_END.fullmatch(scanner.line) is not None


def _refuse_stray_hunk(scanner: Scanner, in_message: bool) -> None:
    if scanner.line.startswith((b"diff --cc ", b"diff --combined ", b"@@@ -")):
        raise scanner.error(
            "this is the combined diff of a merge", "Compare with one parent: `git diff COMMIT^ COMMIT`."
        )
    if scanner.line.startswith(b"@@ -") or (not in_message and _HUNK_START.match(scanner.line)):
        raise scanner.error("a hunk belongs to no file")


def _refuse_stray_change(scanner: Scanner, is_preamble: bool) -> None:
    line = scanner.line
    for pattern, fix in _UNSHOWN:
        if pattern.match(line):
            raise scanner.error("a change is not shown in the unified format", fix)
    if line.startswith((b"+", b"-")) and not (is_preamble and _PROSE_DASH.match(line)):
        raise scanner.error("a changed line stands outside every hunk, so the diff is cut off or was edited")
    if line and not is_preamble and (line.startswith(b"@") or b"diff --git ".startswith(line)):
        raise scanner.cut_off("in a header")


def _keep_apart(sections: list[DiffSection]) -> list[FileChange]:
    """Where taking off the first directory would make one name of two, it stays on."""
    spellings: dict[str, set[bytes]] = defaultdict(set)
    for file, names in sections:
        spellings[file.path].update(names[1:])
    return [
        replace(file, path=decode_path(names[1])) if names and len(spellings[file.path]) > 1 else file
        for file, names in sections
    ]
