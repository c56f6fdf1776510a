"""Puts the results of a review's stages together as its report."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from reviewer.chairman.chairman import MergedFindings
from reviewer.chairman.findings import Finding
from reviewer.chairman.replies import Replies
from reviewer.plan.model import FileResult
from reviewer.plan.planner import Plan
from reviewer.report.model import Counts, Report
from reviewer.terms import STATIC
from reviewer.verdict.coverage import missing_reviewers, uncounted
from reviewer.verdict.settle import Verdict


def assemble(
    verdict: Verdict, plan: Plan, replies: Replies, merged: MergedFindings, unread: Mapping[str, str], *, skip: str
) -> Report:
    """`unread` has the reason for each file that too few reviewers read, and `skip` that for asking none."""
    change, is_static = plan.snapshot.change, replies.members[0].name == STATIC

    def result(file: FileResult) -> FileResult:
        if file.status != "planned":
            return file
        if skip or file.path in unread:
            return replace(file, status="skipped" if skip else "failed", reason=skip or unread[file.path])
        if commit := plan.read_earlier.get(file.path):
            return replace(file, status="reviewed", reason=f"read at {commit[:7]}", read_at=commit)
        return replace(file, status="reviewed", reason="static checks only" if is_static else file.reason)

    return Report.of(
        verdict,
        label=change.label,
        base=change.base,
        head=change.head,
        warnings=tuple(_warnings(plan, replies, merged)),
        reviewers=merged.reviewers if replies.chunks else (),
        counts=_counts(replies, merged, verdict.findings),
        strengths=merged.strengths,
        recommendations=merged.recommendations,
        files=tuple(map(result, plan.listed)),
        untracked=plan.untracked,
        chunks=() if is_static else plan.chunk_results(),
        file_analyses=() if is_static else merged.file_analyses,
    )


def _warnings(plan: Plan, replies: Replies, merged: MergedFindings) -> Iterator[str]:
    yield from missing_reviewers(replies, merged.reviewers)
    yield from uncounted(replies, merged.findings)
    if not (plan.snapshot.change.files or plan.untracked):
        yield "The change is empty. If you expected one, check the base or whatever made the patch."
    yield from plan.warnings
    if any(reply.spec_without_whole_change for reply in replies.received):
        yield "The change was reviewed in parts, so nobody checked it for criteria of the spec that are left out."


def _counts(replies: Replies, merged: MergedFindings, findings: tuple[Finding, ...]) -> Counts:
    return Counts(
        raised=sum(len(reply.claims) for reply in replies.received),
        merged=len(merged.findings),
        confirmed=sum(finding.ruling is not None and finding.ruling.ruling == "confirmed" for finding in findings),
        filtered=sum(finding.status == "refuted" for finding in findings),
    )
