"""What one run concluded, packed into the fragment of a status's link, where no text from a model ever goes."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, cast, get_args
from urllib.parse import parse_qsl, urlencode

from reviewer.verdict.prior import ANY_FILE, OVERFLOW, AppealRef, BlockRef
from reviewer.verdict.settle import Kind

CONTEXT = "consensus-review"
VERSION = 1
MAX_NAMED_BLOCKS = 10
_HISTORY = ("code", "since", "judged")  # of a standing block, stored apart from what release 0.1.0 reads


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
    advisory: bool = False  # the status is green only because `gate.enforce` was off
    appeals: tuple[AppealRef, ...] = ()  # all of the pull request's that the run knew
    recap: str = field(default="", compare=False)  # the encoded `Recap` of the statuses before it on this commit

    def encode(self) -> str:
        standing = [block for block in self.blocking if not block.fix]
        fields = {
            "pull": self.pull,
            "base": self.base,
            "kind": self.kind,
            "score": "" if self.score is None else self.score,
            "blocking": _join(block.without_history() for block in standing),
            "code": _join((b.id, b.code, b.since, b.judged) for b in standing if b.code or b.since),
            "fixed": _join(block for block in self.blocking if block.fix),
            "basis": self.basis,
            "records": self.records,
            "until": self.until,
            "seal": self.seal,
            "before": self.before,
            "advisory": "1" * self.advisory,
            "appeals": _join(self.appeals),
            "recap": self.recap,
        }
        text = urlencode({name: value for name, value in fields.items() if value != ""}, safe="*")
        return f"{CONTEXT}={VERSION}&size={len(text)}&{text}"  # so that a link which was cut shows it

    @classmethod
    def decode(cls, fragment: str) -> "StatusState | None":
        """None for what is not ours, or not whole."""
        fields = dict(parse_qsl(fragment))
        is_cut = "size" in fields and fields["size"] != str(len(fragment.split("&", 2)[-1]))
        if CONTEXT not in fields or is_cut or fields.get("kind") not in get_args(Kind):
            return None

        def listed(name: str, length: int) -> list[list[Any]]:
            return [each.split(".")[:length] for each in fields.get(name, "").split()]

        try:
            histories = {name: dict(zip(_HISTORY, rest, strict=False)) for name, *rest in listed("code", 4)}
            return cls(
                pull=int(fields["pull"]),
                base=fields["base"],
                kind=cast(Kind, fields["kind"]),
                blocking=(
                    *(BlockRef(*each)._replace(**histories.get(each[0], {})) for each in listed("blocking", 4)),
                    *(BlockRef(*each) for each in listed("fixed", len(BlockRef._fields))),
                ),
                score=float(fields["score"]) if "score" in fields else None,
                basis=fields.get("basis", ""),
                records=int(fields.get("records", 0)),
                until=fields.get("until", ""),
                seal=fields.get("seal", ""),
                before=fields.get("before", ""),
                advisory="advisory" in fields,
                appeals=tuple(AppealRef(*each) for each in listed("appeals", len(AppealRef._fields))),
                recap=fields.get("recap", ""),
            )
        except (KeyError, TypeError, ValueError):
            return None


def short_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def condense(blocks: Sequence[BlockRef]) -> tuple[BlockRef, ...]:
    """The first ones by name, and of the rest only their files. Those that have ended get the room that is left."""
    named: dict[str, BlockRef] = {}
    for block in sorted(blocks, key=lambda block: bool(block.fix)):
        if block.id != OVERFLOW and len(named) < MAX_NAMED_BLOCKS - 1:
            named.setdefault(block.id, block)
    digests = sorted({block.digest for block in blocks if block.id not in named and not block.fix})
    return (*named.values(), *map(BlockRef.overflow, digests if len(digests) <= MAX_NAMED_BLOCKS else [ANY_FILE]))


def _join(references: Iterable[tuple[str, ...]]) -> str:
    return " ".join(".".join(reference).rstrip(".") for reference in references)
