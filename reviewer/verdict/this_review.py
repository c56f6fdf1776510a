"""What one run has learnt, as `settle` takes it."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from reviewer.chairman.findings import Finding, Ruling
from reviewer.chairman.placement import Places
from reviewer.change.model import FileChange
from reviewer.verdict.decision import Grounds


class ReviewedCode:
    """The files under review. Empty for a saved review, which is settled again on the commit that it was made on."""

    def __init__(self, files: Sequence[FileChange] = (), redacted: Sequence[FileChange] = ()) -> None:
        self._files = files
        self.places = Places(redacted)  # quotes are of the code as models saw it

    @cached_property
    def digests(self) -> Mapping[str | None, str]:
        """By path. A finding without a path is about every file."""
        by_path = {file.path: file.digest() for file in self._files}
        everything = " ".join(f"{path}:{by_path[path]}" for path in sorted(by_path))
        return dict([*by_path.items(), (None, hashlib.sha256(everything.encode()).hexdigest()[:16])])


@dataclass(frozen=True, slots=True, kw_only=True)
class ThisReview:
    findings: tuple[Finding, ...]
    grounds: Grounds
    rulings: Mapping[str, Ruling] = field(default_factory=dict)  # by the ids that `due_for_ruling` gave
    is_saved: bool = False  # so it has taken in the prior's findings already
    gone: tuple[Finding, ...] = ()  # of a saved review
    code: ReviewedCode = field(default_factory=ReviewedCode)
    unread: frozenset[str] = frozenset()  # paths
    basis: str = ""  # two reviews of one commit with the same basis answer the same question
    interrupted: bool = False
    restricted: bool = False  # GitHub withheld the keys, or write access


@dataclass(frozen=True, slots=True)
class NoReview:
    """A run that has not reviewed yet, could not, or only restates the earlier verdict."""

    kind: Literal["pending", "failed", "restated"]
    why: str = ""
