"""The workflow commands that make GitHub show findings beside the code. They need no permission."""

from collections.abc import Collection, Iterator

from reviewer.chairman.findings import Finding
from reviewer.report import overview, wording
from reviewer.report.escape import one_line, terminal_text
from reviewer.report.inline import inline_findings
from reviewer.report.model import Report

PER_LEVEL = 10  # GitHub keeps no more from one step
MESSAGE_LENGTH = 4_096
TITLE_LENGTH = 255
_DATA = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY = _DATA | str.maketrans({":": "%3A", ",": "%2C"})


def workflow_command(level: str, message: str, **properties: str | int | None) -> str:
    """One line. Properties are spelt as the runner has them, such as `endLine`; those that are None are left out."""
    pairs = ",".join(
        f"{name}={terminal_text(str(value)).translate(_PROPERTY)}"
        for name, value in properties.items()
        if value is not None
    )
    return f"::{level}{' ' if pairs else ''}{pairs}::{terminal_text(message).translate(_DATA)}"


def render_annotations(report: Report, commented: Collection[str] = ()) -> list[str]:
    """Errors, then warnings, then notices. `commented` are the ids whose full text stands in a comment."""
    alarm = "error" if report.exit_code else "warning"
    commands: dict[str, list[str]] = {"error": [], "warning": [], "notice": []}
    for level, title, message in _about_review(report, alarm):
        commands[level].append(workflow_command(level, _message(message), title=f"Consensus Review: {title}"))
    for finding in _annotated(report, commented):
        level = alarm if finding.blocking else "notice" if finding.priority == "P3" else "warning"
        if len(commands[level]) < PER_LEVEL:
            commands[level].append(_annotation(level, finding, in_full=finding.id not in commented))
    return [command for group in commands.values() for command in group]


def _about_review(report: Report, alarm: str) -> Iterator[tuple[str, str, str]]:
    """A few at most, so that they crowd out no more than a finding or two."""
    if report.bypass:
        yield "warning", "Bypassed", f"{wording.bypass(report.bypass)}: {report.bypass.reason}"
    if holds := [block.text for block in report.gate.blocks if not block.findings]:
        yield alarm, "Blocked", "\n".join(holds)
    if report.gate.gaps:
        level = alarm if report.gate.outcome == "incomplete" else "warning"
        yield level, "Incomplete", "\n".join([*(gap.text for gap in report.gate.gaps), overview.advice(report)])
    if warnings := overview.warnings(report):
        yield "warning", "Warning", "\n".join(warnings)


def _annotated(report: Report, commented: Collection[str]) -> Iterator[Finding]:
    """Lesser findings stay in the summary on a pass in the informational tier, or where its comment has folded them."""
    quiet = report.outcome == "pass" and report.score and report.score.tier == "informational"
    folded = set(commented) - {finding.id for finding in inline_findings(report)}
    for finding in report.standing:
        if finding.blocking or finding.needs_judgment or not (quiet or finding.id in folded):
            yield finding


def _annotation(level: str, finding: Finding, *, in_full: bool) -> str:
    facts = " · ".join([wording.agreement(finding), *wording.marks(finding), f"finding {finding.id}"])
    return workflow_command(
        level,
        _message(f"{facts}\n{wording.explanation(finding) if in_full else 'The details are in the comments.'}"),
        file=finding.path,
        line=finding.line if finding.path else None,
        endLine=wording.last_line(finding) if finding.path else None,
        title=wording.clip(one_line(f"{finding.priority}: {wording.title(finding)}"), TITLE_LENGTH),
    )


def _message(text: str) -> str:
    return wording.clip(terminal_text(text).strip(), MESSAGE_LENGTH)
