"""The outcome in a few words, and in the one line of a commit status."""

import re
from collections.abc import Mapping, Sequence

from reviewer.chairman.findings import Waiver
from reviewer.report import overview, wording
from reviewer.report.escape import one_line
from reviewer.report.model import Report
from reviewer.verdict.overrides import SetAside
from reviewer.verdict.prior import Result
from reviewer.verdict.settle import Verdict
from reviewer.wording import count

STATUS_LENGTH = 140
_FAILURES_LENGTH = 100
_WITHOUT_A_REPORT: Mapping[Result | None, tuple[str, str, str]] = {
    "pass": ("Pass", "Pass", "nothing blocks"),
    "tolerated": ("Incomplete, not reviewed", "Not reviewed", "the models were unavailable"),
    "skipped": ("Not reviewed", "Not reviewed", "the config skips this author"),
    "blocked": ("Blocked", "Would block", "the findings are in the review"),
    "incomplete": ("Incomplete", "Not reviewed", "comment /review to try again"),
    None: ("Incomplete, not reviewed", "Not reviewed", "comment /review to start the review"),
}


def headline(report: Report) -> str:
    untracked = f" ({count(report.untracked, 'untracked file')} not reviewed)" if report.untracked else ""
    if report.gate.advisory and not report.green:
        return "Would block" if report.outcome == "blocked" else "Not reviewed"
    if report.outcome == "incomplete" and any(gap.skipped for gap in report.gate.gaps):
        return "Not reviewed"
    if report.outcome == "incomplete" and (report.green or overview.nobody_answered(report)):
        return f"Incomplete, not reviewed{untracked}"
    return report.outcome.capitalize() + untracked


def status_line(report: Report) -> str:
    """At most 140 characters, none of four bytes: GitHub refuses a status with more."""
    if report.outcome == "bypassed" and report.bypass:
        return _bypass_line(report.bypass, report.set_aside)
    return _line(headline(report), [*_overruled(report.set_aside), *_facts(report)])


def describe(verdict: Verdict, own: str) -> str:
    """A status's description. `own` is that of the review behind it, where that is known and still apt."""
    if verdict.rival:
        return f"#{verdict.rival} has the same commit and has not passed. Settle it, or close it and comment /review"
    if verdict.bypass:
        return _bypass_line(verdict.bypass, verdict.set_aside)
    if own or verdict.state == "pending":
        return own or "Waiting for the review"
    enforced, advisory, detail = _WITHOUT_A_REPORT[verdict.earlier.result if verdict.earlier else None]
    return _line(advisory if verdict.is_advisory_green else enforced, [*_overruled(verdict.set_aside), detail])


def _bypass_line(bypass: Waiver, set_aside: Sequence[SetAside]) -> str:
    return _line(wording.bypass(bypass), [bypass.reason, *_overruled(set_aside)])


def _line(start: str, facts: list[str]) -> str:
    return wording.clip(
        _plain(f"{start}: {_share(facts, max(STATUS_LENGTH - len(start) - 2, 3 * len(facts)))}"), STATUS_LENGTH
    )


def _overruled(set_aside: Sequence[SetAside]) -> list[str]:
    facts = []
    for kind, verb in (("dismissal", "by"), ("appeal", "won by")):
        if waivers := sorted((each.by for each in set_aside if each.kind == kind), key=lambda by: not by.by_author):
            facts.append(f"{count(len(waivers), kind)} {verb} {', '.join(dict.fromkeys(map(wording.person, waivers)))}")
    return facts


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
