"""The ledger's branch with all that has happened to it, for an audit."""

from typing import NamedTuple

from reviewer.github.client import Client, GitHubError
from reviewer.github.fetch import open_remote
from reviewer.github.ledger import REF, BranchStore
from reviewer.ledger.chain import FILE_NAME
from reviewer.ledger.history import rewrites

_ERASURES = {"force_push": "force-pushed", "branch_deletion": "deleted"}


class Inspection(NamedTuple):
    content: bytes | None
    problems: tuple[str, ...]
    warnings: tuple[str, ...] = ()


def inspect_branch(client: Client) -> Inspection:
    """History comes by one fetch, where the API would take a request for each commit."""
    content, problems = None, []
    if BranchStore(client).tip() is None:
        _require_repository(client)
    else:
        with open_remote(client) as remote:
            remote.fetch_history(REF)
            problems = list(rewrites(remote.git, REF))
            if remote.git.text("ls-tree", REF, FILE_NAME).startswith("100"):
                content = remote.git.run("cat-file", "blob", f"{REF}:{FILE_NAME}")
            else:
                problems.append(f"The branch lacks the file {FILE_NAME}.")
    try:
        problems += _erasures(client)
    except GitHubError as error:
        if error.status != 404:
            raise
        warning = "This server has no activity log, so a force-push would not show."
        return Inspection(content, tuple(problems), (warning,))
    return Inspection(content, tuple(problems))


def _erasures(client: Client) -> list[str]:
    """These leave no trace in git, but GitHub logs them."""
    return [
        f"The branch was {verb} by {(event.get('actor') or {}).get('login', 'someone')} at {event['timestamp']}."
        for kind, verb in _ERASURES.items()
        for event in client.pages("activity", ref=REF, activity_type=kind, needs="contents: read")
    ]


def _require_repository(client: Client) -> None:
    """A repository that we cannot see must not pass for one with a clean record."""
    try:
        client.get("")
    except GitHubError as error:
        if error.status != 404:
            raise
        advice = "that the token may read it" if client.token else "set GITHUB_TOKEN for a private repository"
        raise GitHubError(f"{client.repository} was not found. Check the name, and {advice}.", 404) from None
