"""From a change to what would be sent: the files that are reviewed, their chunks, and each chunk's prompt."""

import textwrap
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from reviewer.change.model import Change, FileChange, Snapshot, Tree
from reviewer.config.reviewers import Reviewer
from reviewer.config.settings import Config
from reviewer.config.slips import check_near_misses
from reviewer.plan.blocks import builtin_digest
from reviewer.plan.chunks import split
from reviewer.plan.context.guidance import read_guidance
from reviewer.plan.context.surroundings import Surroundings
from reviewer.plan.files import select_files
from reviewer.plan.focus import risk
from reviewer.plan.model import Chunk, ChunkResult, Excerpt, FileResult
from reviewer.plan.prompts import Prompter
from reviewer.plan.selection import Selector
from reviewer.redaction.files import sendable
from reviewer.redaction.redactor import Redactor
from reviewer.wording import some


@dataclass(frozen=True, kw_only=True)
class Plan:
    files: tuple[FileChange, ...]  # to be reviewed, as they are
    redacted: tuple[FileChange, ...]  # the same, as models see them
    listed: tuple[FileResult, ...]  # every file of the change, planned, skipped, or failed since it cannot be read
    gaps: tuple[str, ...]  # why the review cannot be complete, whatever the models say
    untracked: int  # files that would be reviewed if git tracked them
    warnings: tuple[str, ...]
    has_spec: bool
    prompter: Prompter
    surroundings: Surroundings
    snapshot: Snapshot
    may_send: Callable[[str], bool]  # of a file outside the diff
    mask: Callable[[str], str]
    mask_file: Callable[[FileChange], FileChange]
    settings: tuple[object, ...]  # all but the code that a reply depends on
    read_earlier: Mapping[str, str] = field(default_factory=dict)  # files in no chunk, and the commits that read them

    @cached_property
    def chunks(self) -> tuple[Chunk, ...]:
        """Riskiest first, so that a budget which runs out leaves the least risky unread."""
        files = [file for file in self.redacted if file.path not in self.read_earlier]
        return tuple(sorted(split(files, self.prompter.chunk_bytes), key=lambda chunk: -risk(chunk.paths)))

    @property
    def unreadable(self) -> list[str]:
        return [file.path for file in self.listed if file.status == "failed"]

    def chunk_results(self) -> tuple[ChunkResult, ...]:
        return tuple(ChunkResult(chunk.paths, chunk.size) for chunk in self.chunks)

    def excerpts(self, chunk: Chunk) -> tuple[Excerpt, ...]:
        return self.surroundings.of_chunk(chunk, self.prompter.excerpt_bytes(chunk))


def make_plan(
    snapshot: Snapshot, config: Config, spec: str | None, reviewers: Sequence[Reviewer], secrets: Collection[str]
) -> Plan:
    check_near_misses(config, lambda: (*(file.path for file in snapshot.change.files), *snapshot.trusted.paths()))
    selector, redactor = Selector(config.exclude, snapshot.trusted, config.gate), Redactor(secrets)
    selection = select_files(snapshot, selector)
    guidance = read_guidance(snapshot, config, spec, redactor)
    prompter = Prompter(guidance, reviewers, config.chunk.max_bytes)
    warnings = [*guidance.warnings, *prompter.warnings, *selection.warnings]
    if stray := [textwrap.shorten(redactor.text(line), 100) for line in snapshot.change.stray_lines]:
        warnings.append(f"The patch has text that is part of no file's diff, and was not reviewed ({some(stray)}).")
    may_send = sendable(snapshot, selector.path_reason)
    return Plan(
        files=tuple(selection.files),
        redacted=tuple(map(redactor.file, selection.files)),
        listed=tuple(selection.listed),
        gaps=tuple(selection.gaps),
        untracked=selection.untracked,
        warnings=tuple(warnings),
        has_spec=spec is not None,
        prompter=prompter,
        surroundings=Surroundings(
            snapshot.head, may_send, redactor.text, [file.path for file in snapshot.change.files]
        ),
        snapshot=snapshot,
        may_send=may_send,
        mask=redactor.text,
        mask_file=redactor.file,
        settings=(
            config.for_review(),
            tuple(reviewers),
            replace(guidance, changed=(), frameworks={}),
            builtin_digest(),
        ),
    )


def check_settings(tree: Tree, config: Config, reviewers: Sequence[Reviewer]) -> tuple[str, ...]:
    """Gives the warnings that every review under these settings would have, or raises its error."""
    return make_plan(Snapshot(Change(files=()), tree, tree), config, None, reviewers, ()).warnings
