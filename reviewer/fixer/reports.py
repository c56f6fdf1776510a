"""The result for people: the fix report, in Markdown or for a terminal, and the writer's summary."""

import textwrap
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from reviewer.chairman.findings import Finding
from reviewer.fixer.model import Attempt, Result, Round, Stage
from reviewer.fixer.verdict import to_fix
from reviewer.plan.focus import is_test
from reviewer.report import escape, wording
from reviewer.report.headline import status_line
from reviewer.report.layout import size, within
from reviewer.wording import count, some

MAX_WORDS_LENGTH = 2_000
MAX_REFUSALS = 10
MAX_NAMED_FILES = 20


class Style(NamedTuple):
    heading: Callable[[int, str], str]
    line: Callable[[str], str]
    prose: Callable[[str], str]
    block: Callable[[str, str], str]


MARKDOWN = Style(
    heading=lambda level, text: f"{'#' * level} {escape.markdown_text(text)}",
    line=escape.markdown_text,
    prose=escape.markdown_prose,
    block=escape.code_block,
)
TERMINAL = Style(
    heading=lambda _, text: f"{escape.one_line(text)}\n{'─' * min(len(text), 80)}",
    line=lambda text: escape.terminal_text(escape.one_line(text)),
    prose=escape.terminal_text,
    block=lambda text, _: textwrap.indent(escape.terminal_text(text).rstrip("\n"), "    "),
)


def render_result(result: Result, style: Style, title: str = "Fix report") -> str:
    return _join([*_top(result, style, title), *_writer(result, style), *_rounds(result, style)])


def render_proposal(result: Result, max_bytes: int) -> str:
    """For a job summary: the fix report and the patch, within a size."""
    heading, *top = _top(result, MARKDOWN, "Proposed fix")
    caveat = "_This is about the code as it would be with the patch. The verdict above stands._"
    parts = [heading, caveat, *top, *_rounds(result, MARKDOWN)]
    kept = 0
    room = max_bytes // 2
    while kept < len(parts) and (room := room - size(parts[kept]) - 2) > 0:
        kept += 1
    parts[kept:] = ["_The rest of this report does not fit._"] if parts[kept:] else []
    if result.diff:
        note = "For reading: secrets are masked, and a long patch is cut. Apply the file, not this text."
        room = max_bytes - size(_join(parts)) - 200
        parts += ["### The patch", note, within(room, lambda text: escape.code_block(text, "diff"), result.diff)]
    return _join(parts)


def render_writer_summary(writer: Stage, task_id: str) -> str:
    return _join([MARKDOWN.heading(2, f"Implementation Summary: {task_id}"), *_stage(writer, "writer", MARKDOWN)])


def _top(result: Result, style: Style, title: str) -> Iterator[str]:
    yield style.heading(2, title)
    yield style.line(f"{result.outcome.capitalize()}. {result.reason}")
    verification = result.verification.status if result.verification else "not run"
    verification += f" (before the patch, it {result.baseline.status})" if result.baseline else ""
    facts = [f"Patch: {_patch(result)}", f"Verification: {verification}", f"Trigger: {result.trigger}"]
    yield _items([*facts, wording.cost(result.usage), *(f"Warning: {text}" for text in result.warnings)], style)


def _patch(result: Result) -> str:
    if not result.diff:
        return "none, so nothing changed"
    if result.applied:
        return f"applied, and kept in `{result.patch_path}`. Remember to `git add` new files"
    return f"`{result.patch_path}`, not applied. To take it, run `git apply` on it at the top of the repository"


def _writer(result: Result, style: Style) -> Iterator[str]:
    if result.writer:
        yield style.heading(3, "Writer")
        yield from _stage(result.writer, "writer", style)
        if result.review:
            yield style.line(f"Review of the writer's code: {status_line(result.review)}")


def _rounds(result: Result, style: Style) -> Iterator[str]:
    for number, round_ in enumerate(result.rounds, 1):
        yield style.heading(3, f"Fixer, round {number}")
        yield from (_attempt(attempt, round_, style) for attempt in round_.attempts)
        yield from _stage(round_.fixer, "fixer", style)
        yield style.line(f"Fresh review: {status_line(round_.review) if round_.review else 'not run'}")
    if len(result.reviews) > 1 and (left := to_fix(result.reviews[-1])):
        yield style.heading(3, "Still standing with the patch")
        for finding in left:
            yield _finding(finding, [_clip(finding.description)], style)


def _attempt(attempt: Attempt, round_: Round, style: Style) -> str:
    finding = attempt.finding
    claim = "Fixed, says the fixer" if attempt.claimed_fixed else "Not fixed"
    fresh: str = attempt.fresh_review if round_.review else "not run"
    if attempt.claimed_fixed and finding.path and finding.path not in round_.fixer.paths:
        fresh += ", and the finding's own file is unchanged"
    return _finding(finding, [f"{claim}: {_clip(attempt.why)}", f"Fresh review: {fresh}"], style)


def _finding(finding: Finding, facts: list[str], style: Style) -> str:
    place = f" (`{wording.place(finding)}`)" if finding.path else ""
    name = _clip(f"{finding.priority} `{finding.id}` {wording.title(finding)}{place}")
    return f"{style.line(name)}\n{_items(facts, style)}"


def _stage(stage: Stage, role: str, style: Style) -> Iterator[str]:
    if stage.summary:
        yield style.prose(f"The {role} says: {_clip(stage.summary)}")
    tests = [path for path in stage.paths if is_test(path)]
    code = [path for path in stage.paths if not is_test(path)]
    runs = ", then ".join(run.status for run in stage.verifications) or "not run"
    more = len(stage.refusals) - MAX_REFUSALS
    yield _items(
        [
            f"Model: {stage.model}, {count(stage.steps, 'step')}",
            f"Stopped, and its edits discarded: {stage.stopped}" if stage.stopped else "",
            f"Code changed: {_names(code)}",
            f"Tests changed: {_names(tests)}",
            f"Verification: {runs}",
            *(f"Refused: {refusal}" for refusal in stage.refusals[:MAX_REFUSALS]),
            f"Refused: {more:,} more" if more > 0 else "",
        ],
        style,
    )
    if stage.verifications and not (last := stage.verifications[-1]).passed and last.output.strip():
        yield style.block(last.output, "")


def _items(texts: Iterable[str], style: Style) -> str:
    return "\n".join(f"- {style.line(text)}" for text in texts if text)


def _names(paths: list[str]) -> str:
    return some([f"`{path}`" for path in paths], MAX_NAMED_FILES) or "none"


def _clip(text: str) -> str:
    return wording.clip(text, MAX_WORDS_LENGTH)


def _join(parts: Iterable[str]) -> str:
    return "\n\n".join(parts) + "\n"
