"""The lines of a patch that belong to no file's diff.

Tools tell of a change that they do not show in their own words, and in the user's language. So no words are looked
for: a line that names a file which the patch lacks is refused, and any other is reported.
"""

import posixpath
import re
import unicodedata
from collections.abc import Collection, Sequence
from typing import NamedTuple

from reviewer.change.encoding import decode, decode_path
from reviewer.change.scanner import line_error
from reviewer.change.sections import DiffSection

MAKE_AGAIN = "Make the patch with `git diff` or `LC_ALL=C diff -ruN`."

# What git writes around its patches, and the fences of one that was pasted.
_FRAME = re.compile(
    r"""\s*+(?: `{3}\w* | -{3,} | \d+\.\d+[\w. ()-]* | (?:base-commit|prerequisite-patch-id):.* | [0-9a-f]{7,}(?:\ .*)?
              | \d+\ files?\ changed.* | \$\ (?:git|diff)\ .* )?\s*+""",
    re.VERBOSE,
)
_SUMMARY = re.compile(  # --stat, --compact-summary, --summary, --numstat and --raw
    r" (\S.*?)(?: \((?:new|gone|mode)[ +xl-]*\))? +\| +(?:\d|Bin).*"
    r"| (?:create mode|delete mode|mode change \d+ =>) \d+ (.+)| \w+ (.+) \(\d+%\)"
    r"|(?:[\d-]+\t[\d-]+|:\d{6} .*)\t(.+)"
)
_NO_FILE = re.compile(r"\b\w++://\S++|(?<!\S)[^\s@]*+@\S++|\b(?:e\.g|i\.e|and/or)\b|\b\d++(?:/\d++)++")
_FILE_NAME = re.compile(r"(?<![\w.-])(?:[\w.-]*+(?:/[\w.-]++)++|[\w.-]*\.[A-Za-z]\w*+|[A-Z][a-z]+file\b)")
_WORD = re.compile(r"\w+(?:[.-]\w+)*", re.ASCII)
_LONGEST_LINE = 500


class StrayLine(NamedTuple):
    number: int
    data: bytes
    in_message: bool


def account_for(lines: Sequence[StrayLine], sections: Sequence[DiffSection]) -> list[str]:
    """The lines to report. Raises InputError for one that tells of a file which the patch does not show."""
    if not lines:
        return []
    paths = {path for file, _ in sections for path in (file.path, file.old_path) if path}
    names = {posixpath.basename(path) for path in paths}
    # The folders that `diff -r` compared. It names one, and then what only that one holds.
    folders = {decode_path(name).partition("/")[0] for section in sections for name in section.names if b"/" in name}
    reported = []
    for line in lines:
        text = unicodedata.normalize("NFKC", decode(line.data)[:_LONGEST_LINE])
        summary, text = _SUMMARY.fullmatch(text), _NO_FILE.sub(" ", text)
        if summary:
            name = re.split(r"/| => ", summary[summary.lastindex or 0])[-1].rstrip("} ")
            if name in names or name.endswith('"') or name.startswith("..."):  # git quoted or shortened it
                continue
            tells_of_file = not line.in_message
        elif _FRAME.fullmatch(text):
            continue
        elif _is_only_in(text, folders if line.in_message else {"a", "b"}):
            tells_of_file = True
        elif line.in_message:
            continue
        else:
            mentioned = {name.rstrip(".") for name in _FILE_NAME.findall(text)}
            tells_of_file = bool(mentioned - paths - names or (folders - {"a"}).intersection(_WORD.findall(text)))
        if tells_of_file:
            fix = f"{MAKE_AGAIN} If the line is a remark of yours, remove it."
            raise line_error(line.number, "it tells of a file whose change the patch does not show", fix)
        reported.append(f"line {line.number}: {decode(line.data).strip()}")
    return reported


def _is_only_in(text: str, folders: Collection[str]) -> bool:
    """Where prose is likely, a folder counts only in the shape of `Only in b: name`."""
    place, _, name = text.rpartition(":")
    words = _WORD.findall(place)
    return bool(name.strip()) and not set(words if len(name.split()) == 1 else words[-1:]).isdisjoint(folders)
