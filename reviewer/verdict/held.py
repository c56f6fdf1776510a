"""Blocks of which only a status's short reference is left. A stand-in takes each through the rules for findings."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

from reviewer.chairman.findings import BlockHistory, Claim, Finding, Fix
from reviewer.terms import STATIC
from reviewer.verdict.code_text import PRESENT, condition_of, file_of, moved_to, path_hash
from reviewer.verdict.ending import after_recheck, end_of
from reviewer.verdict.overrides import Dismissal
from reviewer.verdict.prior import ANY_FILE, BlockRef, EarlierBlocks, Prior
from reviewer.verdict.reviewed_code import ReviewedCode
from reviewer.verdict.this_review import ThisReview

LOST = (
    "An earlier review found a defect in this code that blocks the merge, and its text is lost. Work out from the code "
    "as it was what the defect is. The claim is that it is still there."
)


def held(
    review: ThisReview, prior: Prior, findings: Sequence[Finding], dismissals: Sequence[Dismissal]
) -> Iterator[tuple[BlockRef, Finding | None]]:
    """Each that no finding accounts for, as it is after this review, and with its stand-in if a ruling can end it."""
    for earlier in prior.blocks:
        answered = _answered(earlier, findings, dismissals)
        for block in earlier.blocks:
            if block.id not in answered and not _is_over(block, earlier, review, prior):
                yield _after(review, block, earlier)


def _after(review: ThisReview, block: BlockRef, earlier: EarlierBlocks) -> tuple[BlockRef, Finding | None]:
    if review.is_saved:
        return block, None
    if not (block.code or _may_have_changed(block, earlier, review)):
        return block._replace(fix=""), None
    finding, history = _stand_in(block, earlier, review.code)
    if fix := end_of(finding, history, review, same_commit=earlier.same_commit):
        return block.with_history(history).ended_by(fix), None
    return block._replace(fix="").with_history(after_recheck(finding, history, review)), finding


def _answered(earlier: EarlierBlocks, findings: Sequence[Finding], dismissals: Sequence[Dismissal]) -> set[str]:
    """The ids that an override has set aside, or that one of `findings`, as the gate has marked them, accounts for."""
    ids = {dismissal.finding.id for dismissal in dismissals if dismissal.position >= earlier.records}
    ids |= {f.id for f in findings if f.history and f.won_appeal and f.status == "refuted"}
    # Findings can block only in company, so after a push or an override the gate weighs anew those that it has in full.
    if not earlier.same_commit or any(block.id in ids and not block.fix for block in earlier.blocks):
        ids |= {f.id for f in findings if f.status == "standing" and f.history}
    return ids | {f.id for f in findings if f.blocking or f.fix}


def _is_over(block: BlockRef, earlier: EarlierBlocks, review: ThisReview, prior: Prior) -> bool:
    """Whether it has ended and cannot return."""
    if review.is_saved:  # which has taken in what other commits left
        return not earlier.same_commit
    if block.source == STATIC:  # it yields once models have read the code, and is found again if it is still there
        return (review.grounds.answered and not review.grounds.gaps) or _may_have_changed(block, earlier, review)
    if (appeal := prior.appeals.get(block.id)) and block.fix and block.fix == appeal.code:
        return not review.code.holds(appeal.quoted)
    return not block.code and review.validators is None and _may_have_changed(block, earlier, review)


def _may_have_changed(block: BlockRef, earlier: EarlierBlocks, review: ThisReview) -> bool:
    """For a reference without `code`, which tells nothing but the change to its file."""
    is_same = block.digest == ANY_FILE or any(each.startswith(block.digest) for each in review.code.digests.values())
    return not is_same and not (earlier.same_commit and not block.fix)


def _stand_in(block: BlockRef, earlier: EarlierBlocks, code: ReviewedCode) -> tuple[Finding, BlockHistory]:
    path = _path(block, earlier, code)
    quoted = moved_to(path, block.code) if path in code.digests else block.code
    history = BlockHistory(commit=block.since or earlier.commit, code=quoted, judged=block.judged)
    claim = Claim(reviewer="", path=path, priority="P0", description=LOST)
    finding = Finding.rebuilt(block.id, claim, file_digest=None if block.digest == ANY_FILE else block.digest)
    fix = Fix(commit="", reason="", code=block.fix_code) if block.fix else None
    return replace(finding, agreement=2, history=history, fix=fix), history  # shared, for all that is known


def _path(block: BlockRef, earlier: EarlierBlocks, code: ReviewedCode) -> str | None:
    """That of a file which is gone is found among the edits, or else by its code. Failing both, any name will do."""
    if not block.code or file_of(block.code) == path_hash(None):
        return None
    if path := code.path_of(block.code):
        return path
    edits = (file for commit in (earlier.commit, block.since) for file in code.edits_since(commit).files)
    homes = chain(
        (file.path for file in edits if file.old_path and path_hash(file.old_path) == file_of(block.code)),
        (path for path, digest in code.digests.items() if path and digest.startswith(block.digest)),
        (path for path in code.old_paths if condition_of(block.code) == PRESENT and code.text(path).holds(block.code)),
    )
    return next(homes, block.code)
