"""Setting the required status, while other runs may be setting it too.

GitHub has no way to set a status only if it is unchanged. So every run reads the list again after it has posted,
and corrects itself if another run got in between. Whichever posts last has then seen all that came before.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

from reviewer.action.history import History
from reviewer.action.run import Run
from reviewer.action.waivers import Waivers
from reviewer.audit.chain import LedgerError
from reviewer.github.client import GitHubError
from reviewer.github.people import own_login
from reviewer.github.pull import PullRequest, get_pull
from reviewer.github.statuses import Status, list_statuses, post_status
from reviewer.report import wording

ROUNDS = 4


class Check:
    """The status of one pull request's head."""

    def __init__(self, run: Run, pull: PullRequest) -> None:
        self.pull = pull
        self.history = History(pull)  # without what this run has posted
        self.waivers = Waivers()
        self.denial: GitHubError | None = None  # the token may not set the status
        self._run = run
        self._posted: list[int] = []

    @cached_property
    def author(self) -> str:
        """Our own login. Posting a status tells us for free."""
        return own_login(self._run.client)

    def read_history(self) -> None:
        try:
            posted = list_statuses(self._run.client, self.pull.head, self.author)
        except GitHubError as error:
            if not error.denied:
                raise
            self.denial = self.denial or error
            return
        self.history = History(self.pull, [entry for entry in posted if entry.id not in self._posted])
        if self.history.records > self.waivers.records:
            self._run.ledger.refresh()
            self.read_waivers()

    def read_waivers(self) -> None:
        try:
            self.waivers = Waivers.read(self._run.ledger, self.pull)
        except LedgerError as error:
            self.waivers = Waivers()
            self._run.warn(f"No bypass or dismissal counts. {error}")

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

        `blindly` posts before reading, for bad news that must get out even if reading fails.
        """
        if not blindly or self.waivers.bypass:
            self.read_history()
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
        link = f"{self._run.url}#{status.mark.encode()}"
        try:
            identifier, self.author = post_status(
                self._run.client, self.pull.head, status.state, status.description, link
            )
        except GitHubError as error:
            if not error.denied:
                raise
            self.denial = error
        else:
            self._posted.append(identifier)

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
