"""Assembles the reviewers' and the validator's prompts, to fit the smallest window on the panel."""

from collections.abc import Collection, Sequence

from reviewer.chairman.findings import Finding
from reviewer.config.models import limits
from reviewer.config.reviewers import DEFAULT_MODELS, Reviewer
from reviewer.errors import InputError
from reviewer.plan.advice import PATTERNS_HEADING, Advice, everywhere
from reviewer.plan.blocks import (
    CODE_FRAME,
    PROSE_BYTES_PER_TOKEN,
    PromptPart,
    builtin,
    code_within,
    fenced,
    fenced_within,
    fitting,
    foreign,
    join,
    measure,
    prose,
    schema_tokens,
    section,
    shorten,
)
from reviewer.plan.context.guidance import Guidance
from reviewer.plan.focus import focus
from reviewer.plan.layout import MAX_INSTRUCTION_BYTES, Layout, lay_out, least_tokens
from reviewer.plan.model import Chunk, Excerpt, Prompt
from reviewer.plan.schemas import REVIEW_SCHEMA, RULING_SCHEMA
from reviewer.terms import LENSES, Lens
from reviewer.wording import printable

EXCERPT_BYTES = 24_000
MAX_RULING_BYTES = 24_000
MAX_CLAIM_BYTES = 6_000
MAX_LOOKED_UP_BYTES = 40_000
MAX_EARLIER_BYTES = 6_000
MESSAGE_TOKENS = 64  # what a vendor puts around the messages
LEAST_FREE_TOKENS = 2_000  # of which a chunk gets the 1,000 bytes that the config allows as its least
REVIEW_TASK = prose("Review the diff. Reply with the JSON object only.")
RULING_TASK = prose("Rule on the claim. Reply with the JSON object only.")


class Prompter:
    def __init__(self, guidance: Guidance, reviewers: Sequence[Reviewer], max_bytes: int) -> None:
        reviewers = reviewers or [Reviewer(name=p, provider=p, model=model) for p, model in DEFAULT_MODELS.items()]
        self._guidance = guidance
        self._advice = Advice(guidance)
        self._smallest = min(reviewers, key=_input_tokens)
        self._window = _input_tokens(self._smallest)
        self._layouts: dict[frozenset[Lens], Layout] = {}
        self._panel = [self._layout(lenses) for lenses in dict.fromkeys(frozenset(r.lenses) for r in reviewers)]

        # A fifth of the room for code is kept for surrounding code.
        self.chunk_bytes = min(max_bytes, *((layout.room - layout.advice_tokens) * 4 // 5 for layout in self._panel))
        self.warnings = (
            *dict.fromkeys(warning for layout in self._panel for warning in layout.warnings),
            *self._advice.warnings(min(layout.local_room for layout in self._panel)),
        )

        frame = join(builtin("ruling"), builtin("false_positives"), PATTERNS_HEADING, PATTERNS_HEADING, RULING_TASK)
        free = self._window - schema_tokens(RULING_SCHEMA)
        free -= join(frame, self._spec("ruling"), CODE_FRAME, _claim("x")).tokens
        self._claim_room = min(MAX_CLAIM_BYTES, free // 4)
        self._pattern_room = min(MAX_INSTRUCTION_BYTES // 2, free // 4)
        self.ruling_bytes = min(MAX_RULING_BYTES, free // 2)
        self._ruling_room = free - self._claim_room - self._pattern_room

    def excerpt_bytes(self, chunk: Chunk) -> int:
        """The room for surrounding code beside this chunk."""
        left = min(layout.room - join(*self._advise(chunk, layout)).tokens for layout in self._panel) - chunk.size
        return max(0, min(left, max(EXCERPT_BYTES, chunk.size // 4)))

    def review(
        self,
        chunk: Chunk,
        lenses: Collection[Lens],
        excerpts: Sequence[Excerpt],
        *,
        partial: bool,
        read_earlier: Collection[str] = (),
    ) -> Prompt:
        """`partial` says that the chunk is not the whole change.

        `read_earlier` are the changed files that are left out, since a review of an earlier commit read them.
        """
        layout = self._layout(frozenset(lenses))
        frameworks, advice = self._advise(chunk, layout)
        room = layout.room - join(frameworks, advice).tokens
        paths = "\n".join(sorted(map(printable, read_earlier)))
        earlier = fenced_within("read_earlier", paths, min(MAX_EARLIER_BYTES, room - chunk.size))
        code = code_within(chunk, excerpts, room - earlier.tokens)
        body = join(self._spec("part" if partial else "whole"), advice, earlier, code, REVIEW_TASK)
        stable = _texts(layout.rules, layout.patterns, frameworks)
        return Prompt(stable, body.text, "review", REVIEW_SCHEMA)

    def ruling(
        self,
        finding: Finding,
        chunk: Chunk,
        excerpts: Sequence[Excerpt],
        *,
        looked_up: Sequence[str] = (),
        sections: Sequence[tuple[str, str]] = (),
    ) -> Prompt:
        """`chunk` is the diff near the finding. It and the excerpts share `ruling_bytes`.

        `looked_up` are the fenced results of its reviewer's lookups, of which those are given that fit whole.
        `sections` are further untrusted texts, each with the name of its heading in `prompts/`.
        """
        paths = [finding.path] if finding.path else chunk.paths
        general = everywhere(self._guidance.false_positives)
        room = self._pattern_room
        stable = join(*map(foreign, shorten(general, room)))
        scoped = join(*map(foreign, shorten(self._advice.patterns.on(paths), room - stable.tokens)))
        frameworks = self._advice.frameworks(paths, room - stable.tokens - scoped.tokens, practices=False)
        room = self._ruling_room
        share = min(MAX_RULING_BYTES, (room - chunk.size) // (len(sections) or 1))
        further = join(*(fenced_within(name, text, share) for name, text in sections))
        code = code_within(chunk, excerpts, room - further.tokens)
        left = room + CODE_FRAME.tokens - join(further, code, builtin("looked_up")).tokens
        results = fitting(dict.fromkeys(looked_up), min(MAX_LOOKED_UP_BYTES, left), measure)
        body = join(
            self._spec("ruling"),
            section(PATTERNS_HEADING, scoped),
            code,
            section(builtin("looked_up"), *map(foreign, results)),
            _claim(_describe(finding, self._claim_room)),
            further,
            RULING_TASK,
        )
        patterns = join(builtin("false_positives"), section(PATTERNS_HEADING, stable))
        return Prompt(_texts(builtin("ruling"), patterns, frameworks), body.text, "ruling", RULING_SCHEMA)

    def _advise(self, chunk: Chunk, layout: Layout) -> tuple[PromptPart, PromptPart]:
        """The chunk's frameworks, and the rest of its advice. Where room is short the project's own words go first."""
        advice = self._advice.local(chunk.paths, layout.local_room)
        focused = join(advice, focus(chunk))
        if focused.tokens <= layout.advice_tokens:
            advice = focused
        room = min(layout.advice_tokens - advice.tokens, (layout.advice_bytes - advice.size) // PROSE_BYTES_PER_TOKEN)
        return self._advice.frameworks(chunk.paths, room, practices=True), advice

    def _spec(self, use: str) -> PromptPart:
        return section(builtin(f"spec/{use}"), fenced("spec", self._guidance.spec or ""))

    def _layout(self, lenses: frozenset[Lens]) -> Layout:
        if lenses not in self._layouts:
            self._layouts[lenses] = self._share_out([lens for lens in LENSES if lens in lenses])
        return self._layouts[lenses]

    def _share_out(self, lenses: Sequence[Lens]) -> Layout:
        frame = join(max(self._spec("whole"), self._spec("part"), key=lambda b: b.size), CODE_FRAME, REVIEW_TASK)
        spec_bytes = len((self._guidance.spec or "").encode())
        tokens = self._window - schema_tokens(REVIEW_SCHEMA) - frame.tokens
        if (lacking := least_tokens(lenses) + LEAST_FREE_TOKENS - tokens) > 0:
            raise self._too_small(lacking, spec_bytes)
        size = MAX_INSTRUCTION_BYTES - (frame.size - spec_bytes) - builtin("lookups").size
        return lay_out(self._guidance, lenses, tokens=tokens, size=size, usual_local=self._advice.usual_bytes)

    def _too_small(self, lacking: int, spec_bytes: int) -> InputError:
        limit = limits(self._smallest)
        fix = "raise its context_tokens, lower its max_output_tokens or use a model with a larger window."
        window = (
            f"the window of reviewer {self._smallest.name} "
            f"({limit.context_tokens:,} tokens, {limit.max_output_tokens:,} of them kept for the reply)"
        )
        if lacking < spec_bytes:
            return InputError(f"The spec is {lacking:,} bytes too long for {window}. Shorten the spec, or {fix}")
        return InputError(f"The instructions and a diff need {lacking:,} tokens more than {window} has: {fix}")


def _input_tokens(reviewer: Reviewer) -> int:
    limit = limits(reviewer)
    return limit.context_tokens - limit.max_output_tokens - MESSAGE_TOKENS


def _texts(*blocks: PromptPart) -> tuple[str, ...]:
    return tuple(block.text for block in blocks if block.text)


def _claim(text: str) -> PromptPart:
    return section(prose("## Claim"), fenced("claim", text))


def _describe(finding: Finding, max_bytes: int) -> str:
    """Without who said it, how many agreed or how grave they thought it."""
    lines = "-".join(str(number) for number in dict.fromkeys((finding.line, finding.end_line)) if number)
    path = finding.path or finding.unplaced_path
    fields = {
        "Place": ":".join(filter(None, (printable(path), lines))) if path else "the change as a whole",
        "Title": finding.title,
        "Description": finding.description,
        "Impact": finding.impact,
        "Also claimed": "this worked before the change" if finding.regression else "",
        "Quote": finding.quote,
    }
    return "\n".join(filter(None, shorten([f"{name}: {text}" for name, text in fields.items() if text], max_bytes)))
