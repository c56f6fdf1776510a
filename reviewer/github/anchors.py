"""Where in GitHub's diff a finding's comment can stand. One bad anchor makes GitHub refuse a whole review."""

from dataclasses import dataclass
from typing import Literal

from reviewer.chairman.findings import Finding
from reviewer.change.model import FileChange
from reviewer.report.escape import is_verbatim

MAX_SUGGESTION = 10_000


@dataclass(frozen=True, slots=True)
class Anchor:
    path: str
    side: Literal["LEFT", "RIGHT"]
    start: int
    end: int
    suggestion: str | None = None  # replaces exactly these lines

    def as_json(self) -> dict[str, object]:
        span = {"start_line": self.start, "start_side": self.side}
        return {"path": self.path, "line": self.end, "side": self.side} | (span if self.start < self.end else {})


def find_anchor(finding: Finding, file: FileChange) -> Anchor | None:
    """A range never leaves its hunk."""
    start, deleted = finding.line, file.kind == "deleted"
    if start is None:
        return None
    for hunk in file.hunks:
        lines = {line.old if deleted else line.new: line.text for line in hunk.lines() if deleted or line.sign != "-"}
        if start not in lines:
            continue
        if not deleted and (suggested := _suggested(finding, start, lines)):
            return Anchor(file.path, "RIGHT", start, *suggested)
        end = min(max(finding.end_line or start, start), max(lines))
        return Anchor(file.path, "LEFT" if deleted else "RIGHT", start, end)
    return None


def _suggested(finding: Finding, start: int, lines: dict[int, str]) -> tuple[int, str] | None:
    """The last line and the replacement, if one click would replace the quoted lines and nothing else."""
    quoted, replacement = _lines(finding.quote), _lines(finding.suggestion or "")
    numbers = range(start, start + len(quoted))
    if not quoted or not replacement or numbers[-1] not in lines:
        return None
    actual = [lines[number].rstrip() for number in numbers]
    # A quote may have lost its indentation, as long as the replacement has not.
    same_words = [line.strip() for line in quoted] == [line.strip() for line in actual]
    fits = quoted == actual or (same_words and _indent(replacement[0]) == _indent(actual[0]))
    text = "\n".join(replacement)
    usable = replacement != actual and len(text) <= MAX_SUGGESTION and is_verbatim(text) and "[REDACTED:" not in text
    return (numbers[-1], text) if fits and usable else None


def _lines(code: str) -> list[str]:
    return [line.rstrip() for line in code.strip("\r\n").split("\n")] if code.strip() else []


def _indent(line: str) -> str:
    return line.removesuffix(line.lstrip())
