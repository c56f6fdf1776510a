"""A proposed fix, once the verdict is out. Nothing is run or pushed, and whatever happens, the verdict stays."""

import posixpath
from dataclasses import replace

from reviewer.action.comments import reply
from reviewer.action.failures import Cancelled, explain
from reviewer.action.run import Run
from reviewer.errors import InputError
from reviewer.fixer.model import Result
from reviewer.fixer.reports import render_proposal
from reviewer.fixer.stages import Stages, choose_model
from reviewer.fixer.triggers import Trigger, find_trigger
from reviewer.fixer.verdict import to_fix
from reviewer.panel.panel import Panel
from reviewer.report.escape import markdown_text
from reviewer.report.model import Report
from reviewer.review import Job

MAX_SECTION_BYTES = 45_000  # the review takes up to 1,000,000 of a summary's 1,048,576
_OFF, _ON = ("", "off", "false"), ("auto", "always", "true")


def propose_fix(run: Run, job: Job, panel: Panel, report: Report, *, commanded: bool) -> None:
    """`panel` is the review's, so that one budget covers both. `commanded` is for a `/review fix` comment."""
    if panel.interrupted:
        return
    try:
        trigger = _trigger(run, job, panel, report, commanded=commanded)
        if trigger is None:
            return
        if trigger.applies:
            news = _propose(run, job, panel, report, trigger.reason)
        else:
            news = f"No fix was proposed ({trigger.reason})."
            run.runner.add_to_summary(f"\n{markdown_text(news)}\n")
        run.runner.note(news)
        if commanded:  # a comment's job is shown nowhere on the pull request
            reply(run, run.event.commented_on, f"{news} See {run.url}")
    except (Exception, Cancelled) as error:  # noqa: BLE001 - not even our own bug may change the exit code
        run.runner.annotate("warning", f"The fixer did not finish. {explain(error, run.runner)[0]}")


def _trigger(run: Run, job: Job, panel: Panel, report: Report, *, commanded: bool) -> Trigger | None:
    """None when there is nothing to say."""
    mode, findings = run.inputs.text("fix").lower(), to_fix(report)
    if mode not in (*_OFF, *_ON):
        raise InputError(f"The input fix must be off, auto or always, not {run.inputs.text('fix')!r}.")
    if not commanded and (mode in _OFF or not findings):
        return None
    if not findings:
        return Trigger(False, "no P0 or P1 finding stands")
    if not panel.reviewers:
        return Trigger(False, "this run has no model's key")
    if commanded or mode != "auto":
        return Trigger(True, "opted in (`/review fix`)" if commanded else f"opted in (`fix: {mode}`)")
    return find_trigger(job, findings)


def _propose(run: Run, job: Job, panel: Panel, report: Report, trigger: str) -> str:
    """Returns a sentence on how it went."""
    spec = posixpath.normpath(run.inputs.text("spec"))
    stages = Stages(job, panel, choose_model(job.config, run.environ), read_only=[spec])

    async def work() -> tuple[Result, bytes]:
        return stages.result(trigger, report, await stages.fix(report))

    result, patch = panel.run(work())
    if patch:
        result = replace(result, patch_path=run.runner.save_patch(patch))
    result = replace(result, diff=run.runner.redact(result.diff))
    run.runner.add_to_summary("\n---\n\n" + render_proposal(result, MAX_SECTION_BYTES))
    return f"{'A patch is in the job summary' if patch else 'No fix was proposed'}. {result.reason}"
