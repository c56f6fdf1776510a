"""Blocks of which only a status's short reference is left. They end by the same rule, as far as it can be applied."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from reviewer.chairman.findings import BlockHistory, Claim, Finding, Fix
from reviewer.terms import STATIC
from reviewer.verdict.carry import follow
from reviewer.verdict.code_text import path_hash
from reviewer.verdict.ending import after_recheck, end_of
from reviewer.verdict.overrides import Dismissal
from reviewer.verdict.prior import ANY_FILE, HASH_LENGTH, BlockRef, EarlierBlocks
from reviewer.verdict.this_review import ThisReview

LOST = (
    "An earlier review found a defect in this code that blocks the merge, and its text is lost. Work out from the code "
    "as it was what the defect is. The claim is that it is still there."
)


def unanswered(
    earlier: EarlierBlocks, findings: Sequence[Finding], dismissals: Sequence[Dismissal]
) -> Iterator[BlockRef]:
    """Those that no override has set aside, and that none of `findings`, as the gate has marked them, accounts for."""
    released = {dismissal.finding.id for dismissal in dismissals if dismissal.position >= earlier.records}
    released |= {finding.id for finding in findings if finding.won_appeal and finding.status == "refuted"}
    if any(block.id in released for block in earlier.blocks):
        # Findings can block only in company, so after an override the gate decides anew on all that it can see.
        released |= {finding.id for finding in findings if finding.status == "standing"}
    released |= {finding.id for finding in findings if finding.blocking or finding.fix}
    if not earlier.same_commit:
        # The gate has weighed a carried finding with all its earlier evidence.
        released |= {finding.id for finding in findings if finding.carried and finding.status == "standing"}
    return (block for block in earlier.blocks if block.id not in released)


def updated(block: BlockRef, earlier: EarlierBlocks, review: ThisReview) -> BlockRef | None:
    """With a `fix` once it has ended. None if it has ended and cannot return."""
    if block.source == STATIC and review.grounds.answered and not review.grounds.gaps:
        return None  # it yields once models have read the code
    if review.is_saved:
        return block if earlier.same_commit else None
    if not block.code:  # so there is nothing to go by but the change to its file
        return block if earlier.same_commit or _is_unchanged(block, review) else None
    if (finding := stand_in(block, earlier, review)) is None or finding.history is None:
        return block
    if fix := end_of(finding, finding.history, review, same_commit=earlier.same_commit):
        return block.ended_by(fix)
    is_judged = after_recheck(finding, finding.history, review).judged
    digest = review.code.digests.get(finding.path, block.digest)[:HASH_LENGTH] if is_judged else block.digest
    code = path_hash(finding.path) + block.code.removeprefix(block.code.partition("-")[0])
    return block._replace(digest=digest, code=code, fix="")


def stand_in(block: BlockRef, earlier: EarlierBlocks, review: ThisReview) -> Finding | None:
    """What is known of the finding. None while nothing has happened that could end the block or bring it back."""
    if not block.code or (_is_unchanged(block, review) and not block.fix):
        return None
    code, path = review.code, None
    if not block.code.startswith(path_hash(None)):
        edited = (file.old_path or file.path for file in code.edits_since(earlier.commit).files)
        holding = (file.path for file in code.files if "-p" in block.code and code.text(file.path).holds(block.code))
        path = code.path_of(block.code) or code.path_of(block.code, list(edited)) or next(holding, block.code)
    claim = Claim(reviewer="", path=path, priority="P0", description=LOST)
    finding = replace(
        Finding.rebuilt(block.id, claim, file_digest=None if block.digest == ANY_FILE else block.digest),
        agreement=2,  # for all that is known
        history=BlockHistory(commit=earlier.commit, code=block.code, judged=""),
        fix=Fix(commit="", reason="", code=block.fix_code) if block.fix else None,
    )
    return follow(finding, code)


def _is_unchanged(block: BlockRef, review: ThisReview) -> bool:
    return block.digest == ANY_FILE or any(each.startswith(block.digest) for each in review.code.digests.values())
