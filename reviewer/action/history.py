"""What our earlier statuses on a commit say about one pull request."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from reviewer.github.pull import PullRequest
from reviewer.github.statuses import Kind, Mark, Posted, State, Status, short_hash

STATES: dict[Kind, State] = {
    "pass": "success",
    "tolerated": "success",
    "blocked": "failure",
    "incomplete": "error",
    "failed": "error",
    "pending": "pending",
}
_VERDICTS: dict[Kind, str] = {
    "pass": "Pass",
    "tolerated": "Incomplete, not reviewed: the models were unavailable",
    "blocked": "Blocked: the findings are in the review",
    "incomplete": "Incomplete: comment /review to try again",
}
LONGEST_RUN = timedelta(hours=1)


def is_ahead(time: str) -> bool:
    return bool(time) and datetime.fromisoformat(time) > datetime.now(UTC)


@dataclass(frozen=True)
class History:
    pull: PullRequest
    posted: Sequence[Posted] = ()  # oldest first
    before: str = ""  # the head before this one, if this run's event names it

    def mark(self, kind: Kind) -> Mark:
        before = self.before if kind in ("pending", "failed") else ""
        return Mark(pull=self.pull.number, base=short_hash(self.pull.base), kind=kind, before=before)

    def status(self, kind: Kind, description: str) -> Status:
        return Status(STATES[kind], description, self.mark(kind))

    @property
    def verdict(self) -> Posted | None:
        """This pull request's last, against its present base."""
        return next((p for p in self._verdicts() if p.status.mark.pull == self.pull.number), None)

    @property
    def binding(self) -> Mark | None:
        """The verdict whose blocks still hold. Opening the commit as another pull request does not shake it off."""
        if own := self.verdict:
            return own.status.mark
        return next((replace(posted.status.mark, records=0) for posted in self._verdicts()), None)

    @property
    def last_words(self) -> list[Mark]:
        """The binding verdict, or else the last one against each other base."""
        if binding := self.binding:
            return [binding]
        marks = {mark.base: mark for mark in self._marks() if mark.kind in _VERDICTS}.values()
        return [mark if mark.pull == self.pull.number else replace(mark, records=0) for mark in marks]

    @property
    def predecessors(self) -> list[str]:
        return sorted({self.before, *(mark.before for mark in self._marks())} - {""})

    @property
    def seals(self) -> set[str]:
        return {mark.seal for mark in self._marks() if mark.pull == self.pull.number}

    @property
    def is_running(self) -> bool:
        last = self._last_news(self.pull.number)
        return bool(last and last.status.mark.kind == "pending" and datetime.now(UTC) - last.at < LONGEST_RUN)

    @property
    def records(self) -> int:
        """The most ledger records that any run has known."""
        return max((posted.status.mark.records for posted in self._of(self.pull.number)), default=0)

    @property
    def bypassed_until(self) -> str:
        """What the last status says, even if that time is past."""
        return next((posted.status.mark.until for posted in self._of(self.pull.number)), "")

    def restated(self, *, even_if_running: bool = False) -> Status:
        """The status as it would be without a bypass."""
        if self.is_running and not even_if_running:
            return Status("pending", "Waiting for the review", self.mark("restated"))
        if self.verdict is None:
            return Status(
                "error", "Incomplete, not reviewed: comment /review to start the review", self.mark("restated")
            )
        said = self.verdict.status
        state = STATES[said.mark.kind]
        is_its_own_text = said.state == state and not said.mark.until
        return Status(state, said.description if is_its_own_text else _VERDICTS[said.mark.kind], self.mark("restated"))

    def reaffirmed(self) -> Status:
        """The last verdict with its own mark, so that it is the last word after a later `pending`."""
        status = self.restated(even_if_running=True)
        return replace(status, mark=self.verdict.status.mark) if self.verdict else status

    def others_in_the_way(self) -> dict[int, State]:
        """Other pull requests that have had this commit as their head, and were not green."""
        found: dict[int, State] = {}
        for number in sorted({posted.status.mark.pull for posted in self.posted} - {self.pull.number}):
            until, last = self._of(number)[0].status.mark.until, self._last_news(number)
            state = STATES[last.status.mark.kind] if last else "error"
            if state != "success" and not is_ahead(until):
                found[number] = state
        return found

    def _marks(self) -> list[Mark]:
        return [posted.status.mark for posted in self.posted]

    def _of(self, number: int) -> list[Posted]:
        """Newest first."""
        return [posted for posted in reversed(self.posted) if posted.status.mark.pull == number]

    def _last_news(self, number: int) -> Posted | None:
        return next((posted for posted in self._of(number) if posted.status.mark.kind != "restated"), None)

    def _verdicts(self) -> list[Posted]:
        base = short_hash(self.pull.base)
        return [p for p in reversed(self.posted) if p.status.mark.kind in _VERDICTS and p.status.mark.base == base]
