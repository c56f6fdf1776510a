"""One review of a pull request, from `pending` to the report."""

import time
from contextlib import ExitStack
from dataclasses import replace

from reviewer.action.check import Check
from reviewer.action.events import Review
from reviewer.action.failures import SECONDS_AFTER_SIGNAL, Cancelled, explain
from reviewer.action.fix import propose_fix
from reviewer.action.memory import Memory
from reviewer.action.publishing import Reviewed, publish
from reviewer.action.remarks import optional
from reviewer.action.run import Run
from reviewer.action.settings import read_config, read_spec
from reviewer.action.verdict import standing_digests, with_gaps
from reviewer.agent.cache import ReplyCache
from reviewer.change.model import Snapshot
from reviewer.config.settings import Config
from reviewer.errors import Exit
from reviewer.github.pull import PullRequest, get_pull, open_snapshot
from reviewer.github.statuses import Status
from reviewer.ledger.effects import unreviewed, with_bypass
from reviewer.panel.panel import Panel
from reviewer.report.model import Report
from reviewer.review import Job, review
from reviewer.verdict.decision import Gap

DEPENDABOT = "dependabot[bot]"
HOW_TO_START = (
    "This run gets no keys, so only static checks ran: a maintainer starts the review by commenting `/review`."
)
WAITING = "Waiting until the draft is ready for review"


def review_pull_request(run: Run, task: Review) -> Exit:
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
        report, code = _review(run, task, check, afterwards)
    except (Exception, Cancelled) as error:  # noqa: BLE001 - whatever it was, the status must say so
        report, code = _give_up(run, check, error)
    if check.denial and not _is_restricted(task, check.pull):
        run.warn(f"The status could not be set. {check.denial}")
    warnings = tuple(dict.fromkeys((*report.warnings, *run.take_warnings())))
    run.runner.show(replace(report, warnings=warnings), run.client.web_url)
    return code


def _as_it_is_now(run: Run, pushed: PullRequest) -> PullRequest:
    """An old run's re-run button reviews today's head. Just after a push, though, the API can be the one behind."""
    pull = get_pull(run.client, pushed.number)
    is_behind = not run.event.is_rerun and pull.head == run.event.payload.get("before")
    return replace(pull, head=pushed.head) if is_behind and pushed.head else pull


def _review(run: Run, task: Review, check: Check, afterwards: ExitStack) -> tuple[Report, Exit]:
    pull = check.pull
    check.begin("Reviewing")
    snapshot = afterwards.enter_context(open_snapshot(run.client, pull))
    config, config_path = read_config(run, snapshot)
    run.client.wait_at_most(config.budget.max_minutes * 60)
    if pull.is_draft and task.as_pushed and config.github.drafts == "wait":
        return _wait(run, check)
    started = time.monotonic()
    reviewed = _ask_the_panel(run, task, check, snapshot, config, config_path)
    report, code = publish(run, check, reviewed)
    if not reviewed.interrupted:
        afterwards.callback(propose_fix, run, reviewed.job, report, started=started, commanded=task.fix)
    return report, code


def _ask_the_panel(run: Run, task: Review, check: Check, snapshot: Snapshot, config: Config, path: str) -> Reviewed:
    memory = Memory(run, check, enabled=config.github.comments.summary)
    memory.load()
    memory.blocks()  # now, so that an outage stops the run before it has cost anything
    folder = run.inputs.text("cache_dir") and run.runner.folder(run.inputs.text("cache_dir"))
    fresh = run.inputs.flag("fresh")
    panel = Panel(
        config, run.environ, cache=ReplyCache(folder, run.environ, fresh) if folder else None, progress=run.runner
    )
    is_restricted = _is_restricted(task, check.pull) and (not panel.reviewers or check.denial is not None)

    digests = {file.path: file.digest() for file in snapshot.change.files}
    job = Job(
        snapshot=snapshot,
        config=config,
        config_path=path,
        spec=read_spec(run, snapshot, config, check.pull.number),
        earlier=memory.earlier(set(digests.values())),
        same_commit=memory.is_of_this_commit,
        dismissals=check.waivers.dismissals,
    )
    run.runner.note(f"Reviewing {snapshot.change.label} at {check.pull.head[:7]} with {panel.destinations()}.")
    try:
        report = panel.run(review(job, panel))
    finally:
        if folder:
            run.runner.hand_over(folder)
    if is_restricted and not panel.reviewers and report.gate.gaps:
        report = with_gaps(report, Gap(HOW_TO_START))  # the usual advice, to set a key, is of no use here
    elif is_restricted and check.denial:
        run.warn("This run may not set the status. A maintainer can, by commenting `/review`.")
    files, standing = snapshot.change.files, standing_digests(report, digests)
    return Reviewed(report, config, files, standing, memory, panel.interrupted, is_restricted, job)


def _is_restricted(task: Review, pull: PullRequest) -> bool:
    """Whether GitHub may have withheld secrets and write access from this run."""
    return task.as_pushed is not None and (pull.is_fork or pull.author == DEPENDABOT)


def _wait(run: Run, check: Check) -> tuple[Report, Exit]:
    check.publish(lambda: check.history.status("pending", WAITING))
    report = with_bypass(unreviewed(f"{WAITING}.", check.pull.head), check.waivers.bypass)
    _outdate_summary(run, check, report)
    # The pending status holds the merge, so the job need not fail. Without a status, the job is all there is.
    return report, report.exit_code if check.denial else Exit.OK


def _give_up(run: Run, check: Check, error: BaseException) -> tuple[Report, Exit]:
    if isinstance(error, Cancelled):
        run.client.finish_within(SECONDS_AFTER_SIGNAL)
    why, code = explain(error, run.runner)

    def decide() -> Status:
        return check.history.reaffirmed() if check.overtaken else check.history.status("failed", f"Not reviewed: {why}")

    with optional(run, "The status could not be set."):
        if check.may_be_bypassed():
            run.warn("The status shows a bypass, and was left alone since the ledger could not be read.")
        else:
            check.publish(decide, blindly=True)
    report = with_bypass(unreviewed(why, check.pull.head), check.waivers.bypass)
    _outdate_summary(run, check, report)
    return report, Exit.OK if report.green else code


def _outdate_summary(run: Run, check: Check, report: Report) -> None:
    """A summary of an earlier commit must not pass for the verdict on this one."""
    if check.denial or check.history.verdict:
        return
    with optional(run, "The summary comment was not updated."):
        memory = Memory(run, check, enabled=True)
        memory.load()
        if (memory.state or memory.unverified) and get_pull(run.client, check.pull.number).head == check.pull.head:
            memory.reword(report)
