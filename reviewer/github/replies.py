"""What we have said in threads and in answers. Anyone can type a marker, so only our own comments are read."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from reviewer.github.client import Client
from reviewer.github.comments import PERMISSION

FINDING_MARKER = re.compile(r"<!-- consensus-review:finding (\S+) -->")
# Escaping leaves no `<!--` in text from a model or a pull request.
_STATE_MARKER = re.compile(r"<!-- consensus-review:(ended|open) (\S+) -->")
_ANSWER_MARKER = re.compile(r"<!-- consensus-review:answer ([0-9]{1,9}) -->")


@dataclass(frozen=True, slots=True)
class OwnComments:
    """Ours in one finding's thread."""

    id: int  # of the first, which replies are addressed to
    finding: str
    path: str | None
    line: int | None
    bodies: tuple[str, ...]  # oldest first

    @property
    def says_ended(self) -> bool:
        states = [state for body in self.bodies for state, name in _STATE_MARKER.findall(body) if name == self.finding]
        return states[-1:] == ["ended"]


def state_marker(finding: str, state: Literal["ended", "open"]) -> str:
    return f"<!-- consensus-review:{state} {finding} -->"


def answer_marker(number: int) -> str:
    return f"<!-- consensus-review:answer {number} -->"


def count_answers(client: Client, number: int, author: str) -> int:
    """Each answer carries its number, so deleting earlier ones does not lower the count."""
    ours = (each for kind in ("issues", "pulls") for each in _own(client, f"{kind}/{number}/comments", author))
    numbers = [int(digits) for each in ours for digits in _ANSWER_MARKER.findall(each.get("body") or "")]
    return max([len(numbers), *numbers])  # questions asked at one moment share a number


def list_own_comments(client: Client, number: int, author: str) -> list[OwnComments]:
    """For each thread that we opened, oldest first."""
    ours = _own(client, f"pulls/{number}/comments", author)
    bodies: dict[int, list[str]] = {}
    for comment in ours:
        bodies.setdefault(comment.get("in_reply_to_id") or comment["id"], []).append(comment.get("body") or "")
    return [
        OwnComments(comment["id"], finding, comment.get("path"), comment.get("line"), tuple(bodies[comment["id"]]))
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
    return marker[1] if marker and _is_by(comment, author) and not comment.get("in_reply_to_id") else None


def reply_in_thread(client: Client, number: int, first: int, body: str) -> None:
    client.request("POST", f"pulls/{number}/comments/{first}/replies", {"body": body}, needs=PERMISSION)


def _own(client: Client, path: str, author: str) -> list[Mapping[str, Any]]:
    return [comment for comment in client.pages(path, needs=PERMISSION) if _is_by(comment, author)]


def _is_by(comment: Mapping[str, Any], author: str) -> bool:
    return bool((comment.get("user") or {}).get("login") == author)
