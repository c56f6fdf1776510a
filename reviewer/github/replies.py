"""What was said in the threads that we opened. Anyone can type a marker, so only our own comments are read."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from reviewer.github.client import Client
from reviewer.github.comments import PERMISSION

FINDING_MARKER = re.compile(r"<!-- consensus-review:finding (\S+) -->")
# Escaping leaves no `<!--` in text from a model or a pull request.
_STATE_MARKER = re.compile(r"<!-- consensus-review:(ended|open) (\S+) -->")


@dataclass(frozen=True, slots=True)
class OwnComments:
    """Ours in one finding's thread."""

    id: int  # of the first, which replies are addressed to
    finding: str
    path: str
    bodies: tuple[str, ...]  # oldest first

    @property
    def says_ended(self) -> bool:
        states = [state for body in self.bodies for state, name in _STATE_MARKER.findall(body) if name == self.finding]
        return states[-1:] == ["ended"]


def state_marker(finding: str, state: Literal["ended", "open"]) -> str:
    return f"<!-- consensus-review:{state} {finding} -->"


def list_own_comments(client: Client, number: int, author: str) -> list[OwnComments]:
    """For each thread that we opened, oldest first."""
    ours = [each for each in client.pages(f"pulls/{number}/comments", needs=PERMISSION) if is_by(each, author)]
    bodies: dict[int, list[str]] = {}
    for comment in ours:
        bodies.setdefault(comment.get("in_reply_to_id") or comment["id"], []).append(comment.get("body") or "")
    return [
        OwnComments(comment["id"], finding, comment.get("path") or "", tuple(bodies[comment["id"]]))
        for comment in ours
        if (finding := finding_of(comment, author))
    ]


def first_comment(client: Client, comment: Mapping[str, Any]) -> Mapping[str, Any]:
    """Of the thread that `comment` is in."""
    while parent := comment.get("in_reply_to_id"):
        comment = client.get(f"pulls/comments/{parent}", needs=PERMISSION)
    return comment


def finding_of(comment: Mapping[str, Any], author: str) -> str | None:
    """The id of the finding, if `author` opened its thread with this comment."""
    marker = FINDING_MARKER.match(comment.get("body") or "")
    return marker[1] if marker and is_by(comment, author) and not comment.get("in_reply_to_id") else None


def is_by(comment: Mapping[str, Any], author: str) -> bool:
    return bool((comment.get("user") or {}).get("login") == author)


def reply_in_thread(client: Client, number: int, first: int, body: str) -> None:
    client.request("POST", f"pulls/{number}/comments/{first}/replies", {"body": body}, needs=PERMISSION)
