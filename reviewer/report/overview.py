"""What a reader is told first, and under which heading each finding goes."""

import math
from collections import defaultdict

from reviewer.chairman.findings import Finding
from reviewer.report import wording
from reviewer.report.model import Report
from reviewer.report.wording import last_line
from reviewer.wording import some

_BLOCKING, _TO_JUDGE = "Blocking", "Needs a person's judgment"
_HEADINGS = {
    "standing": "Lesser findings",
    "refuted": "Refuted by the validator",
    "dismissed": "Dismissed",
    "outside_change": "Outside this change",
}


def urgent_groups(report: Report) -> dict[str, list[Finding]]:
    return _grouped(report, _BLOCKING, _TO_JUDGE)


def other_groups(report: Report) -> dict[str, list[Finding]]:
    return _grouped(report, *_HEADINGS.values())


def location(finding: Finding, report: Report) -> tuple[str | None, int, int | None]:
    """Path, line and last line, for formats that need them: a finding with no place goes on the first changed file."""
    path = finding.path
    if path and not path.startswith("/") and ".." not in path.split("/"):
        return path, max(finding.line or 1, 1), last_line(finding)
    return report.files[0].path if report.files else None, 1, None


def is_clean(report: Report) -> bool:
    return (
        report.outcome == "pass"
        and not report.set_aside
        and all(finding.status == "refuted" for finding in report.findings)
        and all(reviewer.status == "ok" and reviewer.verdict in {"yes", None} for reviewer in report.reviewers)
    )


def has_reviewers(report: Report) -> bool:
    """With nothing to review, nobody was asked."""
    return bool(report.reviewers) and any(file.status != "skipped" for file in report.files)


def nobody_answered(report: Report) -> bool:
    return bool(report.reviewers) and all(reviewer.status == "unavailable" for reviewer in report.reviewers)


def reasons(report: Report) -> list[str]:
    """The gate's reason, then its other rules and its notes. Where several rules block, each names its findings."""
    gate = report.gate
    blocks, named = [], set[str]()
    for block in gate.blocks:
        if not block.findings or not named.issuperset(block.findings):  # one rule per finding is enough to read
            blocks.append(block)
            named.update(block.findings)
    rules = {
        block.text: f"{block.text} ({some(block.findings, 5)})" if len(blocks) > 1 and block.findings else block.text
        for block in blocks
    }
    return [*({gate.reason: gate.reason} | rules).values(), *gate.notes]


def set_aside(report: Report) -> list[str]:
    """Who overruled which finding, so that an approver need not look for it."""
    titles = {finding.id: f"{finding.priority} {wording.title(finding)}" for finding in report.findings}
    sentences = []
    for each in report.set_aside:
        what = (
            f"`{each.finding}` ({titles[each.finding]})"
            if each.finding in titles
            else f"the earlier block `{each.finding}`"
        )
        verb = "dismissed" if each.kind == "dismissal" else "won an appeal against"
        sentences.append(f"{wording.person(each.by)} {verb} {what}{f': {each.by.reason}' if each.by.reason else '.'}")
    return sentences


def advisory(report: Report) -> str:
    is_softened = report.gate.advisory and not report.green
    return "The check is green all the same, because `gate.enforce` is off." if is_softened else ""


def gaps(report: Report) -> list[str]:
    return _beyond_reason(report, [gap.text for gap in report.gate.gaps])


def warnings(report: Report) -> list[str]:
    said = {gap.text for gap in report.gate.gaps}
    return _beyond_reason(report, [text for text in report.warnings if text not in said])


def advice(report: Report) -> str:
    """What to do about a review that models began and did not finish."""
    gate = report.gate
    if (needed := report.usage.cost_to_finish_usd) is not None:
        step = f"To finish, retry with a `max_cost_usd` of {math.ceil(round(needed * 100, 6)) / 100:.2f} or more."
    elif gate.gaps and all(gap.outage for gap in gate.gaps):
        step = "Retry the review in a while."
    elif gate.gaps and any(reviewer.status != "ok" for reviewer in report.reviewers):
        step = "Mend the cause, then retry the review."
    else:
        return ""
    if gate.outcome != "incomplete":
        return step
    tolerated = " The check is green only because `gate.on_incomplete` is `warn`." if gate.green else ""
    return f"This is no verdict on the code.{tolerated} {step}"


def _beyond_reason(report: Report, sentences: list[str]) -> list[str]:
    return [text for text in dict.fromkeys(sentences) if text != report.gate.reason]


def _grouped(report: Report, *headings: str) -> dict[str, list[Finding]]:
    groups = defaultdict(list)
    for finding in report.findings:
        heading = _BLOCKING if finding.blocking else _TO_JUDGE if finding.needs_judgment else _HEADINGS[finding.status]
        groups[heading].append(finding)
    return {f"{heading} ({len(groups[heading]):,})": groups[heading] for heading in headings if heading in groups}
