"""The second look: a fresh conversation for each finding, which may refute it only with a quote from the code."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

from reviewer.chairman.findings import Finding, Ruling
from reviewer.chairman.placement import spellings, squeeze
from reviewer.config.reviewers import Reviewer
from reviewer.panel.asking import Asker
from reviewer.panel.reading import read_ruling
from reviewer.plan.fence import fence
from reviewer.plan.model import Chunk, Excerpt
from reviewer.providers.protocol import OUTAGES, CallError
from reviewer.verdict.gate import gravity
from reviewer.verdict.reviewed_code import SHORTEST_EVIDENCE


async def validate(findings: Sequence[Finding], asker: Asker) -> dict[str, Ruling]:
    """Each finding's ruling, by its id. The gravest are asked first."""
    due = sorted(findings, key=gravity)
    if due:
        asker.panel.progress.begin("Validating", len(due))
    rulings = await asyncio.gather(*(rule_on(f, validators(f, asker.panel.reviewers), asker) for f in due))
    return {finding.id: ruling for finding, ruling in zip(due, rulings, strict=True)}


async def rule_on(
    finding: Finding,
    models: Sequence[Reviewer],
    asker: Asker,
    *,
    sections: Sequence[tuple[str, str]] = (),
    is_evidence: Callable[[str], bool] | None = None,
) -> Ruling:
    """The ruling of the first of the models that gives one.

    Each of the `sections` is the name of a built-in heading, and untrusted text. `is_evidence` judges the quote of a
    refutation; by default it must stand in the code after the change, as the model was shown it or looked it up.
    """
    panel, outputs = asker.panel, asker.evidence.lookups_behind(finding)
    chunk, excerpts = (Chunk(()), ()) if panel.deadline.is_over() else asker.evidence.around(finding)
    masked = [(name, asker.plan.mask(text)) for name, text in sections]
    write = partial(asker.plan.prompter.ruling, finding, chunk, excerpts, sections=masked)
    prompt = write(looked_up=[f"{fence('lookup', output.label)}\n{output.text}" for output in outputs])
    lean_prompt = write() if outputs else None
    errors = {}
    for model in models:
        try:
            ruling = await asker.ask(model, prompt, partial(read_ruling, validator=model.name), outputs, lean_prompt)
            break
        except CallError as error:
            errors[model.name] = error
    else:
        reason = "; ".join(f"{name}: {error}" for name, error in sorted(errors.items()))
        ruling = Ruling(ruling="unavailable", reason=reason, outage=all(e.fault in OUTAGES for e in errors.values()))
    code = _code_after(chunk, [*excerpts, *(excerpt for output in outputs for excerpt in output.excerpts)])
    if ruling.ruling == "refuted" and not (is_evidence or partial(quotes, texts=code))(ruling.quote):
        ruling = replace(ruling, ruling="unsure", reason=f"Its refutation quoted no code that counts: {ruling.reason}")
    panel.progress.advance(f"finding {finding.id}: {ruling.ruling}")
    return ruling


def validators(finding: Finding, panel: Sequence[Reviewer]) -> list[Reviewer]:
    """Each model once: first those of providers that did not report it."""
    reporting = {reviewer.provider for reviewer in panel if reviewer.name in finding.reviewers}
    return distinct_models(sorted(panel, key=lambda r: (r.provider in reporting, r.name in finding.reviewers, r.name)))


def distinct_models(reviewers: Iterable[Reviewer]) -> list[Reviewer]:
    models: dict[object, Reviewer] = {}
    for reviewer in reviewers:
        models.setdefault((reviewer.provider, reviewer.base_url, reviewer.model), reviewer)
    return list(models.values())


def quotes(quote: str, texts: Iterable[str]) -> bool:
    """Whether one of the texts holds the quote, white space aside."""
    code = [squeeze(text) for text in texts]
    return any(len(text) >= SHORTEST_EVIDENCE and text in shown for text in spellings(quote) for shown in code)


def _code_after(chunk: Chunk, excerpts: Iterable[Excerpt]) -> list[str]:
    kept = ("".join(line.text for line in piece.file.lines() if line.sign != "-") for piece in chunk.pieces)
    return [*kept, *("".join(excerpt.lines) for excerpt in excerpts)]
