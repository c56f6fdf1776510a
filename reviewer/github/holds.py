"""A blocking finding in the few characters that the link of a status has room for."""

import hashlib
from collections.abc import Iterable
from typing import NamedTuple

from reviewer.chairman.findings import Finding
from reviewer.terms import STATIC

OVERFLOW = "overflow"  # stands for the blocking findings that there was no room to remember, and is dismissed like one
ANY_FILE = "*"
HASH_LENGTH = 8
MAX_MARKED_IDS = 10


class Hold(NamedTuple):
    id: str
    digest: str = ANY_FILE  # of the change to its file
    finding_hash: str = ""
    source: str = ""  # the commit whose review shows it, or STATIC if no model reported it

    @classmethod
    def of(cls, finding: Finding, commit: str) -> "Hold":
        source = STATIC if finding.reviewers == (STATIC,) else commit[:7]
        return cls(finding.id, (finding.file_digest or ANY_FILE)[:HASH_LENGTH], finding_hash(finding), source)

    @classmethod
    def overflow(cls, digest: str) -> "Hold":
        return cls(OVERFLOW, digest[:HASH_LENGTH])

    def encode(self) -> str:
        return ".".join(self).rstrip(".")

    @classmethod
    def decode(cls, text: str) -> "Hold":
        return cls(*text.split(".")[: len(cls._fields)])


def finding_hash(finding: Finding) -> str:
    """An id is shared by all bugs of one category in one quote, whatever their priority. This is not."""
    text = f"{finding.file_digest} {finding.priority} {finding.description}"
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:HASH_LENGTH]


def condense(holds: Iterable[Hold]) -> tuple[Hold, ...]:
    """The first ones by name, and of the rest only their files."""
    holds = list(holds)
    named: dict[str, Hold] = {}
    for hold in holds:
        if hold.id != OVERFLOW and len(named) < MAX_MARKED_IDS - 1:
            named.setdefault(hold.id, hold)
    digests = sorted({hold.digest for hold in holds if hold.id not in named})
    return (*named.values(), *map(Hold.overflow, digests if len(digests) <= MAX_MARKED_IDS else [ANY_FILE]))
