"""The whole line: a change goes in, a report comes out."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from reviewer.chairman.chairman import MergedFindings, merge_replies
from reviewer.chairman.findings import Finding
from reviewer.chairman.replies import PanelMember, Replies, Reply
from reviewer.change.model import Snapshot
from reviewer.config import proposed
from reviewer.config.settings import Config
from reviewer.config.source import ConfigSource
from reviewer.panel.asking import Asker
from reviewer.panel.dispatch import ask_reviewers
from reviewer.panel.members import candidates
from reviewer.panel.panel import Panel
from reviewer.panel.static.review import review_statically
from reviewer.panel.validator import validate
from reviewer.plan.model import FileResult
from reviewer.plan.planner import Plan, check_settings, make_plan
from reviewer.providers.keys import key_variable
from reviewer.report.model import Counts, Report
from reviewer.terms import LENSES, STATIC
from reviewer.verdict.coverage import coverage, missing_reviewers, uncounted
from reviewer.verdict.decision import Block, Gap, Grounds
from reviewer.verdict.overrides import Dismissal, Overrides
from reviewer.verdict.prior import Prior
from reviewer.verdict.settle import due_for_ruling, settle
from reviewer.verdict.this_review import ReviewedCode, ThisReview

INTERRUPTED = Gap("The review was interrupted.")


@dataclass(frozen=True, kw_only=True)
class Job:
    snapshot: Snapshot
    config: Config
    config_source: ConfigSource = field(default_factory=ConfigSource)
    spec: str | None = None
    prior: Prior = field(default_factory=Prior)
    dismissals: tuple[Dismissal, ...] = ()


async def review(job: Job, panel: Panel) -> Report:
    return (await examine(job, panel))[1]


async def examine(job: Job, panel: Panel) -> tuple[ThisReview, Report]:
    """Also gives what the report was settled from, for a caller whose prior or overrides may change meanwhile."""
    config, change = job.config, job.snapshot.change
    config_holds = tuple(_config_holds(job))  # first, since an outage at a shared config stops the run
    plan = make_plan(job.snapshot, config, job.spec, panel.reviewers, panel.secrets)
    asker = Asker(plan, panel)
    replies = await ask_reviewers(asker) if panel.reviewers else _static_replies(plan, job.snapshot)
    merged = merge_replies(replies, plan.redacted)
    covered = coverage(replies, config.gate.quorum if panel.reviewers else 1)
    files = tuple(_file_result(file, covered.unread, static=not panel.reviewers) for file in plan.listed)

    code, overrides = ReviewedCode(plan.files, plan.redacted), Overrides(dismissals=job.dismissals)
    gaps = (*_panel_gaps(plan, panel, config), *covered.gaps)
    this = ThisReview(
        findings=tuple(replace(finding, file_digest=code.digests.get(finding.path)) for finding in merged.findings),
        grounds=Grounds(
            dispatched=len(replies.members), answered=bool(replies.received), gaps=gaps, holds=config_holds
        ),
        code=code,
        unread=frozenset(
            f.path for f in files if f.status == "failed" or (f.status == "reviewed" and not panel.reviewers)
        ),
    )
    if config.validator.enabled and panel.reviewers:
        this = replace(this, rulings=await validate(due_for_ruling(this, job.prior, overrides), asker))
    if panel.interrupted:
        this = replace(this, interrupted=True, grounds=replace(this.grounds, gaps=(INTERRUPTED, *gaps)))

    verdict = settle(this, job.prior, overrides, config.gate)
    return this, Report.of(
        verdict,
        label=change.label,
        extends=job.config_source.shared,
        base=change.base,
        head=change.head,
        warnings=tuple(_warnings(job, plan, panel, replies, merged)),
        reviewers=merged.reviewers if plan.files else (),
        counts=_counts(replies, merged, verdict.findings),
        strengths=merged.strengths,
        recommendations=merged.recommendations,
        files=files,
        untracked=plan.untracked,
        chunks=plan.chunk_results() if panel.reviewers else (),
        file_analyses=merged.file_analyses if panel.reviewers else (),
        usage=panel.usage(),
    )


def _static_replies(plan: Plan, snapshot: Snapshot) -> Replies:
    members = (PanelMember(STATIC, STATIC, None, LENSES),)
    if not plan.files:
        return Replies(members=members, chunks=())
    reply = Reply(reviewer=STATIC, claims=review_statically(plan.files, snapshot.head))
    return Replies(members=members, chunks=(tuple(file.path for file in plan.files),), received=(reply,))


def _panel_gaps(plan: Plan, panel: Panel, config: Config) -> Iterator[Gap]:
    yield from map(Gap, plan.gaps)
    if plan.files and not panel.reviewers:
        variables = ", ".join(dict.fromkeys(map(key_variable, candidates(config))))
        yield Gap(f"No model read this change, and static checks cannot pass it: set a key ({variables}).")


def _config_holds(job: Job) -> Iterator[Block]:
    def check(config: Config) -> None:
        check_settings(job.snapshot.head, config, candidates(config))

    if error := proposed.error_once_merged(job.snapshot, job.config_source, check):
        yield Block("invalid_config", f"This change makes the reviewer's config invalid: {error}")


def _warnings(job: Job, plan: Plan, panel: Panel, replies: Replies, merged: MergedFindings) -> Iterator[str]:
    yield from missing_reviewers(replies, merged.reviewers)
    yield from uncounted(replies, merged.findings)
    if not job.snapshot.change.files:
        yield "The change is empty. If you expected one, check the base or whatever made the patch."
    yield from job.config_source.warnings
    if announcement := proposed.announcement(job.snapshot, job.config_source):
        yield announcement
    yield from plan.warnings
    if any(reply.spec_without_whole_change for reply in replies.received):
        yield "The change was reviewed in parts, so nobody checked it for criteria of the spec that are left out."
    yield from panel.warnings()


def _counts(replies: Replies, merged: MergedFindings, findings: tuple[Finding, ...]) -> Counts:
    return Counts(
        raised=sum(len(reply.claims) for reply in replies.received),
        merged=len(merged.findings),
        confirmed=sum(finding.ruling is not None and finding.ruling.ruling == "confirmed" for finding in findings),
        filtered=sum(finding.status == "refuted" for finding in findings),
    )


def _file_result(file: FileResult, unread: Mapping[str, str], *, static: bool) -> FileResult:
    if file.status != "planned":
        return file
    if file.path in unread:
        return replace(file, status="failed", reason=unread[file.path])
    return replace(file, status="reviewed", reason="static checks only" if static else file.reason)
