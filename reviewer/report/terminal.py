"""The report for a terminal, which has no folds: what is lesser gets a line each."""

import textwrap

from reviewer.chairman.findings import Finding
from reviewer.report import overview, wording
from reviewer.report.escape import one_line, terminal_text
from reviewer.report.headline import headline
from reviewer.report.model import Report
from reviewer.wording import count, some

BOLD, DIM, RED, GREEN, YELLOW, MAGENTA, CYAN = "1", "2", "31", "32", "33", "35", "36"
OUTCOME_COLOURS = {"pass": GREEN, "blocked": RED, "incomplete": YELLOW, "bypassed": MAGENTA}
PRIORITY_COLOURS = {"P0": RED, "P1": RED, "P2": YELLOW, "P3": CYAN}
MIN_WIDTH, MAX_WIDTH = 40, 120
QUOTED_LINES = 6
LISTED = 5  # of the remarks, of a reviewer's lookups, and of the files that share a reason
INDENT = " " * 6  # under a finding's title


def render_terminal(report: Report, *, colour: bool, width: int, dismiss_command: str | None = None) -> str:
    screen = _Screen(colour, min(max(width, MIN_WIDTH), MAX_WIDTH))
    _verdict(screen, report)
    for heading, findings in overview.urgent_groups(report).items():
        screen.heading(heading)
        for finding in findings:
            _finding(screen, finding, dismiss_command)
    screen.section("What is incomplete", overview.gaps(report), YELLOW)
    if advice := overview.advice(report):
        screen.blank()
        screen.write(advice)
    screen.section("Warnings", overview.warnings(report), YELLOW)
    _reviewers(screen, report)
    for heading, findings in overview.other_groups(report).items():
        screen.heading(heading)
        for finding in findings:
            _lesser_finding(screen, finding)
    if not (overview.is_clean(report) or overview.nobody_answered(report)):
        for heading, remarks in (("Strengths", report.strengths), ("Recommendations", report.recommendations)):
            screen.section(heading, _first([f"{each.text} ({', '.join(each.reviewers)})" for each in remarks]))
    _lookups(screen, report)
    _totals(screen, report)
    return "\n".join(screen.lines) + "\n"


class _Screen:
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


def _verdict(screen: _Screen, report: Report) -> None:
    screen.write(f"Consensus Review: {headline(report)}", BOLD, OUTCOME_COLOURS[report.outcome])
    if report.bypass:
        screen.write(f"{wording.bypass(report.bypass)}: {report.bypass.reason}")
        screen.write(f"Without the bypass, the outcome is {report.gate.outcome}:")
    reasons = overview.reasons(report)
    if len(reasons) > 1:
        screen.bullets(reasons)
    else:
        screen.write(reasons[0])
    screen.write(overview.advisory(report))
    screen.write(wording.score(report), DIM)
    screen.write(wording.history(report), DIM)


def _finding(screen: _Screen, finding: Finding, dismiss_command: str | None) -> None:
    screen.blank()
    screen.title(finding, wording.title(finding), BOLD)
    screen.write(wording.place(finding), CYAN, indent=INDENT)
    facts = [finding.category, wording.agreement(finding), *wording.marks(finding)]
    screen.write(" · ".join(facts), DIM, indent=INDENT)
    for quoted in textwrap.dedent(finding.quote).strip("\n").split("\n")[:QUOTED_LINES]:
        if quoted.strip():
            bar = INDENT + screen.paint("| ", DIM)
            screen.write(wording.clip(quoted.rstrip(), screen.width - len(INDENT) - 2), first=bar, wrap=False)
    for paragraph in wording.explanation(finding).split("\n"):
        screen.write(paragraph, indent=INDENT)
    for caveat in wording.caveats(finding):
        screen.write(caveat, YELLOW, indent=INDENT)
    if finding.blocking and dismiss_command:
        command = one_line(wording.dismissal_command(finding, dismiss_command))
        screen.write(f"If this is wrong: {command}", DIM, indent=INDENT, wrap=False)
    elif finding.blocking:
        screen.write(f"Finding {finding.id}", DIM, indent=INDENT)


def _lesser_finding(screen: _Screen, finding: Finding) -> None:
    votes = ", ".join([f"{finding.agreement}/{finding.dispatched}", *(["disputed"] if finding.disputed else [])])
    screen.title(finding, f"{wording.place(finding)} {wording.title(finding)} ({votes})")
    for caveat in wording.caveats(finding):
        screen.write(caveat, DIM, indent=INDENT)


def _reviewers(screen: _Screen, report: Report) -> None:
    if not overview.has_reviewers(report):
        return
    if overview.is_clean(report):
        if overview.warnings(report):
            screen.blank()
        screen.write("; ".join(f"{each.name}: {wording.verdict(each)}" for each in report.reviewers), DIM)
        return
    screen.heading("Reviewers")
    for reviewer in report.reviewers:
        reason = wording.verdict_reason(reviewer)
        text = f"{reviewer.name}: {wording.verdict(reviewer)}" + (f" · {reason}" if reason else "")
        screen.write(text, *(() if reviewer.status == "ok" else (YELLOW,)), indent="    ", first="  ")


def _lookups(screen: _Screen, report: Report) -> None:
    if reviewers := [reviewer for reviewer in report.reviewers if reviewer.lookups]:
        screen.blank()
    for reviewer in reviewers:
        screen.write(f"{reviewer.name} made {count(len(reviewer.lookups), 'lookup')}", DIM)
        calls = [
            f"{each.tool} {wording.clip(each.arguments, MAX_WIDTH)}: {wording.lookup_result(each)}"
            for each in reviewer.lookups
        ]
        for call in _first(calls):
            screen.write(call, DIM, indent="    ", first="  ")


def _first(entries: list[str]) -> list[str]:
    more = len(entries) - LISTED
    return entries[:LISTED] + ([f"{more:,} more in the JSON report"] if more > 0 else [])


def _totals(screen: _Screen, report: Report) -> None:
    screen.blank()
    screen.write(f"Files: {wording.coverage(report)}", DIM)
    for why, paths in wording.paths_by_reason(report).items():
        screen.write(f"{why}: {some(paths, LISTED)}", DIM, indent="    ", first="  ")
    screen.write(wording.finding_counts(report), DIM)
    for name in report.extends:
        screen.write(f"Shared config: {name}", DIM)
    if cost := wording.cost(report.usage):
        screen.write(cost, DIM)
        for spend in report.usage.reviewers if report.usage.calls else ():
            cached = f" ({spend.tokens.cached:,} cached)" if spend.tokens.cached else ""
            tokens = f"{spend.tokens.input:,} tokens in{cached}, {spend.tokens.output:,} out"
            screen.write(
                f"{spend.reviewer}: {wording.dollars(spend.cost_usd)}, {tokens}", DIM, indent="    ", first="  "
            )
