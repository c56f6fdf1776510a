"""The report for a terminal, which has no folds: what is lesser gets a line each."""

import textwrap

from reviewer.chairman.findings import Finding
from reviewer.report import outline, wording
from reviewer.report.escape import one_line, terminal_text
from reviewer.report.headline import headline
from reviewer.report.model import Report
from reviewer.wording import some

BOLD, DIM, RED, GREEN, YELLOW, MAGENTA, CYAN = "1", "2", "31", "32", "33", "35", "36"
OUTCOME_COLOURS = {"pass": GREEN, "blocked": RED, "incomplete": YELLOW, "bypassed": MAGENTA}
PRIORITY_COLOURS = {"P0": RED, "P1": RED, "P2": YELLOW, "P3": CYAN}
MIN_WIDTH, MAX_WIDTH = 40, 120
QUOTED_LINES = 6
LISTED = 5  # of the remarks, and of the files that share a reason
INDENT = " " * 6  # under a finding's title


def render_terminal(report: Report, *, colour: bool, width: int, dismiss_command: str | None = None) -> str:
    page = _Page(colour, min(max(width, MIN_WIDTH), MAX_WIDTH))
    _verdict(page, report)
    for group in outline.urgent_groups(report):
        page.heading(f"{group.heading} ({len(group.findings):,})")
        for finding in group.findings:
            _finding(page, finding, dismiss_command)
    page.section("What is incomplete", outline.gaps(report), YELLOW)
    if advice := outline.advice(report):
        page.blank()
        page.write(advice)
    page.section("Warnings", outline.warnings(report), YELLOW)
    _reviewers(page, report)
    for group in outline.other_groups(report):
        page.heading(f"{group.heading} ({len(group.findings):,})")
        for finding in group.findings:
            _lesser_finding(page, finding)
    if not (outline.is_clean(report) or outline.nobody_answered(report)):
        for heading, remarks in (("Strengths", report.strengths), ("Recommendations", report.recommendations)):
            more = [f"{len(remarks) - LISTED:,} more in the JSON report"] if len(remarks) > LISTED else []
            page.section(heading, [f"{each.text} ({', '.join(each.reviewers)})" for each in remarks[:LISTED]] + more)
    _totals(page, report)
    return "\n".join(page.lines) + "\n"


class _Page:
    """All text reaches the terminal through `write`."""

    def __init__(self, colour: bool, width: int) -> None:
        self.colour = colour
        self.width = width
        self.lines: list[str] = []

    def write(self, text: str, *styles: str, indent: str = "", first: str | None = None, wrap: bool = True) -> None:
        """`first` is our own prefix for the first line, as wide as `indent`. Unwrapped text can be copied whole."""
        lines = [text.expandtabs(4)]
        if wrap:
            room = self.width - len(indent)
            lines = textwrap.wrap(one_line(text), room, break_long_words=False, break_on_hyphens=False)
        for number, line in enumerate(lines):
            prefix = first if first is not None and number == 0 else indent
            # Escaped after wrapping, which can bring `::` to the start of a line.
            self.lines.append(prefix + self.paint(terminal_text(line), *styles))

    def paint(self, text: str, *styles: str) -> str:
        return f"\x1b[{';'.join(styles)}m{text}\x1b[0m" if self.colour and styles else text

    def blank(self) -> None:
        if self.lines[-1]:
            self.lines.append("")

    def heading(self, text: str, *styles: str) -> None:
        self.blank()
        self.write(text, BOLD, *styles)

    def bullets(self, sentences: list[str]) -> None:
        for sentence in sentences:
            self.write(sentence, indent="    ", first="  - ")

    def section(self, heading: str, sentences: list[str], *styles: str) -> None:
        if sentences:
            self.heading(heading, *styles)
            self.bullets(sentences)

    def title(self, finding: Finding, text: str, *styles: str) -> None:
        colour = PRIORITY_COLOURS[finding.priority] if finding.status == "standing" else DIM
        self.write(text, *styles, indent=INDENT, first=f"  {self.paint(finding.priority, BOLD, colour)}  ")


def _verdict(page: _Page, report: Report) -> None:
    page.write(f"Consensus Review: {headline(report)}", BOLD, OUTCOME_COLOURS[report.outcome])
    if report.bypass:
        page.write(f"{wording.bypass(report.bypass)}: {report.bypass.reason}")
        page.write(f"Without the bypass, the outcome is {report.gate.outcome}:")
    reasons = outline.reasons(report)
    if len(reasons) > 1:
        page.bullets(reasons)
    else:
        page.write(reasons[0])
    page.write(wording.score(report), DIM)
    page.write(wording.history(report), DIM)


def _finding(page: _Page, finding: Finding, dismiss_command: str | None) -> None:
    page.blank()
    page.title(finding, wording.title(finding), BOLD)
    page.write(wording.place(finding), CYAN, indent=INDENT)
    facts = [finding.category, wording.agreement(finding), *wording.marks(finding)]
    page.write(" · ".join(facts), DIM, indent=INDENT)
    for quoted in textwrap.dedent(finding.quote).strip("\n").split("\n")[:QUOTED_LINES]:
        if quoted.strip():
            bar = INDENT + page.paint("| ", DIM)
            page.write(wording.clip(quoted.rstrip(), page.width - len(INDENT) - 2), first=bar, wrap=False)
    for paragraph in wording.explanation(finding).split("\n"):
        page.write(paragraph, indent=INDENT)
    for caveat in wording.caveats(finding):
        page.write(caveat, YELLOW, indent=INDENT)
    if finding.blocking and dismiss_command:
        command = one_line(wording.dismissal_command(finding, dismiss_command))
        page.write(f"If this is wrong: {command}", DIM, indent=INDENT, wrap=False)
    elif finding.blocking:
        page.write(f"Finding {finding.id}", DIM, indent=INDENT)


def _lesser_finding(page: _Page, finding: Finding) -> None:
    votes = ", ".join([f"{finding.agreement}/{finding.dispatched}", *(["disputed"] if finding.disputed else [])])
    page.title(finding, f"{wording.place(finding)} {wording.title(finding)} ({votes})")
    for caveat in wording.caveats(finding):
        page.write(caveat, DIM, indent=INDENT)


def _reviewers(page: _Page, report: Report) -> None:
    if not outline.has_reviewers(report):
        return
    if outline.is_clean(report):
        page.write("; ".join(f"{each.name}: {wording.verdict(each)}" for each in report.reviewers), DIM)
        return
    page.heading("Reviewers")
    for reviewer in report.reviewers:
        reason = wording.verdict_reason(reviewer)
        text = f"{reviewer.name}: {wording.verdict(reviewer)}" + (f" · {reason}" if reason else "")
        page.write(text, *(() if reviewer.status == "ok" else (YELLOW,)), indent="    ", first="  ")


def _totals(page: _Page, report: Report) -> None:
    page.blank()
    page.write(f"Files: {wording.coverage(report)}", DIM)
    for why, paths in wording.unread(report).items():
        page.write(f"{why}: {some(paths, LISTED)}", DIM, indent="    ", first="  ")
    page.write(wording.funnel(report), DIM)
    if cost := wording.cost(report.usage):
        page.write(cost, DIM)
        for spend in report.usage.reviewers if report.usage.calls else ():
            cached = f" ({spend.tokens.cached:,} cached)" if spend.tokens.cached else ""
            tokens = f"{spend.tokens.input:,} tokens in{cached}, {spend.tokens.output:,} out"
            page.write(f"{spend.reviewer}: {wording.dollars(spend.cost_usd)}, {tokens}", DIM, indent="    ", first="  ")
