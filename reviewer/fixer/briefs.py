"""All that passes from one stage to the next: paths, the spec, and a report that holds findings and no more."""

from collections.abc import Sequence

from reviewer.chairman.findings import Finding
from reviewer.fixer.guard import TASK_FOLDER
from reviewer.plan.blocks import Block, fenced, join, prose, section, shorten
from reviewer.report import wording
from reviewer.wording import printable

SPEC_PATH = f"{TASK_FOLDER}/spec.md"
REPORT_PATH = f"{TASK_FOLDER}/review.md"
MAX_PATHS = 40
MAX_PATH_BYTES = 1_500


def brief(documents: Sequence[str], code: Sequence[str], conventions: Sequence[str], command: str | None) -> Block:
    names = {REPORT_PATH: "The review's report", SPEC_PATH: "The spec"}
    no_command = prose("There is no command for `verify`, so check your work by reading it.")
    return join(
        prose("\n".join(["## Your task's files", *(f"{names[path]}: {path}" for path in documents)])),
        section(prose("The files of the change so far:"), _paths(code)),
        section(prose("The project's conventions:"), _paths(conventions)),
        join(prose("`verify` runs:"), fenced("command", wording.clip(command, 500))) if command else no_command,
    )


def findings_report(findings: Sequence[Finding]) -> str:
    """Without who said it, their verdicts, scores and remarks, or the validator's reasons."""
    return "\n\n".join(map(_entry, findings))


def _entry(finding: Finding) -> str:
    parts = {
        "File": wording.place(finding),
        "Code": finding.quote,
        "Issue": finding.description,
        "Impact": finding.impact,
        "Suggested fix": finding.remediation,
        "Suggested code": finding.suggestion,
    }
    heading = f"## {finding.priority} (id {finding.id}): {wording.title(finding)}"
    return "\n".join([heading, *(f"{label}: {text}" for label, text in parts.items() if text)])


def _paths(paths: Sequence[str]) -> Block:
    more = [f"and {len(paths) - MAX_PATHS:,} more"] if len(paths) > MAX_PATHS else []
    return fenced("paths", shorten(["\n".join([*map(printable, paths[:MAX_PATHS]), *more])], MAX_PATH_BYTES)[0])
