"""The `consensus-review` commit status. Nobody can edit or delete one, so they are our most reliable memory."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import NamedTuple
from urllib.parse import quote

from reviewer.github.client import Client, GitHubError
from reviewer.github.memory.status_state import CONTEXT, StatusState
from reviewer.report.headline import STATUS_LENGTH
from reviewer.report.wording import clip
from reviewer.verdict.prior import OVERFLOW, STATES, BlockRef, State

PERMISSION = "statuses: write"


@dataclass(frozen=True, slots=True)
class Status:
    state: State
    description: str
    stored: StatusState


@dataclass(frozen=True, slots=True)
class PostedStatus:
    id: int  # later statuses have larger ones
    at: datetime
    status: Status


class Receipt(NamedTuple):
    """As far as GitHub says."""

    ids: list[int]  # several, if it cut a link short
    author: str | None  # the login that it knows us by
    stored: StatusState | None  # as much as it kept


def post_status(
    client: Client, commit: str, state: State, description: str, url: str, stored: StatusState | None = None
) -> Receipt:
    """GitHub does not say how long a link may be, so one that it refuses or cuts is followed by a shorter one."""
    plain = "".join(character for character in " ".join(description.split()) if character <= "\uffff")
    body = {"state": state, "context": CONTEXT, "description": clip(plain, STATUS_LENGTH)}
    links = [(f"{url}#{each.encode()}", each) for each in _ever_shorter(stored, commit)] if stored else []
    ids: list[int] = []
    for link, kept in (*links, (url, None), ("", None)):
        try:
            sent = body | ({"target_url": link} if link else {})
            created = client.request("POST", f"statuses/{commit}", sent, needs=PERMISSION, repeatable=True) or {}
        except GitHubError as error:
            if error.status != 422 or not link:
                raise
            continue
        ids += filter(None, [created.get("id")])
        if kept is None or created.get("target_url", link) == link:
            break
    return Receipt(ids, (created.get("creator") or {}).get("login"), kept)


def list_statuses(client: Client, commit: str, *authors: str) -> tuple[list[PostedStatus], bool]:
    """Ours, oldest first; and whether a block was posted after the last verdict without its state."""
    found, is_lost = [], False
    pages = client.pages(f"commits/{quote(commit, safe='')}/statuses", needs=PERMISSION)
    for position, data in enumerate(reversed([*pages])):
        if data.get("context") != CONTEXT or (data.get("creator") or {}).get("login") not in (None, *authors):
            continue
        if stored := StatusState.decode((data.get("target_url") or "").partition("#")[2]):
            status = Status(data.get("state", "error"), data.get("description") or "", stored)
            found.append(PostedStatus(data.get("id") or position, _time(data.get("created_at")), status))
            is_lost &= stored.kind not in STATES
        else:
            is_lost |= data.get("state") == "failure"
    return sorted(found, key=lambda posted: posted.id), is_lost


def _ever_shorter(stored: StatusState, commit: str) -> list[StatusState]:
    if stored.recap:  # no verdict needs it
        return [stored, *_ever_shorter(replace(stored, recap=""), commit)]
    standing = tuple(block.without_history() for block in stored.blocking if not block.fix)
    # A sealed comment stands in for `overflow`, and may know nothing of what other commits' reviews blocked.
    seal = stored.seal if all(commit.startswith(block.source) for block in standing) else ""
    brief = replace(stored, blocking=(BlockRef(OVERFLOW),) if standing else (), before="", seal=seal)
    return [*dict.fromkeys((stored, replace(stored, blocking=standing), brief, replace(brief, appeals=())))]


def _time(text: str | None) -> datetime:
    with suppress(ValueError):
        return datetime.fromisoformat(text or "").astimezone(UTC)
    return datetime.now(UTC)
