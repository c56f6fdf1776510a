"""`reviewer fix`: proposes a patch for a review's P0 and P1 findings. `reviewer pipeline` shares its parts."""

import argparse
import tempfile
from collections.abc import Collection, Coroutine, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from reviewer.change.git import Git, GitError
from reviewer.change.refs import find_commit
from reviewer.change.sources import from_worktree
from reviewer.cli import console
from reviewer.cli.inputs import announce, build_panel, open_job, read_bytes, read_text
from reviewer.cli.overrides import LocalOverrides
from reviewer.errors import Exit, InputError
from reviewer.fixer import saved
from reviewer.fixer.checkout import Checkout
from reviewer.fixer.model import Result
from reviewer.fixer.reports import MARKDOWN, TERMINAL, render_result
from reviewer.fixer.stages import Stages, choose_model
from reviewer.fixer.verdict import to_fix
from reviewer.fixer.verify import Verifier
from reviewer.panel.panel import Panel
from reviewer.report.json_report import dump_json, load_report
from reviewer.report.model import Report
from reviewer.review import Job
from reviewer.verdict.overrides import Overrides


def run(args: argparse.Namespace, environ: Mapping[str, str]) -> int:
    if args.diff is not None:
        raise InputError(
            "A fix needs the whole code, and --diff gives only a patch. "
            "Apply it in a repository with `git apply --index`, and run `reviewer fix` there."
        )
    console.check_writable(args.output)
    _check_patch_file(args.patch, args.output)
    report = args.report and load_report(read_text(args.report, "--report"), str(args.report))
    checkout = Checkout(Git.discover(Path.cwd())) if args.pr is None or args.verify or args.apply else None
    with open_job(args, environ) as job, console.progress() as progress:
        job = replace(job, dismissals=LocalOverrides(args, environ, job.snapshot.change).dismissals())
        commit = job.snapshot.change.head
        here = find_commit(checkout.git, "HEAD") if checkout else None
        if args.apply and commit not in (None, here):
            raise InputError(f"--apply needs commit {commit} checked out. Check it out, or leave out --apply.")
        panel = build_panel(args, job.config, environ, progress)
        warnings: tuple[str, ...] = ()
        if report:
            saved.check_commit(report, str(args.report), commit or here)
            if checkout and args.base is None and args.pr is None:
                job = _with_base_of(report, job, checkout.git)
            report = report.settled(Overrides(bypass=report.bypass, dismissals=job.dismissals), job.config.gate)
            warnings = tuple(saved.differences(report, str(args.report), job.snapshot.change))
        unproven = report and report.gate.outcome == "pass" and not saved.is_current(report, job.snapshot.change)
        if unproven and not to_fix(report):
            warnings = (f"{args.report} has nothing to fix but may be of other code, so it was not used.",)
            report = unproven = None
        stages = set_up(args, job, panel, checkout, environ, outputs=[args.report, args.patch])

        async def work() -> tuple[Result, bytes]:
            first = report or await stages.review()
            return stages.result("opted in (`reviewer fix`)", first, await stages.fix(first))

        result, patch = run_stages(panel, work())
    if unproven and result.outcome == "pass" and not patch:
        reason = f"The fixer changed nothing, and {args.report} may be of other code. Run this without --report."
        result = replace(result, outcome="incomplete", reason=reason)
    if args.patch and not patch and args.patch.is_file() and args.patch.stat().st_size:
        warnings += (f"{args.patch} is from an earlier run, and was left as it is.",)
    result = deliver(replace(result, warnings=(*warnings, *result.warnings)), patch, args.patch, args, checkout)
    return show(result, args, "Fix report")


def set_up(
    args: argparse.Namespace,
    job: Job,
    panel: Panel,
    checkout: Checkout | None,
    environ: Mapping[str, str],
    outputs: Collection[Path | None],
) -> Stages:
    """`outputs` hold what earlier stages said, and are kept from every model."""

    def inside(*files: Path | None) -> list[str]:
        return [path for file in files if file and checkout and (path := checkout.relative(file))]

    verifier = None
    if args.verify and checkout:
        verifier = Verifier(args.verify, checkout, job.config.pipeline, environ, panel.secrets)
    stages = Stages(
        job,
        panel,
        choose_model(job.config, environ),
        checkout=checkout if args.head is None and args.pr is None else None,
        verifier=verifier,
        private=inside(args.output, *outputs),
        hidden=inside(args.config, args.ledger),
        read_only=inside(args.spec),
    )
    announce(job.snapshot.change, panel)
    return stages


def run_stages(panel: Panel, work: Coroutine[Any, Any, tuple[Result, bytes]]) -> tuple[Result, bytes]:
    try:
        return panel.run(work)
    except GitError:
        if panel.interrupted:  # Ctrl-C reaches git too
            raise KeyboardInterrupt from None
        raise


def deliver(
    result: Result, patch: bytes, path: Path | None, args: argparse.Namespace, checkout: Checkout | None
) -> Result:
    """Saves the patch first, so that nothing which follows can lose it."""
    if not patch:
        return result
    warnings = []
    if path:
        try:
            path.write_bytes(patch)
        except OSError as error:
            warnings.append(f"Cannot write {path} ({error.strerror}), so the patch is in a temporary file.")
    if path is None or warnings:
        path = Path(tempfile.mkdtemp(prefix="consensus-review-")) / "fix.patch"
        path.write_bytes(patch)
    applied = False
    if args.apply and checkout and result.outcome == "pass":
        try:
            checkout.apply(patch)
            applied = True
        except GitError as error:
            warnings.append(f"The patch no longer fits the working tree, which was left as it is: {error}")
    elif args.apply:
        warnings.append("--apply takes only a patch that passes, so the working tree was left as it is.")
    return replace(result, patch_path=str(path), applied=applied, warnings=(*result.warnings, *warnings))


def show(result: Result, args: argparse.Namespace, title: str) -> Exit:
    if args.format == "json":
        console.emit(dump_json(result), args.output)
    else:
        console.emit(render_result(result, MARKDOWN if args.format == "markdown" else TERMINAL, title), args.output)
    if args.output or args.format != "terminal":
        console.say(f"{result.outcome.capitalize()}. {result.reason}")
    if args.apply and result.patch_path and result.outcome == "pass" and not result.applied:
        raise InputError(f"The working tree has moved on. Merge the patch by hand: {result.patch_path}")
    return result.exit_code


def _check_patch_file(path: Path | None, output: Path | None) -> None:
    """The flag is easily taken for the file to mend."""
    console.check_writable(path)
    if path and output and path.resolve() == output.resolve():
        raise InputError(f"--patch and --output both name {path}. Give the patch and the report a file each.")
    if path and path.is_file() and not b"diff --git ".startswith(read_bytes(path, "--patch")[:11]):
        raise InputError(f"{path} is not a patch, and --patch would overwrite it. Name a new file, such as fix.patch.")


def _with_base_of(report: Report, job: Job, git: Git) -> Job:
    """So that the fresh review is of the same change. The settings still come from the default branch."""
    if report.base in (None, job.snapshot.change.base) or not find_commit(git, report.base or ""):
        return job
    return replace(job, snapshot=replace(from_worktree(git, report.base), trusted=job.snapshot.trusted))
