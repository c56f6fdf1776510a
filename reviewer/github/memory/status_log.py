"""Our statuses on a pull request's head and on the heads before it."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property

from reviewer.github.client import Client, GitHubError
from reviewer.github.memory.history import StatusHistory
from reviewer.github.memory.recap import Recap
from reviewer.github.memory.status_state import StatusState
from reviewer.github.people import own_login
from reviewer.github.pull import PullRequest, get_pull
from reviewer.github.statuses import PostedStatus, Status, list_statuses, post_status
from reviewer.verdict.prior import AppealRef, State

MAX_HEADS = 50


class StatusLog:
    def __init__(self, client: Client, pull: PullRequest, before: str, warn: Callable[[str], None]) -> None:
        self.head = StatusHistory(pull, before=before)  # without what this run has posted
        self.own: list[int] = []  # the ids of that
        self.kept: StatusState | None = None  # of the last that it posted
        self.rival: tuple[int, State] | None = None
        self.denial: GitHubError | None = None  # the token may not set the status
        self._client = client
        self._pull = pull
        self._warn = warn
        self._can_list = True
        self._has_posted_block = False
        self._recap = ""  # until the statuses have been read
        self._earlier: dict[str, StatusHistory] = {}

    @cached_property
    def author(self) -> str:
        """Our own login. Posting a status tells us for free."""
        return own_login(self._client)

    @property
    def is_available(self) -> bool:
        return self._can_list and not self.denial

    def read(self) -> None:
        posted, is_lost = self._list(self._pull.head)
        if self.is_available:
            self._recap = Recap.of(each for each in posted if each.status.stored.pull == self._pull.number).encode()
        # This run's own block may be the one without a link.
        is_lost = self.head.has_lost_block if self._has_posted_block else is_lost
        self.head = replace(
            self.head, posted=[each for each in posted if each.id not in self.own], has_lost_block=is_lost
        )
        others = ((get_pull(self._client, number), state) for number, state in self.head.others_not_green().items())
        self.rival = next(((p.number, state) for p, state in others if p.is_open and p.head == self._pull.head), None)

    def read_earlier_again(self) -> None:
        """The review of an earlier head may have ended while this one ran."""
        for commit in [commit for commit, history in self._earlier.items() if history.is_running]:
            self._read(commit)

    def post(self, status: Status, url: str) -> None:
        stored = replace(status.stored, recap=self._recap)
        try:
            receipt = post_status(self._client, self._pull.head, status.state, status.description, url, stored)
        except GitHubError as error:
            if not error.denied:
                raise
            self.denial = error
            return
        self.author, self.kept = receipt.author or self.author, receipt.stored
        self.own += receipt.ids
        self._has_posted_block |= status.state == "failure"
        if receipt.stored != status.stored and status.stored.kind != "pending":
            self._warn(
                "GitHub did not keep the whole link of the status, so keep the summary comment: blocks depend on it."
            )

    def vouches_for(self, commit: str, seal: str) -> bool:
        """Whether a status of ours on `commit` names this seal. The run that posted it may have ended just now."""
        return seal in self._history(commit).seals or seal in self._read(commit).seals

    def back_from(self, commit: str) -> Iterator[StatusHistory]:
        """As far as the latest verdicts. A head whose run was cancelled, or failed, still names the head before it."""
        queue, seen = [(commit, -1)], {commit}
        for each, newest in queue:
            history = self._history(each)
            if 0 <= history.verdict_id <= newest:
                continue  # a later verdict has taken over from this one
            yield history
            for name in history.predecessors:
                if name not in seen and len(seen) < MAX_HEADS:
                    seen.add(name)
                    queue.append((name, max(newest, history.verdict_id)))

    def appeals(self) -> dict[str, AppealRef]:
        """On all heads that were read. A later status may only repeat an older word, so an outcome outranks `open`."""
        told = [each for history in (self.head, *self._earlier.values()) for each in history.appeals]
        return {
            appeal.id: appeal
            for _, appeal in sorted(told, key=lambda each: (each[1].state in ("won", "lost"), each[0]))
        }

    def _history(self, commit: str) -> StatusHistory:
        return self.head if commit == self._pull.head else self._earlier.get(commit) or self._read(commit)

    def _read(self, commit: str) -> StatusHistory:
        posted, is_lost = self._list(commit)
        self._earlier[commit] = StatusHistory(replace(self._pull, head=commit), posted, has_lost_block=is_lost)
        return self._earlier[commit]

    def _list(self, commit: str) -> tuple[list[PostedStatus], bool]:
        try:
            return list_statuses(self._client, commit, self.author)
        except GitHubError as error:
            if error.denied:
                self.denial = self.denial or error
            elif error.status not in (404, 422):
                raise
            elif commit == self._pull.head:  # any other may just be gone
                self._can_list = False
                self._warn(f"Earlier statuses could not be read. {error}")
            return [], False
