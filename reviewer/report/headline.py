"""The outcome in a few words, and in the one line of a commit status."""

import re

from reviewer.report import overview, wording
from reviewer.report.escape import one_line
from reviewer.report.model import Report
from reviewer.wording import count

STATUS_LENGTH = 140
_FAILURES_LENGTH = 100


def headline(report: Report) -> str:
    untracked = f" ({count(report.untracked, 'untracked file')} not reviewed)" if report.untracked else ""
    if report.outcome == "incomplete" and (report.green or overview.nobody_answered(report)):
        return f"Incomplete, not reviewed{untracked}"
    return report.outcome.capitalize() + untracked


def status_line(report: Report) -> str:
    """At most 140 characters, none of four bytes: GitHub refuses a status with more."""
    if report.outcome == "bypassed" and report.bypass:
        line = f"{wording.bypass(report.bypass)}: {report.bypass.reason}"
    else:
        start = f"{headline(report)}: "
        line = start + _share(_facts(report), STATUS_LENGTH - len(start))
    return wording.clip(_plain(line), STATUS_LENGTH)


def _facts(report: Report) -> list[str]:
    failures = _failures(report)
    if report.outcome == "incomplete":
        gaps = sorted(report.gate.gaps, key=lambda gap: gap.outage)
        return failures or [gaps[0].text if gaps else report.gate.reason]
    if report.outcome == "pass":
        judgments = sum(finding.needs_judgment for finding in report.findings)
        lesser = len(report.standing) - judgments
        found = [f"{count(judgments, 'finding')} to judge"] if judgments else []
        found += [count(lesser, "lesser finding")] if lesser else []
        return [wording.coverage(report), *found, *failures]
    blocking = [finding for finding in report.findings if finding.blocking]
    if not blocking:
        return [report.gate.reason, *failures]
    more = f"{len(blocking):,} findings, worst " if len(blocking) > 1 else ""
    return [f"{more}{blocking[0].priority} {wording.title(blocking[0])}", *failures]


def _failures(report: Report) -> list[str]:
    """What no retry will mend, if there is any such thing, since the line has little room."""
    names: dict[str, list[str]] = {}
    failed = [reviewer for reviewer in report.reviewers if reviewer.status != "ok"]
    for reviewer in [reviewer for reviewer in failed if reviewer.needs_setup] or failed:
        names.setdefault(reviewer.reason or wording.verdict(reviewer), []).append(reviewer.name)
    facts = [f"{wording.clip(', '.join(who), 24)}: {reason}" for reason, who in names.items()]
    # Two that can be read say more than three that are cut short.
    return facts if sum(map(len, facts)) <= _FAILURES_LENGTH else facts[:2]


def _share(facts: list[str], room: int) -> str:
    """Cuts the longest facts until all fit."""
    facts = [_plain(fact).rstrip(".") for fact in facts]
    length = room
    while len(line := "; ".join(wording.clip(fact, length) for fact in facts)) > room:
        length -= 1
    return line


def _plain(text: str) -> str:
    return one_line(re.sub(r"[`\U00010000-\U0010ffff]", "", text))
