"""The guidance that depends on a prompt's own paths: notes, conventions and frameworks."""

from collections import Counter
from collections.abc import Collection, Sequence

from reviewer.config.patterns import matcher
from reviewer.config.settings import Note
from reviewer.plan.blocks import GAP, PromptPart, builtin, fenced, foreign, join, measure, prose, section, shorten
from reviewer.plan.context.frameworks import FRAMEWORKS
from reviewer.plan.context.guidance import Guidance
from reviewer.wording import printable

INSTRUCTIONS_HEADING = prose("## The project's instructions")
PATTERNS_HEADING = prose("## The project's false-positive patterns")


def _local(instructions: Sequence[str], patterns: Sequence[str], conventions: Sequence[str]) -> PromptPart:
    return join(
        section(INSTRUCTIONS_HEADING, *map(foreign, instructions)),
        section(PATTERNS_HEADING, *map(foreign, patterns)),
        section(builtin("conventions"), fenced("conventions", GAP.join(filter(None, conventions)))),
    )


def everywhere(notes: Sequence[Note]) -> list[str]:
    return [f"- {note.text}" for note in notes if not note.paths]


class ScopedNotes:
    """The notes that name paths."""

    def __init__(self, notes: Sequence[Note]) -> None:
        self._notes = [(matcher(n.paths), f"- In {', '.join(n.paths)}: {n.text}") for n in notes if n.paths]
        self.size = sum(measure(text) for _, text in self._notes)

    def on(self, paths: Collection[str]) -> list[str]:
        return [text for applies, text in self._notes if any(map(applies, paths))]


class Advice:
    def __init__(self, guidance: Guidance) -> None:
        self._guidance = guidance
        self._instructions = ScopedNotes(guidance.instructions)
        self.patterns = ScopedNotes(guidance.false_positives)
        self._frame = _local(["x"], ["x"], ["x"]).size
        # Known before any changed path is, so a prompt's layout may depend on it.
        root = sum(map(measure, self._conventions([""])))
        self.usual_bytes = self._frame + self._instructions.size + self.patterns.size + root

    def local(self, paths: Collection[str], max_bytes: int) -> PromptPart:
        """The project's notes and conventions for these paths."""
        groups = self._groups(paths)
        kept = iter(shorten([text for group in groups for text in group], max_bytes - self._frame))
        return _local(*([next(kept) for _ in group] for group in groups))

    def warnings(self, max_bytes: int) -> tuple[str, ...]:
        size = sum(measure(text) for group in self._groups(self._guidance.changed) for text in group)
        if size <= (room := max(0, max_bytes - self._frame)):
            return ()
        return (
            f"The conventions and notes for the changed paths are {size:,} bytes, and a call has room for {room:,}. "
            "Where more applies to one chunk, the longest are cut.",
        )

    def frameworks(self, paths: Collection[str], max_tokens: int, *, practices: bool) -> PromptPart:
        """As many as fit, those of the most files first."""
        files = Counter(name for path in paths for name in self._guidance.frameworks.get(path, ()))
        kept = {}
        for name in sorted(filter(files.__contains__, FRAMEWORKS), key=lambda name: -files[name]):
            lines = [f"## {FRAMEWORKS[name]}"]
            if practices:
                lines.append(builtin(f"frameworks/{name}/PRACTICES").text)
            lines += ["False-positive patterns:", builtin(f"frameworks/{name}/FALSE_POSITIVES").text]
            block = prose("\n".join(lines))
            if block.tokens <= max_tokens:
                kept[name] = block
                max_tokens -= block.tokens
        return join(*(kept[name] for name in FRAMEWORKS if name in kept))

    def _groups(self, paths: Collection[str]) -> tuple[list[str], ...]:
        return self._instructions.on(paths), self.patterns.on(paths), self._conventions(paths)

    def _conventions(self, paths: Collection[str]) -> list[str]:
        return [
            f"=== {printable(convention.folder)}{convention.name}\n{convention.text}"
            for convention in self._guidance.conventions
            if any(path.startswith(convention.folder) for path in paths)
        ]
