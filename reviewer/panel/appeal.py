"""Puts a finding, and a person's argument against it, to every model on the panel."""

import asyncio
import re
from dataclasses import replace
from functools import cache

from reviewer.chairman.findings import Finding, Ruling
from reviewer.panel.asking import Asker
from reviewer.panel.validator import rule_on, validators
from reviewer.verdict.reviewed_code import ReviewedCode

MAX_FILES = 200  # in which a quote is sought


async def rule_on_appeal(finding: Finding, argument: str, code: ReviewedCode, asker: Asker) -> dict[Ruling, str | None]:
    """Each model's ruling, and for a refutation a digest of the code that it quotes."""

    @cache
    def evidence(quote: str) -> str | None:
        if found := code.standing(quote, finding, code.old_paths):
            return found
        words = sorted(re.findall(r"[A-Za-z_]\w+", quote), key=len)[-1:]
        matches = asker.plan.snapshot.head.search(words, [""]) if words else ()
        return code.standing(quote, finding, list(dict.fromkeys(match.path for match in matches))[:MAX_FILES])

    models, sections = validators(finding, asker.panel.reviewers), [("agents/appeal", argument)]
    asker.panel.progress.begin("Ruling on the appeal", len(models))
    rulings = await asyncio.gather(
        *(
            rule_on(finding, [m], asker, sections=sections, is_evidence=lambda quote: bool(evidence(quote)))
            for m in models
        )
    )
    named = (
        replace(ruling, validator=model.name, reason=ruling.reason.removeprefix(f"{model.name}: "))
        for ruling, model in zip(rulings, models, strict=True)
    )
    return {ruling: evidence(ruling.quote) if ruling.ruling == "refuted" else None for ruling in named}
