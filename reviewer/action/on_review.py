"""One review of a pull request, from `pending` to the report."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from reviewer.action.check import Check, basis_of
from reviewer.action.comments import optional
from reviewer.action.events import Review
from reviewer.action.failures import SECONDS_AFTER_SIGNAL, Cancelled, explain
from reviewer.action.fix import propose_fix
from reviewer.action.publishing import Publication
from reviewer.action.run import Run
from reviewer.action.settings import read_config, read_spec
from reviewer.agent.cache import ReplyCache
from reviewer.config.settings import Config
from reviewer.errors import Exit, InputError
from reviewer.github.client import GitHubError
from reviewer.github.pull import PullRequest, get_pull, is_by_its_author_alone, open_code
from reviewer.panel.panel import Panel
from reviewer.report.model import Report
from reviewer.review import Job, examine
from reviewer.verdict.decision import Gap
from reviewer.verdict.prior import Readings
from reviewer.verdict.this_review import NoReview, ThisReview

DEPENDABOT = "dependabot[bot]"
HOW_TO_START = (
    "This run gets no keys, so only static checks ran: a maintainer starts the review by commenting `/review`."
)
DEPENDABOTS_KEYS = (
    "Dependabot's runs get Dependabot's secrets only, so only static checks ran: add the key under Settings > Secrets "
    "and variables > Dependabot, or a maintainer starts the review by commenting `/review`."
)
WAITING = "Waiting until the draft is ready for review"


class BrokenSettings(InputError):
    """A fault in the config or the inputs, which not even advisory mode passes over."""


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
        (report, code), commented = _give_up(run, check, error), ()
    if check.statuses.denial and not _is_restricted(task, check.pull):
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
    with _reading_settings():
        config, config_source = read_config(run, code.snapshot)
        spec = read_spec(run, code.snapshot, config, pull.number)
        panel = afterwards.enter_context(open_panel(run, config))
    check.gate = config.gate
    run.client.wait_at_most(config.budget.max_minutes * 60)
    if pull.is_draft and task.as_pushed and config.github.drafts == "wait":
        return *_wait(run, check), ()
    prior = check.memory.load(with_comment=config.github.comments.summary)
    skip = _why_skipped(run, pull, config) if task.as_pushed else ""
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
    if _is_restricted(task, pull):
        review = _as_restricted(run, check, review, has_models=bool(panel.reviewers or skip))
    publication = Publication(run, check, config, review, report, code.snapshot)
    report, exit_code = publication.publish()
    if not (publication.review.interrupted or skip):
        afterwards.callback(propose_fix, run, job, panel, report, commanded=task.fix)
    return report, exit_code, publication.commented


@contextmanager
def _reading_settings() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        if isinstance(error, GitHubError) and error.is_outage:
            raise
        raise BrokenSettings(str(error)) from None


def _why_skipped(run: Run, pull: PullRequest, config: Config) -> str:
    if pull.author.lower() in {login.lower() for login in config.github.skip.authors}:
        with optional(run, f"The commits of {pull.author} could not be verified, so they were reviewed."):
            if is_by_its_author_alone(run.client, pull):
                return f"{pull.author} is in `github.skip.authors`, and GitHub verifies every commit as theirs."
    return ""


def _as_restricted(run: Run, check: Check, review: ThisReview, *, has_models: bool) -> ThisReview:
    if not has_models and review.grounds.gaps:  # the usual advice, to set a key, is of no use here
        review = review.with_gaps(Gap(HOW_TO_START if check.pull.is_fork else DEPENDABOTS_KEYS))
    elif check.statuses.denial:
        run.warn("This run may not set the status. A maintainer can, by commenting `/review`.")
    return replace(review, restricted=not has_models or check.statuses.denial is not None)


@contextmanager
def open_panel(run: Run, config: Config) -> Iterator[Panel]:
    folder = run.inputs.text("cache_dir") and run.runner.folder(run.inputs.text("cache_dir"))
    fresh = run.inputs.flag("fresh")
    try:
        yield Panel(
            config, run.environ, cache=ReplyCache(folder, run.environ, fresh) if folder else None, progress=run.runner
        )
    finally:
        if folder:
            run.runner.hand_over(folder)


def _is_restricted(task: Review, pull: PullRequest) -> bool:
    """Whether GitHub may have withheld secrets and write access from this run."""
    return task.as_pushed is not None and (pull.is_fork or pull.author == DEPENDABOT)


def _wait(run: Run, check: Check) -> tuple[Report, Exit]:
    waiting = NoReview("pending", f"{WAITING}.")
    check.announce(waiting, WAITING)
    report = _unreviewed(run, check, waiting)
    # The pending status holds the merge, so the job need not fail. Without a status, the job is all there is.
    return report, report.exit_code if check.statuses.denial else Exit.OK


def _give_up(run: Run, check: Check, error: BaseException) -> tuple[Report, Exit]:
    if isinstance(error, Cancelled):
        run.client.finish_within(SECONDS_AFTER_SIGNAL)
    why, code = explain(error, run.runner)
    if check.gate is None and not isinstance(error, Cancelled | BrokenSettings):
        with optional(run, "The config could not be read."):
            check.read_gate()
    with optional(run, "The status could not be set."):
        if check.may_be_bypassed():
            run.warn("The status shows a bypass, and was left alone since the ledger could not be read.")
        else:
            check.announce(NoReview("failed", why), f"Not reviewed: {why}", blindly=True)
    report = _unreviewed(run, check, NoReview("failed", why))
    return report, code if report.exit_code else Exit.OK


def _unreviewed(run: Run, check: Check, cause: NoReview) -> Report:
    """Also rewords the summary of an earlier commit, which must not pass for the verdict on this one."""
    report, memory = Report.of(check.settle(cause), head=check.pull.head), check.memory
    if not (check.statuses.denial or check.statuses.head.last):
        with optional(run, "The summary comment was not updated."):
            memory.read_comment()
            has_state = memory.comment.state or memory.comment.unverified
            if has_state and get_pull(run.client, check.pull.number).head == check.pull.head:
                memory.save_comment(report)
    return report
