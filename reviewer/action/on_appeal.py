"""`/review appeal`: the record first, then every model's ruling, then the verdict."""

from dataclasses import replace

from reviewer.action.authority import Refused, require_authority, require_write_access
from reviewer.action.check import RESTATED, Check
from reviewer.action.events import AppealCommand
from reviewer.action.inline import announce_end
from reviewer.action.on_review import open_panel
from reviewer.action.resettle import saved_review, settle_again
from reviewer.action.run import Run
from reviewer.action.settings import read_config, read_spec
from reviewer.chairman.findings import Appeal, Finding, Ruling, Waiver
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
        with open_panel(run, config) as panel:
            if not panel.reviewers:
                raise Refused("This run has no model's key. Comment `/review appeal ID ARGUMENT` in the conversation.")
            spec = read_spec(run, fetched.snapshot, config, task.number)
            plan = make_plan(fetched.snapshot, config, spec, panel.reviewers, panel.secrets)
            code, appeal = reviewed_code(plan, lambda _: None), appeals.opened(finding, run.event.actor)
            _open(check, appeal)
            try:
                evidence = panel.run(rule_on_appeal(finding, argument, code, Asker(plan, panel)))
            except Exception:
                _record(check, appeal._replace(state="void"))
                raise
        check.appeal = appeal = appeals.decided(appeal, evidence)
        news = "Not every model could rule, so the appeal is not used up. Try again later."
        if appeal.state == "void":
            _record(check, appeal)
        else:
            by = Waiver(who=appeal.who, reason=run.runner.redact(argument), at=timestamp(current_time()))
            ruled = replace(finding, appeal=Appeal(by=by, won=appeal.state == "won", rulings=tuple(evidence)))
            report = replace(report, findings=tuple(ruled if f.id == ruled.id else f for f in report.findings))
            news = _conclude(run, check, report, code, panel.usage().cost_usd or 0.0)
    endings = {finding.id: f"Refuted on an appeal by {appeal.who}."} if appeal.state == "won" else {}
    announce_end(run, check, endings, news, *map(_ruling, evidence))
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
    findings = report.with_verdict(check.settle(report.as_review())).findings
    if (finding := next((finding for finding in findings if finding.id == name), None)) is None:
        raise Refused(f"No finding has the id `{name[:40]}`. Write `/review appeal ID ARGUMENT`.")
    if why := appeals.why_not_appealable(finding, prior.appeals.get(name)):
        raise Refused(why)
    return report, finding


def _open(check: Check, appeal: AppealRef) -> None:
    """No model is asked unless the appeal is on record, and was the first for its finding."""
    _record(check, appeal)
    check.require_permission()
    log = check.statuses
    if not (log.is_available and log.kept and appeal in log.kept.appeals):
        raise Refused("GitHub did not keep the appeal in the status, so it cannot be recorded and was not heard.")
    others = (each for number, each in log.head.appeals if each.id == appeal.id and number < min(log.own, default=0))
    if (last := next(others, None)) and last.state != "void":
        raise Refused(f"`{appeal.id}` is being appealed already, by {last.who}.")


def _record(check: Check, appeal: AppealRef) -> None:
    check.appeal = appeal
    check.announce(RESTATED)


def _conclude(run: Run, check: Check, report: Report, code: ReviewedCode, cost_usd: float) -> str:
    assert check.appeal
    result = f"The appeal against `{check.appeal.id}` by {check.appeal.who} is {check.appeal.state}."
    pull = get_pull(run.client, check.pull.number)
    check.read_statuses()
    prior = check.prior(whole=False)
    if (
        (pull.head, pull.base) != (check.pull.head, check.pull.base)
        or prior.is_running
        or prior.verdict is None
        or prior.verdict.is_concurrent
    ):
        _record(Check(run, pull, check.pull.head).read().read_gate(), check.appeal)
        return f"{result} Another review began meanwhile. If it has not taken this in, comment `/review`."
    return f"{result} The outcome is now: {headline(settle_again(run, check, report, code, cost_usd)).lower()}."


def _ruling(ruling: Ruling) -> str:
    quote = f"\n\n{code_block(ruling.quote[:MAX_QUOTE])}" if ruling.ruling == "refuted" else ""
    return sentence(wording.ruling_line(ruling)) + quote
