"""Events that need the verdict of a pull request's head, and no review."""

import re

from reviewer.action.check import Check
from reviewer.action.events import Queued
from reviewer.action.failures import SECONDS_AFTER_SIGNAL, Cancelled, explain
from reviewer.action.memory import Memory
from reviewer.action.remarks import optional
from reviewer.action.run import Run
from reviewer.errors import Exit, InputError
from reviewer.github.client import GitHubError
from reviewer.github.pull import PullRequest, get_pull, open_pulls
from reviewer.github.statuses import Status, post_status
from reviewer.ledger.chain import LedgerError
from reviewer.ledger.effects import with_bypass

_QUEUE_REF = re.compile(r".*/pr-([0-9]+)-[0-9a-f]+")


def pass_on_to_queue(run: Run, task: Queued) -> Exit:
    """Always answers, since a queue waits for its status until it times out."""
    try:
        if not (ref := _QUEUE_REF.fullmatch(task.ref)):
            raise InputError(f"The merge queue's branch {task.ref} names no pull request.")
        # Its answer says who we are, and so whose statuses to believe.
        _, author = post_status(run.client, task.commit, "pending", f"Looking up the verdict of #{ref[1]}", run.url)
        check = Check(run, get_pull(run.client, int(ref[1])))
        check.author = author or check.author
        status, code = _inherit(run, check)
        state, description = status.state, f"#{ref[1]}: {status.description}"
    except (Exception, Cancelled) as error:  # noqa: BLE001
        if isinstance(error, Cancelled):
            run.client.finish_within(SECONDS_AFTER_SIGNAL)
        state, (description, code) = "error", explain(error, run.runner)
        run.runner.annotate("error", description)
    post_status(run.client, task.commit, state, description, run.url)
    return code


def repeat_verdict(run: Run, pull: PullRequest) -> Exit:
    """Posts nothing. Where the job itself is the required check, a mere exit 0 would clear a block."""
    return _inherit(run, Check(run, pull))[1]


def end_expired_bypasses(run: Run) -> Exit:
    """A status never changes by itself."""
    try:
        # Revoked ones too, in case the run that recorded that could not set the status.
        granted = {(record.pr, record.commit) for record in run.ledger.records if record.kind == "bypass"}
        pulls = [pull for pull in open_pulls(run.client) if (pull.number, pull.head) in granted] if granted else []
        code = Exit.OK
    except LedgerError as error:
        run.runner.annotate("error", f"Every bypass ends now. {error}")
        pulls, code = open_pulls(run.client), Exit.BAD_INPUT
    for pull in pulls:
        try:
            _follow_ledger(run, Check(run, pull))
        except GitHubError as error:  # the others must still have their turn
            why, code = explain(error, run.runner)
            run.runner.annotate("error", f"The bypass of #{pull.number} could not be ended. {why}")
    return code


def restate(run: Run, check: Check) -> Status:
    """Brings the status and the summary comment in line with the bypass, or with its end."""
    status = check.publish(lambda: check.history.restated())
    memory = Memory(run, check, enabled=True)
    with optional(run, "The summary comment was not updated."):
        memory.load()
        if memory.state and memory.state.report and memory.is_of_this_commit:
            memory.reword(with_bypass(memory.state.report, check.waivers.bypass))
    return status


def report_outcome(run: Run, check: Check, status: Status) -> Exit:
    """Logs a status that no review of this run stands behind, and gives the exit code that goes with it."""
    verdict = check.history.verdict
    kind = verdict.status.mark.kind if verdict else None
    outcome = "bypassed" if check.waivers.bypass else kind if kind in ("pass", "blocked") else "incomplete"
    run.runner.note(status.description)
    run.runner.set_outputs(outcome=outcome)
    return {"success": Exit.OK, "failure": Exit.BLOCKED}.get(status.state, Exit.INCOMPLETE)


def _follow_ledger(run: Run, check: Check) -> None:
    check.read_waivers()
    check.read_history()
    if check.history.bypassed_until and not check.waivers.bypass:
        run.runner.note(f"The bypass of #{check.pull.number} has ended. {restate(run, check).description}")
    elif check.waivers.bypass and not check.history.bypassed_until:  # an outage cost it its status
        run.runner.note(f"The bypass of #{check.pull.number} is still in force. {restate(run, check).description}")
    check.require_permission()


def _inherit(run: Run, check: Check) -> tuple[Status, Exit]:
    check.read_waivers()
    check.read_history()
    status = check.with_bypass(check.history.restated(even_if_running=True))
    return status, report_outcome(run, check, status)
