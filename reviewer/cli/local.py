"""Turns `--ledger` and `--report` into the ledger and the review that a command works on."""

import argparse
from collections.abc import Mapping
from pathlib import Path

from reviewer.errors import InputError
from reviewer.ledger.clone import Clone
from reviewer.ledger.files import FileStore
from reviewer.ledger.last_review import SavedReview, recall
from reviewer.ledger.ledger import Ledger
from reviewer.providers.keys import secret_values
from reviewer.report.json_report import load_report


def ledger_path(args: argparse.Namespace, clone: Clone) -> Path:
    path: Path | None = args.ledger or clone.ledger_path
    if path is None:
        raise InputError(f"{clone.problem} Name the ledger with --ledger FILE.")
    return path


def open_ledger(args: argparse.Namespace, clone: Clone, environ: Mapping[str, str]) -> Ledger:
    return Ledger(FileStore(ledger_path(args, clone)), secret_values((), environ))


def receipt(args: argparse.Namespace, clone: Clone) -> list[str]:
    path = ledger_path(args, clone)
    caution = "Git tracks that file, and a ledger grants nothing to a change that edits it. Keep it out of git."
    return [f"Recorded in {path}", *([caution] if clone.tracks(path) else [])]


def find_review(args: argparse.Namespace, clone: Clone) -> SavedReview | None:
    if args.report is None:
        return recall(clone.last_review_path) if clone.last_review_path else None
    from reviewer.cli.inputs import read_text

    report = load_report(read_text(args.report, "--report"), str(args.report))
    return SavedReview(report, clone.scope(report.label, report.head))
