"""One pull request's history, from what is known to be ours."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum, auto
from functools import cached_property

from reviewer.github.memory.comment_state import CommentState, unpack
from reviewer.github.memory.recap import Recap
from reviewer.github.memory.status_state import StatusState, short_hash
from reviewer.github.statuses import PostedStatus
from reviewer.github.survey.listing import ListedPull
from reviewer.ledger.records import Record


class Need(Enum):
    """For a commit's whole list of statuses."""

    CERTAIN = auto()  # its last status hides a verdict
    POSSIBLE = auto()  # it hides the `pending`, and perhaps an earlier run


@dataclass(frozen=True, slots=True)
class CommitHistory:
    recap: Recap  # with the last status
    last: StatusState
    at: datetime  # of the last status


@dataclass
class PullHistory:
    listed: ListedPull
    records: tuple[Record, ...]  # its own in the ledger
    commits: dict[str, CommitHistory] = field(default_factory=dict)
    unread: dict[str, Need] = field(default_factory=dict)
    strangers: set[str] = field(default_factory=set)  # who else has posted a status under our name

    @classmethod
    def of(cls, listed: ListedPull, records: Sequence[Record], posters: Collection[str]) -> "PullHistory":
        pull = cls(listed, tuple(records))
        overridden = {record.commit for record in records if record.commit}
        heads = {listed.head, *overridden}
        pull.unread = dict.fromkeys(sorted(heads - listed.commits.keys()), Need.CERTAIN)
        for commit, last in listed.commits.items():
            if last is None:
                continue
            if last.poster and last.poster not in posters:
                pull.strangers.add(last.poster)
                pull.unread[commit] = Need.POSSIBLE
            elif last.posted and last.posted.status.stored.pull == listed.number:
                pull._take_last(commit, last.posted, was_overridden=commit in overridden)
            elif commit in heads or not last.posted:  # any other was the head of another pull request
                pull.unread[commit] = Need.CERTAIN
        return pull

    def _take_last(self, commit: str, last: PostedStatus, *, was_overridden: bool) -> None:
        stored = last.status.stored
        before = Recap.decode(stored.recap)
        self.commits[commit] = CommitHistory((before or Recap()).after(last), stored, last.at)
        if before is None:
            is_certain = was_overridden or stored.kind == "restated" or (commit == self.listed.head and not stored.seal)
            self.unread[commit] = Need.CERTAIN if is_certain else Need.POSSIBLE

    def take_list(self, commit: str, statuses: Sequence[PostedStatus]) -> None:
        del self.unread[commit]
        if own := [posted for posted in statuses if posted.status.stored.pull == self.listed.number]:
            self.commits[commit] = CommitHistory(Recap.of(own), own[-1].status.stored, own[-1].at)

    def in_order(self) -> Iterator[CommitHistory]:
        """The head comes last, even if the review of an earlier commit ended after its own."""
        for commit in sorted(self.commits, key=lambda commit: (commit == self.listed.head, self.commits[commit].at)):
            yield self.commits[commit]

    @cached_property
    def state(self) -> CommentState | None:
        """What the summary comment holds, if a status of ours vouches for it."""
        summary, seals = self.listed.summary, {commit.recap.seal for commit in self.commits.values()}
        return unpack(summary.packed) if summary and short_hash(summary.packed) in seals else None
