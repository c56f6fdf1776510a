"""Asks whether a push has fixed what an earlier review blocked."""

import asyncio
from collections.abc import Sequence

from reviewer.chairman.findings import Finding, Ruling
from reviewer.panel.asking import Asker
from reviewer.panel.evidence import relevance
from reviewer.panel.validator import rule_on, validators
from reviewer.plan.listing import pieces
from reviewer.plan.prompts import MAX_RULING_BYTES
from reviewer.verdict.ending import refutations_needed
from reviewer.verdict.this_review import ThisReview

PIECE_BYTES = 4_000


async def recheck(blocks: Sequence[Finding], review: ThisReview, asker: Asker) -> dict[str, tuple[Ruling, ...]]:
    if blocks:
        asker.panel.progress.begin("Checking for fixes", sum(refutations_needed(block, review) for block in blocks))
    rulings = await asyncio.gather(*(_recheck(block, review, asker) for block in blocks))
    return {block.id: each for block, each in zip(blocks, rulings, strict=True)}


async def _recheck(block: Finding, review: ThisReview, asker: Asker) -> tuple[Ruling, ...]:
    """Each refutation comes from another model, and the first other ruling ends it."""
    since = block.history.commit if block.history else ""
    sections = [("agents/changed_since", _changed_since(block, since, review))]

    def is_evidence(quote: str) -> bool:
        return review.code.evidence(quote, block, since) is not None

    models, rulings = validators(block, asker.panel.reviewers), list[Ruling]()
    while len(rulings) < refutations_needed(block, review) and all(each.ruling == "refuted" for each in rulings):
        rulings.append(await rule_on(block, models, asker, sections=sections, is_evidence=is_evidence))
        models = [model for model in models if model.name != rulings[-1].validator]
    return tuple(rulings)


def _changed_since(block: Finding, since: str, review: ThisReview) -> str:
    """The nearest first, since there may be room for only some of it: after a rebase it holds the base's work too."""
    files = review.code.edits_since(since).files
    offered = (piece for file in files for piece in pieces(file, PIECE_BYTES))
    ranked = sorted(
        offered,
        key=lambda piece: (
            piece.file.path not in review.code.digests,
            piece.file.path != block.path,
            -relevance(block, piece.text),
        ),
    )
    return "".join(piece.text for piece in ranked)[: 2 * MAX_RULING_BYTES] or "No code has changed."
