"""All that earlier runs established about a pull request, whichever store it came from."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from reviewer.chairman.findings import BlockHistory, Finding, Fix
from reviewer.terms import STATIC

OVERFLOW = "overflow"  # stands for the blocking findings that there was no room to remember, and is dismissed like one
ANY_FILE = "*"
NO_CODE = "x"
HASH_LENGTH = 8

# `tolerated` is an outage under `on_incomplete: warn`, and `skipped` a pull request under `github.skip`.
Result = Literal["pass", "blocked", "incomplete", "tolerated", "skipped"]
State = Literal["pending", "success", "failure", "error"]
STATES: dict[Result, State] = {
    "pass": "success",
    "tolerated": "success",
    "skipped": "success",
    "blocked": "failure",
    "incomplete": "error",
}


class BlockRef(NamedTuple):
    """A blocking finding without its text, in the few characters that the link of a status has room for."""

    id: str
    digest: str = ANY_FILE  # of the change to its file
    finding_hash: str = ""
    source: str = ""  # the commit whose review shows it, or STATIC if no model reported it
    code: str = ""  # a digest of the code that it quotes
    fix: str = ""  # once it has ended: digests of the code that ended it, or NO_CODE
    since: str = ""  # the first commit that it blocked
    judged: str = ""  # the start of a digest of the last diff for which a model upheld it

    @classmethod
    def of(cls, finding: Finding, commit: str = "") -> "BlockRef":
        source = STATIC if finding.reviewers == (STATIC,) else commit[:7]
        block = cls(finding.id, (finding.file_digest or ANY_FILE)[:HASH_LENGTH], finding_hash(finding), source)
        block = block.with_history(finding.history) if finding.history else block
        return block.ended_by(finding.fix) if finding.fix else block

    def with_history(self, history: BlockHistory) -> "BlockRef":
        return self._replace(code=history.code, since=history.commit, judged=history.judged[:HASH_LENGTH])

    def without_history(self) -> "BlockRef":
        return self._replace(code="", since="", judged="")

    def ended_by(self, fix: Fix) -> "BlockRef":
        return self._replace(fix="~".join(fix.code) or NO_CODE)

    @property
    def fix_code(self) -> tuple[str, ...]:
        return () if self.fix in ("", NO_CODE) else tuple(self.fix.split("~"))

    @classmethod
    def overflow(cls, digest: str) -> "BlockRef":
        return cls(OVERFLOW, digest[:HASH_LENGTH])


class AppealRef(NamedTuple):
    """An appeal, in the link of a status. It is `open` until the models have ruled, and `void` if they could not."""

    id: str
    state: Literal["open", "void", "lost", "won"]
    claim: str  # the finding's `claim_hash`
    who: str
    code: str = ""  # once it is won: digests of the code that refuted the finding
    quoted: str = ""  # and one of the code that the finding quotes


class Reading(NamedTuple):
    """What is known of one file of the change."""

    diff: str  # its `diff_digest`
    position: str  # a digest of where its hunks stand in the merge base
    commit: str  # whose complete review read it, or nothing


@dataclass(frozen=True, slots=True, kw_only=True)
class Readings:
    settings: str = ""  # a digest of all else that the reviews depended on
    merge_base: str | None = None
    files: Mapping[str, Reading] = field(default_factory=dict)


def finding_hash(finding: Finding) -> str:
    """An id is shared by all bugs of one category in one quote, whatever their priority. This is not."""
    text = f"{finding.file_digest} {finding.priority} {finding.description}"
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:HASH_LENGTH]


def claim_hash(finding: Finding) -> str:
    """The same, but it outlasts edits to the file."""
    return finding_hash(replace(finding, file_digest=None))


@dataclass(frozen=True, slots=True)
class EarlierBlocks:
    """What one earlier review blocked."""

    blocks: tuple[BlockRef, ...]
    records: int  # how many of this pull request's ledger records it knew
    same_commit: bool  # and base
    commit: str = ""  # the nearest earlier head, where it is known


@dataclass(frozen=True, slots=True)
class EarlierVerdict:
    result: Result
    description: str  # empty if it gave way to a bypass or to another pull request
    basis: str  # as in ThisReview
    is_concurrent: bool  # it was reached after this run began


@dataclass(frozen=True, slots=True, kw_only=True)
class Prior:
    findings: tuple[Finding, ...] = ()  # of the last review
    commit: str = ""  # that review's
    same_commit: bool = False  # and base
    older: tuple[Finding, ...] = ()  # blocks that have ended, and what stood in files that it could not read
    readings: Readings = field(default_factory=Readings)
    appeals: Mapping[str, AppealRef] = field(default_factory=dict)  # by finding
    blocks: tuple[EarlierBlocks, ...] = ()  # also those whose findings are lost
    verdict: EarlierVerdict | None = None  # the last on this commit and base
    is_running: bool = False  # another review of this commit
    # Another open pull request on this commit that is not green, and its state. A status belongs to the commit.
    rival: tuple[int, State] | None = None
