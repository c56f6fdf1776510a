"""Follows an earlier finding to where its file, or else its quoted code, is now."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from reviewer.chairman.findings import Finding
from reviewer.chairman.placement import DISTINCTIVE, squeeze
from reviewer.verdict.code_text import moved_to
from reviewer.verdict.reviewed_code import ReviewedCode


def follow(finding: Finding, code: ReviewedCode, heads: Sequence[str]) -> Finding:
    """`heads` are earlier ones in which the file may have had the finding's path."""
    if finding.path in code.digests or (path := next(_homes(finding, code, heads), None)) is None:
        return finding
    sources = (replace(source, path=path) if source.path == finding.path else source for source in finding.sources)
    history = finding.history and replace(finding.history, code=moved_to(path, finding.history.code))
    return replace(finding, path=path, sources=tuple(sources), history=history)


def _homes(finding: Finding, code: ReviewedCode, heads: Sequence[str]) -> Iterator[str]:
    """The likeliest first."""
    yield from (file.path for file in code.files if file.old_path == finding.path)
    if not finding.file_digest:  # it is about a caller, which was never part of the change
        return
    for commit in filter(None, (*heads, finding.history.commit if finding.history else None)):
        edits = code.edits_since(commit).files
        yield from (file.path for file in edits if file.old_path == finding.path and file.path in code.digests)
    yield from (path for path, digest in code.digests.items() if path and digest.startswith(finding.file_digest))
    if len(squeeze(finding.quote)) >= DISTINCTIVE:
        yield from (file.path for file in code.files if code.places.line_of(file.path, finding.quote, None))
