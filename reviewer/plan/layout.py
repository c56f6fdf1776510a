"""Shares a window out between instructions, advice and code.

It looks at no changed path. So a chunk's prompt depends on nothing but the chunk, and a push neither moves the
chunks' size nor spoils a cache.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from reviewer.plan.advice import INSTRUCTIONS_HEADING, PATTERNS_HEADING, everywhere
from reviewer.plan.blocks import PromptPart, builtin, foreign, join, measure, prose, section, shorten
from reviewer.plan.context.guidance import LENS_FOLDER, Guidance
from reviewer.terms import Lens

MAX_INSTRUCTION_BYTES = 20_000  # for all of a prompt that is neither code nor spec
# What the project's own text must leave for the focus and the frameworks, and the tokens that this usually takes.
RESERVED_BYTES = 2_200
RESERVED_TOKENS = 1_300


@dataclass(frozen=True, slots=True)
class Layout:
    """For one set of lenses. Advice is what depends on a chunk's paths: notes, conventions, focus and frameworks."""

    rules: PromptPart
    patterns: PromptPart
    room: int  # tokens for advice and code together
    advice_tokens: int
    advice_bytes: int
    warnings: tuple[str, ...]

    @property
    def local_room(self) -> int:
        """Bytes for notes and conventions."""
        return min(self.advice_tokens, self.advice_bytes - RESERVED_BYTES)


def least_tokens(lenses: Sequence[Lens]) -> int:
    """Of the instructions that are never left out."""
    return join(*_opening(Guidance(), lenses, project_room=0, knowledge=False)).tokens


def lay_out(guidance: Guidance, lenses: Sequence[Lens], *, tokens: int, size: int, usual_local: int) -> Layout:
    """Within `tokens` for everything and `size` bytes for all but code. `usual_local` bytes of advice are expected."""
    least = join(*_opening(guidance, lenses, project_room=0, knowledge=False))
    # All that can be left out gets a third of the free tokens, at most.
    text_tokens = least.tokens + (tokens - least.tokens) // 3
    spare = min(text_tokens - least.tokens, size - least.size - RESERVED_BYTES)
    project_room = spare - min(usual_local, spare // 3) - join(INSTRUCTIONS_HEADING, PATTERNS_HEADING).size

    warnings = []
    if (wanted := sum(map(measure, _project_texts(guidance, lenses)))) > project_room:
        warnings.append(
            f"The files in {LENS_FOLDER} and the config's notes without paths are {wanted:,} bytes, and a call has "
            f"room for {project_room:,}, so the longest were cut. Shorten them, or give the notes paths."
        )

    def attempt(*, knowledge: bool) -> Layout:
        rules, patterns = _opening(guidance, lenses, project_room=project_room, knowledge=knowledge)
        used = join(rules, patterns)
        return Layout(rules, patterns, tokens - used.tokens, text_tokens - used.tokens, size - used.size, (*warnings,))

    full = attempt(knowledge=True)
    if usual_local <= min(full.local_room, full.advice_tokens - RESERVED_TOKENS):
        return full
    return attempt(knowledge=False)


def _opening(
    guidance: Guidance, lenses: Sequence[Lens], *, project_room: int, knowledge: bool
) -> tuple[PromptPart, PromptPart]:
    """The rules and the false-positive patterns, with `project_room` bytes of the project's own text."""
    project = map(foreign, shorten(_project_texts(guidance, lenses), project_room))
    rules = [builtin("review")]
    for lens in lenses:
        prompt, added = next(project), next(project)
        if not prompt.text:
            known = builtin(f"lenses/{lens}/KNOWLEDGE") if knowledge else PromptPart()
            prompt = join(builtin(f"lenses/{lens}/PROMPT"), known)
        rules += [prose(f"### {lens}"), prompt, added]
    notes = section(INSTRUCTIONS_HEADING, *(next(project) for _ in everywhere(guidance.instructions)))
    return join(*rules, notes), join(builtin("false_positives"), section(PATTERNS_HEADING, *project))


def _project_texts(guidance: Guidance, lenses: Sequence[Lens]) -> list[str]:
    """In the order in which `_opening` places them."""
    files = (guidance.lens_prompts, guidance.lens_knowledge)
    return [
        *(texts.get(lens, "") for lens in lenses for texts in files),
        *everywhere(guidance.instructions),
        *everywhere(guidance.false_positives),
    ]
