"""The blocks that open every review prompt of a set of lenses, whatever the change."""

from collections.abc import Sequence
from dataclasses import dataclass

from reviewer.context.guidance import Guidance
from reviewer.plan.advice import INSTRUCTIONS_HEADING, PATTERNS_HEADING, everywhere
from reviewer.plan.blocks import Block, builtin, foreign, join, measure, prose, section, shorten
from reviewer.terms import Lens


@dataclass(frozen=True, slots=True)
class Instructions:
    rules: Block
    patterns: Block

    @property
    def tokens(self) -> int:
        return self.rules.tokens + self.patterns.tokens

    @property
    def size(self) -> int:
        return self.rules.size + self.patterns.size


def project_bytes(guidance: Guidance, lenses: Sequence[Lens]) -> int:
    return sum(map(measure, _project_texts(guidance, lenses)))


def instructions(guidance: Guidance, lenses: Sequence[Lens], *, project_room: int, knowledge: bool) -> Instructions:
    """`project_room` is the bytes that the project's own text may take; `knowledge` keeps the built-in knowledge."""
    project = map(foreign, shorten(_project_texts(guidance, lenses), project_room))
    rules = [builtin("review")]
    for lens in lenses:
        prompt, added = next(project), next(project)
        if not prompt.text:
            known = builtin(f"lenses/{lens}/KNOWLEDGE") if knowledge else Block()
            prompt = join(builtin(f"lenses/{lens}/PROMPT"), known)
        rules += [prose(f"### {lens}"), prompt, added]
    notes = section(INSTRUCTIONS_HEADING, *(next(project) for _ in everywhere(guidance.instructions)))
    return Instructions(join(*rules, notes), join(builtin("false_positives"), section(PATTERNS_HEADING, *project)))


def _project_texts(guidance: Guidance, lenses: Sequence[Lens]) -> list[str]:
    """In the order in which `instructions` places them."""
    files = (guidance.lens_prompts, guidance.lens_knowledge)
    return [
        *(texts.get(lens, "") for lens in lenses for texts in files),
        *everywhere(guidance.instructions),
        *everywhere(guidance.false_positives),
    ]
