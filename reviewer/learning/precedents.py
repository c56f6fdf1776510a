"""Findings that were set aside, and which of them may be learnt from."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime
from enum import Enum
from typing import Literal

# The model is asked too, since there are many more ways to say it.
_ACCEPTS_THE_RISK = re.compile(
    r"\b(?:accept\w*\W+(?:\w+\W+){0,2}risk|risk\W+(?:\w+\W+){0,2}accept\w*|known (?:issue|bug|risk)|won.?t.?fix|for now"
    r"|(?:will|to) (?:be )?fix|fix\w* (?:it |this )?(?:later|next)|follow.?up|tracked in"
    r"|live with|tech(?:nical)? debt)\b",
    re.IGNORECASE,
)


class LeftOut(Enum):
    """Why a case makes no rule, as the user is told."""

    OWN = "dismissed by the change's own author"
    UNKNOWN_AUTHOR = "on a change whose author is not known here (for a pull request, use --repo)"
    ACCEPTED_RISK = "an accepted risk, and no false positive"
    NO_CAUSE = "an accepted risk or no reason at all, as the model reads it"
    NO_FILE = "recorded without a file"
    EXCLUDED = "in a file that no model may see"
    CITED = "cited by the config already"
    NO_ROOM = "older than those that fit in one call"


@dataclass(frozen=True, slots=True, kw_only=True)
class Precedent:
    """A dismissal or a won appeal."""

    kind: Literal["dismissal", "appeal"]
    change: str  # the pull request, or else the branch or the commit
    finding_id: str
    path: str | None
    claim: str
    quote: str
    reason: str
    who: str
    at: datetime
    is_by_author: bool | None  # None: the author is not known

    @property
    def name(self) -> str:
        return f"{self.change}, finding {self.finding_id}"


def latest(precedents: Iterable[Precedent]) -> list[Precedent]:
    """Newest first, and one for a finding that was set aside several times."""
    by_name: dict[str, Precedent] = {}
    for each in sorted(precedents, key=lambda precedent: precedent.at)[::-1]:
        by_name.setdefault(each.name, each)
    return list(by_name.values())


def why_left_out(precedent: Precedent, may_read: Callable[[str], bool], config_text: str) -> LeftOut | None:
    if not precedent.path:
        return LeftOut.NO_FILE
    # An appeal is won on the code's evidence, whoever lodged it.
    if precedent.kind == "dismissal" and precedent.is_by_author is not False:
        return LeftOut.OWN if precedent.is_by_author else LeftOut.UNKNOWN_AUTHOR
    if precedent.kind == "dismissal" and _ACCEPTS_THE_RISK.search(precedent.reason):
        return LeftOut.ACCEPTED_RISK
    if not may_read(precedent.path):
        return LeftOut.EXCLUDED
    return LeftOut.CITED if f"# {precedent.name},".casefold() in config_text.casefold() else None
