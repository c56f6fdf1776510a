"""The `consensus-review` commit status.

Nobody can edit or delete a status, so a commit's list of them is our most reliable memory. Each carries a Mark in
the fragment of its link, where no text from a model or a pull request ever goes.
"""

import hashlib
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Literal, cast, get_args
from urllib.parse import parse_qsl, quote, urlencode

from reviewer.github.client import Client, GitHubError
from reviewer.github.holds import OVERFLOW, Hold
from reviewer.report.headline import STATUS_LENGTH
from reviewer.report.wording import clip

CONTEXT = "consensus-review"
MARK_VERSION = 1
PERMISSION = "statuses: write"

State = Literal["pending", "success", "failure", "error"]
# `tolerated` is an outage under `on_incomplete: warn`; `failed`, a run without a verdict; `restated`, no news.
Kind = Literal["pass", "blocked", "incomplete", "tolerated", "pending", "failed", "restated"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Mark:
    """What one run concluded about one pull request, whatever a bypass made of the status."""

    pull: int
    base: str  # `short_hash` of the base branch's name
    kind: Kind
    blocking: tuple[Hold, ...] = ()
    score: float | None = None
    basis: str = ""  # `short_hash` of merge base and config
    records: int = 0  # how many of the pull request's ledger records the run knew
    until: str = ""  # the end of the bypass in force
    seal: str = ""  # `short_hash` of the state that the run put in the summary comment
    before: str = ""  # without a verdict: the head before this one, whose blocks nobody has taken over yet

    def encode(self) -> str:
        score = "" if self.score is None else self.score
        fields = {CONTEXT: MARK_VERSION, "pull": self.pull, "base": self.base, "kind": self.kind, "score": score}
        fields |= {"blocking": " ".join(hold.encode() for hold in self.blocking), "basis": self.basis}
        fields |= {"records": self.records, "until": self.until, "seal": self.seal, "before": self.before}
        return urlencode({name: value for name, value in fields.items() if value != ""}, safe="*")

    @classmethod
    def decode(cls, fragment: str) -> "Mark | None":
        fields = dict(parse_qsl(fragment))
        if CONTEXT not in fields or fields.get("kind") not in get_args(Kind):
            return None
        try:
            return cls(
                pull=int(fields["pull"]),
                base=fields["base"],
                kind=cast(Kind, fields["kind"]),
                blocking=tuple(map(Hold.decode, fields.get("blocking", "").split())),
                score=float(fields["score"]) if "score" in fields else None,
                basis=fields.get("basis", ""),
                records=int(fields.get("records", 0)),
                until=fields.get("until", ""),
                seal=fields.get("seal", ""),
                before=fields.get("before", ""),
            )
        except (KeyError, ValueError):
            return None


@dataclass(frozen=True, slots=True)
class Status:
    state: State
    description: str
    mark: Mark


@dataclass(frozen=True, slots=True)
class Posted:
    id: int  # later statuses have larger ones
    at: datetime
    status: Status


def short_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def post_status(
    client: Client, commit: str, state: State, description: str, url: str, mark: Mark | None = None
) -> tuple[int | None, str | None]:
    """The new status's id, and the login that GitHub knows us by, as far as it says."""
    plain = "".join(character for character in " ".join(description.split()) if character <= "\uffff")
    body = {"state": state, "context": CONTEXT, "description": clip(plain, STATUS_LENGTH)}

    def post(**link: str) -> tuple[int | None, str | None]:
        created = client.request("POST", f"statuses/{commit}", body | link, needs=PERMISSION, repeatable=True) or {}
        return created.get("id"), (created.get("creator") or {}).get("login")

    for link in _ever_shorter_links(url, mark, commit):
        try:
            return post(target_url=link)
        except GitHubError as error:
            if error.status != 422:
                raise
    return post()


def list_statuses(client: Client, commit: str, author: str) -> list[Posted]:
    """Those with a mark that nobody but `author` is named for, oldest first."""
    found = []
    for position, data in enumerate(
        reversed([*client.pages(f"commits/{quote(commit, safe='')}/statuses", needs=PERMISSION)])
    ):
        ours = data.get("context") == CONTEXT and (data.get("creator") or {}).get("login", author) == author
        if ours and (mark := Mark.decode((data.get("target_url") or "").partition("#")[2])):
            status = Status(data.get("state", "error"), data.get("description") or "", mark)
            found.append(Posted(data.get("id") or position, _time(data.get("created_at")), status))
    return sorted(found, key=lambda posted: posted.id)


def _ever_shorter_links(url: str, mark: Mark | None, commit: str) -> list[str]:
    """GitHub does not say how long a link may be."""
    if mark is None:
        return [url]
    # A sealed state stands in for `overflow`, and may know nothing of what other commits' reviews blocked.
    seal = mark.seal if all(commit.startswith(hold.source) for hold in mark.blocking) else ""
    brief = replace(mark, blocking=(Hold(OVERFLOW),) if mark.blocking else (), before="", seal=seal)
    return [*dict.fromkeys(f"{url}#{each.encode()}" for each in (mark, brief)), url]


def _time(text: str | None) -> datetime:
    with suppress(ValueError):
        return datetime.fromisoformat(text or "").astimezone(UTC)
    return datetime.now(UTC)
