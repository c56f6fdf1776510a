"""A repository's pull requests from GraphQL, each with its commits' last statuses and its summary comment."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from reviewer.github.client import Client, GitHubError
from reviewer.github.comments import packed_state
from reviewer.github.memory.status_state import CONTEXT, StatusState
from reviewer.github.statuses import PostedStatus, Status

# GitHub ends a query after ten seconds, so one that fails is tried again with the next size.
PAGE_SIZES = (25, 5, 1)
PERMISSIONS = "contents, pull requests and commit statuses"

_ACTOR = "{ __typename login }"
_COMMIT = f'{{ oid status {{ context(name: "{CONTEXT}") {{ state targetUrl createdAt creator {_ACTOR} }} }} }}'
# For each list on a pull request: its arguments, and what is read of an item.
_LISTS = {
    "commits": ("first: 100", f"commit {_COMMIT}"),
    "comments": ("first: 50", f"body createdAt author {_ACTOR}"),
    "timelineItems": (
        "first: 50, itemTypes: [HEAD_REF_FORCE_PUSHED_EVENT]",
        f"... on HeadRefForcePushedEvent {{ beforeCommit {_COMMIT} }}",
    ),
}
_PAGE = "pageInfo { hasNextPage endCursor }"


@dataclass(frozen=True, slots=True)
class LastStatus:
    poster: str | None  # None: GitHub names nobody
    posted: PostedStatus | None  # None: its link holds no state


@dataclass(frozen=True, slots=True)
class PostedSummary:
    packed: str
    created_at: datetime


@dataclass(frozen=True, slots=True, kw_only=True)
class ListedPull:
    number: int
    author: str
    state: Literal["open", "merged", "closed"]
    opened_at: datetime
    head: str
    commits: Mapping[str, LastStatus | None]  # oldest first, after those that a force-push took away
    summary: PostedSummary | None
    was_force_pushed: bool


class Listing:
    def __init__(self, client: Client, posters: Collection[str] = ()) -> None:
        self.requests = 0
        self._client = client
        self._posters = posters
        self._sizes = list(PAGE_SIZES)

    def pages(self, since: datetime | None) -> Iterator[list[ListedPull]]:
        """Newest first."""
        after = None
        while True:
            page = self._pull_requests(after)
            nodes = list(filter(None, page["nodes"]))
            wanted = [node for node in nodes if since is None or datetime.fromisoformat(node["createdAt"]) >= since]
            yield [self._pull(node) for node in wanted]
            if len(wanted) < len(nodes) or not page["pageInfo"]["hasNextPage"]:
                return
            after = page["pageInfo"]["endCursor"]

    def open_heads(self) -> dict[str, LastStatus | None]:
        """The last status on the last commit of each open pull request."""
        fields = f"commits(last: 1) {{ nodes {{ commit {_COMMIT} }} }}"
        selection = f"pullRequests(first: 100, after: $after, states: [OPEN]) {{ nodes {{ {fields} }} {_PAGE} }}"
        pages = [self._ask(selection, None)["pullRequests"]]
        while pages[-1]["pageInfo"]["hasNextPage"]:
            pages.append(self._ask(selection, pages[-1]["pageInfo"]["endCursor"])["pullRequests"])
        items = (item for page in pages for pull in page["nodes"] if pull for item in pull["commits"]["nodes"] if item)
        return {item["commit"]["oid"]: _last_status(item["commit"]) for item in items}

    def _pull_requests(self, after: str | None) -> Any:
        fields = f"number state createdAt headRefOid author {_ACTOR} {' '.join(_list(name) for name in _LISTS)}"
        while True:
            arguments = f"first: {self._sizes[0]}, after: $after, orderBy: {{field: CREATED_AT, direction: DESC}}"
            try:
                return self._ask(f"pullRequests({arguments}) {{ nodes {{ {fields} }} {_PAGE} }}", after)["pullRequests"]
            except GitHubError as error:
                if len(self._sizes) == 1 or error.rate_limited or error.status not in (None, 422, 502, 504):
                    raise
                del self._sizes[0]

    def _pull(self, node: Any) -> ListedPull:
        replaced = [event["beforeCommit"] for event in self._items(node, "timelineItems")]
        commits = [*filter(None, replaced), *(item["commit"] for item in self._items(node, "commits"))]
        summaries = (
            PostedSummary(packed, datetime.fromisoformat(comment["createdAt"]))
            for comment in self._items(node, "comments")
            if _login(comment["author"]) in self._posters and (packed := packed_state(comment["body"])) is not None
        )
        return ListedPull(
            number=node["number"],
            author=_login(node["author"]) or "",
            state=node["state"].lower(),
            opened_at=datetime.fromisoformat(node["createdAt"]),
            head=node["headRefOid"],
            commits={commit["oid"]: _last_status(commit) for commit in commits},
            summary=next(summaries, None),
            was_force_pushed=bool(replaced),
        )

    def _items(self, pull: Any, name: str) -> Iterator[Any]:
        """A further page is asked for only when it is reached."""
        page = pull[name]
        yield from filter(None, page["nodes"])
        while page["pageInfo"]["hasNextPage"]:
            more = f"pullRequest(number: {pull['number']:d}) {{ {_list(name, ', after: $after')} }}"
            page = self._ask(more, page["pageInfo"]["endCursor"])["pullRequest"][name]
            yield from filter(None, page["nodes"])

    def _ask(self, selection: str, after: str | None) -> Any:
        owner, name = self._client.repository.split("/")
        variables = "$owner: String!, $name: String!, $after: String"
        query = f"query Survey({variables}) {{ repository(owner: $owner, name: $name) {{ {selection} }} }}"
        self.requests += 1
        try:
            return self._client.graphql(query, owner=owner, name=name, after=after)["repository"]
        except GitHubError as error:
            message = f"The pull requests of {self._client.repository} could not be read. {error}{_advice(error)}"
            raise GitHubError(message, error.status, rate_limited=error.rate_limited) from None


def _list(name: str, more_arguments: str = "") -> str:
    arguments, fields = _LISTS[name]
    return f"{name}({arguments}{more_arguments}) {{ nodes {{ {fields} }} {_PAGE} }}"


def _advice(error: GitHubError) -> str:
    if error.is_unavailable:
        return f" Check the name, that the token may read its {PERMISSIONS}, and that the server offers GraphQL."
    if error.status == 422:
        return " The server refused our GraphQL query. If it is GitHub Enterprise Server, it may be too old."
    return ""


def _login(actor: Any) -> str | None:
    """As REST spells it. GraphQL leaves out a bot's suffix, and a person may have the same name as a bot."""
    if not actor:
        return None
    login = str(actor["login"])
    return login.removesuffix("[bot]") + "[bot]" if actor["__typename"] == "Bot" else login


def _last_status(commit: Any) -> LastStatus | None:
    if not (last := (commit["status"] or {}).get("context")):
        return None
    stored = StatusState.decode((last["targetUrl"] or "").partition("#")[2])
    at = datetime.fromisoformat(last["createdAt"])
    posted = PostedStatus(0, at, Status(last["state"].lower(), "", stored)) if stored else None
    return LastStatus(_login(last["creator"]), posted)
