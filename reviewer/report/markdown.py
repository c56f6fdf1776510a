"""The report as GitHub's Markdown: what decides the merge first, the rest folded."""

import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from reviewer.agent.usage import Spend, Usage
from reviewer.chairman.findings import Finding
from reviewer.chairman.replies import ANALYSIS_FIELDS, FileAnalysis, Lookup, Remark, ReviewerResult
from reviewer.plan.model import FileResult
from reviewer.report import overview, wording
from reviewer.report.finding_markdown import LINE_BREAK, FindingWriter, code, commit, fixed, line, sentence
from reviewer.report.headline import headline
from reviewer.report.layout import MarkdownSection, Rank, fill, fold, size
from reviewer.report.model import Report
from reviewer.terms import LENSES
from reviewer.wording import count

T = TypeVar("T")

ICONS = {"pass": "✅", "blocked": "❌", "incomplete": "⚠️", "bypassed": "🔓"}
_RULE = "\n\n---\n\n"
_LONG_TABLE = 20


def render_markdown(
    report: Report,
    *,
    max_bytes: int | None = None,
    blob_url: str | None = None,
    dismiss_command: str | None = None,
    footer: str = "",
    commented: Collection[str] = (),
) -> str:
    """`blob_url` is `SERVER/OWNER/REPO/blob/SHA`. `footer` is the caller's own Markdown, and is never cut.

    Findings whose ids are in `commented` have an inline comment, and are given in brief.
    """
    mark_new = bool(wording.history(report))
    writer = FindingWriter(blob_url=blob_url, dismiss_command=dismiss_command, mark_new=mark_new, commented=commented)
    visible = [section for section in _first_screen(report, writer) if section.items]
    details = [section for section in _details(report, writer) if section.items]
    opening, closing = fold(_details_summary(report)) if details and overview.is_clean(report) else ("", "")
    top = _top(report)
    end = "".join(f"\n\n{part}" for part in (_last_line(report), footer) if part) + "\n"
    fill(visible + details, (sys.maxsize if max_bytes is None else max_bytes) - size(top + opening + closing + end))
    folded = opening + "\n\n".join(section.text() for section in details) + closing
    return "\n\n".join(filter(None, [top, *(section.text() for section in visible), folded])) + end


def render_finding(finding: Finding, *, dismiss_command: str | None = None, with_suggestion: bool = False) -> str:
    """The body of an inline comment. `with_suggestion` shows the suggested code, where one click cannot commit it."""
    return FindingWriter(dismiss_command=dismiss_command).inline(finding, with_suggestion=with_suggestion)


def _details_summary(report: Report) -> str:
    answered = wording.answered(report) if overview.has_reviewers(report) else ""
    return " · ".join(filter(None, ["Details", answered, wording.coverage(report), wording.cost(report.usage)]))


def _top(report: Report) -> str:
    heading = f"## {ICONS[report.outcome]} Consensus Review: {headline(report)}"
    if not report.bypass:
        return heading
    waiver = f"**{line(wording.bypass(report.bypass))}**: {sentence(report.bypass.reason)}"
    return f"{heading}\n\n{waiver}\n\nWithout the bypass, the outcome is **{report.gate.outcome}**:"


def _first_screen(report: Report, writer: FindingWriter) -> Iterator[MarkdownSection[Any]]:
    yield _sentences(overview.set_aside(report), "**Set aside**\n\n")
    reasons = overview.reasons(report)
    yield _sentences(reasons) if len(reasons) > 1 else _paragraph(reasons[0])
    yield _paragraph(overview.advisory(report))
    yield _paragraph(" · ".join(filter(None, [wording.score(report), wording.history(report)])))
    for heading, findings in overview.urgent_groups(report).items():
        yield MarkdownSection(findings, writer.brief, writer.full, f"### {heading}\n\n", separator=_RULE)
    yield MarkdownSection([finding for finding in report.gone if finding.fix], _gone_item, opening="### Fixed\n\n")
    yield _sentences(overview.gaps(report), "### What is incomplete\n\n")
    yield _paragraph(overview.advice(report))
    yield _sentences(overview.warnings(report), "### Warnings\n\n")


def _details(report: Report, writer: FindingWriter) -> Iterator[MarkdownSection[Any]]:
    if overview.has_reviewers(report):
        heading = "" if overview.is_clean(report) else "### Reviewers\n\n"
        yield MarkdownSection(
            report.reviewers, _reviewer_row, opening=heading + _table("Reviewer | Model | Verdict | Why")
        )
    for heading, findings in overview.other_groups(report).items():
        yield MarkdownSection(findings, writer.brief, writer.full, *fold(heading), _RULE, Rank.FOLDED)
    gone = [finding for finding in report.gone if not finding.fix]
    yield _folded(f"Gone since the last review ({len(gone):,})", gone, _gone_item)
    if not overview.nobody_answered(report):
        yield _folded(f"Strengths ({len(report.strengths):,})", report.strengths, _remark_item)
        yield _folded(f"Recommendations ({len(report.recommendations):,})", report.recommendations, _remark_item)
    if any(analysis.reviewer for analysis in report.file_analyses) and not overview.nobody_answered(report):
        analyses = _folded(f"Per-file analysis ({len(report.file_analyses):,})", report.file_analyses, _analysis_item)
        yield replace(analyses, rank=Rank.BULKY)
    yield _lookups(report)
    yield _coverage(report)
    yield _cost(report.usage)


def _lookups(report: Report) -> MarkdownSection[tuple[str, Lookup]]:
    rows = [(reviewer.name, lookup) for reviewer in report.reviewers for lookup in reviewer.lookups]
    section = _folded(f"Lookups ({len(rows):,})", rows, _lookup_row, _table("Reviewer | Tool | Arguments | Result"))
    return replace(section, rank=Rank.BULKY)


def _coverage(report: Report) -> MarkdownSection[FileResult]:
    files = sorted(report.files, key=wording.file_order)
    preface = _table("File | Lines | Status")
    if len(files) > _LONG_TABLE and (by_reason := wording.paths_by_reason(report)):
        tally = "; ".join(f"{count(len(paths), 'file')} {why}" for why, paths in by_reason.items())
        preface = f"{sentence(tally)}\n\n{preface}"
    return _folded(f"Coverage: {wording.coverage(report)}", files, _file_row, preface)


def _cost(usage: Usage) -> MarkdownSection[Spend]:
    summary = wording.cost(usage)
    total = Spend(
        reviewer="All", calls=usage.calls, cache_hits=usage.cache_hits, tokens=usage.tokens, cost_usd=usage.cost_usd
    )
    rows = usage.reviewers if len(usage.reviewers) == 1 else (*usage.reviewers, total)
    columns = "Reviewer | Calls | Cache hits | Tokens in | Of those, cached | Tokens out | Cost"
    return _folded(summary, rows if summary else (), _spend_row, _table(columns, numbers=True))


def _last_line(report: Report) -> str:
    change = f"Commit {code(report.head[:7])}" if report.head else line(report.label)
    shared = f"Shared config: {', '.join(map(code, report.extends))}" if report.extends else ""
    text = " · ".join(filter(None, [change, wording.finding_counts(report), shared]))
    return f"<sub>{text}</sub>" if text else ""


def _paragraph(text: str) -> MarkdownSection[str]:
    return MarkdownSection([text] if text else [], sentence)


def _sentences(texts: Sequence[str], heading: str = "") -> MarkdownSection[str]:
    return MarkdownSection(texts, lambda text: f"- {sentence(text)}", opening=heading)


def _folded(summary: str, items: Sequence[T], entry: Callable[[T], str], preface: str = "") -> MarkdownSection[T]:
    opening, closing = fold(summary)
    return MarkdownSection(items, entry, opening=opening + preface, closing=closing, rank=Rank.FOLDED)


def _table(columns: str, *, numbers: bool = False) -> str:
    return f"| {columns} |\n|---|{('--:|' if numbers else '---|') * columns.count('|')}\n"


def _row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def _reviewer_row(reviewer: ReviewerResult) -> str:
    lenses = f" ({', '.join(reviewer.lenses)})" if set(reviewer.lenses) != set(LENSES) else ""
    why = sentence(wording.verdict_reason(reviewer))
    return _row(f"**{line(reviewer.name)}**{lenses}", code(reviewer.model or ""), wording.verdict(reviewer), why)


def _lookup_row(row: tuple[str, Lookup]) -> str:
    name, lookup = row
    return _row(line(name), code(lookup.tool), code(lookup.arguments), wording.lookup_result(lookup))


def _gone_item(finding: Finding) -> str:
    item = f"- {finding.priority} · {line(wording.title(finding))} {code(wording.place(finding))}".rstrip()
    return f"{item}{LINE_BREAK}  {fixed(finding.fix)}" if finding.fix else item


def _remark_item(remark: Remark) -> str:
    return f"- {sentence(remark.text)} <sub>{line(', '.join(remark.reviewers))}</sub>"


def _file_row(file: FileResult) -> str:
    renamed = f"{code(file.old_path)} → " if file.old_path and file.old_path != file.path else ""
    lines = "" if file.added is None else f"+{file.added} -{file.removed or 0}"
    status = f"read at {commit(file.read_at)}" if file.read_at else line(wording.file_status(file))
    return _row(renamed + code(file.path), lines, status)


def _analysis_item(analysis: FileAnalysis) -> str:
    if analysis.reviewer is None:
        return f"- {code(analysis.path)}: none given"
    aspects = {name.replace("_", " ").capitalize(): getattr(analysis, name) for name in ANALYSIS_FIELDS}
    lines = [f"  **{label}**: {sentence(text)}" for label, text in aspects.items() if text.strip()]
    return LINE_BREAK.join([f"- {code(analysis.path)} <sub>{line(analysis.reviewer)}</sub>", *lines])


def _spend_row(spend: Spend) -> str:
    numbers = (spend.calls, spend.cache_hits, spend.tokens.input, spend.tokens.cached, spend.tokens.output)
    return _row(line(spend.reviewer), *(f"{number:,}" for number in numbers), wording.dollars(spend.cost_usd))
