"""Inline comments: one thread for each finding, opened once and resolved when the finding is gone."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from reviewer.chairman.findings import Finding
from reviewer.change.model import FileChange, Tree
from reviewer.github.anchors import Anchor, find_anchor
from reviewer.github.client import Client, GitHubError
from reviewer.github.comments import PERMISSION
from reviewer.github.pull import PullRequest
from reviewer.github.replies import FINDING_MARKER
from reviewer.report.escape import code_block
from reviewer.report.inline import inline_findings
from reviewer.report.markdown import render_finding
from reviewer.report.model import Report

DISMISS_COMMAND = "/review dismiss {id} REASON"
ASK_COMMAND = "/review ask {id} QUESTION"
IN_A_FORK = " This is a fork, so give commands as comments on the pull request, and not in this thread."
# GitHub has one status, and no code, for all that can be wrong with a review.
_ABOUT_AN_ANCHOR = re.compile(r"(?<![a-z])(line|path|position|side|hunk|diff)(?![a-z])", re.IGNORECASE)
_THREADS = """
query Threads($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      reviewThreads(first: 100, after: $after) {
        nodes { id isResolved comments(first: 1) { nodes { body viewerDidAuthor } } }
        pageInfo { hasNextPage endCursor }
      }
    }
  }
}
"""


@dataclass(frozen=True, slots=True)
class Thread:
    id: str
    finding: str
    resolved: bool


def worth_a_comment(
    report: Report, files: Sequence[FileChange], limit: int, head: Tree | None = None
) -> list[tuple[Finding, Anchor]]:
    """The worst `limit` that can be anchored. Those already posted count, so a rerun does not post the next lot."""
    by_path = {file.path: file for file in files}
    chosen: list[tuple[Finding, Anchor]] = []
    for finding in inline_findings(report):
        file = by_path.get(finding.path or "")
        if file and len(chosen) < limit and (anchor := find_anchor(finding, file, head)):
            chosen.append((finding, anchor))
    return chosen


def list_threads(client: Client, number: int) -> list[Thread]:
    """Those that we opened."""
    owner, name = client.repository.split("/")
    threads, after = [], None
    while True:
        data = client.graphql(_THREADS, needs=PERMISSION, owner=owner, name=name, number=number, after=after)
        page = data["repository"]["pullRequest"]["reviewThreads"]
        for node in page["nodes"]:
            for comment in node["comments"]["nodes"]:
                if comment["viewerDidAuthor"] and (marker := FINDING_MARKER.match(comment["body"])):
                    threads.append(Thread(node["id"], marker[1], node["isResolved"]))
        if not page["pageInfo"]["hasNextPage"]:
            return threads
        after = page["pageInfo"]["endCursor"]


def open_threads(client: Client, pull: PullRequest, findings: Sequence[tuple[Finding, Anchor]]) -> dict[str, str]:
    """Posts one review. Returns the ids of the findings whose anchors GitHub refused, each with its reason."""
    if not findings:
        return {}
    body = {
        "commit_id": pull.head,
        "event": "COMMENT",
        "body": f"Consensus Review of {pull.head[:7]}.",
        "comments": [_comment(finding, anchor, pull) for finding, anchor in findings],
    }
    try:
        client.request("POST", f"pulls/{pull.number}/reviews", body, needs=PERMISSION)
    except GitHubError as error:
        if error.status != 422 or not _ABOUT_AN_ANCHOR.search(error.reason):
            raise
        if len(findings) == 1:
            return {findings[0][0].id: error.reason}
        # GitHub's diff can differ from ours, and it does not say which anchor it refused.
        half = len(findings) // 2
        return open_threads(client, pull, findings[:half]) | open_threads(client, pull, findings[half:])
    return {}


def resolve_threads(client: Client, threads: Sequence[Thread], findings: Collection[str]) -> None:
    due = [thread.id for thread in threads if thread.finding in findings and not thread.resolved]
    if ids := {f"t{index}": name for index, name in enumerate(due)}:
        parameters = ", ".join(f"${alias}: ID!" for alias in ids)
        fields = " ".join(f"{a}: resolveReviewThread(input: {{threadId: ${a}}}) {{ clientMutationId }}" for a in ids)
        client.graphql(f"mutation Resolve({parameters}) {{ {fields} }}", needs="contents: write", **ids)


def _comment(finding: Finding, anchor: Anchor, pull: PullRequest) -> dict[str, Any]:
    parts = [
        f"<!-- consensus-review:finding {finding.id} -->",
        render_finding(finding, dismiss_command=DISMISS_COMMAND, with_suggestion=anchor.suggestion is None),
        f"<sub>To ask about it: `{ASK_COMMAND.format(id=finding.id)}`.{IN_A_FORK if pull.is_fork else ''}</sub>",
    ]
    if anchor.suggestion:
        parts.append(code_block(anchor.suggestion, "suggestion"))
    return {**anchor.as_json(), "body": "\n\n".join(parts)}
