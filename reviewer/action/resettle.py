"""Settling a commit's saved review again, after a dismissal or an appeal."""

from dataclasses import replace

from reviewer.action.check import Check, basis_of
from reviewer.action.run import Run
from reviewer.config.settings import Config
from reviewer.github.statuses import Status
from reviewer.report.headline import status_line
from reviewer.report.model import Report
from reviewer.verdict.reviewed_code import ReviewedCode


def saved_review(check: Check, config: Config) -> Report | None:
    """None unless the summary comment holds this commit's review under this config."""
    saved, earlier = check.memory.report, check.prior(whole=False).verdict
    return saved if saved and earlier and earlier.basis == basis_of(saved.base, config) else None


def settle_again(run: Run, check: Check, saved: Report, code: ReviewedCode, cost_usd: float = 0.0) -> Report:
    memory, state, earlier = check.memory, check.memory.comment.state, check.prior(whole=False).verdict
    assert state and earlier  # or there were no saved review

    def settled() -> tuple[Report, str, Status]:
        verdict = check.settle(replace(saved.as_review(), basis=earlier.basis, code=code))
        report = saved.with_verdict(verdict)
        packed = memory.pack(report, verdict, check.overrides.records, state.spent_usd + cost_usd, state.readings)
        return report, packed, check.status(verdict, status_line(report), basis=earlier.basis, packed=packed)

    check.publish(lambda: settled()[2])
    check.require_permission()
    report, packed, _ = settled()
    check.save_summary(report, packed)
    run.runner.show(report, run.client.web_url, [finding.id for finding in report.findings])
    return report
