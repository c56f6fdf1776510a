"""When no reviewer is asked: a draft waits, an author is skipped, or the run gives up."""

from reviewer.action.check import Check
from reviewer.action.comments import optional
from reviewer.action.failures import SECONDS_AFTER_SIGNAL, Cancelled, explain
from reviewer.action.run import Run
from reviewer.config.settings import Config
from reviewer.config.source import ConfigError
from reviewer.errors import Exit
from reviewer.github.pull import PullRequest, get_pull, is_by_its_author_alone
from reviewer.report.model import Report
from reviewer.verdict.this_review import NoReview

WAITING = "Waiting until the draft is ready for review"


def why_skipped(run: Run, pull: PullRequest, config: Config) -> str:
    if pull.author.lower() in {login.lower() for login in config.github.skip.authors}:
        with optional(run, f"The commits of {pull.author} could not be verified, so they were reviewed."):
            if is_by_its_author_alone(run.client, pull):
                return f"{pull.author} is in `github.skip.authors`, and GitHub verifies every commit as theirs."
    return ""


def wait_for_draft(run: Run, check: Check) -> tuple[Report, Exit]:
    waiting = NoReview("pending", f"{WAITING}.")
    check.announce(waiting, WAITING)
    report = _report(run, check, waiting)
    # The pending status holds the merge, so the job need not fail. Without a status, the job is all there is.
    return report, report.exit_code if check.statuses.denial else Exit.OK


def give_up(run: Run, check: Check, error: BaseException) -> tuple[Report, Exit]:
    why, code = explain(error, run.runner)
    if isinstance(error, Cancelled):
        run.client.finish_within(SECONDS_AFTER_SIGNAL)
    elif isinstance(error, ConfigError):
        check.gate = None  # not even advisory mode passes over broken settings
    elif check.gate is None:
        with optional(run, "The config could not be read."):
            check.read_gate()
    failed = NoReview("failed", why)
    with optional(run, "The status could not be set, or not be read back."):
        if check.may_be_bypassed():
            run.warn("The status shows a bypass, and was left alone since the ledger could not be read.")
        else:
            check.announce(failed, f"Not reviewed: {why}", blindly=True)
    report = _report(run, check, failed)
    return report, code if report.exit_code else Exit.OK


def _report(run: Run, check: Check, cause: NoReview) -> Report:
    """Also rewords the summary of an earlier commit, which must not pass for the verdict on this one."""
    report, memory = Report.of(check.settle(cause), head=check.pull.head), check.memory
    if not (check.statuses.denial or check.statuses.head.last):
        with optional(run, "The summary comment was not updated."):
            memory.read_comment()
            has_state = memory.comment.state or memory.comment.unverified
            if has_state and get_pull(run.client, check.pull.number).head == check.pull.head:
                memory.save_comment(report)
    return report
