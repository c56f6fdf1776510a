"""The merge queue: its commit gets the verdict of the pull request's head."""

import re

from reviewer.action.check import Check
from reviewer.action.comments import optional
from reviewer.action.events import Queued
from reviewer.action.failures import SECONDS_AFTER_SIGNAL, Cancelled, explain
from reviewer.action.run import Run
from reviewer.action.settings import gate_on_branch
from reviewer.config.gate import Gate
from reviewer.errors import Exit, InputError
from reviewer.github.pull import get_pull
from reviewer.github.statuses import post_status
from reviewer.verdict.overrides import Overrides
from reviewer.verdict.prior import Prior
from reviewer.verdict.settle import settle
from reviewer.verdict.this_review import NoReview

_QUEUE_REF = re.compile(r"(?:.*?gh-readonly-queue/)?(?P<branch>.*)/pr-(?P<pull>[0-9]+)-[0-9a-f]+")


def on_queue(run: Run, task: Queued) -> Exit:
    """Always answers, since a queue waits for its status until it times out."""
    ref = _QUEUE_REF.fullmatch(task.ref)
    try:
        if not ref:
            raise InputError(f"The merge queue's branch {task.ref} names no pull request.")
        number = int(ref["pull"])
        # Its answer says who we are, and so whose statuses to believe.
        author = post_status(run.client, task.commit, "pending", f"Looking up the verdict of #{number}", run.url).author
        check = Check(run, get_pull(run.client, number))
        check.statuses.author = author or check.statuses.author
        verdict, status = check.read().inherited()
        run.runner.show_outcome(verdict.outcome, status.description)
        state, description, code = status.state, f"#{number}: {status.description}", verdict.exit_code
    except (Exception, Cancelled) as error:  # noqa: BLE001
        why, code = explain(error, run.runner)
        gate = None
        if isinstance(error, Cancelled):
            run.client.finish_within(SECONDS_AFTER_SIGNAL)
        elif ref:
            with optional(run, "The config could not be read."):
                gate = gate_on_branch(run, ref["branch"])
        verdict = settle(NoReview("failed", why), Prior(), Overrides(), gate or Gate())
        state, description, code = verdict.state, f"Not reviewed: {why}", verdict.exit_code and code
        run.runner.annotate("error" if code else "warning", why)
    post_status(run.client, task.commit, state, description, run.url)
    return code
