"""The Chairman groups, attributes and selects. It assigns no priority, score or verdict, and adds no word."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from reviewer.chairman.findings import Claim, Finding
from reviewer.chairman.grouping import fingerprint, group
from reviewer.chairman.placement import Places, squeeze
from reviewer.chairman.replies import (
    ANALYSIS_FIELDS,
    ChunkVerdict,
    FileAnalysis,
    PanelMember,
    Remark,
    Replies,
    Reply,
    ReviewerResult,
)
from reviewer.change.model import FileChange, Tree
from reviewer.terms import VERDICTS
from reviewer.wording import some

MAX_TITLE = 100


@dataclass(frozen=True, slots=True)
class MergedFindings:
    findings: tuple[Finding, ...]
    reviewers: tuple[ReviewerResult, ...]
    strengths: tuple[Remark, ...]
    recommendations: tuple[Remark, ...]
    file_analyses: tuple[FileAnalysis, ...]


def merge_replies(replies: Replies, files: Sequence[FileChange], head: Tree | None = None) -> MergedFindings:
    """`head` tells a finding about another file of the repository from one whose path is garbled."""
    places = Places(files, replies.shown, head)
    return MergedFindings(
        findings=_findings(replies, places),
        reviewers=tuple(_result(member, replies) for member in replies.members),
        strengths=_remarks(replies.received, lambda reply: reply.strengths),
        recommendations=_remarks(replies.received, lambda reply: reply.recommendations),
        file_analyses=_analyses(replies, places),
    )


def with_unique_ids(findings: Iterable[Finding], taken: Iterable[str] = ()) -> list[Finding]:
    used, unique = set(taken), []
    last_suffix: dict[str, int] = defaultdict(lambda: 1)
    for finding in findings:
        name = finding.id
        while name in used:
            stem = finding.id.partition("-")[0]
            last_suffix[stem] += 1
            name = f"{stem}-{last_suffix[stem]}"
        used.add(name)
        unique.append(replace(finding, id=name))
    return unique


def _findings(replies: Replies, places: Places) -> tuple[Finding, ...]:
    claims, counted = [], set()
    for reply in replies.received:
        for said in reply.claims:
            claim = _placed(said, replies.chunks[reply.chunk], places)
            claims.append(claim)
            if _concerns_the_change(claim, reply, places):
                counted.add(claim)

    failed = {(failure.reviewer, failure.chunk) for failure in replies.failures}
    findings = []
    for same in group(claims):
        # The richest leads, but a finding must not take its place from a claim that has none, or does not count.
        sources = tuple(sorted(same, key=lambda claim: (claim not in counted, bool(claim.unplaced_path))))
        lead, agreeing = sources[0], {source.reviewer for source in sources}
        silent = sorted(member.name for member in replies.members if member.name not in agreeing)
        absent = [name for name in silent if all((name, source.chunk) in failed for source in sources)]
        findings.append(
            Finding(
                id=_id(lead),
                fingerprint=fingerprint(lead),
                path=lead.path,
                line=lead.line,
                end_line=lead.end_line,
                unplaced_path=lead.unplaced_path,
                category=lead.category,
                priority=min(source.priority for source in sources),
                title=lead.title or _opening(lead.description),
                description=lead.description,
                impact=lead.impact,
                quote=lead.quote,
                remediation=lead.remediation,
                suggestion=lead.suggestion,
                regression=any(source.regression for source in sources if source in counted),
                agreement=len(agreeing),
                dispatched=len(replies.members),
                sources=sources,
                did_not_identify=tuple(name for name in silent if name not in absent),
                unavailable=tuple(absent),
                status="outside_change" if counted.isdisjoint(sources) else "standing",
            )
        )
    findings.sort(key=lambda finding: (finding.path or "", finding.line or 0, finding.description, finding.reviewers))
    return tuple(with_unique_ids(findings))


def _placed(said: Claim, chunk_paths: Sequence[str], places: Places) -> Claim:
    """A grave claim that may be about the change, and has no one place in it, is about the change as a whole."""
    claim = places.place(said, chunk_paths)
    is_lost = claim.path is not None and not places.was_shown(claim.path)
    if is_lost and claim.priority <= "P1" and places.may_concern_change(claim, chunk_paths):
        return replace(claim, path=None, line=None, end_line=None, unplaced_path=claim.path)
    return claim


def _concerns_the_change(claim: Claim, reply: Reply, places: Places) -> bool:
    if claim.unplaced_path:
        return True
    if claim.path is None:
        is_missing_criterion = claim.category == "correctness" and claim.priority != "P0"
        return not claim.preexisting and not (is_missing_criterion and reply.spec_without_whole_change)
    return places.was_shown(claim.path) and (not claim.preexisting or places.is_on_changed_line(claim))


def _id(lead: Claim) -> str:
    identity = f"{lead.path or ''}\0{lead.category}\0{squeeze(lead.quote) or squeeze(lead.description)}"
    return hashlib.sha256(identity.encode()).hexdigest()[:8]


def _opening(description: str) -> str:
    first = description.partition("\n")[0].partition(". ")[0]
    return first if len(first) <= MAX_TITLE else first[: MAX_TITLE - 1] + "…"


def _result(member: PanelMember, replies: Replies) -> ReviewerResult:
    received = [reply for reply in replies.received if reply.reviewer == member.name]
    verdicts = sorted(
        (ChunkVerdict(reply.chunk, reply.verdict, reply.verdict_reason, reply.summary) for reply in received),
        key=lambda verdict: (verdict.chunk, verdict.verdict or "", verdict.reason, verdict.summary),
    )
    gravest = min(verdicts, key=lambda verdict: (*VERDICTS, None).index(verdict.verdict), default=None)
    failures = [failure for failure in replies.failures if failure.reviewer == member.name]
    answered_any = len({failure.chunk for failure in failures}) < len(replies.chunks)
    conversations = sorted((each.chunk, each.lookups) for each in received + failures)
    return ReviewerResult(
        name=member.name,
        provider=member.provider,
        model=member.model,
        lenses=member.lenses,
        status="ok" if not failures else "partial" if answered_any else "unavailable",
        reason=some(sorted({failure.reason for failure in failures})) or None,
        needs_setup=any(failure.needs_setup for failure in failures),
        verdict=gravest.verdict if gravest else None,
        verdict_reason=(gravest.reason or None) if gravest else None,
        verdicts=tuple(verdicts),
        lookups=tuple(lookup for _, lookups in conversations for lookup in lookups),
    )


def _remarks(replies: Sequence[Reply], said: Callable[[Reply], tuple[str, ...]]) -> tuple[Remark, ...]:
    by_words = defaultdict(list)
    for reply in replies:
        for text in said(reply):
            by_words[squeeze(text).casefold().rstrip(".")].append((text, reply.reviewer))
    remarks = (Remark(min(same)[0], tuple(sorted({name for _, name in same}))) for same in by_words.values())
    return tuple(sorted(remarks, key=lambda remark: (-len(remark.reviewers), remark.reviewers, remark.text)))


def _analyses(replies: Replies, places: Places) -> tuple[FileAnalysis, ...]:
    """The richest analysis of each file that someone read, whole and from one reviewer."""
    offered = defaultdict(list)
    for reply in replies.received:
        for analysis in reply.file_analyses:
            if path := places.resolve(analysis.path):
                offered[path].append(replace(analysis, path=path))
    read = sorted({path for reply in replies.received for path in replies.chunks[reply.chunk]})
    return tuple(
        min(offered[path], key=_richest_first, default=FileAnalysis(path=path, reviewer=None)) for path in read
    )


def _richest_first(analysis: FileAnalysis) -> tuple[int, int, str, list[str]]:
    texts: list[str] = [getattr(analysis, name) for name in ANALYSIS_FIELDS]
    return -sum(map(bool, texts)), -sum(len(text.split()) for text in texts), analysis.reviewer or "", texts
