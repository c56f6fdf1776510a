"""Our comments in a pull request's conversation: the one summary, and replies to commands."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from reviewer.github.client import Client, GitHubError
from reviewer.github.state import State, pack, unpack

MAX_BYTES = 60_000
PERMISSION = "pull-requests: write"
# Only ever at the very start of a comment, where no text from a model or a pull request can stand.
_MARKER = re.compile(r"<!-- consensus-review:summary ([^\s>]*)")
_EDITOR = """
query Editor($id: ID!) {
  node(id: $id) { ... on IssueComment { author { __typename login } editor { __typename login } } }
}
"""


@dataclass(frozen=True, slots=True)
class Summary:
    id: int
    state: State | None  # None when someone else has edited the comment, or the state is unreadable


def find_summary(client: Client, number: int, author: str) -> Summary | None:
    for comment in client.pages(f"issues/{number}/comments", needs=PERMISSION):
        marker = _MARKER.match(comment.get("body") or "")
        if marker and (comment.get("user") or {}).get("login") == author:
            return Summary(comment["id"], unpack(marker[1]) if _is_untouched(client, comment) else None)
    return None


def save_summary(
    client: Client, number: int, existing: Summary | None, state: State, render: Callable[[int], str]
) -> None:
    """`render` is given the bytes that the state leaves for the text."""
    marker = f"<!-- consensus-review:summary {pack(state)} -->\n"
    body = marker + render(MAX_BYTES - len(marker))
    if existing:
        client.request("PATCH", f"issues/comments/{existing.id}", {"body": body}, needs=PERMISSION)
    else:
        post_comment(client, number, body)


def post_comment(client: Client, number: int, body: str) -> None:
    client.request("POST", f"issues/{number}/comments", {"body": body}, needs=PERMISSION)


def _is_untouched(client: Client, comment: Any) -> bool:
    """Anyone with write access can edit our comment, and only GraphQL tells who did."""
    try:
        node = client.graphql(_EDITOR, id=comment["node_id"])["node"]
    except GitHubError as error:
        if error.is_outage:
            raise
        return bool(comment["created_at"] == comment["updated_at"])
    return node is not None and node["editor"] in (None, node["author"])
