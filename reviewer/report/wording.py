"""The phrases that the formats share. They hold untrusted text, which each format escapes in its own way."""

import re
from collections import Counter, defaultdict
from datetime import UTC, datetime

from reviewer.agent.usage import Usage
from reviewer.chairman.findings import Finding, Ruling, Waiver
from reviewer.chairman.replies import Lookup, ReviewerResult
from reviewer.plan.model import FileResult
from reviewer.report.model import Report
from reviewer.wording import count

_VERDICT_WORDS = {"yes": "ready to merge", "with_fixes": "merge with fixes", "no": "do not merge", None: "no verdict"}
_FENCED = re.compile(r"\s*(```+|~~~+)[^\n]*\n(.*)\n[ \t]*\1\s*", re.DOTALL)


def clip(text: str, length: int) -> str:
    return text if len(text) <= length else text[: max(length - 1, 0)].rstrip() + "…"


def title(finding: Finding) -> str:
    return finding.title.strip() or clip(finding.description.strip(), 100) or "Untitled"


def place(finding: Finding) -> str:
    """Empty for a finding about the change as a whole."""
    if not finding.path or not finding.line:
        return finding.path or ""
    end = f"-{last}" if (last := last_line(finding)) else ""
    return f"{finding.path}:{finding.line}{end}"


def last_line(finding: Finding) -> int | None:
    """None unless the finding spans several lines."""
    return finding.end_line if finding.line and finding.end_line and finding.end_line > finding.line else None


def agreement(finding: Finding) -> str:
    groups = {
        f"{finding.agreement}/{finding.dispatched}": finding.reviewers,
        "did not identify": finding.did_not_identify,
        "unavailable": finding.unavailable,
    }
    return "; ".join(f"{label}: {', '.join(names)}" for label, names in groups.items() if names)


def marks(finding: Finding) -> list[str]:
    """A word or two each, to follow the agreement."""
    ruling = finding.ruling.ruling if finding.ruling else None
    words = {
        "unplaced": finding.unplaced_path,
        "regression": finding.regression,
        "confirmed by the validator": ruling == "confirmed",
        "not validated": ruling == "unavailable",
        "disputed": finding.disputed,
        "carried over": finding.carried,
    }
    return [word for word, applies in words.items() if applies]


def caveats(finding: Finding) -> list[str]:
    """Why a finding does not count, or counts all the same."""
    sentences = []
    if finding.unplaced_path:
        sentences.append(
            f'It could not be placed: its reviewer wrote "{finding.unplaced_path}", which fits no one file.'
        )
    if appeal := finding.appeal:
        result = "Refuted on an appeal" if appeal.won else "It stands after an appeal"
        sentences.append(" ".join([f"{result} by {appeal.by.who}.", *map(ruling_line, appeal.rulings)]))
    if finding.ruling and finding.ruling.ruling == "refuted":
        verb = "Disputed" if finding.disputed else "Refuted"
        sentences.append(f"{verb} by {validator(finding)}: {finding.ruling.reason}")
    if finding.dismissal:
        waiver = finding.dismissal
        sentences.append(f"Dismissed by {waiver.who} on {moment(waiver.at)}: {waiver.reason}")
    elif finding.carried and finding.status == "standing":
        silence = " No reviewer repeated it this time." if finding.recurrence == "unrepeated" else ""
        sentences.append(f"It blocked an earlier review, and nothing has shown it to be fixed.{silence}")
        if recheck := finding.history and finding.history.recheck:
            sentences.append(f"After the last push: {ruling_line(recheck)}")
    return sentences


def ruling_line(ruling: Ruling) -> str:
    return f"{ruling.validator or 'The validator'}: {ruling.ruling}. {ruling.reason}".rstrip()


def explanation(finding: Finding) -> str:
    fix = f"Fix: {finding.remediation}" if finding.remediation else ""
    return "\n\n".join(filter(None, [finding.description, fix]))


def suggested_code(finding: Finding) -> str:
    """Without a fence that the model put around it, unless the code itself has fences."""
    fenced = _FENCED.fullmatch(finding.suggestion or "")
    return fenced[2] if fenced and fenced[1] not in finding.quote + fenced[2] else finding.suggestion or ""


def validator(finding: Finding) -> str:
    name = finding.ruling.validator if finding.ruling else None
    return f"the validator ({name})" if name else "the validator"


def dismissal_command(finding: Finding, template: str) -> str:
    return template.replace("{id}", finding.id)


def moment(iso: str) -> str:
    try:
        time = datetime.fromisoformat(iso)
        return f"{time.astimezone(UTC) if time.tzinfo else time:%Y-%m-%d %H:%M} UTC"
    except (ValueError, OverflowError):
        return iso


def bypass(waiver: Waiver) -> str:
    return f"Bypassed by {person(waiver)}" + (f" until {moment(waiver.until)}" if waiver.until else "")


def person(waiver: Waiver) -> str:
    return f"{waiver.who} (the author)" if waiver.by_author else waiver.who


def verdict(reviewer: ReviewerResult) -> str:
    if reviewer.status == "unavailable":
        return "unavailable"
    return _VERDICT_WORDS[reviewer.verdict] + (" (answered in part)" if reviewer.status == "partial" else "")


def verdict_reason(reviewer: ReviewerResult) -> str:
    return " · ".join(filter(None, [reviewer.reason, reviewer.verdict_reason]))


def lookup_result(lookup: Lookup) -> str:
    return "failed" if lookup.failed else count(lookup.bytes, "byte")


def answered(report: Report) -> str:
    whole = sum(reviewer.status == "ok" for reviewer in report.reviewers)
    return f"{whole}/{count(len(report.reviewers), 'reviewer')} answered"


def coverage(report: Report) -> str:
    counts = Counter(file.status for file in report.files)
    missed = counts["failed"] + counts["planned"]
    text = f"{counts['reviewed']} reviewed, {counts['skipped']} skipped"
    return f"{text}, {missed} not reviewed" if missed else text


def file_order(file: FileResult) -> tuple[int, bool]:
    """Failures first, then what was skipped, then what was reviewed with a remark."""
    return {"skipped": 1, "reviewed": 2}.get(file.status, 0), not file.reason


def paths_by_reason(report: Report) -> dict[str, list[str]]:
    """All but those that were simply reviewed."""
    paths = defaultdict(list)
    for file in sorted(report.files, key=lambda file: (file_order(file), file.reason or "")):
        if file.status != "reviewed" or file.reason:
            paths[file_status(file)].append(file.path)
    return paths


def file_status(file: FileResult) -> str:
    status = file.status if file.status in {"reviewed", "skipped"} else "not reviewed"
    return f"{status} ({file.reason})" if file.reason else status


def score(report: Report) -> str:
    """Empty where there is nothing to score: a zero would read as a clean bill."""
    if report.score is None or not report.standing:
        return ""
    protection = ", raised by minority protection" if report.score.minority_protection else ""
    # Rounded down, so that 6.999 does not show as the 7 that it did not reach.
    return f"Consensus Score {int(report.score.value * 100 + 1e-6) / 100:g} ({report.score.tier}{protection})"


def finding_counts(report: Report) -> str:
    counts = report.counts
    if not counts.raised:
        return ""
    validated = f"{counts.confirmed} confirmed, {counts.filtered} filtered"
    return f"Findings: {counts.raised} raised, {counts.merged} after merging, {validated}"


def history(report: Report) -> str:
    """Empty unless some finding dates from an earlier review."""
    gone = [finding for finding in report.gone if not finding.fix or finding.fix.commit == report.head]
    if not gone and all(finding.recurrence == "new" for finding in report.findings):
        return ""
    new = sum(finding.recurrence == "new" for finding in report.standing)
    return f"Since the last review: {new} new, {len(report.standing) - new} still open, {len(gone)} gone"


def dollars(amount: float | None) -> str:
    if amount is None:
        return "unknown"
    return "under $0.01" if 0 < amount < 0.01 else f"${amount:,.2f}"


def cost(usage: Usage) -> str:
    """Empty if no model was asked, now or on an earlier push."""
    if not (usage.calls or usage.cache_hits or usage.pull_request_cost_usd):
        return ""
    parts = [f"{dollars(usage.cost_usd)} for {count(usage.calls, 'call')}"]
    if usage.cache_hits:
        parts.append(count(usage.cache_hits, "cache hit"))
    if usage.pull_request_cost_usd is not None:
        parts.append(f"{dollars(usage.pull_request_cost_usd)} over all pushes")
    return "Cost: " + ", ".join(parts)
