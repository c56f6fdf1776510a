"""What a pull request's earlier reviews mean for this one: silence never clears a block, and a dismissal lasts."""

import hashlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from reviewer.chairman.chairman import with_unique_ids
from reviewer.chairman.findings import Dismissal, Finding
from reviewer.chairman.grouping import match
from reviewer.chairman.placement import Places, squeeze
from reviewer.change.model import FileChange
from reviewer.terms import STATIC
from reviewer.verdict.score import risk


def digest_of_all(by_path: Mapping[str, str | None]) -> str:
    """The digest of a finding without a path, which is about every reviewed file."""
    everything = " ".join(f"{path}:{by_path[path]}" for path in sorted(by_path))
    return hashlib.sha256(everything.encode()).hexdigest()[:16]


class _Digests:
    def __init__(self, files: Sequence[FileChange]) -> None:
        self._files = {file.path: file for file in files}
        self._known: dict[str | None, str | None] = {}

    def of(self, path: str | None) -> str | None:
        """None for a file outside the change."""
        if path not in self._known:
            if path is None:
                self._known[path] = digest_of_all({name: self.of(name) for name in self._files})
            else:
                self._known[path] = self._files[path].digest() if path in self._files else None
        return self._known[path]

    def follow_rename(self, finding: Finding) -> Finding:
        if finding.path is None or finding.path in self._files or finding.file_digest is None:
            return finding
        path = next((name for name in sorted(self._files) if self.of(name) == finding.file_digest), finding.path)
        sources = (replace(source, path=path) if source.path == finding.path else source for source in finding.sources)
        return replace(finding, path=path, sources=tuple(sources))


def recall(
    findings: Sequence[Finding],
    earlier: Sequence[Finding],
    files: Sequence[FileChange],
    unread: Collection[str],
    *,
    same_commit: bool,
) -> tuple[list[Finding], list[Finding]]:
    """This review's findings together with the earlier blocks that still stand, and the findings that are gone."""
    digests, places = _Digests(files), Places(files)
    findings = [replace(finding, file_digest=digests.of(finding.path)) for finding in findings]
    earlier = [digests.follow_rename(finding) for finding in earlier]
    repeats = dict(match(earlier, findings))

    known, gone = [], []
    for index, before in enumerate(earlier):
        # A static check finds the same again by itself, and yields once models have read the code.
        by_models = before.blocking and before.reviewers != (STATIC,)
        carried = by_models and (same_commit or before.file_digest == digests.of(before.path))
        if index in repeats:
            now = replace(findings[repeats[index]], id=before.id, recurrence="repeated")
            known.append(_with_earlier_evidence(now, before) if carried else now)
        elif carried:
            moved = places.place(replace(before.sources[0], line=before.line, quote=before.quote), ())
            known.append(
                replace(before, line=moved.line, end_line=moved.end_line, recurrence="unrepeated", carried=True)
            )
        elif not (before.path in unread or (before.path is None and unread)):
            gone.append(replace(before, blocking=False))

    repeated = set(repeats.values())
    new = [finding for index, finding in enumerate(findings) if index not in repeated]
    return [*known, *with_unique_ids(new, (finding.id for finding in earlier))], gone


def dismiss(
    findings: Sequence[Finding], dismissals: Sequence[Dismissal], files: Sequence[FileChange] = ()
) -> list[Finding]:
    """Marks what people have dismissed. Without `files`, the findings are those that the dismissals were made on."""
    findings = list(findings)
    places = Places(files)
    for dismissal in dismissals:
        before = dismissal.finding
        candidates = [index for index, finding in enumerate(findings) if finding.path == before.path]
        identical = [index for index in candidates if _is_identical(findings[index], before)]
        matched = identical or [candidates[at] for _, at in match([before], [findings[i] for i in candidates])]
        for index in matched:
            now = findings[index]
            if now.status == "standing" and now.priority >= before.priority and _is_unchanged(before, now, places):
                findings[index] = replace(now, status="dismissed", blocking=False, dismissal=dismissal.waiver)
    return findings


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


def _is_identical(now: Finding, before: Finding) -> bool:
    return now.id == before.id and now.description == before.description


def _is_unchanged(before: Finding, now: Finding, places: Places) -> bool:
    """Whether `now` is about the very code that was dismissed."""
    if before.path is None:
        return True
    same_file = before.file_digest == now.file_digest
    if not same_file and "[REDACTED:" in before.quote:  # another secret may stand behind the marker
        return False
    if (home := places.line_of(before.path, before.quote, before.line)) is not None:
        # The same statement further down is another bug.
        return places.line_of(before.path, before.quote, now.line) == home
    return same_file or (bool(before.quote.strip()) and squeeze(before.quote) == squeeze(now.quote))
