"""What a run of statuses comes to, for statistics. No verdict depends on it.

GraphQL shows only a commit's last status, and the whole list takes a request for each commit. So each status carries
a recap of those before it.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import reduce
from typing import Literal, get_args

from reviewer.github.statuses import PostedStatus
from reviewer.verdict.prior import STATES

# `ended`: on the very commit that it blocked, so no fix did it.
BlockState = Literal["standing", "fixed", "ended"]

CONFIG_BLOCK = "config"  # stands for a block that no finding is behind
FULL_VERDICTS = ("pass", "blocked")


class Blocked(IntEnum):
    NEVER = 0
    IN_ADVISORY_MODE = 1
    FOR_REAL = 2


@dataclass(frozen=True, slots=True, kw_only=True)
class Recap:
    """Of one pull request."""

    result: str = ""  # the kind of the last run that came to an end
    is_reviewed: bool = False
    blocked: Blocked = Blocked.NEVER
    blocks: Mapping[str, BlockState] = field(default_factory=dict)
    records: int = 0  # how many ledger records the last verdict knew
    seal: str = ""
    started: int = 0  # when the review that is under way said `pending`, in seconds since 1970
    seconds: int | None = None  # from `pending` to the first full verdict

    @classmethod
    def of(cls, statuses: Iterable[PostedStatus]) -> "Recap":
        """Of one commit's statuses, oldest first."""
        return reduce(cls.after, statuses, cls())

    def after(self, posted: PostedStatus) -> "Recap":
        stored, now = posted.status.stored, int(posted.at.timestamp())
        if stored.kind == "pending":
            return replace(self, started=now)
        if stored.kind == "restated":  # which is how an advisory green turns red
            is_red = posted.status.state == "failure" and self.result == "blocked"
            return replace(self, blocked=Blocked.FOR_REAL) if is_red else self
        blocks: dict[str, BlockState] = {each.id: "fixed" if each.fix else "standing" for each in stored.blocking}
        blocked = Blocked.NEVER
        if stored.kind == "blocked":
            blocked = Blocked.IN_ADVISORY_MODE if stored.advisory else Blocked.FOR_REAL
            blocks |= {} if "standing" in blocks.values() else {CONFIG_BLOCK: "standing"}
        is_full = stored.kind in FULL_VERDICTS
        news = Recap(
            result=stored.kind,
            is_reviewed=is_full,
            blocked=blocked,
            blocks=blocks,
            records=stored.records if stored.kind in STATES else self.records,
            seal=stored.seal,
            seconds=max(now - self.started, 0) if is_full and self.started and not self.is_reviewed else None,
        )
        return self.then(news, "ended")

    def then(self, later: "Recap", left_out: BlockState) -> "Recap":
        """`left_out` is what has become of a block that a later full verdict does not name."""
        standing = [name for name, state in self.blocks.items() if state == "standing"]
        return Recap(
            result=later.result or self.result,
            is_reviewed=self.is_reviewed or later.is_reviewed,
            blocked=max(self.blocked, later.blocked),
            blocks={**self.blocks, **dict.fromkeys(standing if later.is_reviewed else (), left_out), **later.blocks},
            records=max(self.records, later.records),
            seal=later.seal or self.seal,
            seconds=later.seconds if self.seconds is None else self.seconds,
        )

    def encode(self) -> str:
        """Never empty, and with no character that a link would have to escape."""
        lists = ("~".join(name for name, own in self.blocks.items() if own == state) for state in get_args(BlockState))
        numbers = (int(self.is_reviewed), self.blocked.value, self.records, self.started)
        seconds = "" if self.seconds is None else self.seconds
        return ".".join(map(str, (self.result, self.seal, *numbers, seconds, *lists)))

    @classmethod
    def decode(cls, text: str) -> "Recap | None":
        """Parts that a later release adds at the end are passed over."""
        try:
            result, seal, is_reviewed, blocked, records, started, seconds, *lists = text.split(".")
            named = zip(get_args(BlockState), lists, strict=False)
            return cls(
                result=result,
                is_reviewed=is_reviewed == "1",
                blocked=Blocked(int(blocked)),
                blocks={name: state for state, names in named for name in names.split("~") if name},
                records=int(records),
                seal=seal,
                started=int(started),
                seconds=int(seconds) if seconds else None,
            )
        except ValueError:
            return None
