"""The one place where a verdict is reached. Every event and command ends here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from reviewer.chairman.findings import Finding, Waiver
from reviewer.config.settings import Gate
from reviewer.errors import Exit
from reviewer.terms import STATIC, Outcome
from reviewer.verdict.carry import carry, with_history
from reviewer.verdict.decision import Block, Decision, Gap, Grounds, Score
from reviewer.verdict.ending import is_judged
from reviewer.verdict.gate import decide, gravity
from reviewer.verdict.held import held
from reviewer.verdict.overrides import Overrides, SetAside, dismiss, set_aside, with_appeal
from reviewer.verdict.policy import gate_paths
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
    references: tuple[BlockRef, ...] = ()  # earlier blocks, standing or ended, that no finding accounts for
    set_aside: tuple[SetAside, ...] = ()
    bypass: Waiver | None = None
    earlier: EarlierVerdict | None = None  # set if the status keeps that one in place of this run's
    rival: int | None = None  # set if that pull request keeps the status from being green
    is_advisory_green: bool = False  # the status is green only because `gate.enforce` is off

    @property
    def outcome(self) -> Outcome:
        return "bypassed" if self.bypass else self.decision.outcome

    @property
    def exit_code(self) -> Exit:
        return self.decision.exit_code(bypassed=self.bypass is not None)


def settle(review: ThisReview | NoReview, prior: Prior, overrides: Overrides, gate: Gate) -> Verdict:
    verdict = _decide(review, prior, overrides, gate) if isinstance(review, ThisReview) else _undecided(review, prior)
    verdict = replace(verdict, set_aside=set_aside(verdict.findings, overrides, prior.appeals))
    if prior.verdict and _gives_way(review, verdict, prior.verdict):
        verdict = replace(verdict, earlier=prior.verdict, state=STATES[prior.verdict.result])
    if overrides.bypass:
        verdict = replace(verdict, bypass=overrides.marked(overrides.bypass), state="success")
    if not gate.enforce:
        verdict = replace(verdict, decision=replace(verdict.decision, advisory=True))
        if verdict.state not in ("success", "pending"):
            verdict = replace(verdict, state="success", is_advisory_green=True)
    if prior.rival and verdict.state == "success":  # last, since that pull request may be under a stricter config
        verdict = replace(verdict, rival=prior.rival[0], state=prior.rival[1], is_advisory_green=False)
    return verdict


def due_for_recheck(review: ThisReview, prior: Prior, overrides: Overrides, gate: Gate) -> list[Finding]:
    """The earlier blocks that the validator must see with what has changed since."""
    findings, gone = _with_prior(review, prior, overrides, gate)
    stand_ins = (stand_in for _, stand_in in held(review, prior, (*findings, *gone), overrides.dismissals) if stand_in)
    blocks = {f.id: f for f in (*stand_ins, *(f for f in findings if f.carried and f.status == "standing"))}.values()
    return sorted((f for f in blocks if f.history and not is_judged(f.history, review.code)), key=gravity)


def due_for_ruling(review: ThisReview, prior: Prior, overrides: Overrides, gate: Gate) -> list[Finding]:
    """The other findings that the validator must see, once the rechecks are in."""
    findings, _ = _with_prior(review, prior, overrides, gate)
    return sorted((finding for finding in findings if is_due(finding, gate)), key=gravity)


def _with_prior(
    review: ThisReview, prior: Prior, overrides: Overrides, gate: Gate
) -> tuple[list[Finding], list[Finding]]:
    code, (findings, gone) = review.code, carry(review, prior)
    if not review.is_saved:
        findings = [replace(f, gate_paths=gate_paths(f.path, code, gate)) for f in findings]
    findings = dismiss(findings, overrides.dismissals, code.places)
    return [with_appeal(finding, prior.appeals.get(finding.id), code) for finding in findings], gone


def _decide(review: ThisReview, prior: Prior, overrides: Overrides, gate: Gate) -> Verdict:
    findings, gone = _with_prior(review, prior, overrides, gate)
    findings = [with_ruling(finding, review.rulings.get(finding.id)) for finding in findings]
    holds = tuple(block for block in review.grounds.holds if block.rule != "earlier_block")
    marked, score, decision = decide(findings, replace(review.grounds, holds=holds), gate)

    references = [block for block, _ in held(review, prior, (*marked, *gone), overrides.dismissals)]
    if standing := [block for block in references if not block.fix]:
        # A finding with a held id may be another one, or a milder one. So it neither ends the block nor takes it over.
        ids = {block.id for block in standing}
        findings = [replace(f, status="standing", dismissal=None) if f.id in ids else f for f in findings]
        known = tuple(finding.id for finding in findings if finding.id in ids and finding.history)
        holds += (Block("earlier_block", _why_held(standing), known),)
        marked, score, decision = decide(findings, replace(review.grounds, holds=holds), gate)

    return Verdict(
        kind=decision.result,
        decision=decision,
        state=STATES[decision.result],
        score=score,
        findings=tuple(with_history(finding, review.code) for finding in marked),
        gone=tuple(gone),
        references=tuple(references),
    )


def _undecided(run: NoReview, prior: Prior) -> Verdict:
    earlier = prior.verdict if run.kind == "restated" else None
    why, result = (earlier.description or run.why, earlier.result) if earlier else (run.why, "incomplete")
    decision = Decision(
        outcome="pass" if result == "pass" else "blocked" if result == "blocked" else "incomplete",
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
    is_blameless = review.restricted or all(gap.outage or gap.skipped for gap in verdict.decision.gaps)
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
