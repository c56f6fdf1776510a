"""What the local ledger means for `reviewer run`."""

import argparse
import shlex
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from reviewer.chairman.findings import Dismissal
from reviewer.change.model import Change
from reviewer.cli.local import open_ledger
from reviewer.config.settings import Gate
from reviewer.ledger.chain import LedgerError
from reviewer.ledger.clone import Clone
from reviewer.ledger.effects import with_bypass
from reviewer.ledger.last_review import keep
from reviewer.ledger.ledger import Ledger
from reviewer.report.model import Report


class Overrides:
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
        ledger = self._read()
        return ledger.dismissals(None, scope=self._scope, commit=self._change.head) if ledger else ()

    def apply(self, report: Report, *, interrupted: bool = False) -> Report:
        """Asks the ledger anew, since a bypass can begin, end or be revoked while the models work."""
        ledger = self._read()
        bypass = ledger.bypass(None, self._change.head or self._clone.head) if ledger else None
        notes = []
        if bypass and self._change.head is None:
            notes = ["The bypass of the current commit covers neither uncommitted work nor a patch."]
        elif bypass and interrupted:  # or Ctrl-C in `reviewer run && deploy` would deploy
            notes = ["This commit is bypassed, but an interrupted run never exits with 0 for that. Run it again."]
        elif bypass:
            report = with_bypass(report, bypass.waiver)
        return replace(report, warnings=(*report.warnings, *self._warnings, *notes))

    def remember(self, report: Report, gate: Gate) -> None:
        if self._clone.last_review_path:
            keep(self._clone.last_review_path, report, self._scope, gate)

    def _read(self) -> Ledger | None:
        """The ledger as it is now, if that is usable."""
        try:
            if self._ledger:
                self._ledger.refresh()
                self._ledger.of(None)
        except LedgerError as error:
            self._warnings.append(str(error))
            self._ledger = None
        return self._ledger
