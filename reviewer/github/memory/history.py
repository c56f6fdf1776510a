"""What our statuses on one commit say about one pull request."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import cast

from reviewer.github.memory.status_state import StatusState, short_hash
from reviewer.github.pull import PullRequest
from reviewer.github.statuses import PostedStatus
from reviewer.verdict.prior import STATES, AppealRef, EarlierVerdict, Result, State
from reviewer.verdict.settle import Kind

LONGEST_RUN = timedelta(hours=1)

_STATES: dict[Kind, State] = dict([*STATES.items(), ("pending", "pending"), ("failed", "error")])


def is_ahead(time: str) -> bool:
    return bool(time) and datetime.fromisoformat(time) > datetime.now(UTC)


@dataclass(frozen=True)
class StatusHistory:
    pull: PullRequest
    posted: Sequence[PostedStatus] = ()  # oldest first
    before: str = ""  # the head before this one, if this run's event names it
    has_lost_block: bool = False  # a status says so, and GitHub did not keep its link

    @property
    def last(self) -> PostedStatus | None:
        """The status with this pull request's last verdict against its present base."""
        return next((posted for posted in self._verdicts() if posted.status.stored.pull == self.pull.number), None)

    def verdict(self, first_own: int | None) -> EarlierVerdict | None:
        """`first_own` is the id of this run's first status."""
        if (last := self.last) is None:
            return None
        stored, result = last.status.stored, cast(Result, last.status.stored.kind)
        is_own_text = not stored.until and (last.status.state == STATES[result] or stored.advisory)
        description = last.status.description if is_own_text else ""
        return EarlierVerdict(result, description, stored.basis, first_own is not None and last.id > first_own)

    @property
    def has_verdict(self) -> bool:
        """Of any pull request against this base: opening the commit as another one shakes no block off."""
        return bool(self._verdicts())

    @property
    def last_verdicts(self) -> list[tuple[int, StatusState]]:
        """Each with its id: the last against this base, and the last against each other base if that came later."""
        here = self.last or next(iter(self._verdicts()), None)
        later = (p for p in self.posted if p.id > self.verdict_id and p.status.stored.kind in STATES)
        found = [*filter(None, [here]), *{p.status.stored.base: p for p in later if not self._is_here(p)}.values()]
        verdicts = ((posted.id, posted.status.stored) for posted in found)
        return [(n, each if each.pull == self.pull.number else replace(each, records=0)) for n, each in verdicts]

    @property
    def verdict_id(self) -> int:
        """Of the last verdict against this base. Later statuses have larger ones, on any commit."""
        return max((posted.id for posted in self._verdicts()), default=-1)

    @property
    def predecessors(self) -> list[str]:
        """The heads that this one has followed since its last verdict, as it does again after a force-push."""
        last = self.verdict_id
        return sorted(
            {self.before, *(posted.status.stored.before for posted in self.posted if posted.id > last)} - {""}
        )

    @property
    def seals(self) -> set[str]:
        return {posted.status.stored.seal for posted in self._of(self.pull.number)}

    @property
    def is_running(self) -> bool:
        last = self._last_news(self.pull.number)
        return bool(last and last.status.stored.kind == "pending" and datetime.now(UTC) - last.at < LONGEST_RUN)

    @property
    def records(self) -> int:
        """The most ledger records that any run has known."""
        return max((posted.status.stored.records for posted in self._of(self.pull.number)), default=0)

    @property
    def bypassed_until(self) -> str:
        """What the last status says, even if that time is past."""
        return next((posted.status.stored.until for posted in self._of(self.pull.number)), "")

    @property
    def is_advisory_green(self) -> bool:
        return next((posted.status.stored.advisory for posted in self._of(self.pull.number)), False)

    @property
    def appeals(self) -> list[tuple[int, AppealRef]]:
        """Each with the id of the status that tells of it."""
        return [(posted.id, appeal) for posted in self._of(self.pull.number) for appeal in posted.status.stored.appeals]

    def others_not_green(self) -> dict[int, State]:
        """Other pull requests that have had this commit as their head."""
        found: dict[int, State] = {}
        for number in sorted({stored.pull for stored in self._stored()} - {self.pull.number}):
            newest, last = self._of(number)[0].status.stored, self._last_news(number)
            state = _STATES[last.status.stored.kind] if last else "error"
            if state != "success" and not (newest.advisory or is_ahead(newest.until)):
                found[number] = state
        return found

    def _stored(self) -> list[StatusState]:
        return [posted.status.stored for posted in self.posted]

    def _of(self, number: int) -> list[PostedStatus]:
        """Newest first."""
        return [posted for posted in reversed(self.posted) if posted.status.stored.pull == number]

    def _last_news(self, number: int) -> PostedStatus | None:
        return next((posted for posted in self._of(number) if posted.status.stored.kind != "restated"), None)

    def _verdicts(self) -> list[PostedStatus]:
        return [
            posted for posted in reversed(self.posted) if posted.status.stored.kind in STATES and self._is_here(posted)
        ]

    def _is_here(self, posted: PostedStatus) -> bool:
        return posted.status.stored.base == short_hash(self.pull.base)
