"""All that passes from one stage to the next: paths, the spec, and a report that holds findings and no more."""

from collections.abc import Sequence

from reviewer.agent.answers import extract_json
from reviewer.chairman.findings import Finding
from reviewer.fixer.guard import TASK_FOLDER
from reviewer.fixer.model import Answer, Verification
from reviewer.panel.reading import read_text
from reviewer.plan.blocks import PromptPart, builtin, fenced, join, prose, section, shorten
from reviewer.plan.fence import fence
from reviewer.plan.model import Prompt
from reviewer.plan.schemas import TEXT, list_of, record
from reviewer.report import wording
from reviewer.wording import printable

SPEC_PATH = f"{TASK_FOLDER}/spec.md"
REPORT_PATH = f"{TASK_FOLDER}/review.md"
MAX_PATHS = 40
MAX_PATH_BYTES = 1_500
MAX_LOG_LENGTH = 2_000
ACCOUNT_SCHEMA = record(summary=TEXT, answers=list_of(record(id=TEXT, why=TEXT, fixed={"type": "boolean"})))


def brief(documents: Sequence[str], code: Sequence[str], conventions: Sequence[str], command: str | None) -> str:
    names = {REPORT_PATH: "The review's report", SPEC_PATH: "The spec"}
    no_command = prose("There is no command for `verify`, so check your work by reading it.")
    return join(
        prose("\n".join(["## Your task's files", *(f"{names[path]}: {path}" for path in documents)])),
        section(prose("The files of the change so far:"), _paths(code)),
        section(prose("The project's conventions:"), _paths(conventions)),
        join(prose("`verify` runs:"), fenced("command", wording.clip(command, 500))) if command else no_command,
    ).text


def starting_point(report: str, baseline: Verification | None, max_bytes: int) -> str:
    """What an agent would otherwise spend its first step on. Both are masked already."""
    before = verification_note(baseline, max_bytes // 3) if baseline else ""
    heading = prose(f"## The review's report\nIf it is cut, read the rest in {REPORT_PATH}.")
    return join(
        section(heading, fenced("report", shorten([report], max_bytes)[0])),
        section(prose("## `verify`, before any edit"), prose(before)),
    ).text


def verification_note(result: Verification, max_bytes: int) -> str:
    end = result.output.encode()[-max_bytes:].decode(errors="ignore")
    return "The command passed." if result.passed else f"{fence('output', end)}\nThe command {result.status}."


def agent_prompt(role: str, brief: str, log: Sequence[str], steps: int) -> Prompt:
    """`log` is of this agent's earlier conversations."""
    heading = prose("## What you have done so far\nYour edits stand. Read again only what you still need.")
    done = section(heading, fenced("log", "\n".join(log)[-MAX_LOG_LENGTH:]))
    body = join(prose(brief), done, prose(f"Steps left: {steps}. Begin."))
    return Prompt((builtin("agents/tools").text, builtin(f"agents/{role}").text), body.text, "account", ACCOUNT_SCHEMA)


def read_account(text: str) -> tuple[str, tuple[Answer, ...]]:
    """An agent's summary, and its word on each finding."""
    fields = extract_json(text)
    if not isinstance(fields, dict) or not isinstance(answers := fields.get("answers"), list):
        raise ValueError("the reply has no list of answers")
    return read_text(fields.get("summary")), tuple(
        Answer(read_text(answer.get("id")).strip("`"), answer.get("fixed") is True, read_text(answer.get("why")))
        for answer in answers
        if isinstance(answer, dict)
    )


def findings_report(findings: Sequence[Finding]) -> str:
    """Without who said it, their verdicts, scores and remarks, or the validator's reasons."""
    return "\n\n".join(map(_entry, findings))


def _entry(finding: Finding) -> str:
    parts = {
        "File": wording.place(finding),
        "Code": finding.quote,
        "Issue": finding.description,
        "Impact": finding.impact,
        "Suggested fix": finding.remediation,
        "Suggested code": finding.suggestion,
    }
    heading = f"## {finding.priority} (id {finding.id}): {wording.title(finding)}"
    return "\n".join([heading, *(f"{label}: {text}" for label, text in parts.items() if text)])


def _paths(paths: Sequence[str]) -> PromptPart:
    more = [f"and {len(paths) - MAX_PATHS:,} more"] if len(paths) > MAX_PATHS else []
    return fenced("paths", shorten(["\n".join([*map(printable, paths[:MAX_PATHS]), *more])], MAX_PATH_BYTES)[0])
