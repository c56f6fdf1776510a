"""The scheduled job. A status never changes by itself, so this ends the bypasses that have run out."""

from reviewer.action.check import Check
from reviewer.action.failures import explain
from reviewer.action.run import Run
from reviewer.errors import Exit
from reviewer.github.client import GitHubError
from reviewer.github.pull import open_pulls
from reviewer.ledger.chain import LedgerError


def on_schedule(run: Run) -> Exit:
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
            _follow_ledger(run, Check(run, pull).read())
        except GitHubError as error:  # the others must still have their turn
            why, code = explain(error, run.runner)
            run.runner.annotate("error", f"The bypass of #{pull.number} could not be ended. {why}")
    return code


def _follow_ledger(run: Run, check: Check) -> None:
    in_force = check.overrides.bypass is not None
    if in_force != bool(check.statuses.head.bypassed_until):  # an outage can also cost a bypass its status
        news = "is still in force" if in_force else "has ended"
        run.runner.note(f"The bypass of #{check.pull.number} {news}. {check.restate().description}")
    check.require_permission()
