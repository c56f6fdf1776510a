"""A line for each finding that counts, as a compiler prints its errors: `path:line: priority message`."""

from reviewer.chairman.findings import Finding
from reviewer.report import overview, wording
from reviewer.report.escape import one_line, terminal_text
from reviewer.report.model import Report
from reviewer.wording import printable


def render_compact(report: Report) -> str:
    return "".join(f"{_line(finding, report)}\n" for finding in report.standing)


def _line(finding: Finding, report: Report) -> str:
    path, line, _ = overview.location(finding, report)
    title, description = wording.title(finding), finding.description.strip()
    message = description if description.startswith(title.removesuffix("…")) else f"{title.rstrip('.')}. {description}"
    facts = ", ".join([*(["blocking"] if finding.blocking else []), *wording.marks(finding), f"id {finding.id}"])
    text = one_line(" ".join([message, *wording.caveats(finding), f"[{facts}]"]))
    return terminal_text(f"{printable(path or '.')}:{line}: {finding.priority} {text}")
