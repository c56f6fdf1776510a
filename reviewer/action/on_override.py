"""Bypass, revocation and dismissal: the record first, then the status. No model is asked."""

from dataclasses import replace

from reviewer.action.authority import Refused, require_authority
from reviewer.action.check import RESTATED, Check, basis_of
from reviewer.action.comments import optional, reply, resolve_settled
from reviewer.action.events import Override
from reviewer.action.run import Run
from reviewer.chairman.findings import Finding
from reviewer.config.settings import Config
from reviewer.errors import Exit
from reviewer.github.pull import get_pull, last_push
from reviewer.github.statuses import Status
from reviewer.github.threads import list_threads
from reviewer.ledger.chain import LedgerError
from reviewer.ledger.records import RecordKind, check_reason
from reviewer.report.headline import headline, status_line
from reviewer.report.model import Report
from reviewer.verdict.decision import Score
from reviewer.verdict.prior import BlockRef
from reviewer.verdict.score import tier


def on_override(run: Run, task: Override) -> Exit:
    check = Check(run, get_pull(run.client, task.number))
    config = require_authority(run, check.pull)
    if not check.pull.is_open:
        raise Refused("This pull request is closed.")
    check.read()
    if run.event.is_rerun:
        # The head may be another by now, and the 24 hours would start again.
        _show(run, check, check.restate())
        raise Refused("A re-run only puts the status in line with the ledger. Give the command again to repeat it.")
    try:
        if task.verb == "dismiss":
            news = _dismiss(run, task, check, config)
        else:
            news = _bypass(run, task, check) if task.verb == "bypass" else _revoke(run, task, check)
    except LedgerError:
        if check.statuses.head.bypassed_until:
            check.restate()  # a damaged ledger grants nothing, not even what it granted before
        raise
    reply(run, task.number, news)
    return Exit.OK


def _bypass(run: Run, task: Override, check: Check) -> str:
    commit = check.pull.head[:7]
    if task.commented_at and last_push(run.client, check.pull) > task.commented_at:
        raise Refused(f"There was a push after this command. Look at {commit}, then give the command again.")
    _record(run, task, check, "bypass")
    return f"The bypass of {commit} is on record. {_show(run, check, check.restate()).description}"


def _revoke(run: Run, task: Override, check: Check) -> str:
    number = check.pull.number
    in_force = any(run.ledger.bypass(number, record.commit) for record in run.ledger.of(number))
    if not in_force and not check.statuses.head.bypassed_until:
        raise Refused("No bypass is in force.")
    _record(run, replace(task, reason=task.reason or "No reason given"), check, "revocation")
    return f"{run.event.actor} revoked the bypass. {_show(run, check, check.restate()).description}"


def _dismiss(run: Run, task: Override, check: Check, config: Config | None) -> str:
    prior = check.memory.load(with_comment=config is None or config.github.comments.summary)
    # A finding in full is better than its trace in a status, so it comes last.
    known: dict[str, Finding | BlockRef] = {block.id: block for earlier in prior.blocks for block in earlier.blocks}
    known |= {finding.id: finding for finding in (*prior.findings, *prior.older)}
    reasons = dict(task.dismissals)
    for name, reason in reasons.items():
        if name not in known:
            raise Refused(f"No standing finding has the id `{name[:40]}`. Write `/review dismiss ID REASON`.")
        check_reason(reason)
    for name, reason in reasons.items():
        _record(run, replace(task, reason=reason), check, "dismissal", known[name])
    done = f"{run.event.actor} dismissed {', '.join(f'`{name}`' for name in reasons)}."
    if config and (report := _settle_again(run, check, config)):
        return f"{done} The outcome is now: {headline(report).lower()}."
    if _show(run, check, check.announce(RESTATED, RESTATED.why)).state == "pending":
        return f"{done} The review in progress takes it in."
    return f"{done} Comment `/review` to decide again."


def _settle_again(run: Run, check: Check, config: Config) -> Report | None:
    """None unless the summary comment holds this commit's review under this config."""
    memory, earlier = check.memory, check.memory.status_prior().verdict
    saved, state = memory.report, memory.comment.state
    if not (saved and state and earlier and earlier.basis == basis_of(saved.base, config)):
        return None

    def settled() -> tuple[Report, str, Status]:
        verdict = check.settle(saved.as_review(earlier.basis), config.gate)
        report = saved.with_verdict(verdict)
        packed = memory.pack(report, verdict, check.overrides.records, state.spent_usd)
        line = f"Pass, after a dismissal by {run.event.actor}" if verdict.kind == "pass" else status_line(report)
        return report, packed, check.status(verdict, line, basis=earlier.basis, packed=packed)

    check.publish(lambda: settled()[2])
    check.require_permission()
    report, packed, _ = settled()
    with optional(run, "The summary comment was not updated."):
        memory.save_comment(report, packed)
    with optional(run, "The finding's thread was left open."):
        resolve_settled(run, list_threads(run.client, check.pull.number), report)
    run.runner.show(report, run.client.web_url)
    return report


def _record(
    run: Run, task: Override, check: Check, kind: RecordKind, finding: Finding | BlockRef | None = None
) -> None:
    trigger = f"run:{run.event.run_id}:{finding.id}" if finding else f"run:{run.event.run_id}"
    value = last.status.stored.score if (last := check.statuses.head.last) else None
    run.ledger.write(
        kind,
        who=run.event.actor,
        reason=task.reason,
        pr=check.pull.number,
        commit=check.pull.head,
        score=None if value is None else Score(value, tier(value), False),
        finding=finding,
        trigger=trigger if run.event.run_id else None,
    )
    check.read_overrides()


def _show(run: Run, check: Check, status: Status) -> Status:
    check.require_permission()
    run.runner.show_outcome(check.settle(RESTATED).outcome, status.description)
    return status
