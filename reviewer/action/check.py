"""Setting the required status, while other runs may be setting it too.

GitHub has no way to set a status only if it is unchanged. So every run reads the list again after it has posted,
and corrects itself if another run got in between. Whichever posts last has then seen all that came before.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from reviewer.action.history import History, is_ahead
from reviewer.action.run import Run
from reviewer.action.waivers import Waivers
from reviewer.github.client import GitHubError
from reviewer.github.people import own_login
from reviewer.github.pull import PullRequest, get_pull
from reviewer.github.statuses import Posted, Status, list_statuses, post_status
from reviewer.ledger.chain import LedgerError
from reviewer.report import wording

ROUNDS = 4


class Check:
    """The status of one pull request's head."""

    def __init__(self, run: Run, pull: PullRequest, before: str = "") -> None:
        self.pull = pull
        self.history = History(pull, before=before)  # without what this run has posted
        self.waivers = Waivers()
        self.denial: GitHubError | None = None  # the token may not set the status
        self._run = run
        self._can_list = True
        self._has_read_ledger = False
        self._posted: list[int] = []

    @cached_property
    def author(self) -> str:
        """Our own login. Posting a status tells us for free."""
        return own_login(self._run.client)

    @property
    def has_statuses(self) -> bool:
        return self._can_list and not self.denial

    def statuses_of(self, commit: str) -> list[Posted]:
        try:
            return list_statuses(self._run.client, commit, self.author)
        except GitHubError as error:
            if error.denied:
                self.denial = self.denial or error
            elif error.status not in (404, 422):
                raise
            elif commit == self.pull.head:  # any other may just be gone
                self._can_list = False
                self._run.warn(f"Earlier statuses could not be read. {error}")
            return []

    def read_history(self) -> None:
        posted = [entry for entry in self.statuses_of(self.pull.head) if entry.id not in self._posted]
        self.history = replace(self.history, posted=posted)
        if self.history.records > self.waivers.records:
            self._run.ledger.refresh()
            self.read_waivers()

    def read_waivers(self) -> None:
        try:
            self.waivers = Waivers.read(self._run.ledger, self.pull)
        except LedgerError as error:
            self.waivers = Waivers()
            self._run.warn(f"No bypass or dismissal counts. {error}")
        self._has_read_ledger = True

    def may_be_bypassed(self) -> bool:
        """The ledger is out of reach, and the last status shows a bypass that has not run out."""
        if not self._has_read_ledger:
            with suppress(GitHubError):
                self.read_history()
        return not self._has_read_ledger and is_ahead(self.history.bypassed_until)

    def require_permission(self) -> None:
        if self.denial:
            raise self.denial

    @property
    def overtaken(self) -> bool:
        """Another run has reached a verdict since this one began."""
        verdict = self.history.verdict
        return bool(verdict and self._posted and verdict.id > self._posted[0])

    def begin(self, description: str) -> None:
        """Sets `pending` before anything can go wrong, unless a bypass is in force."""
        self.read_waivers()
        self.publish(lambda: self.history.status("pending", description), blindly=True)

    def publish(self, decide: Callable[[], Status], *, blindly: bool = False) -> Status:
        """`decide` gives this pull request's own status from `history` and `waivers`, and may be called again.

        `blindly` posts before reading. Bad news gets out even if reading fails.
        """
        if not blindly or self.waivers.bypass:
            try:
                self.read_history()
            except GitHubError:
                if self.with_bypass(decide()).state == "success":
                    raise
        posted = None
        for _ in range(ROUNDS):
            status = self._no_greener_than_others(self.with_bypass(decide()))
            if status == posted or self.denial:
                break
            self._post(status)
            posted = status
            self.read_history()
        return status

    def with_bypass(self, status: Status) -> Status:
        bypass = self.waivers.bypass
        mark = replace(status.mark, records=self.waivers.records, until=(bypass and bypass.until) or "")
        return (
            Status("success", f"{wording.bypass(bypass)}: {bypass.reason}", mark)
            if bypass
            else replace(status, mark=mark)
        )

    def _post(self, status: Status) -> None:
        try:
            identifier, author = post_status(
                self._run.client, self.pull.head, status.state, status.description, self._run.url, status.mark
            )
        except GitHubError as error:
            if not error.denied:
                raise
            self.denial = error
        else:
            self.author = author or self.author
            self._posted += [identifier] if identifier else []

    def _no_greener_than_others(self, status: Status) -> Status:
        """A status belongs to the commit, so a green one would let every pull request with this head merge."""
        if status.state == "success":
            for number, state in self.history.others_in_the_way().items():
                other = get_pull(self._run.client, number)
                if other.is_open and other.head == self.pull.head:
                    text = (
                        f"#{number} has the same commit and has not passed. Settle it, or close it and comment /review"
                    )
                    return Status(state, text, status.mark)
        return status
