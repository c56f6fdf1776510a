"""From the event that started the workflow to what is to be done."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from reviewer.action.inputs import Inputs
from reviewer.errors import InputError
from reviewer.github.pull import PullRequest


@dataclass(frozen=True, slots=True, kw_only=True)
class Event:
    name: str
    payload: Mapping[str, Any]
    actor: str  # of this attempt: whoever pressed the re-run button, if anyone did
    run_id: str
    is_rerun: bool

    @classmethod
    def from_environ(cls, environ: Mapping[str, str]) -> "Event":
        try:
            name, payload = environ["GITHUB_EVENT_NAME"], json.loads(Path(environ["GITHUB_EVENT_PATH"]).read_bytes())
        except (KeyError, OSError, ValueError):
            raise InputError("There is no GitHub Actions event here. Outside a workflow, use `reviewer run`.") from None
        commenter = (payload.get("comment") or {}).get("user") or {}
        first_actor = commenter.get("login") or environ.get("GITHUB_ACTOR", "")
        actor = environ.get("GITHUB_TRIGGERING_ACTOR") or first_actor
        is_rerun = environ.get("GITHUB_RUN_ATTEMPT", "1") != "1"
        return cls(name=name, payload=payload, actor=actor, run_id=environ.get("GITHUB_RUN_ID", ""), is_rerun=is_rerun)

    @property
    def is_in_thread(self) -> bool:
        return self.name == "pull_request_review_comment"

    @property
    def is_comment(self) -> bool:
        return self.name == "issue_comment" or self.is_in_thread

    @property
    def commented_on(self) -> int:
        return int(self.payload["pull_request" if self.is_in_thread else "issue"]["number"])


@dataclass(frozen=True, slots=True)
class Review:
    number: int
    as_pushed: PullRequest | None = None  # as the event has it; None when a person asked for the review
    fix: bool = False  # the person asked for a fix too


@dataclass(frozen=True, slots=True)
class Override:
    number: int
    verb: Literal["bypass", "revoke", "dismiss"]
    reason: str = ""
    commented_at: str | None = None  # None for a dispatch
    dismissals: tuple[tuple[str, str], ...] = ()  # ids, each with its reason


@dataclass(frozen=True, slots=True)
class AskCommand:
    number: int
    finding: str  # an id, which may be no finding's
    text: str  # the question: untrusted, and never empty


@dataclass(frozen=True, slots=True)
class AppealCommand:
    number: int
    finding: str  # an id, which may be no finding's
    text: str  # the argument: untrusted, and never empty


@dataclass(frozen=True, slots=True)
class Misspelt:
    advice: str


@dataclass(frozen=True, slots=True)
class Edited:
    """Only the title or the description has changed."""

    pull: PullRequest


@dataclass(frozen=True, slots=True)
class Queued:
    commit: str
    ref: str


@dataclass(frozen=True, slots=True)
class Expire:
    pass


@dataclass(frozen=True, slots=True)
class Ignore:
    why: str


Task = Review | Override | AskCommand | AppealCommand | Misspelt | Edited | Queued | Expire | Ignore


def task_for(event: Event, inputs: Inputs) -> Task:
    """For every event but a comment."""
    payload = event.payload
    if event.name in ("pull_request", "pull_request_target"):
        return _for_pull_request(payload)
    if event.name == "merge_group":
        return Queued(payload["merge_group"]["head_sha"], payload["merge_group"]["head_ref"])
    if event.name == "schedule":
        return Expire()
    number = inputs.pull_number()
    if number is None:
        raise InputError(f"A {event.name} event names no pull request to review. Set the input pr_number.")
    if event.name == "workflow_dispatch" and inputs.is_given("bypass_reason"):
        return Override(number, "bypass", inputs.text("bypass_reason"))
    return Review(number)


def _for_pull_request(payload: Mapping[str, Any]) -> Task:
    pull = PullRequest.from_json({"number": payload.get("number"), **payload["pull_request"]})
    if payload.get("action") == "closed":
        return Ignore("The pull request is closed.")
    if payload.get("action") == "edited" and "base" not in (payload.get("changes") or {}):
        return Edited(pull)
    return Review(pull.number, pull)
