"""The histories of several repositories' pull requests."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import islice

from reviewer.agent.progress import Progress
from reviewer.github.client import Client, GitHubError
from reviewer.github.ledger import BranchStore
from reviewer.github.statuses import list_statuses
from reviewer.github.survey.history import Need, PullHistory
from reviewer.github.survey.listing import ListedPull, Listing
from reviewer.ledger.chain import LedgerError, decode
from reviewer.ledger.records import Record
from reviewer.wording import count

# Lists of statuses that may add nothing are read only within this many requests, for each 500 pull requests.
REQUEST_ALLOWANCE = 90


@dataclass(frozen=True, slots=True)
class RepositoryHistory:
    name: str
    pulls: tuple[PullHistory, ...]  # oldest first
    ledger_problem: str | None


def survey(
    clients: Sequence[Client], posters: Collection[str], since: datetime | None, progress: Progress
) -> list[RepositoryHistory]:
    """Only what one of `posters` wrote is believed. `since` is about when a pull request was opened."""
    repositories, requests = [], 0
    progress.begin("Reading repositories", len(clients))
    for client in clients:
        listing = Listing(client, posters)
        listed: list[ListedPull] = []
        for page in listing.pages(since):
            listed += page
            progress.note(f"{client.repository}: {count(len(listed), 'pull request')} so far")
        records, problem = _read_ledger(client)
        pulls = tuple(PullHistory.of(pull, records.get(pull.number, ()), posters) for pull in reversed(listed))
        repositories.append(RepositoryHistory(client.repository, pulls, problem))
        requests += listing.requests + 1
        progress.advance(f"{client.repository}, {count(len(pulls), 'pull request')}")

    everything = [(client, pull) for client, each in zip(clients, repositories, strict=True) for pull in each.pulls]
    allowance = REQUEST_ALLOWANCE * max(len(everything), 500) // 500
    _read_lists(everything, posters, allowance - requests, progress)
    return repositories


def _read_ledger(client: Client) -> tuple[dict[int | None, list[Record]], str | None]:
    store = BranchStore(client)
    by_pull: dict[int | None, list[Record]] = {}
    try:
        for record in decode(store.read(), store.name).records:
            by_pull.setdefault(record.pr, []).append(record)
    except LedgerError as error:
        return {}, str(error)
    return by_pull, None


def _read_lists(
    pulls: Sequence[tuple[Client, PullHistory]], posters: Collection[str], spare: int, progress: Progress
) -> None:
    """For commits whose last status has no recap of the others, as with release 0.1.0."""
    newest_first = sorted(pulls, key=lambda each: each[1].listed.opened_at, reverse=True)
    unread = [(client, pull, commit) for client, pull in newest_first for commit in pull.unread]
    due = [(client, pull, commit) for client, pull, commit in unread if pull.unread[commit] is Need.CERTAIN]
    others = ((client, pull, commit) for client, pull, commit in unread if pull.unread[commit] is Need.POSSIBLE)
    due += islice(others, max(spare - len(due), 0))
    progress.begin("Reading earlier statuses", len(due))
    for client, pull, commit in due:
        try:
            pull.take_list(commit, list_statuses(client, commit, *posters)[0])
        except GitHubError as error:
            if error.status not in (404, 422):  # the commit is gone, and so stays unread
                raise
        progress.advance(f"{client.repository}#{pull.listed.number}")
