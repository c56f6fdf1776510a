"""A Jupyter notebook's diff with its cells as plain code and without its plots.

It is rewritten line by line. So findings have the file's real line numbers, a patch alone is enough, and all that is
text or may be a program stays in sight: outputs, scripts in them, and metadata.
"""

import json
import re
from collections.abc import Iterable, Iterator

from reviewer.change.model import FileChange, Hunk, Line, Snapshot, Tree
from reviewer.plan.embedded import LEFT_OUT, base64_note, note, svg_note, without_data_uris

NOTE = "a notebook: its JSON strings are shown decoded"

_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_TEXT = rf"(?:{_STRING}|\[\s*+(?:{_STRING}\s*+,?\s*+)*+\])"  # whole, or as a list of lines
# No string holds an unescaped quote or a line break, so none of these can match inside a cell's code.
_VALUE = re.compile(rf'("(?!source"|input")[\w./+-]++"[ \t]*+:[ \t]*+)({_TEXT})')
_NUMBERS = re.compile(r'("[ \t]*+:[ \t]*+)(\[\s*+(?:[-+.\deE]++,\r?\n\s*+){50,}+[-+.\deE]++\s*+\])')
_SOURCE = re.compile(rf'("source"\s*+:)\s*+({_TEXT})')
_LIST_ITEM = re.compile(rf"\s*+({_STRING})(,?)\s*+")
_LINE_BREAK = re.compile(r"\r\n?|\n")
_UNKNOWN_LINE = "?"


def is_notebook(path: str) -> bool:
    return path.lower().endswith(".ipynb")


def without_plots(text: str) -> str:
    """Keeps the line count: the further lines of a plot are left empty."""

    def replaced(match: re.Match[str], short: str | None) -> str:
        return match[1] + short + "\n" * match[2].count("\n") if short else match[0]

    def value(match: re.Match[str]) -> str:
        content = _parse(match[2]) or ""
        return replaced(match, svg_note(content) or base64_note(content, any_data=True))

    text = _NUMBERS.sub(lambda match: replaced(match, note("list of numbers", match[2].encode())), text)
    return without_data_uris(_VALUE.sub(value, text))


def readable_hunks(file: FileChange, snapshot: Snapshot) -> tuple[Hunk, ...]:
    lines = list(file.lines())
    old = _side(snapshot.before, file.old_path or file.path, {x.old: x.text for x in lines if x.sign != "+"})
    new = _side(snapshot.head, file.path, {x.new: x.text for x in lines if x.sign != "-"})
    shown: list[Line] = []
    last = dict.fromkeys("+- ", "")
    for line in lines:
        side, number = (old, line.old) if line.sign == "-" else (new, line.new)
        text = side.get((number, line.text), line.text)
        if line.text.strip() and not text:  # inside a plot
            if line.sign == " " or LEFT_OUT in last[line.sign]:
                continue
            text = f"[part of a plot{LEFT_OUT}]"
        last[line.sign] = text
        shown += (line._replace(text=part) for part in _decoded(text))
    return tuple(_as_hunks(shown))


def _side(tree: Tree | None, path: str, in_diff: dict[int, str]) -> dict[tuple[int, str], str]:
    """Each line's replacement, by its number and text. The whole file tells which lines are the middle of a plot."""
    whole = tree.read(path) if tree and in_diff else None
    known = dict(enumerate(whole.split("\n"), 1) if whole else ()) | in_diff
    rows: list[tuple[int, str]] = []
    for number in sorted(known):
        if number - 1 not in known:
            rows.append((0, _UNKNOWN_LINE))  # so that no plot seems to reach across a gap
        rows.append((number, known[number]))
    return dict(zip(rows, without_plots("\n".join(text for _, text in rows)).split("\n"), strict=bool(rows)))


def _decoded(line: str) -> list[str]:
    if (item := _LIST_ITEM.fullmatch(line)) and (text := _parse(item[1])) is not None:
        # Jupyter joins an item that ends no line to the next, so it must not look like a line of its own.
        return _LINE_BREAK.split(text.removesuffix("\n")) if text.endswith("\n") or not item[2] else [line]

    def unfolded(match: re.Match[str]) -> str:
        code = _parse(match[2])
        return "\n".join((match[1], *_LINE_BREAK.split(code.removesuffix("\n")), "")) if code else match[0]

    return _SOURCE.sub(unfolded, line).removesuffix("\n").split("\n")


def _parse(literal: str) -> str | None:
    try:
        return "".join(json.loads(literal)).encode(errors="backslashreplace").decode()
    except ValueError:
        return None


def _as_hunks(lines: Iterable[Line]) -> Iterator[Hunk]:
    """A line that is not the next by number starts a hunk, which is how it keeps its number."""
    runs: list[list[Line]] = []
    expected = None
    for line in lines:
        if (line.old, line.new) != expected:
            runs.append([])
        runs[-1].append(line)
        expected = line.old + (line.sign != "+"), line.new + (line.sign != "-")
    return (Hunk(run[0].old, run[0].new, "\n".join(line.sign + line.text for line in run)) for run in runs)
