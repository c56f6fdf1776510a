"""`reviewer dismiss`: sets one finding aside, and decides again with no model."""

import argparse
from collections.abc import Mapping
from pathlib import Path

from reviewer.chairman.findings import Finding
from reviewer.change.refs import find_commit
from reviewer.change.trees import DirectoryTree, GitTree
from reviewer.cli import console
from reviewer.cli.local import find_review, open_ledger, receipt
from reviewer.config.settings import Gate
from reviewer.errors import Exit, InputError
from reviewer.ledger.clone import Clone
from reviewer.ledger.records import check_reason
from reviewer.report import wording
from reviewer.report.escape import terminal_line
from reviewer.report.headline import status_line
from reviewer.report.model import Report
from reviewer.verdict.overrides import Overrides
from reviewer.wording import some


def run(args: argparse.Namespace, environ: Mapping[str, str]) -> int:
    check_reason(args.reason)
    clone = Clone(Path.cwd())
    ledger = open_ledger(args, clone, environ)
    if (reviewed := find_review(args, clone)) is None:
        raise InputError(
            "There is no review to dismiss a finding of. Run `reviewer run` in a repository first, "
            "or give --report FILE, written by `reviewer run --format json --output FILE`."
        )
    scope, commit = reviewed.scope, reviewed.report.head
    gate = reviewed.gate if reviewed.gate and not args.config else _read_gate(args, environ, clone, reviewed.report)

    def decided() -> Report:
        return reviewed.report.settled(ledger.overrides(None, commit, scope), gate)

    before = decided()
    finding = _find(before, args.id)
    name = f"{finding.id} ({finding.priority} {wording.title(finding)})"
    if finding.dismissal:
        lines = [f"{name} is dismissed already, by {finding.dismissal.who}."]
    else:
        who = clone.person()
        ledger.write(
            "dismissal", who=who, reason=args.reason, commit=commit, scope=scope, score=before.score, finding=finding
        )
        lines = [f"Dismissed {name}{f' on {scope}' if scope else ''}.", *receipt(args, clone)]

    after = decided()
    lines.append(f"The verdict now: {status_line(after)}")
    if blocking := [each.id for each in after.findings if each.blocking]:
        lines.append(f"Still blocking: {some(blocking, 10)}")
    if reviewed.report.settled(Overrides(), gate).gate.blocks != reviewed.report.gate.blocks and not args.config:
        lines.append("The review was decided under other gate settings. For its verdict, give its --config here too.")
    console.emit("\n".join(map(terminal_line, lines)), None)
    return Exit.OK


def _find(report: Report, name: str) -> Finding:
    finding = next((each for each in report.findings if each.id == name.strip().lower()), None)
    if finding is None:
        ids = [each.id for each in report.standing]
        known = f"Its findings that stand: {some(ids, 10)}." if ids else "None of its findings stands."
        raise InputError(f"The review of {report.label or 'this change'} has no finding {name!r}. {known}")
    if finding.status not in ("standing", "dismissed"):
        why = "was refuted" if finding.status == "refuted" else "is outside the change"
        raise InputError(f"Finding {finding.id} {why}, so it does not count and needs no dismissal.")
    return finding


def _read_gate(args: argparse.Namespace, environ: Mapping[str, str], clone: Clone, report: Report) -> Gate:
    """From where the review took it, as far as a report tells."""
    from reviewer.cli.settings import read_config

    base = find_commit(clone.git, report.base) if clone.git and report.base else None
    trusted = GitTree(clone.git, base) if clone.git and base else DirectoryTree(clone.directory)
    return read_config(args, trusted, environ)[0].gate
