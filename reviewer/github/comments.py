"""Our comments in a pull request's conversation: the one summary, and replies to commands."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from reviewer.github.client import Client

MAX_BYTES = 60_000
PERMISSION = "pull-requests: write"
# Only ever at the very start of a comment, where no text from a model or a pull request can stand.
_MARKER = re.compile(r"<!-- consensus-review:summary ([^\s>]*)")


@dataclass(frozen=True, slots=True)
class Summary:
    id: int
    packed: str  # the state, which anyone with write access may have edited


def packed_state(body: str) -> str | None:
    """None unless the comment begins as a summary does."""
    return marker[1] if (marker := _MARKER.match(body)) else None


def find_summary(client: Client, number: int, author: str) -> Summary | None:
    for comment in client.pages(f"issues/{number}/comments", needs=PERMISSION):
        packed = packed_state(comment.get("body") or "")
        if packed is not None and ("user" not in comment or (comment["user"] or {}).get("login") == author):
            return Summary(comment["id"], packed)
    return None


def save_summary(
    client: Client, number: int, existing: Summary | None, packed: str, render: Callable[[int], str]
) -> None:
    """`render` is given the bytes that the state leaves for the text."""
    marker = f"<!-- consensus-review:summary {packed} -->\n"
    body = marker + render(MAX_BYTES - len(marker))
    if existing:
        client.request("PATCH", f"issues/comments/{existing.id}", {"body": body}, needs=PERMISSION)
    else:
        post_comment(client, number, body)


def post_comment(client: Client, number: int, body: str) -> None:
    client.request("POST", f"issues/{number}/comments", {"body": body}, needs=PERMISSION)
