"""Where in GitHub's diff a finding's comment can stand. One bad anchor makes GitHub refuse a whole review."""

from dataclasses import dataclass
from typing import Literal

from reviewer.chairman.findings import Finding
from reviewer.change.model import FileChange, Tree
from reviewer.report.suggestions import one_click_suggestion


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


def find_anchor(finding: Finding, file: FileChange, head: Tree | None = None) -> Anchor | None:
    """A range never leaves its hunk. A suggestion is checked against the file in `head`, or else against the hunk."""
    start, deleted = finding.line, file.kind == "deleted"
    if start is None:
        return None
    for hunk in file.hunks:
        lines = {line.old if deleted else line.new: line.text for line in hunk.lines() if deleted or line.sign != "-"}
        if start not in lines:
            continue
        if finding.suggestion and not deleted and _was_shown_as_it_is(file):
            text = head.read(file.path) if head else None
            known, first = (text.removesuffix("\n").split("\n"), 1) if text else (list(lines.values()), min(lines))
            suggested = one_click_suggestion(finding, file.path, known, start - first)
            if suggested and (last := start + suggested[0] - 1) in lines:
                return Anchor(file.path, "RIGHT", start, last, suggested[1])
        end = min(max(finding.end_line or start, start), max(lines))
        return Anchor(file.path, "LEFT" if deleted else "RIGHT", start, end)
    return None


def _was_shown_as_it_is(file: FileChange) -> bool:
    """Models see a notebook's cells and not its JSON, and text that is not UTF-8 with letters missing."""
    return not (file.undecodable or file.path.lower().endswith(".ipynb"))
