"""The rule that decides."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from reviewer.chairman.findings import Finding
from reviewer.config.settings import Gate
from reviewer.verdict.decision import Block, Decision, Gap, Grounds, Score
from reviewer.verdict.score import risk, score, tier
from reviewer.wording import count, some

_STATUS_ORDER = ("standing", "dismissed", "refuted", "outside_change")


def decide(
    findings: Sequence[Finding], grounds: Grounds, gate: Gate
) -> tuple[tuple[Finding, ...], Score | None, Decision]:
    """The findings, marked and worst first; the Consensus Score; and the decision."""
    findings = sorted((replace(finding, blocking=False) for finding in findings), key=gravity)
    standing = [finding for finding in findings if finding.status == "standing"]
    overall = score(standing, grounds.dispatched)
    deciding = standing if gate.mode == "score" else [finding for finding in standing if finding.priority <= "P1"]

    used, score_blocks = _score_rule(deciding, grounds.dispatched, gate)
    priority_blocks = _priority_rules(deciding, gate) if gate.mode == "findings" else ()
    blocks = (*grounds.holds, *priority_blocks, *score_blocks)
    behind = {name for block in blocks for name in block.findings}
    marked = sorted((replace(f, blocking=True) if f.id in behind else f for f in findings), key=gravity)

    gaps = (*grounds.gaps, *_missing_rulings([f for f in deciding if f.id not in behind], gate))
    tolerated = gate.on_incomplete == "warn" and all(gap.outage for gap in gaps)
    decision = Decision(
        outcome="blocked" if blocks else "incomplete" if gaps else "pass",
        reason=blocks[0].text if blocks else gaps[0].text if gaps else _why_it_passes(standing, grounds, gate, used),
        green=not blocks and (not gaps or tolerated),
        mode=gate.mode,
        score=used if grounds.answered else None,
        escalate=bool(blocks) and tier(used) == "critical",
        blocks=blocks,
        gaps=gaps,
        notes=tuple(_notes(overall, used, gate)),
        grounds=grounds,
    )
    return tuple(marked), overall if grounds.answered else None, decision


def gravity(finding: Finding) -> tuple[object, ...]:
    """Sorts the worst first."""
    standing = _STATUS_ORDER.index(finding.status), not finding.blocking
    return (
        *standing,
        finding.priority,
        -finding.agreement,
        -risk(finding),
        finding.path or "",
        finding.line or 0,
        finding.id,
    )


def _score_rule(deciding: list[Finding], dispatched: int, gate: Gate) -> tuple[float, list[Block]]:
    """The highest score that the gate looks at, and the blocks that follow from it."""
    alone = {f.id: score([f], dispatched).value for f in deciding} if gate.mode == "findings" else {}
    strong = [name for name, value in alone.items() if value >= gate.score]
    blocks = []
    if strong:
        best = max(alone.values())
        text = f"{count(len(strong), 'finding')} reached the blocking score of {gate.score:g} alone, with {best:g}."
        blocks.append(Block("score", text, tuple(strong)))

    # What blocked before is also scored apart, so that new and lesser findings cannot dilute it.
    companies = [deciding, [finding for finding in deciding if finding.carried]]
    used = max([*alone.values(), *(score(company, dispatched).value for company in companies)])
    for company in companies:
        rest = [finding for finding in company if alone.get(finding.id, 0) < gate.score]
        value = score(rest, dispatched).value
        if value >= gate.score:
            text = f"The score of {count(len(rest), 'finding')} is {value:g}, and {gate.score:g} blocks."
            blocks.append(Block("score", text, tuple(finding.id for finding in rest)))
            return max(used, value), blocks
    return used, blocks


def _priority_rules(grave: list[Finding], gate: Gate) -> Iterator[Block]:
    if critical := tuple(finding.id for finding in grave if finding.priority == "P0"):
        yield Block("p0", f"{count(len(critical), 'P0 finding')}; any P0 blocks.", critical)
    backed = tuple(finding.id for finding in grave if finding.priority == "P1" and _is_backed(finding))
    if backed and gate.priority == "P1":
        text = f"{count(len(backed), 'P1 finding')} that two reviewers reported or the validator confirmed."
        yield Block("p1", text, backed)


def _is_backed(finding: Finding) -> bool:
    return finding.agreement > 1 or (finding.ruling is not None and finding.ruling.ruling == "confirmed")


def _missing_rulings(undecided: list[Finding], gate: Gate) -> Iterator[Gap]:
    if gate.mode != "findings" or gate.priority != "P1":
        return
    if missing := [f.ruling for f in undecided if f.ruling and f.ruling.ruling == "unavailable"]:
        reasons = some(sorted({ruling.reason for ruling in missing}), 2)
        text = f"No validator ruled on {count(len(missing), 'P1 finding')} that could block ({reasons})."
        yield Gap(text, all(ruling.outage for ruling in missing))


def _why_it_passes(standing: list[Finding], grounds: Grounds, gate: Gate, used: float) -> str:
    if not grounds.answered:
        return "Nothing in this change needs a review."
    if not standing:
        return "No findings stand."
    if gate.mode == "score":
        return f"The score is {used:g}, below the blocking score of {gate.score:g}."
    if lone := sum(finding.needs_judgment for finding in standing):
        return f"Nothing blocks, but a person should judge {count(lone, 'P1 finding')}."
    return "No P0 or P1 finding stands."


def _notes(overall: Score, used: float, gate: Gate) -> Iterator[str]:
    if overall.value >= gate.score > used:
        yield f"The score of {overall.value:g} is this high only through minor findings (P2 and P3), which never block."
