"""Silence never clears a block: what earlier reviews blocked, and how long that stands."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from reviewer.chairman.chairman import with_unique_ids
from reviewer.chairman.findings import Finding
from reviewer.terms import STATIC
from reviewer.verdict.identity import same_findings
from reviewer.verdict.overrides import Dismissal
from reviewer.verdict.prior import ANY_FILE, BlockRef, EarlierBlocks, Prior
from reviewer.verdict.score import risk
from reviewer.verdict.this_review import ReviewedCode, ThisReview


def stands(block: BlockRef, same_commit: bool, review: ThisReview) -> bool:
    """A block stands while the change to its file is the same. A static check's yields once models have read all."""
    if block.source == STATIC and review.grounds.answered and not review.grounds.gaps:
        return False
    digests = review.code.digests.values()
    return same_commit or block.digest == ANY_FILE or any(each.startswith(block.digest) for each in digests)


def carry(review: ThisReview, prior: Prior) -> tuple[list[Finding], list[Finding]]:
    """This review's findings together with the earlier blocks that still stand, and the findings that are gone."""
    if review.is_saved:
        return list(review.findings), list(review.gone)
    earlier = [_follow_rename(finding, review.code) for finding in (*prior.findings, *prior.older)]
    repeats = same_findings(earlier, review.findings)
    known, gone = [], []
    for index, before in enumerate(earlier):
        same_commit = prior.same_commit and index < len(prior.findings)
        # A static check finds the same again by itself.
        carried = before.blocking and before.reviewers != (STATIC,) and stands(BlockRef.of(before), same_commit, review)
        if index in repeats:
            now = replace(review.findings[repeats[index]], id=before.id, recurrence="repeated")
            known.append(_with_earlier_evidence(now, before) if carried else now)
        elif carried:
            moved = review.code.places.place(replace(before.sources[0], line=before.line, quote=before.quote), ())
            known.append(
                replace(before, line=moved.line, end_line=moved.end_line, recurrence="unrepeated", carried=True)
            )
        elif not (before.path in review.unread or (before.path is None and review.unread)):
            gone.append(replace(before, blocking=False))
    repeated = set(repeats.values())
    new = [finding for index, finding in enumerate(review.findings) if index not in repeated]
    return [*known, *with_unique_ids(new, (finding.id for finding in earlier))], gone


def held(
    earlier: EarlierBlocks, findings: Sequence[Finding], dismissals: Sequence[Dismissal], review: ThisReview
) -> Iterator[BlockRef]:
    """The blocks that stand although none of `findings`, as the gate has marked them, accounts for them."""
    released = {dismissal.finding.id for dismissal in dismissals if dismissal.position >= earlier.records}
    if any(block.id in released for block in earlier.blocks):
        # Findings can block only in company, so after a dismissal the gate decides anew on all that it can see.
        released |= {finding.id for finding in findings if finding.status == "standing"}
    released |= {finding.id for finding in findings if finding.blocking}
    if not earlier.same_commit:
        # The gate has weighed a carried finding with all its earlier evidence.
        released |= {f.id for f in findings if f.status == "refuted" or (f.carried and f.status == "standing")}
    return (
        block for block in earlier.blocks if block.id not in released and stands(block, earlier.same_commit, review)
    )


def _follow_rename(finding: Finding, code: ReviewedCode) -> Finding:
    if finding.path in code.digests:
        return finding
    same_change = (path for path, digest in code.digests.items() if path and digest == finding.file_digest)
    path = min(same_change, default=finding.path)
    sources = (replace(source, path=path) if source.path == finding.path else source for source in finding.sources)
    return replace(finding, path=path, sources=tuple(sources))


def _with_earlier_evidence(now: Finding, before: Finding) -> Finding:
    """A milder retelling must not clear a block, so what made it block is kept."""
    weaker = now.priority > before.priority or risk(now) < risk(before)
    kept = [source for source in before.sources if weaker or source.reviewer not in now.reviewers]
    sources = tuple(dict.fromkeys((*now.sources, *kept)))
    agreeing = {source.reviewer for source in sources}
    agreement = max(len(agreeing), before.agreement)
    return replace(
        now,
        sources=sources,
        priority=min(now.priority, before.priority),
        agreement=agreement,
        dispatched=max(now.dispatched, agreement),
        did_not_identify=tuple(name for name in now.did_not_identify if name not in agreeing),
        unavailable=tuple(name for name in now.unavailable if name not in agreeing),
        status="standing",
        ruling=before.ruling,
        carried=True,
    )
