"""The one place where a verdict is reached. Every event and command ends here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from reviewer.chairman.findings import Finding, Waiver
from reviewer.config.settings import Gate
from reviewer.errors import Exit
from reviewer.terms import STATIC, Outcome
from reviewer.verdict.carry import carry, held
from reviewer.verdict.decision import Block, Decision, Gap, Grounds, Score
from reviewer.verdict.gate import decide, gravity
from reviewer.verdict.overrides import Overrides, dismiss
from reviewer.verdict.prior import OVERFLOW, STATES, BlockRef, EarlierVerdict, Prior, Result, State
from reviewer.verdict.rulings import is_due, with_ruling
from reviewer.verdict.this_review import NoReview, ThisReview

Kind = Literal[Result, "pending", "failed", "restated"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Verdict:
    kind: Kind  # what this run concluded, whatever a bypass or another run makes of it
    decision: Decision
    state: State  # of the commit's status
    score: Score | None = None
    findings: tuple[Finding, ...] = ()  # worst first
    gone: tuple[Finding, ...] = ()
    held: tuple[BlockRef, ...] = ()  # what blocked before, and no finding of this review accounts for
    warnings: tuple[str, ...] = ()
    bypass: Waiver | None = None
    earlier: EarlierVerdict | None = None  # set if the status keeps that one in place of this run's
    rival: int | None = None  # set if that pull request keeps the status from being green

    @property
    def outcome(self) -> Outcome:
        return "bypassed" if self.bypass else self.decision.outcome

    @property
    def exit_code(self) -> Exit:
        return self.decision.exit_code(bypassed=self.bypass is not None)


def settle(review: ThisReview | NoReview, prior: Prior, overrides: Overrides, gate: Gate) -> Verdict:
    verdict = _decide(review, prior, overrides, gate) if isinstance(review, ThisReview) else _undecided(review, prior)
    if prior.verdict and _gives_way(review, verdict, prior.verdict):
        verdict = replace(verdict, earlier=prior.verdict, state=STATES[prior.verdict.result])
    if overrides.bypass:
        verdict = replace(verdict, bypass=overrides.bypass, state="success")
    if prior.rival and verdict.state == "success":
        verdict = replace(verdict, rival=prior.rival[0], state=prior.rival[1])
    return verdict


def due_for_ruling(review: ThisReview, prior: Prior, overrides: Overrides) -> list[Finding]:
    """What the validator must see before the review is settled, worst first."""
    findings, _ = _with_history(review, prior, overrides)
    return sorted((finding for finding in findings if is_due(finding, same_commit=prior.same_commit)), key=gravity)


def _with_history(review: ThisReview, prior: Prior, overrides: Overrides) -> tuple[list[Finding], list[Finding]]:
    findings, gone = carry(review, prior)
    return dismiss(findings, overrides.dismissals, review.code.places), gone


def _decide(review: ThisReview, prior: Prior, overrides: Overrides, gate: Gate) -> Verdict:
    findings, gone = _with_history(review, prior, overrides)
    findings = [with_ruling(finding, review.rulings.get(finding.id)) for finding in findings]
    holds = tuple(block for block in review.grounds.holds if block.rule != "earlier_block")
    marked, score, decision = decide(findings, replace(review.grounds, holds=holds), gate)

    blocks = tuple(block for each in prior.blocks for block in held(each, marked, overrides.dismissals, review))
    if ids := {block.id for block in blocks}:
        findings = [replace(f, status="standing", dismissal=None, carried=True) if f.id in ids else f for f in findings]
        holds += (Block("earlier_block", _why_held(blocks), tuple(f.id for f in findings if f.id in ids)),)
        marked, score, decision = decide(findings, replace(review.grounds, holds=holds), gate)

    shown = {finding.id for finding in marked}
    unseen = (d for d in overrides.dismissals if isinstance(d.finding, BlockRef) and d.same_commit)
    return Verdict(
        kind=decision.result,
        decision=decision,
        state=STATES[decision.result],
        score=score,
        findings=marked,
        gone=tuple(gone),
        held=blocks,
        warnings=tuple(
            f"{each.waiver.who} dismissed the earlier block `{each.finding.id}`: {each.waiver.reason}"
            for each in unseen
            if each.finding.id not in shown
        ),
    )


def _undecided(run: NoReview, prior: Prior) -> Verdict:
    earlier = prior.verdict if run.kind == "restated" else None
    why, result = (earlier.description, earlier.result) if earlier else (run.why, "incomplete")
    decision = Decision(
        outcome="incomplete" if result == "tolerated" else result,
        reason=why,
        green=STATES[result] == "success",
        mode="findings",
        score=None,
        gaps=(Gap(why),),
        grounds=Grounds(dispatched=0, answered=False, gaps=(Gap(why),)),
    )
    if run.kind == "pending" or (run.kind == "restated" and prior.is_running):
        return Verdict(kind=run.kind, decision=decision, state="pending")
    return Verdict(kind=run.kind, decision=decision, state=STATES[result], earlier=earlier)


def _gives_way(review: ThisReview | NoReview, verdict: Verdict, earlier: EarlierVerdict) -> bool:
    """A run that learnt nothing must not replace a verdict that is known."""
    if isinstance(review, NoReview):
        return review.kind == "failed" and earlier.is_concurrent
    if verdict.decision.outcome != "incomplete" or earlier.result != "pass":
        return False
    is_blameless = review.restricted or all(gap.outage for gap in verdict.decision.gaps)
    return earlier.is_concurrent or (is_blameless and not review.interrupted and earlier.basis == review.basis)


def _why_held(blocks: Sequence[BlockRef]) -> str:
    def origin(block: BlockRef) -> str:
        if block.id == OVERFLOW:
            return "findings too many to remember"
        return (
            "static checks" if block.source == STATIC else f"see the run that the status of `{block.source}` links to"
        )

    by_origin: dict[str, dict[str, None]] = {}
    for block in blocks:
        by_origin.setdefault(origin(block), {})[f"`{block.id}`"] = None
    names = "; ".join(f"{', '.join(ids)} ({text})" for text, ids in by_origin.items())
    return f"An earlier review blocked this code for {names}. Push a fix, or comment `/review dismiss ID REASON`."
