"""`/review ask`: one model's answer to a question about a finding. It sets no status, and remembers nothing."""

import re
from collections.abc import Sequence

from reviewer.action.authority import Refused, require_write_access
from reviewer.action.check import Check
from reviewer.action.comments import post_reply, reply
from reviewer.action.events import AskCommand
from reviewer.action.run import Run
from reviewer.action.settings import open_panel, read_config
from reviewer.chairman.findings import Claim, Finding
from reviewer.errors import Exit
from reviewer.github.pull import get_pull, open_code
from reviewer.github.replies import OwnComments, answer_marker, count_answers, list_own_comments
from reviewer.panel.asking import Asker
from reviewer.panel.question import ModelAnswer, NoAnswer, answer_question
from reviewer.plan.planner import make_plan
from reviewer.report import wording
from reviewer.report.escape import markdown_prose
from reviewer.report.finding_markdown import code, line
from reviewer.report.layout import within

MAX_QUESTIONS = 20
MAX_ANSWER_BYTES = 3_000
_COMMAND_START = re.compile(r"^[ \t]*(?=/[\w-]+(?!\S))", re.MULTILINE)  # other bots obey a line such as `/approve`


def on_ask(run: Run, task: AskCommand) -> Exit:
    require_write_access(run)
    check = Check(run, get_pull(run.client, task.number))
    if not check.pull.is_open:
        raise Refused("This pull request is closed.")
    author = check.statuses.author
    if (answered := count_answers(run.client, task.number, author)) >= MAX_QUESTIONS:
        raise Refused(f"This pull request has had its {MAX_QUESTIONS} questions.")
    threads = [each for each in list_own_comments(run.client, task.number, author) if each.finding == task.finding]
    finding = _finding(check, task.finding, threads)
    with open_code(run.client, check.pull) as fetched:
        snapshot = fetched.snapshot
        config, _ = read_config(run, snapshot)
        with open_panel(run, config) as panel:
            if not panel.reviewers:
                raise Refused("This run has no model's key, so nobody can answer.")
            run.runner.note(f"Asking about {finding.id} at {check.pull.head[:7]}, of one of {panel.destinations()}.")
            asker = Asker(make_plan(snapshot, config, None, panel.reviewers, panel.secrets), panel)
            earlier = [body for thread in threads for body in thread.bodies[1:]]
            answer = panel.run(answer_question(finding, earlier, task.text, asker))
    if isinstance(answer, NoAnswer):
        why = f"No model answered, so the question does not count ({answer.why})."
        run.runner.annotate("error", why)
        reply(run, task.number, why)
        return Exit.INCOMPLETE
    run.runner.note(answer.text)
    post_reply(run, task.number, *_paragraphs(answer, finding, answered + 1, wording.cost(panel.usage())))
    return Exit.OK


def _finding(check: Check, name: str, threads: Sequence[OwnComments]) -> Finding:
    """As the summary comment remembers it, or else as its inline comment tells it."""
    check.statuses.read()
    check.memory.read_comment()
    if state := check.memory.comment.state:
        listed = (*state.report.findings, *state.report.gone) if state.report else ()
        for finding in (*listed, *state.others):
            if finding.id == name:
                return finding
    if not threads:
        raise Refused(f"No finding with the id `{name}` is in the summary comment or has a thread.")
    claim = Claim(reviewer="", description=threads[-1].bodies[0], path=threads[-1].path, line=threads[-1].line)
    return Finding.rebuilt(name, claim)


def _paragraphs(answer: ModelAnswer, finding: Finding, number: int, cost: str) -> tuple[str, ...]:
    text = within(MAX_ANSWER_BYTES, markdown_prose, _COMMAND_START.sub("\\g<0>\u200b", answer.text))
    facts = [f"Question {number} of {MAX_QUESTIONS}", "An answer changes no verdict", line(cost)]
    about = f"{line(answer.reviewer)} answers about {code(finding.id)}."
    return about, text, f"<sub>{' · '.join(filter(None, facts))}</sub>", answer_marker(number)
