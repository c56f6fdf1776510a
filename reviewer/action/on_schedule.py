"""The scheduled job. A status never changes by itself, so this ends the greens that have run out."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache, partial

from reviewer.action.check import RESTATED, Check
from reviewer.action.failures import explain
from reviewer.action.run import Run
from reviewer.action.settings import gate_on_branch
from reviewer.config.gate import Gate
from reviewer.errors import Exit
from reviewer.github.client import GitHubError
from reviewer.github.pull import PullRequest, final_target, open_pulls
from reviewer.github.survey.listing import LastStatus, Listing
from reviewer.ledger.chain import LedgerError

FEW_PULLS = 10  # for so few, asking GraphQL first saves next to nothing


def on_schedule(run: Run) -> Exit:
    code, gate_on = Exit.OK, cache(partial(gate_on_branch, run))
    bypassed = set()
    try:
        bypassed = {record.pr for record in run.ledger.records if record.kind == "bypass"}
    except LedgerError as error:
        run.runner.annotate("error", f"Every bypass ends now. {error}")
        code = Exit.BAD_INPUT
    pulls = open_pulls(run.client)
    if len(pulls) > FEW_PULLS:
        with suppress(GitHubError):  # then each one's statuses are read
            heads = Listing(run.client).open_heads()
            pulls = [pull for pull in pulls if pull.number in bypassed or _may_run_out(pull, heads)]
    for pull in sorted(pulls, key=lambda pull: pull.number not in bypassed):
        try:
            _bring_up_to_date(run, Check(run, pull).read(), gate_on)
        except GitHubError as error:  # the others must still have their turn
            why, code = explain(error, run.runner)
            run.runner.annotate("error", f"The status of #{pull.number} could not be brought up to date. {why}")
    return code


def _may_run_out(pull: PullRequest, heads: Mapping[str, LastStatus | None]) -> bool:
    """In doubt, it may."""
    if (last := heads.get(pull.head)) is None:
        return pull.head not in heads
    stored = last.posted.status.stored if last.posted else None
    return stored is None or stored.pull != pull.number or stored.advisory or bool(stored.until)


def _bring_up_to_date(run: Run, check: Check, gate_on: Callable[[str], Gate | None]) -> None:
    last, in_force = check.statuses.head, check.overrides.bypass is not None
    is_bypass_stale = in_force != bool(last.bypassed_until)  # an outage can also cost a bypass its status
    if is_bypass_stale or last.is_advisory_green:
        check.gate = gate_on(final_target(run.client, check.pull))
    if is_bypass_stale:
        news = "is still in force" if in_force else "has ended"
        run.runner.note(f"The bypass of #{check.pull.number} {news}. {check.restate().description}")
    elif last.is_advisory_green and check.gate is None:  # nothing would turn it green again
        raise GitHubError("An outage hides whether the gate is enforced, so it stays as it is until the next run.")
    elif last.is_advisory_green and not check.settle(RESTATED).is_advisory_green:
        run.runner.note(f"The gate is now enforced on #{check.pull.number}. {check.restate().description}")
    check.require_permission()
