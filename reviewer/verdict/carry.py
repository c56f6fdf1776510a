"""What the findings of earlier reviews mean for this one."""

from dataclasses import replace

from reviewer.chairman.chairman import with_unique_ids
from reviewer.chairman.findings import BlockHistory, Finding, Fix
from reviewer.chairman.placement import DISTINCTIVE, squeeze
from reviewer.terms import STATIC
from reviewer.verdict.ending import after_recheck, end_of
from reviewer.verdict.identity import same_findings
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
        before = follow(_as_remembered(finding, prior, review.code), review.code)
        if before.fix and before.fix == _end(before, review, prior):
            gone.append(before)
        elif before.history or before.status == "standing" or _is_kept(before, review):
            earlier.append(before)

    repeats, known = same_findings(earlier, review.findings), []
    for index, before in enumerate(earlier):
        now = (
            replace(review.findings[repeats[index]], id=before.id, recurrence="repeated") if index in repeats else None
        )
        if before.history is None:
            if now or _is_kept(before, review):
                known.append(now or _unrepeated(before, review.code))
            elif not (before.path in review.unread or (before.path is None and review.unread)):
                gone.append(replace(before, blocking=False))
        elif now and now.status == "standing" and now.priority <= before.priority:
            history = replace(
                before.history, code=review.code.flagged(now), judged=review.code.diff_digest, recheck=None
            )
            known.append(replace(_with_earlier_evidence(now, before), history=history))
        elif fix := _end(before, review, prior):
            gone.append(replace(before, blocking=False, fix=fix))
            repeats.pop(index, None)  # a milder retelling is a finding of its own
        else:
            block = _with_earlier_evidence(now, before) if now else _unrepeated(before, review.code)
            history = after_recheck(before, before.history, review)
            known.append(replace(block, status="standing", carried=True, fix=None, history=history))
    repeated = set(repeats.values())
    new = [finding for index, finding in enumerate(review.findings) if index not in repeated]
    return [*known, *with_unique_ids(new, (finding.id for finding in (*earlier, *gone)))], gone


def with_history(finding: Finding, code: ReviewedCode) -> Finding:
    """A finding that blocks for the first time notes what it takes to tell a fix later."""
    if finding.history or not (finding.blocking and code.commit) or finding.reviewers == (STATIC,):
        return finding  # a static check finds the same again by itself
    return replace(
        finding, history=BlockHistory(commit=code.commit, code=code.flagged(finding), judged=code.diff_digest)
    )


def follow(finding: Finding, code: ReviewedCode) -> Finding:
    """To where its file, or else its quoted code, has moved."""
    if finding.path in code.digests or not finding.file_digest:
        return finding
    history, quote = finding.history, squeeze(finding.quote)
    moves = (*code.files, *(code.edits_since(history.commit).files if history else ()))
    homes = (
        *(file.path for file in moves if file.old_path == finding.path and file.path in code.digests),
        *(path for path, digest in code.digests.items() if path and digest.startswith(finding.file_digest)),
        *(f.path for f in code.files if len(quote) >= DISTINCTIVE and code.places.line_of(f.path, finding.quote, None)),
    )
    path = next(iter(homes), finding.path)
    sources = (replace(source, path=path) if source.path == finding.path else source for source in finding.sources)
    return replace(finding, path=path, sources=tuple(sources))


def _as_remembered(finding: Finding, prior: Prior, code: ReviewedCode) -> Finding:
    """It has a history only if it must still be answered: it blocked, was fixed, or was refuted on appeal."""
    history = finding.history
    if history is None and finding.blocking and finding.reviewers != (STATIC,):  # release 0.1.0 kept none
        is_last = finding in prior.findings
        is_there = code.digests.get(finding.path) == finding.file_digest or any(
            code.text(finding.path).quoted(finding.quote)
        )
        history = BlockHistory(
            commit=prior.commit if is_last else "",
            code=code.flagged(finding) if is_there else "",
            judged=code.diff_digest if is_last and prior.same_commit else "",
        )
    # Like a dismissal, an appeal is about the very code that was quoted.
    is_appealed = finding.won_appeal and history is not None and code.text(finding.path).holds(history.code)
    return replace(finding, history=history if finding.blocking or finding.fix or is_appealed else None)


def _end(block: Finding, review: ThisReview, prior: Prior) -> Fix | None:
    same_commit = prior.same_commit and any(finding.id == block.id for finding in prior.findings)
    return end_of(block, block.history, review, same_commit=same_commit) if block.history else None


def _is_kept(finding: Finding, review: ThisReview) -> bool:
    """Whether no reviewer was shown its code again. One outside the diff may stem from any file."""
    is_in_diff = finding.path is not None and finding.file_digest is not None
    return finding.path in review.read_earlier if is_in_diff else bool(review.read_earlier)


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
        regression=now.regression or before.regression,
        appeal=before.appeal if now.priority >= before.priority else None,
        carried=True,
    )
