"""What one run concluded, packed into the fragment of a status's link, where no text from a model ever goes."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import cast, get_args
from urllib.parse import parse_qsl, urlencode

from reviewer.verdict.prior import ANY_FILE, OVERFLOW, BlockRef
from reviewer.verdict.settle import Kind

CONTEXT = "consensus-review"
VERSION = 1
MAX_NAMED_BLOCKS = 10


@dataclass(frozen=True, slots=True, kw_only=True)
class StatusState:
    """What one run concluded about one pull request, whatever a bypass made of the status."""

    pull: int
    base: str  # `short_hash` of the base branch's name
    kind: Kind
    blocking: tuple[BlockRef, ...] = ()
    score: float | None = None
    basis: str = ""  # `short_hash` of merge base and config
    records: int = 0  # how many of the pull request's ledger records the run knew
    until: str = ""  # the end of the bypass in force
    seal: str = ""  # `short_hash` of the state that the run put in the summary comment
    before: str = ""  # without a verdict: the head before this one, whose blocks nobody has taken over yet

    def encode(self) -> str:
        score = "" if self.score is None else self.score
        fields = {CONTEXT: VERSION, "pull": self.pull, "base": self.base, "kind": self.kind, "score": score}
        fields |= {"blocking": " ".join(".".join(block).rstrip(".") for block in self.blocking), "basis": self.basis}
        fields |= {"records": self.records, "until": self.until, "seal": self.seal, "before": self.before}
        return urlencode({name: value for name, value in fields.items() if value != ""}, safe="*")

    @classmethod
    def decode(cls, fragment: str) -> "StatusState | None":
        fields = dict(parse_qsl(fragment))
        if CONTEXT not in fields or fields.get("kind") not in get_args(Kind):
            return None
        try:
            return cls(
                pull=int(fields["pull"]),
                base=fields["base"],
                kind=cast(Kind, fields["kind"]),
                blocking=tuple(
                    BlockRef(*text.split(".")[: len(BlockRef._fields)]) for text in fields.get("blocking", "").split()
                ),
                score=float(fields["score"]) if "score" in fields else None,
                basis=fields.get("basis", ""),
                records=int(fields.get("records", 0)),
                until=fields.get("until", ""),
                seal=fields.get("seal", ""),
                before=fields.get("before", ""),
            )
        except (KeyError, ValueError):
            return None


def short_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def condense(blocks: Iterable[BlockRef]) -> tuple[BlockRef, ...]:
    """The first ones by name, and of the rest only their files."""
    blocks = list(blocks)
    named: dict[str, BlockRef] = {}
    for block in blocks:
        if block.id != OVERFLOW and len(named) < MAX_NAMED_BLOCKS - 1:
            named.setdefault(block.id, block)
    digests = sorted({block.digest for block in blocks if block.id not in named})
    return (*named.values(), *map(BlockRef.overflow, digests if len(digests) <= MAX_NAMED_BLOCKS else [ANY_FILE]))
