"""The code of a change as models see it, now and at an earlier head, so that their quotes can be checked."""

from collections.abc import Callable, Sequence
from functools import cache, partial

from reviewer.change.model import Change, FileChange, Hunk, Snapshot, Tree
from reviewer.plan import notebooks
from reviewer.plan.planner import Plan
from reviewer.verdict.reviewed_code import Edits, ReviewedCode


def reviewed_code(plan: Plan, plan_since: Callable[[str], Plan | None]) -> ReviewedCode:
    """`plan_since` gives what has changed since a commit. Where it cannot, the whole change stands in."""
    reviewed = {name for file in plan.files for name in (file.path, file.old_path)}

    @cache
    def edits_since(commit: str) -> Edits:
        since = plan_since(commit) or plan
        files = [file for file in since.redacted if file.path in reviewed or since.may_send(file.path)]
        return Edits(files, partial(_read, since, since.snapshot.before, files, "+"))

    def read(path: str) -> str:
        return (
            _read(plan, plan.snapshot.head, plan.redacted, "-", path) if path in reviewed or plan.may_send(path) else ""
        )

    return ReviewedCode(
        commit=plan.snapshot.change.head or "",
        files=plan.files,
        redacted=plan.redacted,
        read=read,
        paths=plan.snapshot.head.paths,
        edits_since=edits_since,
    )


def _read(plan: Plan, tree: Tree | None, diff: Sequence[FileChange], absent: str, path: str) -> str:
    """`absent` is the sign of the lines of `diff` that this tree lacks."""
    if tree is None or (text := tree.read(path)) is None:  # such as a link or a submodule
        return "\n".join(
            line.text for file in diff if file.path == path for line in file.lines() if line.sign != absent
        )
    whole = FileChange(path=path, hunks=(Hunk(1, 1, "+" + text.replace("\n", "\n+")),))
    if notebooks.is_notebook(path):
        whole = FileChange(path=path, hunks=notebooks.readable_hunks(whole, Snapshot(Change(files=()), tree, tree)))
    return "\n".join(line.text for line in plan.mask_file(whole).lines())
