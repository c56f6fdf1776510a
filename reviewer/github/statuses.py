"""The `consensus-review` commit status. Nobody can edit or delete one, so they are our most reliable memory."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from urllib.parse import quote

from reviewer.github.client import Client, GitHubError
from reviewer.github.memory.status_state import CONTEXT, StatusState
from reviewer.report.headline import STATUS_LENGTH
from reviewer.report.wording import clip
from reviewer.verdict.prior import OVERFLOW, BlockRef, State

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


def post_status(
    client: Client, commit: str, state: State, description: str, url: str, stored: StatusState | None = None
) -> tuple[int | None, str | None]:
    """The new status's id, and the login that GitHub knows us by, as far as it says."""
    plain = "".join(character for character in " ".join(description.split()) if character <= "\uffff")
    body = {"state": state, "context": CONTEXT, "description": clip(plain, STATUS_LENGTH)}

    def post(**link: str) -> tuple[int | None, str | None]:
        created = client.request("POST", f"statuses/{commit}", body | link, needs=PERMISSION, repeatable=True) or {}
        return created.get("id"), (created.get("creator") or {}).get("login")

    for link in _ever_shorter_links(url, stored, commit):
        try:
            return post(target_url=link)
        except GitHubError as error:
            if error.status != 422:
                raise
    return post()


def list_statuses(client: Client, commit: str, author: str) -> list[PostedStatus]:
    """Those with a stored state that nobody but `author` is named for, oldest first."""
    found = []
    for position, data in enumerate(
        reversed([*client.pages(f"commits/{quote(commit, safe='')}/statuses", needs=PERMISSION)])
    ):
        ours = data.get("context") == CONTEXT and (data.get("creator") or {}).get("login", author) == author
        if ours and (stored := StatusState.decode((data.get("target_url") or "").partition("#")[2])):
            status = Status(data.get("state", "error"), data.get("description") or "", stored)
            found.append(PostedStatus(data.get("id") or position, _time(data.get("created_at")), status))
    return sorted(found, key=lambda posted: posted.id)


def _ever_shorter_links(url: str, stored: StatusState | None, commit: str) -> list[str]:
    """GitHub does not say how long a link may be."""
    if stored is None:
        return [url]
    # A sealed state stands in for `overflow`, and may know nothing of what other commits' reviews blocked.
    seal = stored.seal if all(commit.startswith(block.source) for block in stored.blocking) else ""
    brief = replace(stored, blocking=(BlockRef(OVERFLOW),) if stored.blocking else (), before="", seal=seal)
    return [*dict.fromkeys(f"{url}#{each.encode()}" for each in (stored, brief)), url]


def _time(text: str | None) -> datetime:
    with suppress(ValueError):
        return datetime.fromisoformat(text or "").astimezone(UTC)
    return datetime.now(UTC)
