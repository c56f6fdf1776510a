"""One finding as Markdown, for the summary and for an inline comment."""

from collections.abc import Collection
from dataclasses import dataclass
from urllib.parse import quote

from reviewer.chairman.findings import Claim, Finding, Fix
from reviewer.report import wording
from reviewer.report.escape import code_block, markdown_code, markdown_prose, markdown_text
from reviewer.report.layout import fold, left_out, within

# With these bounds on each part, the largest finding still fits a comment.
LINE_BYTES = 600
SENTENCE_BYTES = 1_500
PROSE_BYTES = 2_500
MAX_SOURCES = 6
LINE_BREAK = "  \n"


def line(text: str) -> str:
    return within(LINE_BYTES, markdown_text, text)


def sentence(text: str) -> str:
    return within(SENTENCE_BYTES, markdown_text, text)


def code(text: str) -> str:
    return within(LINE_BYTES, markdown_code, text)


def commit(name: str) -> str:
    """Bare, so that GitHub links it."""
    return name[:7] if name[:7].isalnum() else code(name[:7])


def fixed(fix: Fix) -> str:
    return f"Fixed in {commit(fix.commit)}: {sentence(fix.reason)}"


@dataclass(frozen=True, slots=True, kw_only=True)
class FindingWriter:
    blob_url: str | None = None
    dismiss_command: str | None = None
    mark_new: bool = False
    commented: Collection[str] = ()  # the ids whose full text stands in an inline comment

    def brief(self, finding: Finding) -> str:
        return _paragraphs(self._heading(finding), *self._caveats(finding), self._dismissal(finding))

    def full(self, finding: Finding) -> str:
        if finding.id in self.commented:
            return self.brief(finding)
        return self._with_body(self._heading(finding), finding, with_suggestion=True)

    def inline(self, finding: Finding, *, with_suggestion: bool) -> str:
        """The comment's position gives the place, and no heading above it says whether it blocks."""
        weight = "**blocking**" if finding.blocking else "needs a person's judgment" if finding.needs_judgment else ""
        return self._with_body(
            self._heading(finding, instead_of_place=weight), finding, with_suggestion=with_suggestion
        )

    def _with_body(self, heading: str, finding: Finding, *, with_suggestion: bool) -> str:
        return _paragraphs(
            heading,
            _prose(finding.description),
            _labelled("Fix", finding.remediation),
            *self._caveats(finding),
            _evidence(finding, wording.suggested_code(finding) if with_suggestion else ""),
            self._dismissal(finding),
        )

    def _heading(self, finding: Finding, instead_of_place: str | None = None) -> str:
        facts = [
            self._place(finding) if instead_of_place is None else instead_of_place,
            finding.category,
            line(wording.agreement(finding)),
            *wording.marks(finding),
        ]
        if self.mark_new and finding.status == "standing":
            facts.append("new" if finding.recurrence == "new" else "still open")
        if finding.id in self.commented:
            facts.append("details in its inline comment")
        return f"**{finding.priority} · {line(wording.title(finding))}**{LINE_BREAK}{' · '.join(filter(None, facts))}"

    def _place(self, finding: Finding) -> str:
        text = code(wording.place(finding))
        path = finding.path or ""
        # A browser would follow `..` out of the repository; and a model may have invented a file outside the change.
        if not (self.blob_url and text) or ".." in path.split("/") or finding.status == "outside_change":
            return text
        anchor = f"#L{finding.line}" if finding.line else ""
        if last := wording.last_line(finding):
            anchor += f"-L{last}"
        target = quote(path, errors="replace")
        return f"[{text}]({self.blob_url}/{target}{anchor})" if len(target) <= LINE_BYTES else text

    def _caveats(self, finding: Finding) -> list[str]:
        return [f"> {sentence(caveat)}" for caveat in wording.caveats(finding)]

    def _dismissal(self, finding: Finding) -> str:
        if not finding.blocking:
            return ""
        if self.dismiss_command is None:
            return f"<sub>Finding {code(finding.id)}</sub>"
        return f"<sub>If this is wrong: {code(wording.dismissal_command(finding, self.dismiss_command))}</sub>"


def _evidence(finding: Finding, suggestion: str) -> str:
    opening, closing = fold("Evidence and each reviewer's words")
    parts = [_block(finding.quote), _labelled("Impact", finding.impact)]
    if suggestion:
        parts += ["**Suggested code**:", _block(suggestion)]
    if ruling := finding.ruling:
        reason = "" if ruling.ruling == "refuted" else ruling.reason  # a caveat has given that one
        parts.append(_labelled(f"Ruling of {line(wording.validator(finding))}", f"{ruling.ruling}. {reason}"))
        parts.append(_block(ruling.quote) if ruling.quote != finding.quote else "")
    parts += [_source(source, finding) for source in finding.sources[:MAX_SOURCES]]
    if (more := len(finding.sources) - MAX_SOURCES) > 0:
        parts.append(left_out(more))
    if not finding.blocking:
        parts.append(f"<sub>Finding {code(finding.id)}</sub>")
    return opening + _paragraphs(*parts) + closing


def _source(source: Claim, finding: Finding) -> str:
    rating = f"{source.priority}, severity {source.severity:g}, confidence {source.confidence:g}"
    if source.path and source.path != finding.path:
        rating += f", at {code(f'{source.path}:{source.line}' if source.line else source.path)}"
    words = source.description if source.description != finding.description else "As above."
    fix = source.remediation if source.remediation != finding.remediation else ""
    return _labelled(f"{line(source.reviewer)} ({rating})", f"{words}\nFix: {fix}" if fix else words)


def _labelled(label: str, text: str) -> str:
    if not (body := _prose(text)):
        return ""
    # A fence or a list has to start its own line.
    return f"**{label}**:" + ("\n\n" if body.startswith(("```", "- ")) or body[0].isdigit() else " ") + body


def _prose(text: str) -> str:
    return within(PROSE_BYTES, markdown_prose, text)


def _block(text: str) -> str:
    return within(PROSE_BYTES, code_block, text) if text.strip() else ""


def _paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))
