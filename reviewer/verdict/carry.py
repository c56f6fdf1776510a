"""What the findings of earlier reviews mean for this one."""

from dataclasses import replace

from reviewer.chairman.chairman import with_unique_ids
from reviewer.chairman.findings import BlockHistory, Finding, Fix
from reviewer.terms import STATIC
from reviewer.verdict.ending import after_recheck, end_of
from reviewer.verdict.identity import same_findings
from reviewer.verdict.moves import follow
from reviewer.verdict.prior import Prior
from reviewer.verdict.reviewed_code import ReviewedCode
from reviewer.verdict.score import risk
from reviewer.verdict.this_review import ThisReview


def carry(review: ThisReview, prior: Prior) -> tuple[list[Finding], list[Finding]]:
    """This review's findings together with the earlier ones that still stand, and the findings that are gone."""
    if review.is_saved:
        return list(review.findings), list(review.gone)
    earlier, gone = [], []
    for finding in (*prior.findings, *prior.older):
        before = _remembered(finding, prior, review.code)
        if before.fix and before.fix == _end(before, review, prior):
            gone.append(before)
        elif before.history or before.status == "standing" or _is_kept(before, review):
            earlier.append(before)

    repeats, known = same_findings(earlier, review.findings), []
    for index, before in enumerate(earlier):
        now = review.findings[repeats[index]] if index in repeats else None
        if before.history and not _is_as_grave(now, before) and (fix := _end(before, review, prior)):
            gone.append(replace(before, blocking=False, fix=fix))
            repeats.pop(index, None)  # a milder retelling is a finding of its own
        elif before.history:
            known.append(_still_blocking(before, before.history, now, review))
        elif now:
            known.append(replace(now, id=before.id, recurrence="repeated"))
        elif _is_kept(before, review):
            known.append(_unrepeated(before, review.code))
        elif not (before.path in review.unread if before.path else review.unread):
            gone.append(replace(before, blocking=False))
    repeated = set(repeats.values())
    new = [finding for index, finding in enumerate(review.findings) if index not in repeated]
    return [*known, *with_unique_ids(new, (finding.id for finding in (*earlier, *gone)))], gone


def with_history(finding: Finding, code: ReviewedCode) -> Finding:
    """A finding that blocks for the first time notes what it takes to tell a fix later."""
    if not (code.commit and _lacks_history(finding)):
        return finding
    history = BlockHistory(commit=code.commit, code=code.flagged(finding), judged=code.diff_digest)
    return replace(finding, history=history)


def _lacks_history(finding: Finding) -> bool:
    """A static check needs none, since it finds the same again by itself."""
    return finding.blocking and finding.history is None and finding.reviewers != (STATIC,)


def _remembered(stored: Finding, prior: Prior, code: ReviewedCode) -> Finding:
    """It keeps its history only if it must still be answered: it blocked, was fixed, or was refuted on appeal."""
    heads = (prior.commit, *(earlier.commit for earlier in prior.blocks))
    finding = follow(stored, code, heads if stored.blocking or stored.history else ())  # only a block is worth a fetch
    if _lacks_history(finding):  # release 0.1.0 kept none
        is_last = stored in prior.findings
        is_same = code.digests.get(finding.path) == finding.file_digest
        history = BlockHistory(
            commit=prior.commit if is_last else "",
            code=code.flagged(finding) if is_same or any(code.text(finding.path).quoted(finding.quote)) else "",
            judged=code.diff_digest if is_last and prior.same_commit else "",
        )
        return replace(finding, history=history)
    appeal = prior.appeals.get(finding.id)
    is_appealed = finding.won_appeal and (appeal is None or code.holds(appeal.quoted))
    return finding if finding.blocking or finding.fix or is_appealed else replace(finding, history=None)


def _end(block: Finding, review: ThisReview, prior: Prior) -> Fix | None:
    same_commit = prior.same_commit and any(finding.id == block.id for finding in prior.findings)
    return end_of(block, block.history, review, same_commit=same_commit) if block.history else None


def _is_as_grave(now: Finding | None, before: Finding) -> bool:
    return now is not None and now.status == "standing" and now.priority <= before.priority


def _is_kept(finding: Finding, review: ThisReview) -> bool:
    """Whether no reviewer was shown its code again. One outside the diff may stem from any file."""
    is_in_diff = finding.path is not None and finding.file_digest is not None
    return finding.path in review.read_earlier if is_in_diff else bool(review.read_earlier)


def _still_blocking(before: Finding, history: BlockHistory, now: Finding | None, review: ThisReview) -> Finding:
    code = review.code
    if now and _is_as_grave(now, before):
        history = replace(history, code=code.flagged(now), judged=code.diff_digest, recheck=None)
    else:
        history = after_recheck(before, history, review)
    block = _retold(before, now) if now else _unrepeated(before, code)
    return replace(block, status="standing", carried=True, fix=None, history=history)


def _unrepeated(before: Finding, code: ReviewedCode) -> Finding:
    moved = code.places.place(replace(before.sources[0], line=before.line, quote=before.quote), ())
    # Overrides are applied anew each time, since one can end.
    status = "standing" if before.status == "dismissed" or before.won_appeal else before.status
    return replace(
        before,
        line=moved.line,
        end_line=moved.end_line,
        recurrence="unrepeated",
        carried=False,
        status=status,
        dismissal=None,
    )


def _retold(before: Finding, now: Finding) -> Finding:
    """A milder retelling must not clear a block, so what made it block is kept."""
    weaker = now.priority > before.priority or risk(now) < risk(before)
    kept = [source for source in before.sources if weaker or source.reviewer not in now.reviewers]
    sources = tuple(dict.fromkeys((*now.sources, *kept)))
    agreeing = {source.reviewer for source in sources}
    agreement = max(len(agreeing), before.agreement)
    return replace(
        now,
        id=before.id,
        recurrence="repeated",
        sources=sources,
        priority=min(now.priority, before.priority),
        agreement=agreement,
        dispatched=max(now.dispatched, agreement),
        did_not_identify=tuple(name for name in now.did_not_identify if name not in agreeing),
        unavailable=tuple(name for name in now.unavailable if name not in agreeing),
        ruling=before.ruling,
        regression=now.regression or before.regression,
        appeal=before.appeal if now.priority >= before.priority else None,
    )
