"""Ruff's bug and security rules, on copies of the changed Python files."""

import json
import re
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ruff import find_ruff_bin  # type: ignore[import-untyped]

from reviewer.change.model import FileChange, Tree
from reviewer.errors import InputError
from reviewer.panel.static.rules import RUFF_RULES, SYNTAX_ERROR, Hit
from reviewer.plan.focus import is_test

TIMEOUT_SECONDS = 120

# Names that gettext, notebooks and Sphinx put in scope without an import.
_INJECTED = ("_", "ngettext", "display", "get_ipython", "spark", "dbutils", "tags")
_OPTIONS = (
    *("--isolated", "--no-cache", "--ignore-noqa", "--no-respect-gitignore", "--exit-zero"),
    *("--output-format", "json", "--target-version", "py314", "--config", f"builtins={json.dumps(_INJECTED)}"),
    *("--select", ",".join(code for code in RUFF_RULES if code != SYNTAX_ERROR)),
)
_MUTATION = re.compile(
    r"\b(\w+)(?:\.(?:append|extend|insert|add|update|setdefault)\(|(?:\[[^][]*\])? [+|]=|\[[^][]*\] = )"
)
_FUNCTION_LINES = 60


class _Diagnostic(NamedTuple):
    code: str
    message: str
    first: int
    last: int


def check_python(files: Sequence[FileChange], head: Tree) -> dict[str, list[Hit]]:
    """The hits of each path."""
    sources = [(file, text) for file in files if file.path.endswith(".py") and (text := _source(file, head))]
    if not sources:
        return {}
    diagnostics = _run_ruff([text for _, text in sources])
    return {sources[index][0].path: list(_hits(*sources[index], found)) for index, found in diagnostics.items()}


def _source(file: FileChange, head: Tree) -> str | None:
    if file.kind == "added":
        return "".join(line.text + "\n" for line in file.lines())
    text = head.read(file.path) or ""
    lines = text.split("\n")
    # A patch may come without the files that it applies to, and then line numbers would mean nothing.
    agrees = all(
        line.new <= len(lines) and lines[line.new - 1].strip("\ufeff\r") == line.text.strip("\ufeff\r")
        for line in file.lines()
        if line.sign == "+"
    )
    return text if agrees else None


def _run_ruff(sources: Sequence[str]) -> dict[int, list[_Diagnostic]]:
    """Files are numbered, so that no name of the author's choosing reaches the disk or ruff's arguments."""
    with tempfile.TemporaryDirectory(prefix="reviewer-") as folder:
        for index, text in enumerate(sources):
            Path(folder, f"{index}.py").write_bytes(text.encode())
        try:
            output = subprocess.run(
                [find_ruff_bin(), "check", *_OPTIONS, "."],
                cwd=folder,
                env={},
                capture_output=True,
                check=True,
                timeout=TIMEOUT_SECONDS,
            ).stdout
        except (OSError, subprocess.SubprocessError) as error:
            raise InputError(
                f"Ruff could not check the changed Python files ({type(error).__name__}). "
                "Reinstall ruff, or add the file that stops it to exclude."
            ) from error
    rows = [_git_line_numbers(text) for text in sources]
    diagnostics = defaultdict(list)
    for item in json.loads(output):
        index = int(Path(item["filename"]).stem)
        first, last = (rows[index][item[end]["row"] - 1] for end in ("location", "end_location"))
        diagnostics[index].append(_Diagnostic(item["code"], item["message"], first, last))
    return diagnostics


def _git_line_numbers(text: str) -> list[int]:
    """Git's number for each of Python's lines, which also end at a lone CR."""
    lines = text.replace("\r\n", "\n").split("\n")
    return [number for number, line in enumerate(lines, 1) for _ in range(line.count("\r") + 1)]


def _hits(file: FileChange, text: str, diagnostics: list[_Diagnostic]) -> Iterator[Hit]:
    lines = text.split("\n")
    added = {line.new: line.text for line in file.lines() if line.sign == "+"}
    if syntax_errors := [found for found in diagnostics if found.code == SYNTAX_ERROR]:
        diagnostics = syntax_errors[:1]  # the rest follow from the first
    # A name that older lines also use undefined is supplied by whatever runs the file. Each name is said once.
    said = {found.message for found in diagnostics if found.code == "F821" and found.first not in added}
    for found in diagnostics:
        line = next((number for number in range(found.first, found.last + 1) if number in added), None)
        if line is None or found.message in said or _is_noise(found, file.path, lines):
            continue
        if found.code == "F821":
            said.add(found.message)
        rule, description = RUFF_RULES[found.code], f"{found.message.rstrip('.')} (ruff {found.code})."
        suppression = re.compile(rf"#\s*(noqa:[\w ,]{{0,200}}\b{found.code}\b|nosec\b)")
        if any(suppression.search(added.get(number, "")) for number in (found.first, found.last)):
            rule, description = rule.doubted(), f"{description} A comment on the line says that it is intended."
        yield Hit(rule, line, description)


def _is_noise(found: _Diagnostic, path: str, lines: list[str]) -> bool:
    if found.code == "B006":  # nearly all mutable defaults are never changed, and so do no harm
        changed = {
            name for line in lines[found.last : found.last + _FUNCTION_LINES] for name in _MUTATION.findall(line)
        }
        return changed.isdisjoint(re.findall(r"\w+", lines[found.first - 1]))
    return found.code.startswith("S") and (is_test(path) or "seems safe" in found.message)
