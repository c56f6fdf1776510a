"""A task's review as a document: findings under P0 to P3, then the counts. Also the tech-debt log's entries."""

from collections.abc import Iterator, Sequence
from datetime import date

from reviewer.chairman.findings import Finding
from reviewer.fixer.verdict import to_fix
from reviewer.report import wording
from reviewer.report.escape import markdown_code, markdown_text
from reviewer.report.model import Report

LABELS = {"P0": "Critical", "P1": "High", "P2": "Medium", "P3": "Low"}


def render_review(report: Report, task_id: str, spec_path: str, day: date) -> str:
    reviewed = [markdown_code(file.path) for file in report.files if file.status == "reviewed"]
    facts = {
        "Reviewer": markdown_text(", ".join(f"{r.name} ({wording.verdict(r)})" for r in report.reviewers)) or "none",
        "Date": day.isoformat(),
        "Spec": markdown_code(spec_path),
        "Files Reviewed": ", ".join(reviewed) or "none",
    }
    groups = {priority: [f for f in report.standing if f.priority == priority] for priority in LABELS}
    counts = [f"- **{priority} count**: {len(findings)}" for priority, findings in groups.items()]
    parts = [
        f"## Review Report: {markdown_text(task_id)}",
        "  \n".join(f"**{label}**: {text}" for label, text in facts.items()),
        "### Summary",
        *map(markdown_text, _summary(report)),
        "### Findings",
        *(part for priority, findings in groups.items() for part in _group(priority, findings)),
        *_set_aside(report),
        "### Verdict",
        "\n".join([*counts, f"- **Stage 3 required**: {'Yes' if to_fix(report) else 'No'}"]),
    ]
    return "\n\n".join(parts) + "\n"


def debt_key(finding: Finding, task_id: str) -> str:
    """What tells the log's entries apart."""
    return f"{markdown_code(task_id)} {markdown_code(finding.id)}"


def debt_entry(finding: Finding, task_id: str, day: date) -> str:
    parts = [
        f"**{finding.priority}** {markdown_text(wording.title(finding))}",
        markdown_code(wording.place(finding)),
        markdown_text(wording.explanation(finding)),
    ]
    return f"- {day.isoformat()} {debt_key(finding, task_id)} · {' · '.join(filter(None, parts))}\n"


def _summary(report: Report) -> Iterator[str]:
    yield f"{report.outcome.capitalize()}. {report.gate.reason} Files: {wording.coverage(report)}."
    yield from (f"{r.name}: {why}" for r in report.reviewers if (why := wording.verdict_reason(r)))
    yield from (gap.text for gap in report.gate.gaps if gap.text != report.gate.reason)
    yield from report.warnings


def _group(priority: str, findings: Sequence[Finding]) -> Iterator[str]:
    yield f"#### {priority} — {LABELS[priority]}"
    if not findings:
        yield "None."
    for number, finding in enumerate(findings, 1):
        fields = {
            "File": markdown_code(wording.place(finding)) or "the change as a whole",
            "Note" if priority == "P3" else "Issue": markdown_text(finding.description),
            "Impact": markdown_text(finding.impact),
            "Suggested fix": markdown_text(finding.remediation),
            "Agreement": markdown_text("; ".join([wording.agreement(finding), *wording.marks(finding)])),
            "Id": markdown_code(finding.id),
        }
        lines = (f"- **{label}**: {text}" for label, text in fields.items() if text)
        yield "\n".join([f"##### {priority}-{number}: {markdown_text(wording.title(finding))}", *lines])


def _set_aside(report: Report) -> Iterator[str]:
    lines = [
        f"{f.priority} {wording.title(f)} ({wording.place(f) or 'no file'}). "
        + (" ".join(wording.caveats(f)) or "It is outside the change.")
        for f in report.findings
        if f.status != "standing"
    ]
    if lines:
        yield "#### Not counted"
        yield "\n".join(f"- {markdown_text(line)}" for line in lines)
