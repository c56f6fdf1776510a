"""One review of a pull request, from `pending` to the report."""

from collections.abc import Collection
from contextlib import ExitStack
from dataclasses import replace

from reviewer.action.check import Check, basis_of
from reviewer.action.events import Review
from reviewer.action.failures import Cancelled
from reviewer.action.fix import propose_fix
from reviewer.action.publishing import Publication
from reviewer.action.restricted import NO_CONFIG_TOKEN, as_restricted, is_restricted
from reviewer.action.run import Run
from reviewer.action.settings import open_panel, read_config, read_spec, reading_settings
from reviewer.action.unreviewed import give_up, wait_for_draft, why_skipped
from reviewer.config.source import UnreadableRepository
from reviewer.errors import Exit
from reviewer.github.pull import PullRequest, get_pull, open_code
from reviewer.plan.planner import check_settings
from reviewer.report.model import Report
from reviewer.review import Job, examine
from reviewer.verdict.prior import Readings
from reviewer.verdict.this_review import NoReview


def on_review(run: Run, task: Review) -> Exit:
    with ExitStack() as afterwards:  # for a fix, which waits until the verdict is shown, and for the code that it needs
        return _review_and_show(run, task, afterwards)


def _review_and_show(run: Run, task: Review, afterwards: ExitStack) -> Exit:
    # The event's own copy serves to report a failure, should the pull request prove unreadable.
    before = run.event.payload.get("before") or ""
    check = Check(run, task.as_pushed or get_pull(run.client, task.number), before)
    try:
        if task.as_pushed:
            pull, pushed = _as_it_is_now(run, task.as_pushed), task.as_pushed.head
            check = Check(run, pull, before if pushed in ("", pull.head) else pushed)
        if not check.pull.is_open:
            run.runner.annotate("error", f"#{task.number} is closed. Reopen it to have it reviewed.")
            return Exit.BAD_INPUT
        report, code, commented = _review(run, task, check, afterwards)
    except (Exception, Cancelled) as error:  # noqa: BLE001 - whatever it was, the status must say so
        if isinstance(error, UnreadableRepository) and is_restricted(task, check.pull):
            run.warn(NO_CONFIG_TOKEN)
        (report, code), commented = give_up(run, check, error), ()
    if check.statuses.denial and not is_restricted(task, check.pull):
        run.warn(f"The status could not be set. {check.statuses.denial}")
    warnings = tuple(dict.fromkeys((*report.warnings, *run.take_warnings())))
    run.runner.show(replace(report, warnings=warnings), run.client.web_url, commented)
    return code


def _as_it_is_now(run: Run, pushed: PullRequest) -> PullRequest:
    """An old run's re-run button reviews today's head. Just after a push, though, the API can be the one behind."""
    pull = get_pull(run.client, pushed.number)
    if pull.base == pushed.base:
        pull = replace(pull, stack_base=pull.stack_base or pushed.stack_base)
    is_behind = not run.event.is_rerun and pull.head == run.event.payload.get("before")
    return replace(pull, head=pushed.head) if is_behind and pushed.head else pull


def _review(run: Run, task: Review, check: Check, afterwards: ExitStack) -> tuple[Report, Exit, Collection[str]]:
    pull = check.pull
    check.read_overrides()
    check.announce(NoReview("pending"), "Reviewing", blindly=True)  # before anything can go wrong
    code = afterwards.enter_context(open_code(run.client, pull))
    with reading_settings():
        config, config_source = read_config(run, code.snapshot)
        spec = read_spec(run, code.snapshot, config, pull.number)
        panel = afterwards.enter_context(open_panel(run, config))
        if not config.gate.enforce:  # or a fault in them would pass for one more review that could not be done
            check_settings(code.snapshot.trusted, config, panel.reviewers)
    check.gate = config.gate
    run.client.wait_at_most(config.budget.max_minutes * 60)
    if pull.is_draft and task.as_pushed and config.github.drafts == "wait":
        return *wait_for_draft(run, check), ()
    prior = check.memory.load(with_comment=config.github.comments.summary)
    skip = why_skipped(run, pull, config) if task.as_pushed else ""
    is_incremental = task.as_pushed and config.github.incremental and not (skip or run.inputs.flag("fresh"))
    job = Job(
        snapshot=code.snapshot,
        config=config,
        config_source=config_source,
        spec=spec,
        dismissals=check.overrides.dismissals,
        prior=prior if is_incremental else replace(prior, readings=Readings()),
        since=code.since,
        branches=(pull.base, code.target),
        skip=skip,
    )
    run.runner.note(skip or f"Reviewing {code.snapshot.change.label} at {pull.head[:7]} with {panel.destinations()}.")
    review, report = panel.run(examine(job, panel))
    review = replace(review, basis=basis_of(report.base, config))
    if is_restricted(task, pull):
        review = as_restricted(run, check, review, lacks_keys=not (panel.reviewers or skip))
    publication = Publication(run, check, config, review, report, code.snapshot)
    report, exit_code = publication.publish()
    if not (publication.review.interrupted or skip):
        afterwards.callback(propose_fix, run, job, panel, report, commanded=task.fix)
    return report, exit_code, publication.commented
