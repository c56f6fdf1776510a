"""A task's files: three reports, the patch, and its entries in the tech-debt log that all tasks share."""

import os
import re
from dataclasses import replace
from datetime import date
from pathlib import Path

from reviewer.errors import InputError
from reviewer.fixer.model import Result
from reviewer.fixer.reports import MARKDOWN, render_result, render_writer_summary
from reviewer.fixer.review_report import debt_entry, debt_key, render_review

REPORTS = ("writer-implementation-summary", "reviewer-report", "fixer-report")
DEBT_LOG = "tech-debt.md"
DEBT_HEADING = "# Tech debt\n\nP2 and P3 findings, oldest first. Delete a line once it is dealt with.\n\n"
EARLIER = "previous"  # the folder that a rerun moves the task's last files to
_TASK_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,79}")


class Deliverables:
    def __init__(self, folder: Path, task_id: str) -> None:
        """Checks all that it can, before any call is paid for."""
        if not _TASK_ID.fullmatch(task_id) or ".." in task_id:
            raise InputError(
                f"{task_id!r} cannot be a task id, which becomes part of file names. "
                "Use up to 80 letters, digits, dots, hyphens and underscores, such as SHOP-42."
            )
        nearest = next(place for place in (folder, *folder.parents) if os.path.lexists(place))
        if not nearest.is_dir() or not os.access(nearest, os.W_OK):
            raise InputError(f"Cannot write the deliverables into {folder}. Name another folder with --deliverables.")
        for name in (DEBT_LOG, EARLIER):
            if (folder / name).is_symlink():
                raise InputError(f"{folder / name} is a symbolic link. Remove it, or name another folder.")
        self.folder, self._task_id = folder, task_id
        self.patch_path = folder / f"{task_id}.patch"
        # Beside the reports, these tell of earlier runs.
        self.records = (self.patch_path, folder / EARLIER / self.patch_path.name, folder / DEBT_LOG)

    def write(self, result: Result, spec_path: str, day: date) -> None:
        """Call `clear` first."""
        task_id = self._task_id
        summary, review, fixer = self._reports()
        if result.writer:
            _create(summary, render_writer_summary(result.writer, task_id))
        if result.review:
            _create(review, render_review(result.review, task_id, spec_path, day))
        if result.rounds:
            _create(fixer, render_result(replace(result, writer=None), MARKDOWN, f"Fixer Report: {task_id}"))
        self._log_debt(result, day)

    def clear(self) -> None:
        """Moves the task's last files aside, so that none can be taken for this run's."""
        self.folder.mkdir(parents=True, exist_ok=True)
        for path in filter(os.path.lexists, (*self._reports(), self.patch_path)):
            (self.folder / EARLIER).mkdir(exist_ok=True)
            path.replace(self.folder / EARLIER / path.name)

    def _reports(self) -> list[Path]:
        return [self.folder / f"{self._task_id}-{name}.md" for name in REPORTS]

    def _log_debt(self, result: Result, day: date) -> None:
        """Only ever appends."""
        debts = {f.id: f for review in result.reviews for f in review.standing if f.priority > "P1"}
        if not debts:
            return
        with (self.folder / DEBT_LOG).open("a+b") as log:
            log.seek(0)
            logged = log.read().decode(errors="replace")
            start = DEBT_HEADING if not logged else "" if logged.endswith("\n") else "\n"
            new = (f for f in debts.values() if debt_key(f, self._task_id) not in logged)
            log.write((start + "".join(debt_entry(f, self._task_id, day) for f in new)).encode())


def _create(path: Path, text: str) -> None:
    with path.open("x", encoding="utf-8") as file:
        file.write(text)
