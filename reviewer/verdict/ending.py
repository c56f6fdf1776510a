"""A block ends on evidence, and returns when the evidence goes. Silence is none."""

from dataclasses import replace

from reviewer.chairman.findings import BlockHistory, Finding, Fix, Ruling
from reviewer.verdict.code_text import PRESENT, condition_of
from reviewer.verdict.reviewed_code import ReviewedCode
from reviewer.verdict.this_review import ThisReview


def refutations_needed(block: Finding, review: ThisReview) -> int:
    return 2 if (block.agreement > 1 or block.is_security_p0) and (review.validators or 0) > 1 else 1


def end_of(block: Finding, history: BlockHistory, review: ThisReview, *, same_commit: bool) -> Fix | None:
    """None while the block stands. `same_commit` says that it has blocked this very commit."""
    code, earlier = review.code, block.fix
    if (earlier or not same_commit) and _has_left(block, review):
        return earlier or Fix(commit=code.commit, reason="Its file is no longer part of the change.")
    if earlier and (all(map(code.holds, earlier.code)) if earlier.code else not _is_there(block, history, review)):
        return earlier
    if review.validators is None and not _is_there(block, history, review):
        return Fix(commit=code.commit, reason="The code that it quotes is gone.")
    refutations = _refutations(block, history, review)
    if len(refutations) < refutations_needed(block, review):
        return None
    rulings = tuple(refutations)
    digests = tuple(dict.fromkeys(refutations.values()))
    return Fix(commit=code.commit, reason=rulings[0].reason, rulings=rulings, code=digests)


def is_judged(history: BlockHistory, code: ReviewedCode) -> bool:
    """Whether a model has upheld the block on this very diff."""
    return bool(history.judged) and code.diff_digest.startswith(history.judged)


def after_recheck(block: Finding, history: BlockHistory, review: ThisReview) -> BlockHistory:
    """Of a block that stands. Once a model has ruled against the fix, no rerun asks again about the same diff."""
    refutations = _refutations(block, history, review)
    others = [ruling for ruling in review.rechecks.get(block.id, ()) if ruling not in refutations]
    if answer := next((ruling for ruling in others if ruling.ruling != "unavailable"), None):
        return replace(history, judged=review.code.diff_digest, recheck=answer)
    return replace(history, recheck=others[0]) if others else history


def _refutations(block: Finding, history: BlockHistory, review: ThisReview) -> dict[Ruling, str]:
    """Each with the digest of the changed code that it quotes."""
    refuting = (ruling for ruling in review.rechecks.get(block.id, ()) if ruling.ruling == "refuted")
    found = ((ruling, review.code.evidence(ruling.quote, block, history.commit)) for ruling in refuting)
    return {ruling: digest for ruling, digest in found if digest}


def _has_left(block: Finding, review: ThisReview) -> bool:
    if block.path is None or block.file_digest is None:  # it is about the whole change, or about a caller
        return not (review.code.files or review.unread)
    return block.path not in review.code.digests and block.path not in review.unread


def _is_there(block: Finding, history: BlockHistory, review: ThisReview) -> bool:
    """Whether the code that it quotes still stands, in its own file or in one that it has been moved to."""
    code = review.code
    if block.file_digest and code.digests.get(block.path, "").startswith(block.file_digest):
        return True
    if (block.path in review.unread and block.path not in code.digests) or code.text(block.path).holds(history.code):
        return True
    return condition_of(history.code) == PRESENT and code.has_gained(history.code, history.commit)
