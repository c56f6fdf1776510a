"""Bypass, revocation and dismissal: the record first, then the status. No model is asked."""

from dataclasses import replace

from reviewer.action.authority import Refused, require_authority
from reviewer.action.check import RESTATED, Check
from reviewer.action.events import Override
from reviewer.action.inline import announce_end
from reviewer.action.resettle import saved_review, settle_again
from reviewer.action.run import Run
from reviewer.chairman.findings import Finding
from reviewer.config.settings import Config
from reviewer.errors import Exit
from reviewer.github.pull import get_pull, last_push
from reviewer.github.statuses import Status
from reviewer.ledger.chain import LedgerError
from reviewer.ledger.records import RecordKind, check_reason
from reviewer.report.headline import headline
from reviewer.verdict.decision import Score
from reviewer.verdict.prior import BlockRef
from reviewer.verdict.reviewed_code import ReviewedCode
from reviewer.verdict.score import tier


def on_override(run: Run, task: Override) -> Exit:
    check = Check(run, get_pull(run.client, task.number))
    config = require_authority(run, check.pull)
    if not check.pull.is_open:
        raise Refused("This pull request is closed.")
    check.gate = config.gate if config else None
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
    announce_end(run, check, {name: f"Dismissed by {run.event.actor}: {why}" for name, why in task.dismissals}, news)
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
    known: dict[str, Finding | BlockRef] = {
        block.id: block for earlier in prior.blocks for block in earlier.blocks if not block.fix
    }
    known |= {
        finding.id: finding
        for finding in (*prior.findings, *prior.older)
        if finding.status == "standing" and not finding.fix
    }
    reasons, dismissed = dict(task.dismissals), {each.finding.id: each.waiver for each in check.overrides.dismissals}
    for name, reason in reasons.items():
        if name not in known and (waiver := dismissed.get(name)):
            raise Refused(f"`{name}` is dismissed already, by {waiver.who}.")
        if name not in known:
            raise Refused(f"No standing finding has the id `{name[:40]}`. Write `/review dismiss ID REASON`.")
        check_reason(reason)
    for name, reason in reasons.items():
        _record(run, replace(task, reason=reason), check, "dismissal", known[name])
    done = f"{run.event.actor} dismissed {', '.join(f'`{name}`' for name in reasons)}."
    if config and (saved := saved_review(check, config)):
        return f"{done} The outcome is now: {headline(settle_again(run, check, saved, ReviewedCode())).lower()}."
    if _show(run, check, check.announce(RESTATED)).state == "pending":
        return f"{done} The review in progress takes it in."
    return f"{done} Comment `/review` to decide again."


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
