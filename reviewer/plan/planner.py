"""From a change to what would be sent: the files that are reviewed, their chunks, and each chunk's prompt."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from reviewer.change.encoding import UNDECODABLE, not_utf8
from reviewer.change.model import Change, FileChange, Hunk, Snapshot, Tree
from reviewer.config.reviewers import Reviewer
from reviewer.config.settings import Config
from reviewer.plan.chunks import split
from reviewer.plan.context.guidance import read_guidance
from reviewer.plan.context.surroundings import Surroundings
from reviewer.plan.focus import risk
from reviewer.plan.model import Chunk, ChunkResult, Excerpt, FileResult
from reviewer.plan.prompts import Prompter
from reviewer.plan.selection import Selector, is_program
from reviewer.redaction.files import sendable
from reviewer.redaction.redactor import Redactor
from reviewer.wording import count, some


@dataclass(frozen=True, kw_only=True)
class Plan:
    files: tuple[FileChange, ...]  # to be reviewed, as they are
    redacted: tuple[FileChange, ...]  # the same, as models see them
    listed: tuple[FileResult, ...]  # every file of the change, planned, skipped, or failed since it cannot be read
    warnings: tuple[str, ...]
    has_spec: bool
    prompter: Prompter
    surroundings: Surroundings
    snapshot: Snapshot
    may_send: Callable[[str], bool]  # of a file outside the diff
    mask: Callable[[str], str]

    @cached_property
    def chunks(self) -> tuple[Chunk, ...]:
        """Riskiest first, so that a budget which runs out leaves the least risky unread."""
        return tuple(sorted(split(self.redacted, self.prompter.chunk_bytes), key=lambda chunk: -risk(chunk.paths)))

    def chunk_results(self) -> tuple[ChunkResult, ...]:
        return tuple(ChunkResult(chunk.paths, chunk.size) for chunk in self.chunks)

    def excerpts(self, chunk: Chunk) -> tuple[Excerpt, ...]:
        return self.surroundings.of_chunk(chunk, self.prompter.excerpt_bytes(chunk))


def make_plan(
    snapshot: Snapshot, config: Config, spec: str | None, reviewers: Sequence[Reviewer], secrets: Collection[str]
) -> Plan:
    selector, redactor = Selector(config.exclude, snapshot.trusted), Redactor(secrets)
    files, listed, unreadable = [], [], []
    for file in snapshot.change.files:
        reason, unread = selector.skip_reason(file), selector.unread(file)
        if unread and (whole := _as_new_code(file, snapshot.head)):
            files.append(whole)
            reason = unread = None
        elif reason is None:
            files.append(file)
        added, removed = (None, None) if file.binary else (file.added, file.removed)
        result = FileResult(path=file.path, old_path=file.old_path, added=added, removed=removed, status="planned")
        if unread and is_program(file.path):
            result = replace(result, status="failed", reason=unread)
        elif reason:
            result = replace(result, status="skipped", reason=unread or reason)
        if unread and result.status != "failed":
            unreadable.append(f"{file.path} ({unread})")
        listed.append(result)

    untracked = snapshot.change.untracked
    reason = "untracked, so not reviewed; `git add` it to include it"
    listed += (FileResult(path=path, added=None, removed=None, status="skipped", reason=reason) for path in untracked)

    guidance = read_guidance(snapshot, config, spec, redactor)
    prompter = Prompter(guidance, reviewers, config.chunk.max_bytes)
    warnings = [*guidance.warnings, *prompter.warnings]
    if undecodable := [file.path for file in files if file.undecodable]:
        warnings.append(not_utf8(undecodable))
    if unreadable:
        warnings.append(f"Nobody read {count(len(unreadable), 'file')} that may hold code: {some(unreadable)}.")
    if untracked:
        warnings.append(f"{count(len(untracked), 'untracked file')} not reviewed: {some(untracked)}.")
    may_send = sendable(snapshot, selector.path_reason)
    return Plan(
        files=tuple(files),
        redacted=tuple(map(redactor.file, files)),
        listed=tuple(listed),
        warnings=tuple(warnings),
        has_spec=spec is not None,
        prompter=prompter,
        surroundings=Surroundings(
            snapshot.head, may_send, redactor.text, [file.path for file in snapshot.change.files]
        ),
        snapshot=snapshot,
        may_send=may_send,
        mask=redactor.text,
    )


def check_settings(tree: Tree, config: Config, reviewers: Sequence[Reviewer]) -> tuple[str, ...]:
    """Gives the warnings that every review under these settings would have, or raises its error."""
    return make_plan(Snapshot(Change(files=()), tree, tree), config, None, reviewers, ()).warnings


def _as_new_code(file: FileChange, head: Tree) -> FileChange | None:
    """The whole file as an addition, for one whose diff would hide that nobody has read it before."""
    text = head.read(file.path)
    if not text:
        return None
    lines = text.removesuffix("\n").split("\n")
    hunk = Hunk(1, 1, "\n".join(f"+{line}" for line in lines))
    lost = file.undecodable or (file.old_path if UNDECODABLE in text else None)
    return replace(file, hunks=(hunk,), added=len(lines), removed=0, binary=False, undecodable=lost)
