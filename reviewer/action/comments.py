"""What a run does on a pull request beside the status and the summary. None of it can change the verdict."""

from collections.abc import Iterator
from contextlib import contextmanager

from reviewer.action.failures import explain
from reviewer.action.run import Run
from reviewer.config.github import GitHub
from reviewer.github.client import GitHubError
from reviewer.github.comments import post_comment
from reviewer.github.people import request_reviews
from reviewer.github.pull import PullRequest
from reviewer.github.replies import first_comment, reply_in_thread
from reviewer.report.escape import markdown_text
from reviewer.report.model import Report


@contextmanager
def optional(run: Run, consequence: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # noqa: BLE001 - not even our own bug may replace a verdict
        run.warn(f"{consequence} {explain(error, run.runner)[0]}")


def reply(run: Run, number: int, text: str, *markdown: str) -> None:
    """`text` is one line of anyone's words. Each of `markdown` follows as a paragraph, and is escaped by the caller."""
    with optional(run, "The reply was not posted."):
        post_reply(run, number, markdown_text(run.runner.redact(text)), *markdown)


def post_reply(run: Run, number: int, *markdown: str) -> None:
    """In the thread where the command was given, or else in the conversation."""
    body = signed(run, *markdown)
    if run.event.is_in_thread:
        try:
            reply_in_thread(run.client, number, first_comment(run.client, run.event.payload["comment"])["id"], body)
            return
        except GitHubError as error:
            if error.status not in (404, 422):  # the thread was deleted, or takes no reply
                raise
    post_comment(run.client, number, body)


def signed(run: Run, *markdown: str) -> str:
    return run.runner.redact("**Consensus Review:** " + "\n\n".join(markdown))


def escalate(run: Run, pull: PullRequest, report: Report, settings: GitHub) -> None:
    if report.gate.escalate and settings.escalate_to:
        with optional(run, "Nobody was asked for a review."):
            for problem in request_reviews(run.client, pull, settings.escalate_to):
                run.warn(problem)
