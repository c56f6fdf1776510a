"""Bypass, revocation and dismissal: the record first, then the status. No model is asked."""

from dataclasses import replace

from reviewer.action.authority import Refused, require_authority
from reviewer.action.check import Check
from reviewer.action.events import Override
from reviewer.action.inheriting import report_outcome, restate
from reviewer.action.memory import Memory
from reviewer.action.remarks import optional, resolve_settled
from reviewer.action.run import Run
from reviewer.action.verdict import Verdict, basis_of, settle
from reviewer.chairman.findings import Finding
from reviewer.config.settings import Config
from reviewer.github.holds import Hold
from reviewer.github.pull import get_pull, last_push
from reviewer.github.statuses import Status
from reviewer.github.threads import list_threads
from reviewer.ledger.chain import LedgerError
from reviewer.ledger.records import Kind, check_reason
from reviewer.report.headline import headline
from reviewer.report.model import Report
from reviewer.verdict.decision import Score
from reviewer.verdict.score import tier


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
    # A finding in full is better than its trace in a status, so it comes last.
    known: dict[str, Finding | Hold] = {hold.id: hold for earlier in memory.blocks() for hold in earlier.holds}
    known |= {finding.id: finding for finding in (memory.state.standing if memory.state else ())}
    reasons = dict(task.dismissals)
    for name, reason in reasons.items():
        if name not in known:
            raise Refused(f"No standing finding has the id `{name[:40]}`. Write `/review dismiss ID REASON`.")
        check_reason(reason)
    for name, reason in reasons.items():
        _record(run, replace(task, reason=reason), check, "dismissal", known[name])

    done = f"{run.event.actor} dismissed {', '.join(f'`{name}`' for name in reasons)}."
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
        return settle(report, config.gate, memory.blocks(), check.waivers)

    def packed(decided: Verdict) -> str:
        return memory.packed(state, decided.report, decided.held)

    def decide() -> Status:
        decided = verdict()
        status = decided.status(check.history, basis, packed(decided))
        is_pass = status.mark.kind == "pass"
        return replace(status, description=f"Pass, after a dismissal by {run.event.actor}") if is_pass else status

    check.publish(decide)
    check.require_permission()
    decided = verdict()
    with optional(run, "The summary comment was not updated."):
        memory.save(decided.report, packed(decided))
    with optional(run, "The finding's thread was left open."):
        resolve_settled(run, list_threads(run.client, check.pull.number), decided.report)
    run.runner.show(decided.report, run.client.web_url)
    return decided.report


def _record(run: Run, task: Override, check: Check, kind: Kind, finding: Finding | Hold | None = None) -> None:
    trigger = f"run:{run.event.run_id}:{finding.id}" if finding else f"run:{run.event.run_id}"
    value = check.history.verdict.status.mark.score if check.history.verdict else None
    run.ledger.write(
        kind,
        who=run.event.actor,
        reason=task.reason,
        pr=check.pull.number,
        commit=check.pull.head,
        score=None if value is None else Score(value, tier(value), False),
        finding=finding.id if isinstance(finding, Hold) else finding,
        finding_hash=(finding.finding_hash or None) if isinstance(finding, Hold) else None,
        trigger=trigger if run.event.run_id else None,
    )
    check.read_waivers()


def _show(run: Run, check: Check, status: Status) -> None:
    check.require_permission()
    report_outcome(run, check, status)
