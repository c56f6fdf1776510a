"""A proposed fix, once the verdict is out. Nothing is run or pushed, and whatever happens, the verdict stays."""

import posixpath
import time
from dataclasses import dataclass, replace

from reviewer.action.failures import Cancelled, explain
from reviewer.action.run import Run
from reviewer.config.settings import Config
from reviewer.errors import InputError
from reviewer.panel.budget import budgeted_cost
from reviewer.panel.panel import Panel
from reviewer.panel.seats import candidates, seat
from reviewer.pipeline.model import Result
from reviewer.pipeline.reports import render_proposal
from reviewer.pipeline.stages import Stages, choose_model
from reviewer.pipeline.triggers import Trigger, find_trigger
from reviewer.pipeline.verdict import to_fix
from reviewer.report.escape import markdown_text
from reviewer.report.model import Report, Usage
from reviewer.review import Job

MAX_SECTION_BYTES = 45_000  # the review takes up to 1,000,000 of a summary's 1,048,576


@dataclass(frozen=True)
class Occasion:
    """A review that a fixer may follow. Its snapshot must still be open."""

    job: Job
    started: float  # by time.monotonic()
    commanded: bool  # by `/review fix`


def propose_fix(run: Run, occasion: Occasion, report: Report) -> None:
    try:
        trigger = _trigger(run, occasion, report)
        if trigger is None:
            return
        if trigger.applies:
            _propose(run, occasion, report, trigger.reason)
        else:
            run.runner.add_to_summary(f"\n**No fix was proposed:** {markdown_text(trigger.reason)}.\n")
    except (Exception, Cancelled) as error:  # noqa: BLE001 - not even our own bug may change the exit code
        run.runner.annotate("warning", f"No fix was proposed. {explain(error, run.runner)[0]}")


def _trigger(run: Run, occasion: Occasion, report: Report) -> Trigger | None:
    """None when there is nothing to say."""
    mode = run.inputs.text("fix").lower()
    if mode not in ("", "off", "false", "auto", "always", "true"):
        raise InputError(f"The input fix must be off, auto or always, not {run.inputs.text('fix')!r}.")
    if not occasion.commanded and (mode in ("", "off", "false") or not to_fix(report)):
        return None
    if not to_fix(report):
        return Trigger(False, "no P0 or P1 finding stands")
    if not seat(occasion.job.config, run.environ):
        return Trigger(False, "this run has no model's key")
    if occasion.commanded or mode != "auto":
        return Trigger(True, "opted in (`/review fix`)" if occasion.commanded else f"opted in (`fix: {mode}`)")
    return find_trigger(occasion.job, to_fix(report))


def _propose(run: Run, occasion: Occasion, report: Report, trigger: str) -> None:
    config = occasion.job.config
    panel = Panel(_with_what_is_left(config, report.usage, occasion.started), run.environ, progress=run.runner)
    spec = posixpath.normpath(run.inputs.text("spec"))
    stages = Stages(occasion.job, panel, choose_model(config, run.environ), read_only=[spec])

    async def work() -> tuple[Result, bytes]:
        return stages.result(trigger, report, await stages.fix(report))

    result, patch = panel.run(work())
    if patch:
        result = replace(result, patch_path=run.runner.save_patch(patch))
    run.runner.note(f"Proposed fix: {result.reason}")
    run.runner.add_to_summary("\n---\n\n" + run.runner.redact(render_proposal(result, MAX_SECTION_BYTES)))


def _with_what_is_left(config: Config, usage: Usage, started: float) -> Config:
    """The review's panel has closed, and the run's budget goes on."""
    reviewers = {reviewer.name: reviewer for reviewer in candidates(config)}
    spent = sum(
        budgeted_cost(reviewers[spend.reviewer], spend.tokens) if spend.cost_usd is None else spend.cost_usd
        for spend in usage.reviewers
    )
    left = {
        "max_cost_usd": max(0, round(config.budget.max_cost_usd - spent, 4)),
        "max_minutes": max(0, round(config.budget.max_minutes - (time.monotonic() - started) / 60, 2)),
    }
    return config.model_copy(update={"budget": config.budget.model_copy(update=left)})
