"""The gate's rules for one file or one finding, after `gate.paths`."""

from collections.abc import Iterable
from dataclasses import dataclass

from reviewer.chairman.findings import Finding
from reviewer.config.gate import BlockingPriority, Gate
from reviewer.verdict.reviewed_code import ReviewedCode
from reviewer.wording import some

_LAXEST_FIRST: tuple[BlockingPriority, ...] = ("none", "P0", "P1", "P2")


@dataclass(frozen=True, slots=True)
class Rules:
    priority: BlockingPriority
    score: float
    quorum: int
    regressions: bool
    entries: tuple[str, ...]  # those of `gate.paths` that they come from


def rules_for(paths: Iterable[str], gate: Gate) -> Rules:
    """The strictest that any of the paths has, setting by setting."""
    found = [gate.entry_for(path) for path in paths] or [None]
    gates = [gate.under(each[1]) if each else gate for each in found]
    blocking = [each for each in gates if each.priority != "none"] or gates
    return Rules(
        priority=max((each.priority for each in gates), key=_LAXEST_FIRST.index),
        score=min(each.score for each in blocking),
        quorum=max(each.quorum for each in gates),
        regressions=any(each.regressions for each in blocking),
        entries=tuple(
            sorted({f"gate.paths[{i}] ({some(e.paths)})" for i, e in filter(None, found) if gate.under(e) in blocking})
        ),
    )


def rules_of(finding: Finding, gate: Gate) -> Rules:
    return rules_for(finding.gate_paths or filter(None, [finding.path]), gate)


def gate_paths(path: str | None, code: ReviewedCode, gate: Gate) -> tuple[str, ...]:
    """The paths whose gates apply: both of a file that moves, and with no path, one for each gate in the change."""
    if not gate.paths:
        return ()
    names = (name for each in ([path] if path else sorted(code.old_paths)) for name in code.names_of(each))
    return tuple({gate.entry_for(name): name for name in names}.values())
