"""A pull request, and its change as a Snapshot."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any
from urllib.parse import quote

from reviewer.change.model import Snapshot
from reviewer.change.sources import from_commits
from reviewer.errors import InputError
from reviewer.github.client import Client, GitHubError
from reviewer.github.fetch import open_remote

_REFERENCE = re.compile(r"([\w-]+/[\w.-]+)#([0-9]+)", re.ASCII)
_COMMIT = re.compile("[0-9a-f]{40,64}")
MAX_STACK = 100
MAX_LISTED_COMMITS = 250  # GitHub lists no more
GITHUBS_SIGNER = "web-flow"  # the committer of what is made on GitHub or through its API


@dataclass(frozen=True, slots=True, kw_only=True)
class PullRequest:
    """Without its title and description, which no reviewer may see."""

    number: int
    head: str  # a commit
    head_branch: str
    base: str  # a branch
    stack_base: str  # the branch that its stack is for, if GitHub says so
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
            stack_base=((data.get("stack") or {}).get("base") or {}).get("ref", ""),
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


def final_target(client: Client, pull: PullRequest) -> str:
    """The branch that sets the policy. In a stack, the author controls the branches between.

    GitHub does not always say that there is a stack, so the open pull requests below are followed too, as far as a
    branch that is protected or the default one.
    """
    branches = [pull.stack_base or pull.base]
    for branch in branches:
        if branch == pull.default_branch or pull.stack_base:
            return branch
        head = f"{client.repository.partition('/')[0]}:{branch}"
        below = map(PullRequest.from_json, client.pages("pulls", state="open", head=head, needs="pull-requests: read"))
        bases = sorted(
            {p.stack_base or p.base for p in below if p.head_branch == branch and not p.is_fork} - {*branches}
        )
        if branch != pull.base or bases:
            if _is_protected(client, branch):
                return branch
            branches += bases[: MAX_STACK - len(branches)]
    return branches[-1]


def is_by_its_author_alone(client: Client, pull: PullRequest) -> bool:
    """Whether GitHub verifies every commit as the author's. A signature vouches for the committer, and no one else."""
    commits = list(client.pages(f"pulls/{pull.number}/commits", needs="pull-requests: read"))

    def is_theirs(commit: Mapping[str, Any]) -> bool:
        author, committer = ((commit.get(role) or {}).get("login") for role in ("author", "committer"))
        is_verified = ((commit.get("commit") or {}).get("verification") or {}).get("verified") is True
        return is_verified and author == pull.author and committer in (pull.author, GITHUBS_SIGNER)

    is_whole = len(commits) < MAX_LISTED_COMMITS and any(commit.get("sha") == pull.head for commit in commits)
    return is_whole and all(map(is_theirs, commits))


@dataclass(frozen=True, slots=True)
class PullCode:
    snapshot: Snapshot  # the change since the merge base, with the final target's tip as the trusted tree
    target: str
    since: Callable[[str], Snapshot | None]  # from an earlier head to this one


@contextmanager
def open_code(client: Client, pull: PullRequest) -> Iterator[PullCode]:
    with open_remote(client) as remote:
        target, tip = final_target(client, pull), remote.tip(pull.base)
        trusted = tip if target == pull.base else remote.tip(target)
        merge_base = _merge_base(client, tip, pull.head)
        remote.fetch(trusted, merge_base, pull.head)
        label = f"{client.repository}#{pull.number} against {pull.base}"
        compare = partial(from_commits, remote.git, head=pull.head, trusted=trusted, label=label)

        def since(commit: str) -> Snapshot | None:
            if not _COMMIT.fullmatch(commit):
                return None
            remote.fetch(commit)
            return compare(merge_base=commit)

        yield PullCode(compare(merge_base=merge_base), target, since)


def _is_protected(client: Client, branch: str) -> bool:
    try:
        return bool(client.get(f"branches/{quote(branch)}", needs="contents: read").get("protected"))
    except GitHubError as error:
        if error.status != 404:
            raise
        return False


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
    with open_code(client, get_pull(client, int(match[2]))) as code:
        yield code.snapshot
