"""The rules that say which findings block."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from reviewer.chairman.findings import Finding, Ruling
from reviewer.config.gate import Gate
from reviewer.verdict.decision import Block, Decision, Gap, Grounds, Rule, Score
from reviewer.verdict.policy import Rules, rules_of
from reviewer.verdict.score import risk, score, tier
from reviewer.wording import count, some

_STATUS_ORDER = ("standing", "dismissed", "refuted", "outside_change")
_BACKED = "that two reviewers reported or the validator confirmed"
_RULES: Mapping[Rule, tuple[str, str]] = {
    "p0": ("P0 finding", "{}; any P0 blocks."),
    "p1": ("P1 finding", f"{{}} {_BACKED}."),
    "p2": ("P2 finding", f"{{}} {_BACKED}."),
    "regression": ("regression", "{} that the validator confirmed."),
}


def decide(
    findings: Sequence[Finding], grounds: Grounds, gate: Gate
) -> tuple[tuple[Finding, ...], Score | None, Decision]:
    """The findings, marked and worst first; the Consensus Score; and the decision."""
    findings = sorted((replace(finding, blocking=False) for finding in findings), key=gravity)
    standing = [finding for finding in findings if finding.status == "standing"]
    overall = score(standing, grounds.dispatched)
    rules = {finding.id: rules_of(finding, gate) for finding in standing}
    gated = [finding for finding in standing if rules[finding.id].priority != "none"]
    scored = gated if gate.mode == "score" else [finding for finding in gated if finding.priority <= "P1"]
    used, score_blocks = _score_rule(scored, rules, grounds.dispatched, gate)
    blocks = (*grounds.holds, *_priority_rules(gated, rules, gate), *score_blocks)
    behind = {name for block in blocks for name in block.findings}
    marked = sorted((replace(f, blocking=True) if f.id in behind else f for f in findings), key=gravity)

    gaps = (*grounds.gaps, *_missing_rulings([f for f in gated if f.id not in behind], gate))
    decision = Decision(
        outcome="blocked" if blocks else "incomplete" if gaps else "pass",
        reason=blocks[0].text if blocks else gaps[0].text if gaps else _why_it_passes(standing, grounds, gate, used),
        green=not blocks and all(gap.skipped or (gap.outage and gate.on_incomplete == "warn") for gap in gaps),
        mode=gate.mode,
        score=used if grounds.answered else None,
        escalate=bool(blocks) and tier(used) == "critical",
        blocks=blocks,
        gaps=gaps,
        notes=tuple(_notes(standing, rules, overall, used, gate)),
        grounds=grounds,
    )
    return tuple(marked), overall if grounds.answered else None, decision


def blocks_only_if_confirmed(finding: Finding, gate: Gate) -> bool:
    rules = rules_of(finding, gate)
    confirmed, unruled = replace(finding, ruling=Ruling(ruling="confirmed")), replace(finding, ruling=None)
    return _rule_broken(confirmed, rules, gate) is not None and _rule_broken(unruled, rules, gate) is None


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


def _rule_broken(finding: Finding, rules: Rules, gate: Gate) -> Rule | None:
    is_confirmed = finding.ruling is not None and finding.ruling.ruling == "confirmed"
    if rules.priority == "none":
        return None
    if gate.mode == "findings" and finding.priority == "P0":
        return "p0"
    if gate.mode == "findings" and finding.priority <= rules.priority and (finding.agreement > 1 or is_confirmed):
        return "p1" if finding.priority == "P1" else "p2"
    return (
        "regression" if rules.regressions and finding.regression and is_confirmed and finding.priority <= "P2" else None
    )


def _priority_rules(findings: Sequence[Finding], rules: Mapping[str, Rules], gate: Gate) -> Iterator[Block]:
    groups = defaultdict(list)
    for finding in findings:
        if rule := _rule_broken(finding, rules[finding.id], gate):
            groups[rule, rules[finding.id].entries].append(finding)
    for (rule, _), group in sorted(groups.items(), key=lambda item: item[0]):
        noun, sentence = _RULES[rule]
        yield _block(rule, sentence.format(count(len(group), noun)), group, rules)


def _score_rule(
    findings: Sequence[Finding], rules: Mapping[str, Rules], dispatched: int, gate: Gate
) -> tuple[float, list[Block]]:
    """The highest score that the gate looks at, and the blocks that follow from it."""
    alone = {f.id: score([f], dispatched).value for f in findings} if gate.mode == "findings" else {}
    # What blocked before is also scored apart, so that new and lesser findings cannot dilute it.
    carried = [finding for finding in findings if finding.carried]
    used = max([*alone.values(), *(score(group, dispatched).value for group in (findings, carried))])
    blocks = []
    for limit in sorted({rules[finding.id].score for finding in findings}):
        if strong := [f for f in findings if rules[f.id].score == limit <= alone.get(f.id, 0)]:
            best = max(alone[finding.id] for finding in strong)
            text = f"{count(len(strong), 'finding')} reached the blocking score of {limit:g} alone, with {best:g}."
            blocks.append(_block("score", text, strong, rules))
        for group in (findings, carried):
            rest = [f for f in group if alone.get(f.id, 0) < rules[f.id].score <= limit]
            if (value := score(rest, dispatched).value) >= limit:
                text = f"The score of {count(len(rest), 'finding')} is {value:g}, and {limit:g} blocks."
                blocks.append(_block("score", text, rest, rules))
                used = max(used, value)
                break
    return used, blocks


def _block(rule: Rule, text: str, findings: Sequence[Finding], rules: Mapping[str, Rules]) -> Block:
    entries = tuple(sorted({entry for finding in findings for entry in rules[finding.id].entries}))
    source = f" That is the rule of {' and '.join(entries)}." if entries else ""
    return Block(rule, text + source, tuple(finding.id for finding in findings), entries)


def _missing_rulings(undecided: Sequence[Finding], gate: Gate) -> Iterator[Gap]:
    missing = [
        (finding.priority, finding.ruling)
        for finding in undecided
        if finding.ruling and finding.ruling.ruling == "unavailable" and blocks_only_if_confirmed(finding, gate)
    ]
    if missing:
        noun = f"{' or '.join(sorted({priority for priority, _ in missing}))} finding"
        reasons = some(sorted({ruling.reason for _, ruling in missing}), 2)
        text = f"No validator ruled on {count(len(missing), noun)} that could block ({reasons})."
        yield Gap(text, all(ruling.outage for _, ruling in missing))


def _why_it_passes(standing: list[Finding], grounds: Grounds, gate: Gate, used: float) -> str:
    if not grounds.answered:
        return "Nothing in this change needs a review."
    if not standing:
        return "No findings stand."
    if gate.mode == "score":
        limit = max(rules_of(finding, gate).score for finding in standing)
        return f"The score is {used:g}, below the blocking score of {limit:g}."
    if lone := [finding.priority for finding in standing if finding.needs_judgment]:
        noun = f"{' or '.join(sorted(set(lone)))} finding"
        return f"Nothing blocks, but a person should judge {count(len(lone), noun)}."
    return "No P0 or P1 finding stands."


def _notes(
    standing: Sequence[Finding], rules: Mapping[str, Rules], overall: Score, used: float, gate: Gate
) -> Iterator[str]:
    if exempt := [rules[f.id] for f in standing if f.priority <= "P1" and rules[f.id].priority == "none"]:
        source = " and ".join(sorted({entry for each in exempt for entry in each.entries})) or "the gate"
        yield f"{count(len(exempt), 'P0 or P1 finding')} cannot block, since {source} has `priority: none`."
    elif overall.value >= gate.score > used and all(each.priority != "P2" for each in rules.values()):
        yield f"The score of {overall.value:g} is this high only through minor findings (P2 and P3), which never block."
