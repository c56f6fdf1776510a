"""A finding's thread: opened once, told when the finding ends or returns, and resolved where the token may."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from reviewer.action.check import Check
from reviewer.action.comments import optional, reply, signed
from reviewer.action.run import Run
from reviewer.chairman.findings import Finding
from reviewer.change.model import Snapshot
from reviewer.config.github import Comments
from reviewer.github.client import GitHubError
from reviewer.github.replies import OwnComments, list_own_comments, reply_in_thread, state_marker
from reviewer.github.threads import list_threads, open_threads, resolve_threads, worth_a_comment
from reviewer.report.finding_markdown import fixed, line, sentence
from reviewer.report.model import Report
from reviewer.wording import some

_UNREADABLE = (GitHubError, LookupError, TypeError)


def update_threads(run: Run, check: Check, report: Report, snapshot: Snapshot, settings: Comments) -> set[str]:
    """After a review. Returns the ids of the findings that are known to have an inline comment."""
    known: dict[str, OwnComments] = {}
    opened: set[str] = set()
    with optional(run, "No inline comments were posted."):
        limit = settings.max_inline if settings.inline else 0
        wanted = worth_a_comment(report, snapshot.change.files, limit, snapshot.head)
        try:
            known = _threads(run, check)
            posted = known.keys() - _hidden_blocks(run, check, report, known)
        except _UNREADABLE:
            posted = {finding.id for finding in report.findings if finding.recurrence != "new"}
        due = [(finding, anchor) for finding, anchor in wanted if finding.id not in posted]
        refused = open_threads(run.client, check.pull, due)
        opened = {finding.id for finding, _ in due} - refused.keys()
        if refused:
            reasons = "; ".join(dict.fromkeys(refused.values()))
            run.warn(f"GitHub refused an inline comment on {some(list(refused))} ({reasons}); the summary has it.")
    with optional(run, "Threads do not say what became of their findings."):
        for finding in report.standing:
            if finding.id not in opened and (thread := known.get(finding.id)) and thread.says_ended:
                news = f"Open again in {check.pull.head[:7]}{', and blocking' if finding.blocking else ''}."
                _tell(run, check, thread, news, state_marker(finding.id, "open"))
        _end(run, check, known, dict(_endings(report, known, check.pull.head)))
    return known.keys() | opened


def announce_end(run: Run, check: Check, endings: Mapping[str, str], text: str, *markdown: str) -> None:
    """Answers a command as `reply` does, and closes the threads of the findings that it ended.

    `endings` has a sentence for each id. The thread where the command was given has the answer instead.
    """
    reply(run, check.pull.number, text, *markdown, *(state_marker(name, "ended") for name in endings))
    with optional(run, "The finding's thread was left open."):
        _end(run, check, _threads(run, check), {name: sentence(why) for name, why in endings.items()})


def _threads(run: Run, check: Check) -> dict[str, OwnComments]:
    """Each finding's latest."""
    return {each.finding: each for each in list_own_comments(run.client, check.pull.number, check.statuses.author)}


def _hidden_blocks(run: Run, check: Check, report: Report, known: Mapping[str, OwnComments]) -> set[str]:
    """A block that has come back must be seen again. One that never left stays as people have resolved it."""
    blocks = (finding for finding in report.findings if finding.blocking and finding.id in known)
    back = {finding.id for finding in blocks if finding.recurrence == "new" or known[finding.id].says_ended}
    try:
        return back and back - {
            each.finding for each in list_threads(run.client, check.pull.number) if not each.resolved
        }
    except _UNREADABLE:
        return set()


def _endings(report: Report, known: Mapping[str, OwnComments], head: str) -> Iterator[tuple[str, str]]:
    """Ids, each with a sentence in Markdown."""
    listed: Sequence[Finding] = (*report.gone, *report.findings)
    unreported = f"No longer reported in {head[:7]}."
    for finding in listed:
        if finding.dismissal:
            yield finding.id, f"Dismissed by {line(finding.dismissal.who)}: {sentence(finding.dismissal.reason)}"
        elif finding.fix:
            yield finding.id, fixed(finding.fix)
        elif finding.status == "refuted" and finding.appeal and finding.appeal.won:
            yield finding.id, f"Refuted on an appeal by {line(finding.appeal.by.who)}."
        elif finding.status == "refuted" and finding.ruling:
            yield finding.id, f"Refuted in {head[:7]}: {sentence(finding.ruling.reason)}"
        elif finding in report.gone:
            yield finding.id, unreported
    if report.gate.outcome == "pass":  # so no block is held by its id alone, as it is without the summary comment
        forgotten = known.keys() - {finding.id for finding in listed}
        yield from ((name, unreported) for name in sorted(forgotten) if not known[name].says_ended)


def _end(run: Run, check: Check, known: Mapping[str, OwnComments], endings: Mapping[str, str]) -> None:
    ended = [name for name in endings if name in known]
    for name in ended:
        if not known[name].says_ended:
            _tell(run, check, known[name], endings[name], state_marker(name, "ended"))
    if ended:
        _resolve(run, check, ended)


def _tell(run: Run, check: Check, thread: OwnComments, *markdown: str) -> None:
    reply_in_thread(run.client, check.pull.number, thread.id, signed(run, *markdown))


def _resolve(run: Run, check: Check, findings: Collection[str]) -> None:
    try:
        resolve_threads(run.client, list_threads(run.client, check.pull.number), findings)
    except _UNREADABLE as error:  # only logged: the job with the keys is not meant to have `contents: write`
        run.runner.note(f"Threads of findings that no longer stand were left unresolved. {error}")
