"""What the Actions runner takes from us: the log, outputs, the job summary and files. None needs a permission."""

import contextlib
import os
import secrets
import tempfile
from collections.abc import Collection, Mapping
from pathlib import Path

from reviewer.agent.progress import Progress
from reviewer.errors import InputError
from reviewer.github.threads import DISMISS_COMMAND
from reviewer.redaction.redactor import Redactor
from reviewer.report.annotations import render_annotations, workflow_command
from reviewer.report.escape import terminal_text
from reviewer.report.headline import status_line
from reviewer.report.json_report import render_json
from reviewer.report.markdown import render_markdown
from reviewer.report.model import Report
from reviewer.report.sarif import render_sarif
from reviewer.terms import Outcome
from reviewer.wording import count

MAX_SUMMARY_BYTES = 1_000_000


class Runner(Progress):
    def __init__(self, environ: Mapping[str, str], known_secrets: Collection[str]) -> None:
        self._environ = environ
        self._workspace = Path(environ.get("GITHUB_WORKSPACE") or ".").resolve()
        self.mask(known_secrets)

    def mask(self, known_secrets: Collection[str]) -> None:
        """In place of those that were known before."""
        self.redact = Redactor(known_secrets).text

    def note(self, text: str) -> None:
        print(terminal_text(self.redact(text)), flush=True)

    def begin(self, stage: str, steps: int) -> None:
        self.note(f"{stage}: {count(steps, 'step')}")

    def annotate(self, level: str, text: str) -> None:
        print(workflow_command(level, self.redact(text), title="Consensus Review"), flush=True)

    def show(self, report: Report, web_url: str, commented: Collection[str] = ()) -> None:
        """`commented` are the findings whose full text stands on the pull request already."""
        self.note(status_line(report))
        for command in render_annotations(report, commented=commented):
            print(command, flush=True)
        blob_url = f"{web_url}/blob/{report.head}" if report.head else None
        summary = render_markdown(
            report, max_bytes=MAX_SUMMARY_BYTES, blob_url=blob_url, dismiss_command=DISMISS_COMMAND
        )
        self.add_to_summary(summary)
        self.set_outputs(
            outcome=report.outcome,
            head_sha=report.head or "",
            score=f"{report.score.value:g}" if report.score else "",
            tier=report.score.tier if report.score else "",
            findings_count=str(len(report.standing)),
            escalate=str(report.gate.escalate).lower(),
            **self._save(report),
        )

    def show_outcome(self, outcome: Outcome, description: str) -> None:
        """For a run that has no review of its own."""
        self.note(description)
        self.set_outputs(outcome=outcome)

    def add_to_summary(self, markdown: str) -> None:
        self._append("GITHUB_STEP_SUMMARY", markdown)

    def save_patch(self, patch: bytes) -> str:
        """Sets the output `patch_path`, and returns it."""
        path = f"{self._new_folder({'fix.patch': patch})}/fix.patch"
        self.set_outputs(patch_path=path)
        return path

    def set_outputs(self, **outputs: str) -> None:
        end = secrets.token_hex(16)
        self._append("GITHUB_OUTPUT", "".join(f"{name}<<{end}\n{value}\n{end}\n" for name, value in outputs.items()))

    def folder(self, name: str) -> Path:
        """A checkout may have put a link at any path, so one that leads through a link is refused."""
        path = Path(os.path.normpath(self._workspace / name))
        if not path.is_relative_to(self._workspace) or path == self._workspace:
            raise InputError(
                f"{name} is not a folder inside the workspace. Give a relative path such as .review-cache."
            )
        if Path(os.path.realpath(path)) != path:
            raise InputError(f"{name} leads through a symbolic link. Choose another folder.")
        return path

    def hand_over(self, folder: Path) -> None:
        """We run as root. What stays root's, later steps cannot read and a self-hosted runner cannot clean up."""
        owner = self._workspace.stat()
        parents = [parent for parent in folder.parents if self._workspace in parent.parents]
        with contextlib.suppress(OSError):
            for path in (*parents, folder, *folder.iterdir()):
                os.chown(path, owner.st_uid, owner.st_gid, follow_symlinks=False)

    def _save(self, report: Report) -> dict[str, str]:
        files = {"report.json": render_json(report).encode(), "report.sarif": render_sarif(report).encode()}
        try:
            folder = self._new_folder(files)
        except OSError as error:
            self.annotate("warning", f"The report could not be written to the workspace: {error.strerror}.")
            return {}
        return {"report_path": f"{folder}/report.json", "sarif_path": f"{folder}/report.sarif"}

    def _new_folder(self, files: Mapping[str, bytes]) -> str:
        """Its path is relative, since the workspace has another path outside the container."""
        # A name that nobody can guess, so that no checkout has planted a link or a file there.
        folder = Path(tempfile.mkdtemp(prefix="consensus-review-", dir=self._workspace))
        for name, data in files.items():
            (folder / name).write_bytes(data)
        self.hand_over(folder)
        return folder.name

    def _append(self, variable: str, text: str) -> None:
        if path := self._environ.get(variable):
            with Path(path).open("a", encoding="utf-8", errors="replace") as file:
                file.write(text)
