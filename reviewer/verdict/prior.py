"""All that earlier runs established about a pull request, whichever store it came from."""

import hashlib
from dataclasses import dataclass
from typing import Literal, NamedTuple

from reviewer.chairman.findings import Finding
from reviewer.terms import STATIC

OVERFLOW = "overflow"  # stands for the blocking findings that there was no room to remember, and is dismissed like one
ANY_FILE = "*"
HASH_LENGTH = 8

# `tolerated` is an outage under `on_incomplete: warn`.
Result = Literal["pass", "blocked", "incomplete", "tolerated"]
State = Literal["pending", "success", "failure", "error"]
STATES: dict[Result, State] = {"pass": "success", "tolerated": "success", "blocked": "failure", "incomplete": "error"}


class BlockRef(NamedTuple):
    """A blocking finding without its text, in the few characters that the link of a status has room for."""

    id: str
    digest: str = ANY_FILE  # of the change to its file
    finding_hash: str = ""
    source: str = ""  # the commit whose review shows it, or STATIC if no model reported it

    @classmethod
    def of(cls, finding: Finding, commit: str = "") -> "BlockRef":
        source = STATIC if finding.reviewers == (STATIC,) else commit[:7]
        return cls(finding.id, (finding.file_digest or ANY_FILE)[:HASH_LENGTH], finding_hash(finding), source)

    @classmethod
    def overflow(cls, digest: str) -> "BlockRef":
        return cls(OVERFLOW, digest[:HASH_LENGTH])


def finding_hash(finding: Finding) -> str:
    """An id is shared by all bugs of one category in one quote, whatever their priority. This is not."""
    text = f"{finding.file_digest} {finding.priority} {finding.description}"
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:HASH_LENGTH]


@dataclass(frozen=True, slots=True)
class EarlierBlocks:
    """What one earlier review blocked."""

    blocks: tuple[BlockRef, ...]
    records: int  # how many of this pull request's ledger records it knew
    same_commit: bool  # and base


@dataclass(frozen=True, slots=True)
class EarlierVerdict:
    result: Result
    description: str
    basis: str  # as in ThisReview
    is_concurrent: bool  # it was reached after this run began


@dataclass(frozen=True, slots=True, kw_only=True)
class Prior:
    findings: tuple[Finding, ...] = ()  # what stood in the last review
    same_commit: bool = False  # as that review's
    older: tuple[Finding, ...] = ()  # what stood before it, in files that it could not read
    blocks: tuple[EarlierBlocks, ...] = ()  # also those whose findings are lost
    verdict: EarlierVerdict | None = None  # the last on this commit and base
    is_running: bool = False  # another review of this commit
    # Another open pull request on this commit that is not green, and its state. A status belongs to the commit.
    rival: tuple[int, State] | None = None
