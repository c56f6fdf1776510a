"""The `consensus-review` commit status.

Nobody can edit or delete a status, so a commit's list of them is our most reliable memory. Each carries a Mark in
the fragment of its link, where no text from a model or a pull request ever goes.
"""

import hashlib
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, cast, get_args
from urllib.parse import parse_qsl, urlencode

from reviewer.github.client import Client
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
    blocking: tuple[str, ...] = ()  # ids of findings
    score: float | None = None
    basis: str = ""  # `short_hash` of merge base and config
    records: int = 0  # how many of the pull request's ledger records the run knew
    until: str = ""  # the end of the bypass in force

    def encode(self) -> str:
        score = "" if self.score is None else self.score
        fields = {CONTEXT: MARK_VERSION, "pull": self.pull, "base": self.base, "kind": self.kind, "score": score}
        fields |= {"blocking": " ".join(self.blocking), "basis": self.basis, "records": self.records}
        return urlencode({name: value for name, value in (fields | {"until": self.until}).items() if value != ""})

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
                blocking=tuple(fields.get("blocking", "").split()),
                score=float(fields["score"]) if "score" in fields else None,
                basis=fields.get("basis", ""),
                records=int(fields.get("records", 0)),
                until=fields.get("until", ""),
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


def post_status(client: Client, commit: str, state: State, description: str, link: str) -> tuple[int, str]:
    """The new status's id, and the login that GitHub knows us by."""
    plain = "".join(character for character in " ".join(description.split()) if character <= "\uffff")
    body = {"state": state, "context": CONTEXT, "description": clip(plain, STATUS_LENGTH), "target_url": link}
    created = client.request("POST", f"statuses/{commit}", body, needs=PERMISSION, repeatable=True)
    return created["id"], created["creator"]["login"]


def list_statuses(client: Client, commit: str, author: str) -> list[Posted]:
    """Those that `author` posted with a mark, oldest first."""
    found = []
    for data in client.pages(f"commits/{commit}/statuses", needs=PERMISSION):
        ours = data["context"] == CONTEXT and (data.get("creator") or {}).get("login") == author
        if ours and (mark := Mark.decode((data.get("target_url") or "").partition("#")[2])):
            status = Status(data["state"], data["description"] or "", mark)
            found.append(Posted(data["id"], datetime.fromisoformat(data["created_at"]), status))
    return sorted(found, key=lambda posted: posted.id)
