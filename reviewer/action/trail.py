"""The blocks that our statuses remember, on this head and on those before it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from reviewer.action.check import Check
from reviewer.action.history import History
from reviewer.github.holds import Hold

MAX_HEADS = 50


@dataclass(frozen=True, slots=True)
class Earlier:
    """What one earlier review blocked."""

    holds: tuple[Hold, ...]
    records: int  # how many of this pull request's ledger records it knew
    is_of_this_commit: bool  # and base
    seal: str = ""


class Trail:
    def __init__(self, check: Check) -> None:
        self._check = check
        self._histories: dict[str, History] = {}

    def vouches_for(self, commit: str, seal: str) -> bool:
        """Whether a status of ours on `commit` names this state. The run that posted it may have ended just now."""
        return seal in self._history(commit).seals or seal in self._read(commit).seals

    def refresh(self) -> None:
        """The review of an earlier head may have ended while this one ran."""
        for commit, history in list(self._histories.items()):
            if history.is_running:
                self._read(commit)

    def earlier(self, last_summarised: str | None) -> list[Earlier]:
        """The nearest verdicts. Each has taken over what still stood of those before it."""
        pull = self._check.pull
        histories = list(self._back_from(pull.head))
        if last_summarised and not any(history.binding for history in histories):
            histories += self._back_from(last_summarised)
        return [
            Earlier(mark.blocking, mark.records, history.pull == pull and history.binding is not None, mark.seal)
            for history in histories
            for mark in history.last_words
        ]

    def _back_from(self, commit: str) -> Iterator[History]:
        """A head whose run was cancelled, or failed, still names the head before it."""
        commits = [commit]
        for each in commits:
            yield (history := self._history(each))
            if history.binding is None:
                commits += [name for name in history.predecessors if name not in commits][: MAX_HEADS - len(commits)]

    def _history(self, commit: str) -> History:
        if commit == self._check.pull.head:
            return self._check.history
        return self._histories.get(commit) or self._read(commit)

    def _read(self, commit: str) -> History:
        self._histories[commit] = History(replace(self._check.pull, head=commit), self._check.statuses_of(commit))
        return self._histories[commit]
