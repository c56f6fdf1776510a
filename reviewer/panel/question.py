"""A person's question about a finding, answered by one model. The answer is only text, and decides nothing."""

from collections.abc import Sequence
from dataclasses import dataclass

from reviewer.agent.answers import extract_json
from reviewer.chairman.findings import Finding
from reviewer.panel.asking import Asker
from reviewer.panel.reading import read_text
from reviewer.plan.blocks import builtin, code_within, fenced, join, prose, section, shorten
from reviewer.plan.model import Prompt
from reviewer.plan.schemas import TEXT, record
from reviewer.providers.protocol import CallError
from reviewer.wording import printable

_SCHEMA = record(answer=TEXT)
_TASK = prose("Answer the question. Reply with the JSON object only.")


@dataclass(frozen=True, slots=True)
class ModelAnswer:
    reviewer: str
    text: str


@dataclass(frozen=True, slots=True)
class NoAnswer:
    why: str


async def answer_question(
    finding: Finding, thread: Sequence[str], question: str, asker: Asker
) -> ModelAnswer | NoAnswer:
    """`thread` is our own earlier replies. A model that reported the finding is asked, and another only if it fails."""
    prompt, failures = _prompt(finding, thread, question, asker), []
    for model in sorted(asker.panel.reviewers, key=lambda reviewer: reviewer.name not in finding.reviewers):
        try:
            return ModelAnswer(model.name, asker.plan.mask(await asker.ask(model, prompt, _read)))
        except CallError as error:
            failures.append(f"{model.name}: {error}")
    return NoAnswer("; ".join(failures))


def _prompt(finding: Finding, thread: Sequence[str], question: str, asker: Asker) -> Prompt:
    room = asker.plan.prompter.ruling_bytes  # half of what the smallest window has free
    texts = {"finding": _describe(finding), "thread": "\n\n".join(thread), "question": question}
    fitted = zip(texts, shorten([asker.plan.mask(text) for text in texts.values()], room), strict=True)
    parts = (section(prose(f"## {name.capitalize()}"), fenced(name, text)) for name, text in fitted)
    body = join(code_within(*asker.evidence.around(finding), room), *parts, _TASK)
    return Prompt((builtin("question").text,), body.text, "answer", _SCHEMA)


def _describe(finding: Finding) -> str:
    fields = {
        "Place": finding.path and f"{printable(finding.path)}:{finding.line or 1}",
        "Title": finding.title,
        "Description": finding.description,
        "Impact": finding.impact,
        "Quote": finding.quote,
        "Proposed fix": finding.remediation,
        "Second opinion": finding.ruling and f"{finding.ruling.ruling}. {finding.ruling.reason}",
    }
    return "\n".join(f"{name}: {text}" for name, text in fields.items() if text)


def _read(text: str) -> str:
    fields = extract_json(text)
    if not isinstance(fields, dict) or not (answer := read_text(fields.get("answer"))):
        raise ValueError("the reply has no answer")
    return answer
