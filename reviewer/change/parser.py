"""Unified diffs to values. What cannot be read in full is refused, never read in part."""

import re
from collections import defaultdict
from dataclasses import replace

from reviewer.change.encoding import as_utf8, decode_path
from reviewer.change.limits import check_diff_size, check_file_count
from reviewer.change.model import FileChange
from reviewer.change.scanner import Scanner
from reviewer.change.sections import DiffSection, read_section
from reviewer.change.series import combine
from reviewer.errors import InputError

_COLOUR = re.compile(rb"\x1b\[[0-9;]*+[mK]")
_HTML = re.compile(rb"\s*+<(?:!doctype|html|head|body|\?xml|!--|div|pre)", re.IGNORECASE)
_MESSAGE_START = re.compile(rb"(?:From|commit) [0-9a-f]{7}|From: |Subject: |# HG changeset")
_MAIL_START = re.compile(rb"From [0-9a-f]{40}")
_MIME_END = re.compile(rb"-{14}\d[\w. ()-]*--")
_PROSE_DASH = re.compile(rb"- \S|---+$")  # a list item or a rule
_MAX_OTHER_LINES = 200_000
_MAX_PATCHES_PER_FILE = 10  # on average, in a series of the largest size
_HUNK_START = re.compile(rb"\s*+@@+ -\d")
# Lines by which a tool says that a file changed without showing how.
_UNSHOWN = (
    (re.compile(rb"Only in .*: "), "Make the diff with `diff -ruN`."),
    (re.compile(rb"(?:Files|Symbolic links) .* differ$|File .* while file |Cannot display: "), "Use `git diff`."),
    (re.compile(rb"Submodule .* [0-9a-f]{7,64}\.\.\.?[0-9a-f]{7}"), "Make the diff with `--submodule=short`."),
    (re.compile(rb"\* Unmerged path "), "Finish the merge first."),
    (re.compile(rb"\*\*\* .*\t|\d+(?:,\d+)?[acd]\d+(?:,\d+)?$"), "Make the diff with `diff -u`."),
)


def parse_diff(data: bytes) -> tuple[FileChange, ...]:
    """One FileChange for each path."""
    return combine(parse_steps(data))


def parse_steps(data: bytes) -> list[FileChange]:
    """The diff's sections in order. A series of patches can have several for one path."""
    check_diff_size(len(data))
    data = _as_git_wrote_it(data)
    if not data or data.isspace():
        return []
    if _HTML.match(data):
        raise InputError("This is a web page, not a diff. Download the raw diff, and check that you are signed in.")
    sections = _read_sections(data)
    if not sections:
        raise InputError(
            "This is not a unified diff: it names no changed file. Make one with `git diff` or `diff -u`, in UTF-8."
        )
    return _keep_apart(sections)


def _as_git_wrote_it(data: bytes) -> bytes:
    try:
        data = as_utf8(data)
    except UnicodeError:
        raise InputError("The diff is UTF-16 that is cut off or damaged. Use `git diff --output=FILE`.") from None
    if data.startswith(b"\x1b[") or b"\n\x1b[" in data:  # a file's own escape codes would come after a sign
        data = _COLOUR.sub(b"", data)
    return data if b"\n" in data else data.replace(b"\r", b"\n")


def _read_sections(data: bytes) -> list[DiffSection]:
    scanner = Scanner(data)
    sections: list[DiffSection] = []
    paths: set[str] = set()
    in_message = False  # a commit's message, where any text may stand
    unfinished = False  # whether the diff is cut off if it ends here
    passed_over = 0
    while not scanner.at_end:
        if section := read_section(scanner):
            sections.append(section)
            paths.add(section.file.path)
            check_file_count(max(len(paths), len(sections) // _MAX_PATCHES_PER_FILE))
            in_message = False
            unfinished = not (section.file.hunks or section.file.binary or data.endswith(b"\n"))
            continue
        passed_over += 1
        if passed_over > _MAX_OTHER_LINES:
            raise scanner.error(f"more than {_MAX_OTHER_LINES:,} lines so far are not part of any file's diff")
        if _at_signature(scanner, in_message):
            in_message = unfinished = False
        else:
            in_message = in_message or _MESSAGE_START.match(scanner.line) is not None
            unfinished = unfinished or _MAIL_START.match(scanner.line) is not None
            _refuse_stray_hunk(scanner, in_message)
            if not in_message:
                _refuse_stray_change(scanner, is_preamble=not sections)
        scanner.advance()
    if sections and unfinished:
        raise scanner.cut_off("in its last patch")
    return sections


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
    spellings = defaultdict(set)
    for section in sections:
        if section.full_name:
            spellings[section.file.path].add(section.full_name)
    return [
        replace(file, path=decode_path(full_name)) if full_name and len(spellings[file.path]) > 1 else file
        for file, full_name in sections
    ]
