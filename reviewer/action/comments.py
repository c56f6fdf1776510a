"""What a run does on a pull request beside the status and the summary. None of it can change the verdict."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from reviewer.action.failures import explain
from reviewer.action.run import Run
from reviewer.change.model import FileChange
from reviewer.config.github import GitHub
from reviewer.github.client import GitHubError
from reviewer.github.comments import post_comment
from reviewer.github.people import request_reviews
from reviewer.github.pull import PullRequest
from reviewer.github.replies import first_comment, reply_in_thread
from reviewer.github.threads import Thread, list_threads, open_threads, resolve_threads, worth_a_comment
from reviewer.report.escape import markdown_text
from reviewer.report.model import Report
from reviewer.wording import some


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


def comment_inline(run: Run, pull: PullRequest, report: Report, files: Sequence[FileChange], settings: GitHub) -> None:
    with optional(run, "No inline comments were posted."):
        wanted = worth_a_comment(report, files, settings.comments.max_inline) if settings.comments.inline else []
        if not wanted and not _settled(report):
            return
        try:
            threads = list_threads(run.client, pull.number)
            # A block that has come back must be seen again. One that never left stays as people have resolved it.
            back = {finding.id for finding in report.findings if finding.blocking and finding.recurrence == "new"}
            posted = {thread.finding for thread in threads if not (thread.resolved and thread.finding in back)}
        except (GitHubError, LookupError, TypeError):
            threads, posted = [], {finding.id for finding in report.findings if finding.recurrence != "new"}
        if refused := open_threads(run.client, pull, [entry for entry in wanted if entry[0].id not in posted]):
            run.warn(f"GitHub refused an inline comment on {some(list(refused))}; the summary has it.")
        resolve_settled(run, threads, report)


def resolve_settled(run: Run, threads: Sequence[Thread], report: Report) -> None:
    try:
        resolve_threads(run.client, threads, _settled(report))
    except GitHubError as error:  # only logged: few teams will give a review `contents: write` for this
        run.runner.note(f"Threads of findings that no longer stand were left open. {error}")


def escalate(run: Run, pull: PullRequest, report: Report, settings: GitHub) -> None:
    if report.gate.escalate and settings.escalate_to:
        with optional(run, "Nobody was asked for a review."):
            for problem in request_reviews(run.client, pull, settings.escalate_to):
                run.warn(problem)


def _settled(report: Report) -> set[str]:
    dismissed = (f for f in report.findings if f.status == "dismissed")
    refuted = (f for f in report.findings if f.status == "refuted" and f.recurrence != "new")
    return {finding.id for finding in (*report.gone, *dismissed, *refuted)}
