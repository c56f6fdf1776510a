"""`/review appeal`: the record first, then every model's ruling, then the verdict."""

from dataclasses import dataclass, replace

from reviewer.action.authority import Refused, require_authority, require_write_access
from reviewer.action.check import RESTATED, Check
from reviewer.action.events import AppealCommand
from reviewer.action.inline import announce_end
from reviewer.action.resettle import saved_review, settle_again
from reviewer.action.run import Run
from reviewer.action.settings import open_panel, read_config, read_spec
from reviewer.chairman.findings import Appeal, Finding, Ruling, Waiver
from reviewer.change.model import Snapshot
from reviewer.config.settings import Config
from reviewer.errors import Exit
from reviewer.github.pull import get_pull, open_code
from reviewer.ledger.records import check_reason, current_time, timestamp
from reviewer.panel.appeal import rule_on_appeal
from reviewer.panel.asking import Asker
from reviewer.panel.shown_code import reviewed_code
from reviewer.plan.planner import make_plan
from reviewer.report import wording
from reviewer.report.escape import code_block
from reviewer.report.finding_markdown import sentence
from reviewer.report.headline import headline
from reviewer.report.model import Report
from reviewer.verdict import appeals
from reviewer.verdict.prior import AppealRef
from reviewer.verdict.reviewed_code import ReviewedCode

MAX_QUOTE = 2_000


@dataclass(frozen=True)
class DecidedAppeal:
    appeal: AppealRef  # with its outcome
    argument: str
    rulings: tuple[Ruling, ...]
    code: ReviewedCode
    cost_usd: float


def on_appeal(run: Run, task: AppealCommand) -> Exit:
    require_write_access(run)
    if run.event.is_rerun:
        raise Refused("A re-run repeats no appeal. Give the command again.")
    argument, check = check_reason(task.text), Check(run, get_pull(run.client, task.number))
    if not check.pull.is_open:
        raise Refused("This pull request is closed.")
    with open_code(run.client, check.pull) as fetched:
        config, _ = read_config(run, fetched.snapshot)
        _require_right(run, check, config)
        report, finding = _find(check.read(), config, task.finding)
        decided = _put_to_panel(run, check, config, fetched.snapshot, finding, argument)
        appeal = decided.appeal
        if appeal.state == "void":
            _record(check, appeal)
            news = "Not every model could rule, so the appeal is not used up. Try again later."
        else:
            news = f"The appeal against `{finding.id}` by {appeal.who} was {appeal.state}. "
            news += _conclude(run, check, report, decided)
    endings = {finding.id: f"Refuted on an appeal by {appeal.who}."} if appeal.state == "won" else {}
    announce_end(run, check, endings, news, *map(_ruling, decided.rulings))
    return Exit.INCOMPLETE if appeal.state == "void" else Exit.OK


def _require_right(run: Run, check: Check, config: Config) -> None:
    if config.github.appeals == "off":
        raise Refused("Appeals are turned off here, by `github.appeals`.")
    if config.github.appeals == "dismissers":
        require_authority(run, check.pull)


def _find(check: Check, config: Config, name: str) -> tuple[Report, Finding]:
    check.gate = config.gate
    prior = check.memory.load(with_comment=config.github.comments.summary)
    report = saved_review(check, config)
    if report is None or prior.is_running:
        raise Refused("An appeal needs this commit's review in the summary comment. Wait for it, or comment `/review`.")
    verdict = check.settle(report.as_review())
    if (finding := next((finding for finding in verdict.findings if finding.id == name), None)) is None:
        raise Refused(f"No finding has the id `{name[:40]}`. Write `/review appeal ID ARGUMENT`.")
    if why := appeals.why_not_appealable(finding, prior.appeals.get(name), verdict.references):
        raise Refused(why)
    return report, finding


def _put_to_panel(
    run: Run, check: Check, config: Config, snapshot: Snapshot, finding: Finding, argument: str
) -> DecidedAppeal:
    with open_panel(run, config) as panel:
        if not panel.reviewers:
            raise Refused("This run has no model's key. Comment `/review appeal ID ARGUMENT` in the conversation.")
        spec = read_spec(run, snapshot, config, check.pull.number)
        plan = make_plan(snapshot, config, spec, panel.reviewers, panel.secrets)
        code, appeal = reviewed_code(plan, lambda _: None), appeals.opened(finding, run.event.actor)
        _open(check, appeal)
        try:
            evidence = panel.run(rule_on_appeal(finding, argument, code, Asker(plan, panel)))
        except Exception:
            _record(check, appeal._replace(state="void"))
            raise
    appeal = appeals.decided(appeal, evidence, code.flagged(finding))
    return DecidedAppeal(appeal, run.runner.redact(argument), tuple(evidence), code, panel.usage().cost_usd or 0.0)


def _open(check: Check, appeal: AppealRef) -> None:
    """No model is asked unless the appeal is on record, and was the first for its finding."""
    _record(check, appeal)
    check.require_permission()
    log = check.statuses
    if not (log.is_available and log.kept and appeal in log.kept.appeals):
        raise Refused("GitHub did not keep the appeal in the status, so it cannot be recorded, and no model was asked.")
    others = (each for number, each in log.head.appeals if each.id == appeal.id and number < min(log.own, default=0))
    if (last := next(others, None)) and last.state != "void":
        raise Refused(f"`{appeal.id}` is being appealed already, by {last.who}.")


def _record(check: Check, appeal: AppealRef) -> None:
    check.appeal = appeal
    check.announce(RESTATED)


def _conclude(run: Run, check: Check, report: Report, decided: DecidedAppeal) -> str:
    """Settles the saved review with the outcome, unless that review is no longer the last word."""
    appeal, pull = decided.appeal, get_pull(run.client, check.pull.number)
    check.appeal = appeal
    check.read_statuses()
    prior, has_moved = check.prior(whole=False), (pull.head, pull.base) != (check.pull.head, check.pull.base)
    if has_moved or prior.is_running or prior.verdict is None or prior.verdict.is_concurrent:
        _record(Check(run, pull, check.pull.head).read().read_gate(), appeal)
        return "Another review began meanwhile. If it has not taken this in, comment `/review`."
    by = Waiver(who=appeal.who, reason=decided.argument, at=timestamp(current_time()))
    outcome = Appeal(by=by, won=appeal.state == "won", rulings=decided.rulings)
    findings = tuple(replace(each, appeal=outcome) if each.id == appeal.id else each for each in report.findings)
    report = settle_again(run, check, replace(report, findings=findings), decided.code, decided.cost_usd)
    return f"The outcome is now: {headline(report).lower()}."


def _ruling(ruling: Ruling) -> str:
    quote = f"\n\n{code_block(ruling.quote[:MAX_QUOTE])}" if ruling.ruling == "refuted" else ""
    return sentence(wording.ruling_line(ruling)) + quote
