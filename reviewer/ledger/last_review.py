"""The last local review, kept so that a finding can be dismissed by its id alone."""

import contextlib
import json
from dataclasses import dataclass
from pathlib import Path

from reviewer.config.settings import Gate
from reviewer.errors import InputError
from reviewer.ledger.files import replace_whole
from reviewer.report.json_report import dump_json, load_report
from reviewer.report.model import Report

VERSION = 1


@dataclass(frozen=True, slots=True)
class SavedReview:
    report: Report
    scope: str | None
    gate: Gate | None = None  # the settings that decided, where they are known


def keep(path: Path, report: Report, scope: str | None, gate: Gate) -> None:
    """Only a convenience, so a read-only repository is no error."""
    document = {"version": VERSION, "scope": scope, "gate": gate.model_dump(mode="json"), "report": report}
    with contextlib.suppress(OSError):
        path.parent.mkdir(exist_ok=True)
        replace_whole(path, dump_json(document).encode())


def recall(path: Path) -> SavedReview | None:
    """None if there is none that this release can read."""
    try:
        document = json.loads(path.read_bytes())
        if document["version"] != VERSION or not isinstance(document["scope"], str | None):
            return None
        report = load_report(json.dumps(document["report"]), str(path))
        return SavedReview(report, document["scope"], Gate.model_validate(document["gate"]))
    except (OSError, ValueError, LookupError, TypeError, InputError):
        return None
