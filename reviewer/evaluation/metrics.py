"""From judged reviews to figures. A review that is not whole counts as neither a miss nor a pass."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from reviewer.agent.usage import Usage
from reviewer.chairman.findings import Claim, Finding
from reviewer.evaluation.intervals import f1, middle, share, sign_test
from reviewer.evaluation.judge import Judgment
from reviewer.evaluation.model import Accuracy, BlockRate, CaseResult, Comparison, Contest, JudgedFinding, PanelResult
from reviewer.evaluation.trials import Trial


class _Judged(NamedTuple):
    trial: Trial
    bug_of: Mapping[Claim, int | None]


def measure(
    config: str, trials: Sequence[Trial], judgments: Sequence[Judgment], usage: Usage, *, validator: bool
) -> PanelResult:
    pairs = list(zip(trials, judgments, strict=True))
    judged = [_Judged(trial, bugs) for trial, bugs in pairs if not isinstance(bugs, str)]
    whole = [each for each in judged if each.trial.problem is None]
    cases = tuple(_case_result(trial, judgment) for trial, judgment in pairs)
    complete = [case for case in cases if case.problem is None]
    names = [spend.reviewer for spend in usage.reviewers]
    all_paid = not usage.cache_hits and len(whole) == len(trials)

    def of_panel(is_shown: Callable[[Finding], bool]) -> Accuracy:
        return _accuracy(whole, lambda finding: finding.sources[0] if is_shown(finding) else None)

    def of_reviewer(name: str) -> Accuracy:
        """By its own words, which a reader would get from a panel of one."""
        answered = [each for each in judged if name in each.trial.answered]
        return _accuracy(answered, lambda finding: next((s for s in finding.sources if s.reviewer == name), None))

    def of_agreement(least: int) -> Accuracy:
        return of_panel(lambda finding: finding.agreement >= least)

    return PanelResult(
        config=config,
        reviewers={name: of_reviewer(name) for name in names},
        union=of_agreement(1),
        agreement={least: of_agreement(least) for least in range(2, len(names) + 1)},
        validated=of_panel(lambda finding: finding.status == "standing") if validator else None,
        blocking=of_panel(lambda finding: finding.blocking),
        buggy=_blocked([case for case in complete if case.bugs]),
        clean=_blocked([case for case in complete if not case.bugs]),
        usage=usage,
        cost_per_case_usd=round(usage.cost_usd / len(trials), 6) if all_paid and usage.cost_usd is not None else None,
        seconds_per_case=None if usage.cache_hits else middle([each.trial.seconds for each in whole]),
        cases=cases,
    )


def compare(first: PanelResult, second: PanelResult) -> Comparison:
    """Case by case, which shows a difference sooner than two intervals do."""
    pairs = completed_by_both(first, second)

    def contest(faults: Callable[[CaseResult], int]) -> Contest:
        wins, losses = sum(faults(a) < faults(b) for a, b in pairs), sum(faults(b) < faults(a) for a, b in pairs)
        return Contest(first=wins, second=losses, p_value=round(sign_test(wins, losses), 4))

    return Comparison(cases=len(pairs), findings=contest(_mistakes), verdicts=contest(has_wrong_verdict))


def completed_by_both(first: PanelResult, second: PanelResult) -> list[tuple[CaseResult, CaseResult]]:
    return [(a, b) for a, b in zip(first.cases, second.cases, strict=True) if not (a.problem or b.problem)]


def bugs_found(case: CaseResult) -> int:
    return case.bugs - len(case.missed)


def other_findings(case: CaseResult) -> int:
    return sum(finding.status == "standing" for finding in case.findings) - bugs_found(case)


def has_wrong_verdict(case: CaseResult) -> bool:
    return (case.outcome == "blocked") != bool(case.bugs)


def _mistakes(case: CaseResult) -> int:
    return len(case.missed) + other_findings(case)


def _accuracy(cases: Sequence[_Judged], shown_as: Callable[[Finding], Claim | None]) -> Accuracy:
    bugs = shown = found = 0
    for trial, bug_of in cases:
        reported = [bug_of[claim] for claim in map(shown_as, trial.findings) if claim]
        bugs += len(trial.case.bugs)
        shown += len(reported)
        found += len(set(reported) - {None})
    return Accuracy(
        cases=len(cases),
        bugs=bugs,
        shown=shown,
        found=found,
        precision=share(found, shown),
        recall=share(found, bugs),
        f1=f1(found, shown, bugs),
    )


def _blocked(cases: Sequence[CaseResult]) -> BlockRate:
    blocked = sum(case.outcome == "blocked" for case in cases)
    return BlockRate(cases=len(cases), blocked=blocked, share=share(blocked, len(cases)))


def _case_result(trial: Trial, judgment: Judgment) -> CaseResult:
    problem = trial.problem or (judgment if isinstance(judgment, str) else None)
    findings = tuple(_judged_findings(trial.findings, {} if isinstance(judgment, str) else judgment))
    found = {finding.bug for finding in findings if finding.status == "standing"}
    return CaseResult(
        name=trial.name,
        problem=problem,
        outcome=trial.report.outcome if trial.report else None,
        bugs=len(trial.case.bugs),
        missed=() if problem else tuple(index for index in range(len(trial.case.bugs)) if index not in found),
        findings=findings,
        seconds=round(trial.seconds, 2),
        lookups=len(trial.lookups),
        lookup_bytes=sum(lookup.bytes for lookup in trial.lookups),
    )


def _judged_findings(findings: Iterable[Finding], bug_of: Mapping[Claim, int | None]) -> Iterable[JudgedFinding]:
    for finding in findings:
        yield JudgedFinding(
            path=finding.path,
            line=finding.line,
            priority=finding.priority,
            title=finding.title,
            description=finding.description,
            reviewers=finding.reviewers,
            status=finding.status,
            blocking=finding.blocking,
            bug=bug_of.get(finding.sources[0]),
        )
