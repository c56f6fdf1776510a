"""`reviewer bypass`: lets one commit through. It reads no config and no key, since it is for when all else is down."""

import argparse
from collections.abc import Mapping
from pathlib import Path

from reviewer.cli import console
from reviewer.cli.local import find_review, open_ledger, receipt
from reviewer.config.settings import Gate
from reviewer.errors import Exit, InputError
from reviewer.ledger.clone import Clone
from reviewer.ledger.last_review import SavedReview
from reviewer.ledger.ledger import Ledger
from reviewer.ledger.records import check_reason
from reviewer.report import wording
from reviewer.report.escape import terminal_text
from reviewer.verdict.decision import Score


def run(args: argparse.Namespace, environ: Mapping[str, str]) -> int:
    check_reason(args.reason)
    clone = Clone(Path.cwd())
    reviewed = find_review(args, clone)
    commit = _commit(args, clone, reviewed)
    ledger = open_ledger(args, clone, environ)
    if args.revoke and not ledger.bypass(None, commit):
        raise InputError(f"Commit {commit[:12]} has no bypass in force. `reviewer audit --active` lists those that do.")

    score = _score(reviewed, commit, ledger)
    record, _ = ledger.write(
        "revocation" if args.revoke else "bypass", who=clone.person(), reason=args.reason, commit=commit, score=score
    )
    if until := record.waiver.until:
        standing = f"Its Consensus Score is {score.value:g} ({score.tier})." if score else "It has no review here."
        lines = [
            f"Commit {commit[:12]} is bypassed until {wording.moment(until)}. {standing}",
            "That covers no other commit, no uncommitted work, and nothing on GitHub.",
        ]
    else:
        lines = [f"The bypass of commit {commit[:12]} is revoked."]
    console.emit(terminal_text("\n".join([*lines, *receipt(args, clone)])), None)
    return Exit.OK


def _commit(args: argparse.Namespace, clone: Clone, reviewed: SavedReview | None) -> str:
    if args.report and reviewed:
        if not reviewed.report.head:
            raise InputError(
                f"{args.report} is the review of a patch or of uncommitted work, and a bypass covers a commit. "
                "Commit the work, and leave out --report."
            )
        return reviewed.report.head
    if clone.head is None:
        raise InputError(f"{clone.problem or 'There is no commit yet.'} A bypass covers a commit: check one out.")
    return clone.head


def _score(reviewed: SavedReview | None, commit: str, ledger: Ledger) -> Score | None:
    if reviewed is None or reviewed.report.head != commit:
        return None
    overrides = ledger.overrides(None, commit, reviewed.scope)
    # The gate's settings have no bearing on the score.
    return reviewed.report.settled(overrides, Gate()).score if overrides.dismissals else reviewed.report.score
