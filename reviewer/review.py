"""The whole line: a change goes in, a report comes out."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from reviewer.chairman.chairman import merge_replies
from reviewer.chairman.replies import PanelMember, Replies, Reply
from reviewer.change.model import Snapshot
from reviewer.config import proposed
from reviewer.config.settings import Config
from reviewer.config.source import ConfigSource
from reviewer.errors import InputError
from reviewer.panel.asking import Asker
from reviewer.panel.dispatch import ask_reviewers
from reviewer.panel.members import candidates, how_to_sign_in
from reviewer.panel.panel import Panel
from reviewer.panel.recheck import recheck
from reviewer.panel.shown_code import reviewed_code
from reviewer.panel.static.review import review_statically
from reviewer.panel.validator import distinct_models, validate
from reviewer.plan.planner import Plan, check_settings, make_plan
from reviewer.report.assembly import assemble
from reviewer.report.model import Report
from reviewer.terms import LENSES, STATIC
from reviewer.verdict import incremental
from reviewer.verdict.coverage import coverage
from reviewer.verdict.decision import Block, Gap, Grounds
from reviewer.verdict.overrides import Dismissal, Overrides
from reviewer.verdict.policy import rules_for
from reviewer.verdict.prior import Prior
from reviewer.verdict.settle import due_for_recheck, due_for_ruling, settle
from reviewer.verdict.this_review import ThisReview


@dataclass(frozen=True, kw_only=True)
class Job:
    snapshot: Snapshot
    config: Config
    config_source: ConfigSource = field(default_factory=ConfigSource)
    spec: str | None = None
    dismissals: tuple[Dismissal, ...] = ()
    # Only for a pull request:
    prior: Prior = field(default_factory=Prior)
    since: Callable[[str], Snapshot | None] = lambda _: None  # what has changed since an earlier head
    branches: tuple[str, ...] = ()  # its base and its final target
    skip: str = ""  # why no reviewer is to be asked


async def review(job: Job, panel: Panel) -> Report:
    return (await examine(job, panel))[1]


async def examine(job: Job, panel: Panel) -> tuple[ThisReview, Report]:
    """Also gives what the report was settled from, for a caller whose prior or overrides may change meanwhile."""
    config, change, has_models = job.config, job.snapshot.change, bool(panel.reviewers) and not job.skip
    holds = tuple(_config_holds(job))  # first, since an outage at a shared config stops the run
    plan = make_plan(job.snapshot, config, job.spec, panel.reviewers, panel.secrets)
    readings = incremental.unread(change, plan.files, (job.branches, plan.settings))
    plan = replace(plan, read_earlier=incremental.read_earlier(job.prior.readings, readings, has_spec=plan.has_spec))

    asker, code = Asker(plan, panel), reviewed_code(plan, lambda commit: _plan_since(commit, job, panel))
    replies = await ask_reviewers(asker) if has_models else _static_replies(plan, job)
    merged = merge_replies(replies, plan.redacted, job.snapshot.head)
    covered = coverage(replies, lambda path: rules_for(code.names_of(path), config.gate).quorum if has_models else 1)
    this = ThisReview(
        findings=tuple(replace(finding, file_digest=code.digests.get(finding.path)) for finding in merged.findings),
        grounds=Grounds(
            dispatched=len(replies.members),
            answered=bool(replies.received or plan.read_earlier),
            gaps=(*_gaps(job, plan, panel), *covered.gaps),
            holds=holds,
        ),
        code=code,
        unread=frozenset((*plan.unreadable, *(covered.unread if has_models else code.old_paths))),
        read_earlier=frozenset(plan.read_earlier),
        validators=len(distinct_models(panel.reviewers)) if config.validator.enabled else None,
    )

    known = job.prior, Overrides(dismissals=job.dismissals), config.gate
    if config.validator.enabled and has_models:
        this = replace(this, rechecks=await recheck(due_for_recheck(this, *known), this, asker))
        this = replace(this, rulings=await validate(due_for_ruling(this, *known), asker))
    if panel.interrupted:
        this = this.interrupted_by("The review was interrupted.")

    verdict = settle(this, *known)
    read = () if verdict.decision.gaps else code.old_paths
    this = replace(this, readings=incremental.after_review(readings, plan.read_earlier, read, code.commit))
    report = assemble(verdict, plan, replies, merged, covered.unread, skip=job.skip)
    warnings = (*report.warnings, *_config_warnings(job), *panel.warnings())
    return this, replace(report, extends=job.config_source.shared, warnings=warnings, usage=panel.usage())


def _static_replies(plan: Plan, job: Job) -> Replies:
    members = (PanelMember(STATIC, STATIC, None, LENSES),)
    if job.skip or not plan.files:
        return Replies(members=members, chunks=())
    reply = Reply(reviewer=STATIC, claims=review_statically(plan.files, job.snapshot.head))
    return Replies(members=members, chunks=(tuple(file.path for file in plan.files),), received=(reply,))


def _plan_since(commit: str, job: Job, panel: Panel) -> Plan | None:
    try:
        snapshot = job.since(commit)
        return make_plan(snapshot, job.config, None, panel.reviewers, panel.secrets) if snapshot else None
    except InputError:  # it is gone, out of reach, or too far behind
        return None


def _gaps(job: Job, plan: Plan, panel: Panel) -> Iterator[Gap]:
    if job.skip:
        yield Gap(job.skip, skipped=True)
        return
    yield from map(Gap, plan.gaps)
    if plan.files and not panel.reviewers:
        advice = how_to_sign_in(job.config, panel.environ)
        yield Gap(f"No model read this change, and static checks cannot pass it: {advice}.")


def _config_holds(job: Job) -> Iterator[Block]:
    def check(config: Config) -> None:
        check_settings(job.snapshot.head, config, candidates(config))

    if error := proposed.error_once_merged(job.snapshot, job.config_source, check):
        yield Block("invalid_config", f"This change makes the reviewer's config invalid: {error}")


def _config_warnings(job: Job) -> Iterator[str]:
    yield from job.config_source.warnings
    if announcement := proposed.announcement(job.snapshot, job.config_source):
        yield announcement
