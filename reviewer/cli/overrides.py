"""What the local ledger means for `reviewer run`."""

import argparse
import shlex
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from reviewer.change.model import Change
from reviewer.cli.local import open_ledger
from reviewer.config.settings import Gate
from reviewer.ledger.chain import LedgerError
from reviewer.ledger.clone import Clone
from reviewer.ledger.last_review import keep
from reviewer.ledger.ledger import Ledger
from reviewer.report.model import Report
from reviewer.verdict.overrides import Dismissal, Overrides


class LocalOverrides:
    """A ledger that cannot be used or trusted grants nothing, and never stops a review."""

    def __init__(self, args: argparse.Namespace, environ: Mapping[str, str], change: Change) -> None:
        self._args = args
        self._change = change
        self._clone = clone = Clone(Path.cwd())
        self._scope = clone.scope(change.label, change.head)
        self._warnings: list[str] = []
        self._ledger: Ledger | None = None
        path = args.ledger or clone.ledger_path
        if path and clone.is_touched(path, change):
            self._warnings.append(f"This change adds or edits the ledger {path}, so it grants nothing.")
        elif path:
            self._ledger = open_ledger(args, clone, environ)

    @property
    def dismiss_command(self) -> str:
        command = "reviewer dismiss {id} --reason REASON"
        if self._clone.git is None:
            command += " --report REPORT.json"
        if self._args.ledger or self._clone.git is None:
            command += f" --ledger {shlex.quote(str(self._args.ledger or 'LEDGER.json'))}"
        return command

    def dismissals(self) -> tuple[Dismissal, ...]:
        return self._read().dismissals

    def apply(self, report: Report, gate: Gate, *, interrupted: bool = False) -> Report:
        """Asks the ledger anew, since a bypass can begin, end or be revoked while the models work."""
        overrides, notes = self._read(), []
        if overrides.bypass and self._change.head is None:
            notes = ["The bypass of the current commit covers neither uncommitted work nor a patch."]
        elif overrides.bypass and interrupted:  # or Ctrl-C in `reviewer run && deploy` would deploy
            notes = ["This commit is bypassed, but an interrupted run never exits with 0 for that. Run it again."]
        gate = gate.model_copy(update={"enforce": gate.enforce or interrupted})
        report = report.settled(Overrides(bypass=None if notes else overrides.bypass), gate)
        return replace(report, warnings=(*report.warnings, *self._warnings, *notes))

    def remember(self, report: Report, gate: Gate) -> None:
        if self._clone.last_review_path:
            keep(self._clone.last_review_path, report, self._scope, gate)

    def _read(self) -> Overrides:
        try:
            if self._ledger:
                self._ledger.refresh()
                dismissals = self._ledger.overrides(None, self._change.head, self._scope).dismissals
                bypass = self._ledger.bypass(None, self._change.head or self._clone.head)
                return Overrides(bypass=bypass.waiver if bypass else None, dismissals=dismissals)
        except LedgerError as error:
            self._warnings.append(str(error))
            self._ledger = None
        return Overrides()
