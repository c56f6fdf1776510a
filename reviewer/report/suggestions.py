"""Whether a reviewer's replacement is safe to commit with one click. One that is in doubt is not offered."""

import json
import re
import tomllib
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import PurePosixPath

import yaml

from reviewer.chairman.findings import Finding
from reviewer.change.encoding import UNDECODABLE
from reviewer.plan.context.syntax import LARGEST_FILE, syntax_errors
from reviewer.report.escape import is_verbatim
from reviewer.report.wording import suggested_code

MAX_LENGTH = 10_000
# How a line starts if it is written about code: a listing's number or sign, a fence, or "and so on".
_NOTATION = re.compile(r"\d+(?= *[ |:+-])|[+-]|@@|\s*(?:`|~~~|(?:(?:#|//|/\*|<!--)\s*)?(?:\.\.\.|…)(?!\S))")
# For files that have no grammar, and for Python, whose grammar overlooks wrong indentation and a stray `await`.
_PARSERS: Mapping[str, Callable[[str], object]] = {
    **dict.fromkeys((".py", ".pyi"), lambda text: compile(text, "", "exec", dont_inherit=True)),
    **dict.fromkeys((".yaml", ".yml"), lambda text: list(yaml.parse(text))),
    ".json": json.loads,
    ".toml": tomllib.loads,
}


def one_click_suggestion(finding: Finding, path: str, lines: Sequence[str], index: int) -> tuple[int, str] | None:
    """How many lines from `lines[index]` on it replaces, and with what. They must be exactly the quoted ones."""
    quoted, replacement = _lines(finding.quote), _lines(suggested_code(finding))
    actual = [line.rstrip() for line in lines[index : index + len(quoted)]]
    text = "\n".join(replacement)
    is_safe = (
        quoted
        and [line.strip() for line in quoted] == [line.strip() for line in actual]
        and replacement not in ([], actual)
        and len(text) <= MAX_LENGTH
        and is_verbatim(text)
        and not any(stand_in in text for stand_in in ("[REDACTED:", UNDECODABLE))
        and _notation(replacement) <= _notation(actual)
        and _fits_indentation(replacement, actual, lines)
        and not _may_break_syntax(path, lines, [*lines[:index], text, *lines[index + len(quoted) :]])
    )
    return (len(quoted), text) if is_safe else None


def _lines(code: str) -> list[str]:
    text = "\n".join(line.rstrip() for line in code.split("\n")).strip("\n")
    return text.split("\n") if text else []


def _notation(lines: Iterable[str]) -> set[str]:
    return {re.sub(r"\d+", "0", found[0].strip()) for line in lines if (found := _NOTATION.match(line))}


def _fits_indentation(replacement: Sequence[str], actual: Sequence[str], file: Sequence[str]) -> bool:
    """It starts where the old lines did, goes no further left, and uses tabs and spaces as the file does."""
    new, old = _indents(replacement), _indents(actual)
    margin, usual = min(old, key=len), _styles(_indents(file)) or {" ", "\t"}
    return new[0] == old[0] and all(indent.startswith(margin) for indent in new) and _styles(new) <= usual


def _indents(lines: Iterable[str]) -> list[str]:
    return [line.removesuffix(line.lstrip()) for line in lines if line.strip()]


def _styles(indents: Iterable[str]) -> set[str]:
    """Such as tabs, spaces, or tabs and then spaces."""
    return {re.sub(r"(.)\1+", r"\1", indent) for indent in set(indents) if indent}


def _may_break_syntax(path: str, before: Sequence[str], after: Sequence[str]) -> bool:
    """A file may have errors already, or syntax that is newer than our parsers."""
    old, new = ("\n".join([*lines, ""]) for lines in (before, after))
    if max(len(old), len(new)) > LARGEST_FILE:  # too large to check
        return True
    if (parser := _PARSERS.get(PurePosixPath(path).suffix)) and _parses(parser, old):
        return not _parses(parser, new)
    return syntax_errors(path, new) > syntax_errors(path, old)


def _parses(parser: Callable[[str], object], text: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            parser(text)
    except (SyntaxError, ValueError, yaml.YAMLError, RecursionError, MemoryError):
        return False
    return True
