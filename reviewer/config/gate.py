"""The settings that decide whether a change may merge."""

from typing import Annotated, Literal, Self

from pydantic import Field, field_validator

from reviewer.config.patterns import Patterns, matcher
from reviewer.config.section import ConfigSection, Key

BlockingPriority = Literal["P0", "P1", "P2", "none"]
BlockingScore = Annotated[float, Field(gt=0, le=10)]
Quorum = Annotated[int, Field(ge=1)]


class PathGate(ConfigSection):
    paths: Patterns = Field(min_length=1)
    """The files that this entry is for, as gitignore patterns."""
    priority: BlockingPriority | None = None
    """In place of `gate.priority`."""
    score: BlockingScore | None = None
    """In place of `gate.score`."""
    quorum: Quorum | None = None
    """In place of `gate.quorum`."""
    regressions: bool | None = None
    """In place of `gate.regressions`."""

    @field_validator("paths")
    @classmethod
    def _selects_something(cls, patterns: tuple[str, ...]) -> tuple[str, ...]:
        if all(pattern.startswith("!") for pattern in patterns):
            raise ValueError('a !pattern only takes files back, so these match none; put "*" before them')
        return patterns


class Gate(ConfigSection):
    mode: Literal["findings", "score"] = "findings"
    """`findings` lets only findings that are grave enough decide; `score` blocks on the Consensus Score of them all."""
    score: BlockingScore = 7.0
    """The score that blocks."""
    priority: BlockingPriority = "P1"
    """Any P0 blocks, and so does a finding down to this priority that two reviewers reported or the validator
    confirmed. With `none`, nothing blocks."""
    quorum: Quorum = 1
    """How many reviewers must apply each lens to each chunk."""
    on_incomplete: Literal["fail", "warn"] = "fail"
    """`warn` lets a change merge unreviewed through a vendor's outage."""
    regressions: bool = False
    """Whether a regression that the validator confirms blocks even at P2."""
    enforce: bool = True
    """With `false`, the review is advisory: the status stays green and says what would have blocked."""
    paths: tuple[PathGate, ...] = ()
    """Other rules for some files. The last entry that matches a file applies."""

    def entry_for(self, path: str) -> tuple[int, PathGate] | None:
        """The last entry of `paths` that matches the file, with its index."""
        entries = reversed(list(enumerate(self.paths)))
        return next(((index, entry) for index, entry in entries if matcher(entry.paths)(path)), None)

    def tightens(self, old_path: str, new_path: str) -> bool:
        """Whether a file that moves comes under a gate that is stricter in any setting."""
        old, new = (self.under(found[1]) if (found := self.entry_for(path)) else self for path in (old_path, new_path))
        blocks_more = new.priority != "none" and (
            old.priority == "none"
            or new.priority > old.priority
            or new.score < old.score
            or new.regressions > old.regressions
        )
        return blocks_more or new.quorum > old.quorum

    def quorums(self) -> dict[Key, int]:
        """Every quorum that is set, by its key in the config."""
        by_path = {("gate", "paths", index, "quorum"): entry.quorum for index, entry in enumerate(self.paths)}
        return {("gate", "quorum"): self.quorum} | {key: quorum for key, quorum in by_path.items() if quorum}

    def under(self, entry: PathGate) -> Self:
        """The gate for an entry's files: what the entry sets, and this gate's own values for the rest."""
        return self.model_copy(update=entry.model_dump(exclude_none=True) | {"paths": ()})
