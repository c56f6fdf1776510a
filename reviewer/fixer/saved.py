"""Whether a saved report is about the code that is here now."""

from collections.abc import Iterator

from reviewer.change.model import Change
from reviewer.errors import InputError
from reviewer.fixer.verdict import to_fix
from reviewer.report.model import Report
from reviewer.wording import some


def check_commit(report: Report, name: str, commit: str | None) -> None:
    if report.head and report.head != commit:
        raise InputError(
            f"{name} is the review of commit {report.head[:12]}, and this code is at {(commit or 'no commit')[:12]}. "
            "Check that commit out, or leave out --report to have this one reviewed first."
        )


def is_current(report: Report, change: Change) -> bool:
    """Only commits prove that the report is of this very code."""
    return change.head is not None and (report.base, report.head) == (change.base, change.head)


def differences(report: Report, name: str, change: Change) -> Iterator[str]:
    """Warnings. Uncommitted work has no commit, so the files of the findings are compared too."""
    if report.base and report.base != change.base:
        yield f"{name} compared the change with {report.base[:12]}, and the fresh review has another base."
    files = {file.path: file for file in change.files}
    moved = {
        finding.path: None
        for finding in to_fix(report)
        if finding.path
        and finding.file_digest
        and (finding.path not in files or files[finding.path].digest() != finding.file_digest)
    }
    if moved:
        yield f"The change to {some(list(moved))} is no longer as {name} saw it, so its findings may be out of date."
