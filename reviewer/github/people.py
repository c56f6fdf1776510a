"""Who we are, what access a person has, and asking people for a review."""

from collections.abc import Iterator, Sequence
from urllib.parse import quote

from reviewer.github.client import Client, GitHubError
from reviewer.github.pull import PullRequest

ACTIONS_BOT = "github-actions[bot]"
_ROLES = ("write", "maintain", "admin")


def own_login(client: Client) -> str:
    """For a run that has posted no status yet. Where GraphQL cannot say, the token is taken for the workflow's own."""
    try:
        return str(client.graphql("query Viewer { viewer { login } }")["viewer"]["login"])
    except (GitHubError, LookupError, TypeError):
        return ACTIONS_BOT


def roles_of(client: Client, login: str) -> Sequence[str]:
    """Those of write, maintain and admin that the person's access reaches."""
    try:
        access = client.get(f"collaborators/{quote(login, safe='')}/permission")
    except GitHubError as error:
        if error.status == 404:
            return ()
        raise
    # `permission` shows maintain as write, and `role_name` may be the name of a custom role.
    role = "maintain" if access.get("role_name") == "maintain" else access.get("permission")
    return _ROLES[: _ROLES.index(role) + 1] if role in _ROLES else ()


def request_reviews(client: Client, pull: PullRequest, names: Sequence[str]) -> Iterator[str]:
    """Asks each login or `org/team` that this pull request has never asked. Yields what went wrong."""
    asked = {pull.author.lower()}
    for event in client.pages(f"issues/{pull.number}/events", needs="pull-requests: write"):
        if event.get("event") == "review_requested":
            team, person = event.get("requested_team"), event.get("requested_reviewer") or {}
            asked.add((f"/{team['slug']}" if team else person.get("login", "")).lower())
    # One by one, since a single unknown name fails a whole request.
    for name in names:
        _, slash, short = name.rpartition("/")
        if f"{slash}{short}".lower() not in asked:
            path, body = (
                f"pulls/{pull.number}/requested_reviewers",
                {"team_reviewers" if slash else "reviewers": [short]},
            )
            try:
                client.request("POST", path, body, needs="pull-requests: write", repeatable=True)
            except GitHubError as error:
                yield f"{name} could not be asked for a review. {error}"
