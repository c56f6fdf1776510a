"""From a `/review` comment, in the conversation or in a thread, to what is to be done."""

import re
from collections.abc import Callable
from functools import cache, partial

from reviewer.action.events import AppealCommand, AskCommand, Ignore, Misspelt, Override, Review, Task
from reviewer.action.run import Run
from reviewer.github.people import own_login
from reviewer.github.pull import PullRequest
from reviewer.github.replies import finding_of, first_comment

MAX_TEXT = 4_000  # characters of a question or an argument
USAGE = (
    "The commands are `/review`, `/review fix`, `/review dismiss ID REASON`, `/review ask ID QUESTION`, "
    "`/review appeal ID ARGUMENT`, `/review bypass REASON` and `/review revoke`, each at the very start of a comment. "
    "In a finding's thread the id may be left out. Only dismissals can share a comment, one to a line."
)
NOT_IN_A_FORKS_THREAD = (
    "GitHub gives a reply in a fork's thread no keys and no write access. "
    "Give the command as a comment on the pull request, with the finding's id."
)

# The workflow sorts comments into jobs by their first characters, so this is no more lenient than `startsWith`.
_COMMAND = re.compile(r"/review(?: (\S+))?(?!\S)(.*)", re.IGNORECASE | re.DOTALL)
_FURTHER_COMMAND = re.compile(r"^[ \t]*(?=/review(?!\S))", re.IGNORECASE | re.MULTILINE)
_ID = re.compile(r"[0-9a-f]{8}(-[0-9]+)?")
_PLACEHOLDERS = {"dismiss": "REASON", "ask": "QUESTION", "appeal": "ARGUMENT"}


def read_command(run: Run) -> Task:
    event, comment = run.event, run.event.payload["comment"]
    command = _COMMAND.match(comment.get("body") or "")
    # Anyone with write access can edit another person's comment, so an edit is never a command.
    is_new = event.payload.get("action") == "created" and (comment.get("user") or {}).get("type") != "Bot"
    if not (command and is_new and (event.is_in_thread or "pull_request" in event.payload["issue"])):
        return Ignore("This is not a person's new `/review` comment on a pull request.")
    if event.is_in_thread and PullRequest.from_json(event.payload["pull_request"]).is_fork:
        run.warn(NOT_IN_A_FORKS_THREAD)
        return Ignore("The pull request is from a fork.")
    number, verb, rest = event.commented_on, (command[1] or "").lower(), command[2].strip()
    implied = cache(partial(_finding_of_thread, run))
    match verb:
        case "" | "fix" if not command[2].partition("\n")[0].strip():
            return Review(number, fix=verb == "fix")
        case "bypass" | "revoke" if not _FURTHER_COMMAND.search(rest):
            return Override(number, verb, rest, comment.get("created_at"))
        case "ask" | "appeal" if not _FURTHER_COMMAND.search(rest):
            finding, text = _finding_and_text(rest, implied)
            if not _ID.fullmatch(finding) or text in ("", _PLACEHOLDERS[verb]):
                return _how_to_write(verb)
            if len(text) > MAX_TEXT:
                return Misspelt(f"The {_PLACEHOLDERS[verb].lower()} is over {MAX_TEXT:,} characters. Shorten it.")
            return (AskCommand if verb == "ask" else AppealCommand)(number, finding, text)
        case "dismiss":
            commands = [[*text.split(maxsplit=2), "", ""] for text in _FURTHER_COMMAND.split(command[0])[1:]]
            if all(words[1].lower() == verb for words in commands):
                dismissals = tuple(_finding_and_text(words[2], implied) for words in commands)
                if event.is_in_thread and not all(_ID.fullmatch(finding) for finding, _ in dismissals):
                    return _how_to_write(verb)
                return Override(number, verb, commented_at=comment.get("created_at"), dismissals=dismissals)
    return Misspelt(USAGE)


def _finding_and_text(words: str, implied: Callable[[], str | None]) -> tuple[str, str]:
    """A first word that is shaped like an id is one, even in a thread: a slip must not hit the thread's finding."""
    first, rest, *_ = *words.split(maxsplit=1), "", ""
    name = first.strip("`:,").lower()
    if not _ID.fullmatch(name) and (finding := implied()):
        return finding, words.strip()
    return name, rest.strip()


def _finding_of_thread(run: Run) -> str | None:
    if not run.event.is_in_thread:
        return None
    return finding_of(first_comment(run.client, run.event.payload["comment"]), own_login(run.client))


def _how_to_write(verb: str) -> Misspelt:
    words = _PLACEHOLDERS[verb]
    return Misspelt(f"Write `/review {verb} ID {words}`, or `/review {verb} {words}` in the thread of a finding.")
