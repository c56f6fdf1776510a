"""The merge queue: its commit gets the verdict of the pull request's head."""

import re

from reviewer.action.check import Check
from reviewer.action.events import Queued
from reviewer.action.failures import SECONDS_AFTER_SIGNAL, Cancelled, explain
from reviewer.action.run import Run
from reviewer.errors import Exit, InputError
from reviewer.github.pull import get_pull
from reviewer.github.statuses import post_status

_QUEUE_REF = re.compile(r".*/pr-([0-9]+)-[0-9a-f]+")


def on_queue(run: Run, task: Queued) -> Exit:
    """Always answers, since a queue waits for its status until it times out."""
    try:
        if not (ref := _QUEUE_REF.fullmatch(task.ref)):
            raise InputError(f"The merge queue's branch {task.ref} names no pull request.")
        # Its answer says who we are, and so whose statuses to believe.
        author = post_status(run.client, task.commit, "pending", f"Looking up the verdict of #{ref[1]}", run.url).author
        check = Check(run, get_pull(run.client, int(ref[1])))
        check.statuses.author = author or check.statuses.author
        verdict, status = check.read().inherited()
        run.runner.show_outcome(verdict.outcome, status.description)
        state, description, code = status.state, f"#{ref[1]}: {status.description}", verdict.exit_code
    except (Exception, Cancelled) as error:  # noqa: BLE001
        if isinstance(error, Cancelled):
            run.client.finish_within(SECONDS_AFTER_SIGNAL)
        state, (description, code) = "error", explain(error, run.runner)
        run.runner.annotate("error", description)
    post_status(run.client, task.commit, state, description, run.url)
    return code
