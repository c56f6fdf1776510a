"""SARIF 2.1.0, for code scanning and editors."""

import re
from urllib.parse import quote

from reviewer import __version__
from reviewer.chairman.findings import Finding
from reviewer.report import overview, wording
from reviewer.report.escape import terminal_text
from reviewer.report.json_report import dump_json
from reviewer.report.model import Report
from reviewer.terms import LENSES

SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
FINGERPRINT = "consensusReviewId/v1"


def render_sarif(report: Report) -> str:
    # Code scanning opens an alert even for a result that is marked as suppressed.
    findings = [finding for finding in report.findings if finding.status in {"standing", "outside_change"}]
    run = {
        "tool": {"driver": {"name": "Consensus Review", "version": __version__, "rules": list(map(_rule, LENSES))}},
        "invocations": [_invocation(report)],
        "results": [_result(finding, report) for finding in findings],
        "properties": {"outcome": report.outcome, "score": report.score.value if report.score else None},
    }
    return dump_json({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]})


def _rule(lens: str) -> dict[str, object]:
    explanation = {
        "text": f"A {lens} problem that a reviewer reported. The message says who agreed, and how to fix it."
    }
    return {
        "id": lens,
        "shortDescription": {"text": f"{lens.capitalize()} finding"},
        "fullDescription": explanation,
        "help": explanation,
        "properties": {"tags": [lens]},
    }


def _invocation(report: Report) -> dict[str, object]:
    notifications = [
        *({"level": "error", "message": _message(gap.text)} for gap in report.gate.gaps),
        *({"level": "warning", "message": _message(text)} for text in report.warnings),
    ]
    # A block can hide gaps, and what was not read must not pass for free of findings.
    complete = report.gate.outcome != "incomplete" and not report.gate.gaps
    return {"executionSuccessful": complete, "toolExecutionNotifications": notifications}


def _result(finding: Finding, report: Report) -> dict[str, object]:
    minor = finding.priority == "P3" or finding.status == "outside_change"
    title = f"{finding.priority}: {wording.title(finding)}"
    parts = (title, wording.explanation(finding), *wording.caveats(finding), wording.agreement(finding))
    return {
        "ruleId": finding.category,
        "ruleIndex": LENSES.index(finding.category),
        "level": "error" if finding.blocking else "note" if minor else "warning",
        "message": _message("\n\n".join(parts)),
        "locations": _locations(finding, report),
        "partialFingerprints": {FINGERPRINT: finding.id},
        "properties": {
            name: getattr(finding, name) for name in ("priority", "status", "blocking", "agreement", "dispatched")
        },
    }


def _locations(finding: Finding, report: Report) -> list[object]:
    path, line, last = overview.location(finding, report)
    if path is None:
        return []
    region = {"startLine": line} | ({"endLine": last} if last else {})
    return [{"physicalLocation": {"artifactLocation": {"uri": quote(path, errors="replace")}, "region": region}}]


def _message(text: str) -> dict[str, str]:
    """In a SARIF message, brackets make links and braces are placeholders."""
    escaped = re.sub(r"[\\\[\]]", r"\\\g<0>", terminal_text(text))
    return {"text": escaped.replace("{", "{{").replace("}", "}}")}
