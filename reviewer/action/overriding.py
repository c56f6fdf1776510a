"""Bypass, revocation and dismissal: the record first, then the status. No model is asked."""

from dataclasses import replace

from reviewer.action.authority import Refused, require_authority
from reviewer.action.check import Check
from reviewer.action.events import Override
from reviewer.action.inheriting import report_outcome, restate
from reviewer.action.memory import Memory
from reviewer.action.remarks import optional, resolve_settled
from reviewer.action.run import Run
from reviewer.action.verdict import OVERFLOW, Verdict, basis_of, settle
from reviewer.audit.chain import LedgerError
from reviewer.audit.records import Kind
from reviewer.config.settings import Config
from reviewer.consensus.decision import Score
from reviewer.consensus.findings import Finding
from reviewer.consensus.score import tier
from reviewer.github.pull import get_pull, last_push
from reviewer.github.statuses import Status
from reviewer.github.threads import list_threads
from reviewer.report.headline import headline
from reviewer.report.model import Report


def override(run: Run, task: Override) -> str:
    """Returns what to tell the pull request. What cannot be done is raised."""
    check = Check(run, get_pull(run.client, task.number))
    config = require_authority(run, check.pull)
    if not check.pull.is_open:
        raise Refused("This pull request is closed.")
    check.read_waivers()
    check.read_history()
    if run.event.is_rerun:
        # The head may be another by now, and the 24 hours would start again.
        _show(run, check, restate(run, check))
        raise Refused("A re-run only puts the status in line with the ledger. Give the command again to repeat it.")
    try:
        if task.verb == "dismiss":
            return _dismiss(run, task, check, config)
        return _bypass(run, task, check) if task.verb == "bypass" else _revoke(run, task, check)
    except LedgerError:
        if check.history.bypassed_until:
            restate(run, check)  # a damaged ledger grants nothing, not even what it granted before
        raise


def _bypass(run: Run, task: Override, check: Check) -> str:
    commit = check.pull.head[:7]
    if task.commented_at and last_push(run.client, check.pull) > task.commented_at:
        raise Refused(f"There was a push after this command. Look at {commit}, then give the command again.")
    _record(run, task, check, "bypass")
    status = restate(run, check)
    _show(run, check, status)
    return f"The bypass of {commit} is on record. {status.description}"


def _revoke(run: Run, task: Override, check: Check) -> str:
    number = check.pull.number
    in_force = any(run.ledger.bypass(number, record.commit) for record in run.ledger.of(number))
    if not in_force and not check.history.bypassed_until:
        raise Refused("No bypass is in force.")
    _record(run, replace(task, reason=task.reason or "No reason given"), check, "revocation")
    status = restate(run, check)
    _show(run, check, status)
    return f"{run.event.actor} revoked the bypass. {status.description}"


def _dismiss(run: Run, task: Override, check: Check, config: Config | None) -> str:
    memory = Memory(run, check, enabled=config is None or config.github.comments.summary)
    memory.load()
    state = memory.state
    finding = next((f for f in state.standing if f.id == task.finding), None) if state else None
    marked = check.history.binding.blocking if check.history.binding else ()
    if not (finding or task.finding in marked or (task.finding == OVERFLOW and state and state.overflow)):
        raise Refused(f"No standing finding has the id `{task.finding[:40]}`. Write `/review dismiss ID REASON`.")
    _record(run, task, check, "dismissal", finding or task.finding)

    done = f"{run.event.actor} dismissed `{task.finding}`."
    if config and (report := _decide_again(run, check, memory, config)):
        return f"{done} The outcome is now: {headline(report).lower()}."
    status = check.publish(lambda: check.history.restated())
    _show(run, check, status)
    next_step = (
        "The review in progress takes it in." if status.state == "pending" else "Comment `/review` to decide again."
    )
    return f"{done} {next_step}"


def _decide_again(run: Run, check: Check, memory: Memory, config: Config) -> Report | None:
    """None unless the summary comment holds this commit's review under this config."""
    state, known = memory.state, check.history.verdict
    if not (state and state.report and memory.is_of_this_commit):
        return None
    report, basis = state.report, basis_of(state.report, config)
    if known is None or known.status.mark.basis != basis:
        return None

    def verdict() -> Verdict:
        return settle(report, config.gate, check.history.binding, check.waivers, overflow=bool(state.overflow))

    def decide() -> Status:
        status = verdict().status(check.history, basis)
        is_pass = status.mark.kind == "pass"
        return replace(status, description=f"Pass, after a dismissal by {run.event.actor}") if is_pass else status

    check.publish(decide)
    check.require_permission()
    decided = verdict()
    with optional(run, "The summary comment was not updated."):
        overflow = state.overflow if OVERFLOW in decided.held else ()
        memory.save(replace(state, report=decided.report, overflow=overflow))
    with optional(run, "The finding's thread was left open."):
        resolve_settled(run, list_threads(run.client, check.pull.number), decided.report)
    run.runner.show(decided.report, run.client.web_url)
    return decided.report


def _record(run: Run, task: Override, check: Check, kind: Kind, finding: Finding | str | None = None) -> None:
    value = check.history.verdict.status.mark.score if check.history.verdict else None
    run.ledger.write(
        kind,
        who=run.event.actor,
        reason=task.reason,
        pr=check.pull.number,
        commit=check.pull.head,
        score=None if value is None else Score(value, tier(value), False),
        finding=finding,
        trigger=f"run:{run.event.run_id}" if run.event.run_id else None,
    )
    check.read_waivers()


def _show(run: Run, check: Check, status: Status) -> None:
    check.require_permission()
    report_outcome(run, check, status)
