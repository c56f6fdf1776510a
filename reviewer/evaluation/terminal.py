"""An evaluation as plain text."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from reviewer.evaluation.intervals import Estimate
from reviewer.evaluation.metrics import bugs_found, completed_by_both, has_wrong_verdict, other_findings
from reviewer.evaluation.model import (
    Accuracy,
    BlockRate,
    CaseResult,
    Comparison,
    Contest,
    Evaluation,
    Judge,
    PanelResult,
)
from reviewer.report.escape import terminal_text
from reviewer.report.wording import cost, dollars
from reviewer.wording import count, some

SIGNIFICANT = 0.05
MOST_LISTED = 10
FEWEST_FOR_A_MEDIAN = 6  # with fewer values, not even the extremes make a 95% interval
_HEADINGS = ("", "Cases", "Findings", "Bugs found", "Precision", "Recall", "F1")


def render_evaluation(evaluation: Evaluation) -> str:
    cases = evaluation.panels[0].cases
    buggy = [case for case in cases if case.bugs]
    lines = [
        f"{count(len(cases), 'case')}: {len(buggy)} with {count(sum(case.bugs for case in buggy), 'known bug')}, "
        f"{len(cases) - len(buggy)} clean",
        *(f"  {number} of origin: {origin}" for origin, number in evaluation.origins.items()),
        f"Findings were matched to bugs {_judge(evaluation.judge)}. Brackets hold 95% intervals.",
    ]
    for panel in evaluation.panels:
        lines += ["", f"Config: {panel.config}", *_left_out(panel), "", *_table(list(_rows(panel))), ""]
        lines += [f"Blocked: {_blocked(panel.buggy, 'buggy')}, {_blocked(panel.clean, 'clean')}", *_spending(panel)]
        lines += _faults(panel)
    if evaluation.comparison:
        lines += ["", *_comparison(evaluation.comparison, *evaluation.panels)]
    return "\n".join(terminal_text(line.replace("\n", " ")).rstrip() for line in lines)


def _judge(judge: Judge) -> str:
    if judge.usage is None:
        return "by place and text"
    return f"by the judge model {judge.model} ({dollars(judge.usage.cost_usd)} for {count(judge.usage.calls, 'call')})"


def _left_out(panel: PanelResult) -> Iterator[str]:
    by_problem = defaultdict(list)
    for case in panel.cases:
        if case.problem:
            by_problem[case.problem].append(case.name)
    if not by_problem:
        return
    left_out = sum(map(len, by_problem.values()))
    yield f"INCOMPLETE: the panel's figures leave out {left_out} of {count(len(panel.cases), 'case')}."
    for problem, names in by_problem.items():
        yield f"  {some(names, 2)}: {problem}"
    if enough := panel.usage.cost_to_finish_usd:
        yield f"  A budget of ${enough:g} for this config should finish it."
    yield "  A rerun pays only for the replies that are not in the cache."


def _rows(panel: PanelResult) -> Iterator[Sequence[str]]:
    levels: list[tuple[str, Accuracy | None]] = [*panel.reviewers.items(), ("Any reviewer", panel.union)]
    levels += ((f"At least {least} agree", level) for least, level in panel.agreement.items())
    levels += (("After the validator", panel.validated), ("Blocking findings", panel.blocking))
    yield _HEADINGS
    for name, level in levels:
        if level:
            counts = str(level.cases), str(level.shown), f"{level.found}/{level.bugs}"
            yield name, *counts, *map(_percent, (level.precision, level.recall, level.f1))


def _table(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    first, *others = (max(map(len, column)) for column in zip(*rows, strict=True))
    for name, *cells in rows:
        yield "  ".join((name.ljust(first), *map(str.rjust, cells, others)))


def _percent(estimate: Estimate | None) -> str:
    if estimate is None:
        return "-"
    return f"{estimate.value:.0%} [{100 * estimate.low:.0f}-{100 * estimate.high:.0f}]"


def _blocked(changes: BlockRate, kind: str) -> str:
    share = f" = {_percent(changes.share)}" if changes.share else ""
    return f"{changes.blocked} of {count(changes.cases, f'{kind} change')}{share}"


def _spending(panel: PanelResult) -> Iterator[str]:
    usage = panel.usage
    if usage.calls or usage.cache_hits:
        each = "" if panel.cost_per_case_usd is None else f"; {dollars(panel.cost_per_case_usd)} a case"
        yield cost(usage) + each
    if usage.calls and len(usage.reviewers) > 1:
        yield "  " + ", ".join(f"{spend.reviewer} {dollars(spend.cost_usd)}" for spend in usage.reviewers)
    if lookups := _lookups(panel.cases):
        yield f"Lookups by reviewers: {lookups}"
    if time := panel.seconds_per_case:
        timed = sum(not case.problem for case in panel.cases)
        interval = f" [{time.low:.1f}-{time.high:.1f}]" if timed >= FEWEST_FOR_A_MEDIAN else ""
        yield f"Time: {time.value:.1f} s{interval} for the median case"
    if usage.cache_hits:
        yield "  Cached replies are free and instant. To measure a review's cost and time, add --fresh."


def _faults(panel: PanelResult) -> Iterator[str]:
    complete = [case for case in panel.cases if not case.problem]
    lists = {
        "Missed a bug": [case for case in complete if case.missed],
        "Found the bug and did not block": [c for c in complete if c.bugs and not c.missed and has_wrong_verdict(c)],
        "Blocked though clean": [case for case in complete if not case.bugs and has_wrong_verdict(case)],
    }
    for title, cases in lists.items():
        if cases:
            yield f"{title}:"
            yield from (f"  {case.name}" for case in cases[:MOST_LISTED])
        if len(cases) > MOST_LISTED:
            yield f"  and {len(cases) - MOST_LISTED} more, which --format json lists"


def _comparison(comparison: Comparison, first: PanelResult, second: PanelResult) -> Iterator[str]:
    def told(contest: Contest) -> str:
        if not contest.first and not contest.second:
            return "no difference"
        weight = "unlikely to be chance" if contest.p_value <= SIGNIFICANT else "could be chance"
        wins = f"{first.config} on {contest.first}, {second.config} on {contest.second}"
        return f"{wins}; {weight} (p = {contest.p_value:.3f})"

    yield f"Compared on the {count(comparison.cases, 'case')} that both completed"
    if comparison.cases:
        ours, theirs = zip(*completed_by_both(first, second), strict=True)
        left, right = _column(first, ours), _column(second, theirs)
        yield from (f"  {row}" for row in _table([(name, left[name], right[name]) for name in left]))
        yield f"  Fewer misses and false findings: {told(comparison.findings)}"
        yield f"  The only right verdict: {told(comparison.verdicts)}"


def _column(panel: PanelResult, cases: Sequence[CaseResult]) -> dict[str, str]:
    """What a config catches beside what it takes."""

    def blocked(*, buggy: bool) -> str:
        outcomes = [case.outcome for case in cases if bool(case.bugs) == buggy]
        return f"{outcomes.count('blocked')}/{len(outcomes)}"

    return {
        "": panel.config,
        "Bugs found": f"{sum(map(bugs_found, cases))}/{sum(case.bugs for case in cases)}",
        "Other findings": str(sum(map(other_findings, cases))),
        "Buggy changes blocked": blocked(buggy=True),
        "Clean changes blocked": blocked(buggy=False),
        "Lookups": _lookups(cases) or "0",
        "Cost of a case": "-" if panel.cost_per_case_usd is None else f"${panel.cost_per_case_usd:.3f}",
        "Median time": f"{panel.seconds_per_case.value:.1f} s" if panel.seconds_per_case else "-",
    }


def _lookups(cases: Sequence[CaseResult]) -> str:
    number, size = sum(case.lookups for case in cases), sum(case.lookup_bytes for case in cases)
    return f"{number:,} ({size / 1000:,.1f} KB)" if number else ""
