"""What the stages' results come to. The fixer's word never makes a pass."""

from collections.abc import Sequence

from reviewer.chairman.findings import Finding
from reviewer.fixer.model import Answer, Attempt, Outcome, Round, Stage, Verification
from reviewer.report.model import Report
from reviewer.verdict.identity import same_findings
from reviewer.wording import count, some


def to_fix(report: Report) -> tuple[Finding, ...]:
    return tuple(finding for finding in report.standing if finding.priority <= "P1")


def attempts(findings: Sequence[Finding], fixer: Stage, fresh: Report | None) -> tuple[Attempt, ...]:
    answers = {answer.id: answer for answer in fixer.answers}
    silence = f"The fixer was stopped: {fixer.stopped}." if fixer.stopped else "The fixer did not say."
    standing = fresh.standing if fresh else ()
    ids = {finding.id for finding in standing}
    again = {findings[index].id for index in same_findings(findings, standing)} | ids
    is_complete = fresh is not None and not fresh.gate.gaps
    made = []
    for finding in findings:
        answer = answers.get(finding.id, Answer(finding.id, False, silence))
        is_empty_claim = answer.fixed and not fixer.paths
        made.append(
            Attempt(
                finding=finding,
                claimed_fixed=answer.fixed and not is_empty_claim,
                why=f"The fixer changed no file, yet said: {answer.why}" if is_empty_claim else answer.why,
                fresh_review=(
                    "reported again" if finding.id in again else "not reported again" if is_complete else "unknown"
                ),
            )
        )
    return tuple(made)


def judge(
    writer: Stage | None,
    first: Report | None,
    rounds: Sequence[Round],
    verification: Verification | None,
    baseline: Verification | None,
    *,
    patched: bool,
    interrupted: bool,
) -> tuple[Outcome, str]:
    if interrupted:
        return "incomplete", "The run was interrupted, so there is no patch."
    if first is None:
        stopped = writer and writer.stopped
        return "incomplete", f"The writer was stopped: {stopped}." if stopped else "The writer changed nothing."
    if rounds and rounds[-1].fixer.stopped:
        return "incomplete", f"The fixer was stopped: {rounds[-1].fixer.stopped}."
    # Where the rounds undid each other, the code is as the first review saw it, and no other verdict counts.
    last = next((round_.review for round_ in reversed(rounds) if round_.review and patched), first)
    which = "The review" if last is first else "The fresh review of the patched code"
    before = "The fixer changed nothing. " if rounds and last is first else ""
    if last.gate.outcome == "blocked":
        return "blocked", f"{before}{which} blocks: {last.gate.reason}"
    if verification and not verification.passed:
        already = " It already failed before the patch, so that is no evidence against the patch."
        return (
            "blocked",
            f"The verify command {verification.status}.{already if baseline and not baseline.passed else ''}",
        )
    if last.gate.outcome == "incomplete":  # also under `on_incomplete: warn`, which is for code that people wrote
        return "incomplete", f"{before}{which} is incomplete: {last.gate.reason}"
    if patched and not any(file.status == "reviewed" for file in last.files):
        return "incomplete", "With the patch, the change holds no code for a panel to read, so nobody has judged it."
    if unfixed := _unfixed(rounds):
        return "blocked", f"The fresh review passes, but the fixer did not fix {some(unfixed)}, which blocked."
    if left := to_fix(last):
        return "pass", f"{before}{which} passes, with {count(len(left), 'P1 finding')} for a person to judge."
    return "pass", f"{which} passes." if rounds else "No P0 or P1 finding stands, so there is nothing to fix."


def _unfixed(rounds: Sequence[Round]) -> list[str]:
    """Neither a panel's silence nor a milder retelling clears a block that was not mended. The last attempt counts."""
    blocks: dict[str, Attempt] = {}
    for round_ in rounds:
        ids = list(blocks)
        pairs = same_findings(
            [attempt.finding for attempt in blocks.values()], [each.finding for each in round_.attempts]
        )
        repeats = {now: ids[before] for before, now in pairs.items()}
        for index, attempt in enumerate(round_.attempts):
            first_id = repeats.get(index, attempt.finding.id)
            if attempt.finding.blocking or first_id in blocks:
                blocks[first_id] = attempt
    changed = {None, *(path for round_ in rounds for path in round_.fixer.paths)}
    return [
        first_id
        for first_id, last in blocks.items()
        if not last.claimed_fixed or (last.fresh_review == "reported again" and last.finding.path not in changed)
    ]
