"""The report as GitHub's Markdown: what decides the merge first, the rest folded."""

import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from reviewer.consensus.findings import Finding
from reviewer.consensus.replies import FileAnalysis, Remark, ReviewerResult
from reviewer.report import outline, wording
from reviewer.report.finding_markdown import LINE_BREAK, FindingWriter, code, line
from reviewer.report.headline import headline
from reviewer.report.layout import Section, fill, fold, size
from reviewer.report.model import FileResult, Report, Spend
from reviewer.terms import LENSES

T = TypeVar("T")

ICONS = {"pass": "✅", "blocked": "❌", "incomplete": "⚠️", "bypassed": "🔓"}
_FILE_ORDER = {"failed": 0, "planned": 0, "skipped": 1, "reviewed": 2}


def render_markdown(
    report: Report,
    *,
    max_bytes: int | None = None,
    blob_url: str | None = None,
    dismiss_command: str | None = None,
    footer: str = "",
) -> str:
    """`blob_url` is `SERVER/OWNER/REPO/blob/SHA`. `footer` is the caller's own Markdown, and is never cut."""
    writer = FindingWriter(blob_url=blob_url, dismiss_command=dismiss_command, mark_new=bool(wording.history(report)))
    visible = [section for section in _first_screen(report, writer) if section.items]
    details = [section for section in _details(report, writer) if section.items]
    opening, closing = fold(_digest(report)) if details and outline.is_clean(report) else ("", "")
    top = _top(report)
    end = "".join(f"\n\n{part}" for part in (_small_print(report), footer) if part) + "\n"
    fill(visible + details, (sys.maxsize if max_bytes is None else max_bytes) - size(top + opening + closing + end))
    folded = opening + "\n\n".join(section.text() for section in details) + closing
    return "\n\n".join(filter(None, [top, *(section.text() for section in visible), folded])) + end


def render_finding(finding: Finding, *, dismiss_command: str | None = None) -> str:
    """The body of an inline comment, without the suggestion."""
    return FindingWriter(dismiss_command=dismiss_command).inline(finding)


def _digest(report: Report) -> str:
    answered = wording.answered(report) if outline.has_reviewers(report) else ""
    return " · ".join(filter(None, ["Details", answered, wording.coverage(report), wording.cost(report.usage)]))


def _top(report: Report) -> str:
    parts = [f"## {ICONS[report.outcome]} Consensus Review: {headline(report)}"]
    reason = line(report.gate.reason)
    if report.bypass:
        parts.append(f"**{line(wording.bypass(report.bypass))}:** {line(report.bypass.reason)}")
        reason = f"Without the bypass, the outcome is **{report.gate.outcome}**. {reason}"
    facts = " · ".join(filter(None, [wording.score(report), wording.history(report)]))
    return "\n\n".join(filter(None, [*parts, reason, facts]))


def _first_screen(report: Report, writer: FindingWriter) -> Iterator[Section[Any]]:
    yield _sentences([*outline.reasons_to_block(report), *report.gate.notes])
    for group in outline.urgent_groups(report):
        heading = f"### {group.heading} ({len(group.findings):,})\n\n"
        yield Section(group.findings, writer.brief, writer.full, heading, separator="\n\n---\n\n", urgent=True)
    yield _sentences(outline.gaps(report), "### What is incomplete\n\n")
    yield _sentences(outline.warnings(report), "### Warnings\n\n")
    if advice := outline.advice(report):
        yield Section([advice], line, urgent=True)


def _details(report: Report, writer: FindingWriter) -> Iterator[Section[Any]]:
    if outline.has_reviewers(report):
        columns = "Reviewer | Status | Why" if outline.nobody_answered(report) else "Reviewer | Verdict | Why"
        heading = "" if outline.is_clean(report) else "### Reviewers\n\n"
        yield Section(report.reviewers, _reviewer_row, opening=heading + _table(columns), urgent=True)
    for group in outline.other_groups(report):
        opening, closing = fold(f"{group.heading} ({len(group.findings):,})")
        yield Section(group.findings, writer.brief, writer.full, opening, closing, "\n\n---\n\n")
    yield _folded(f"Gone since the last review ({len(report.gone):,})", report.gone, _gone_item)
    if not outline.nobody_answered(report):
        yield _folded(f"Strengths ({len(report.strengths):,})", report.strengths, _remark_item)
        yield _folded(f"Recommendations ({len(report.recommendations):,})", report.recommendations, _remark_item)
    # Coverage has its turn at the room before the analyses, which can be far larger.
    files = sorted(report.files, key=lambda file: _FILE_ORDER[file.status])
    yield _folded(f"Coverage: {wording.coverage(report)}", files, _file_row, _table("File | Lines | Status"))
    if any(analysis.reviewer for analysis in report.file_analyses):
        yield _folded(f"Per-file analysis ({len(report.file_analyses):,})", report.file_analyses, _analysis_item)
    if cost := wording.cost(report.usage):
        columns = _table(
            "Reviewer | Calls | Cache hits | Tokens in | Of those, cached | Tokens out | Cost", numbers=True
        )
        usage = report.usage
        total = Spend(
            reviewer="All", calls=usage.calls, cache_hits=usage.cache_hits, tokens=usage.tokens, cost_usd=usage.cost_usd
        )
        yield _folded(
            cost, usage.reviewers if len(usage.reviewers) == 1 else [*usage.reviewers, total], _spend_row, columns
        )


def _small_print(report: Report) -> str:
    if outline.is_clean(report):
        return ""
    funnel = wording.funnel(report)
    commit = f"Commit {code(report.head[:7])}" if report.head else line(report.label)
    text = " · ".join(filter(None, [commit, f"Findings: {funnel}" if funnel else ""]))
    return f"<sub>{text}</sub>" if text else ""


def _sentences(sentences: Sequence[str], heading: str = "") -> Section[str]:
    return Section(sentences, lambda sentence: f"- {line(sentence)}", opening=heading, urgent=True)


def _folded(summary: str, items: Sequence[T], entry: Callable[[T], str], table: str = "") -> Section[T]:
    opening, closing = fold(summary)
    return Section(items, entry, opening=opening + table, closing=closing)


def _table(columns: str, *, numbers: bool = False) -> str:
    return f"| {columns} |\n|---|{('--:|' if numbers else '---|') * columns.count('|')}\n"


def _row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def _reviewer_row(reviewer: ReviewerResult) -> str:
    lenses = ", ".join(reviewer.lenses) if set(reviewer.lenses) != set(LENSES) else ""
    seat = " · ".join(filter(None, [line(reviewer.model or ""), lenses]))
    name = f"**{line(reviewer.name)}**" + (f"<br><sub>{seat}</sub>" if seat else "")
    return _row(name, wording.verdict(reviewer), line(wording.verdict_reason(reviewer)))


def _gone_item(finding: Finding) -> str:
    return f"- {finding.priority} · {line(wording.title(finding))} {code(wording.place(finding))}".rstrip()


def _remark_item(remark: Remark) -> str:
    return f"- {line(remark.text)} <sub>{line(', '.join(remark.reviewers))}</sub>"


def _file_row(file: FileResult) -> str:
    renamed = f"{code(file.old_path)} → " if file.old_path and file.old_path != file.path else ""
    lines = "" if file.added is None else f"+{file.added} -{file.removed or 0}"
    status = "**not reviewed**" if file.status in {"failed", "planned"} else file.status
    return _row(renamed + code(file.path), lines, f"{status}: {line(file.reason)}" if file.reason else status)


def _analysis_item(analysis: FileAnalysis) -> str:
    if analysis.reviewer is None:
        return f"- {code(analysis.path)}: none given"
    aspects = {
        "Role": analysis.role,
        "Changes": analysis.changes,
        "Data flow": analysis.data_flow,
        "Design decisions": analysis.design_decisions,
        "Side effects": analysis.side_effects,
    }
    lines = [f"  **{label}:** {line(text)}" for label, text in aspects.items() if text.strip()]
    return LINE_BREAK.join([f"- {code(analysis.path)} <sub>{line(analysis.reviewer)}</sub>", *lines])


def _spend_row(spend: Spend) -> str:
    numbers = (spend.calls, spend.cache_hits, spend.tokens.input, spend.tokens.cached, spend.tokens.output)
    return _row(line(spend.reviewer), *(f"{number:,}" for number in numbers), wording.dollars(spend.cost_usd))
