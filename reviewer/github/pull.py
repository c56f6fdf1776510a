"""A pull request, and its change as a Snapshot."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from reviewer.change.model import Snapshot
from reviewer.change.sources import from_commits
from reviewer.errors import InputError
from reviewer.github.client import Client, GitHubError
from reviewer.github.fetch import open_remote

_REFERENCE = re.compile(r"([\w-]+/[\w.-]+)#([0-9]+)", re.ASCII)


@dataclass(frozen=True, slots=True, kw_only=True)
class PullRequest:
    """Without its title and description, which no reviewer may see."""

    number: int
    head: str  # a commit
    head_branch: str
    base: str  # a branch
    default_branch: str
    author: str
    is_open: bool
    is_draft: bool
    is_fork: bool
    pushed_at: str  # to any branch of the head's repository

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "PullRequest":
        head, base = data.get("head") or {}, data.get("base") or {}
        source, target = head.get("repo") or {}, base.get("repo") or {}  # a fork can be deleted
        return cls(
            number=data["number"],
            head=head.get("sha", ""),
            head_branch=head.get("ref", ""),
            base=base.get("ref", ""),
            default_branch=target.get("default_branch") or base.get("ref", ""),
            author=(data.get("user") or {}).get("login", ""),
            is_open=data.get("state") != "closed",
            is_draft=bool(data.get("draft")),
            is_fork=source.get("full_name") != target.get("full_name"),
            pushed_at=source.get("pushed_at") or "",
        )


def get_pull(client: Client, number: int) -> PullRequest:
    try:
        return PullRequest.from_json({"number": number, **client.get(f"pulls/{number}", needs="contents: read")})
    except GitHubError as error:
        if error.status != 404:
            raise
        advice = "that the token may read it" if client.token else "set GITHUB_TOKEN for a private repository"
        raise GitHubError(f"{client.repository}#{number} was not found. Check the number, and {advice}.", 404) from None


def open_pulls(client: Client) -> list[PullRequest]:
    return [PullRequest.from_json(data) for data in client.pages("pulls", state="open", needs="pull-requests: read")]


def last_push(client: Client, pull: PullRequest) -> str:
    """When the head last moved, in ISO 8601, or empty if GitHub cannot say. For a fork, any of its branches counts."""
    if pull.is_fork:
        return pull.pushed_at
    try:
        activity = client.get("activity", ref=f"refs/heads/{pull.head_branch}", per_page=1)
    except GitHubError:
        return ""
    return activity[0].get("timestamp", "") if activity else ""


@contextmanager
def open_snapshot(client: Client, pull: PullRequest) -> Iterator[Snapshot]:
    """The change since the merge base, with the base branch's tip as the trusted tree."""
    with open_remote(client) as remote:
        tip = remote.tip(pull.base)
        merge_base = _merge_base(client, tip, pull.head)
        remote.fetch(tip, merge_base, pull.head)
        label = f"{client.repository}#{pull.number} against {pull.base}"
        yield from_commits(remote.git, merge_base=merge_base, head=pull.head, trusted=tip, label=label)


def _merge_base(client: Client, tip: str, head: str) -> str:
    """The API is quicker, but it builds the diff too, and gives up on a huge one."""
    try:
        comparison = client.get(f"compare/{tip}...{head}", per_page=1, needs="contents: read") or {}
        if commit := (comparison.get("merge_base_commit") or {}).get("sha"):
            return str(commit)
    except GitHubError as error:
        is_down = error.status in (502, 503) and "diff" not in str(error)  # so a review could not be posted either
        if is_down or error.rate_limited or error.denied:
            raise
    with open_remote(client) as remote:
        return remote.merge_base(tip, head)


@contextmanager
def open_pull_request(reference: str, environ: Mapping[str, str]) -> Iterator[Snapshot]:
    """`reference` is `OWNER/REPO#N`. Only reads."""
    match = _REFERENCE.fullmatch(reference.strip())
    if not match:
        raise InputError(f"{reference!r} does not name a pull request. Write it as OWNER/REPO#NUMBER.")
    client = Client.from_environ(match[1], environ)
    client.wait_at_most(10)  # a person at a terminal would rather be told of a rate limit
    with open_snapshot(client, get_pull(client, int(match[2]))) as snapshot:
        yield snapshot
