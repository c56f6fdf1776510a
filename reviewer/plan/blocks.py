"""Pieces of a prompt, each with the most tokens that it can take."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from reviewer.plan.fence import fence
from reviewer.plan.model import Chunk, Excerpt
from reviewer.plan.schemas import Schema

PROMPTS = Path(__file__).parent.parent / "prompts"
PROSE_BYTES_PER_TOKEN = 3
GAP = "\n\n"
CUT_MARK = " [cut]"
# Of a text that is cut to less than this, too little is left to be of use.
LEAST_SHARE = 120


class PromptPart(NamedTuple):
    """`tokens` covers the gap that follows the text, so the blocks of a prompt add up."""

    text: str = ""
    tokens: int = 0

    @property
    def size(self) -> int:
        return measure(self.text)


def measure(text: str) -> int:
    """Bytes, with the gap."""
    return len(text.encode()) + len(GAP) if text else 0


def prose(text: str) -> PromptPart:
    """Our own English."""
    return PromptPart(text, -(-measure(text) // PROSE_BYTES_PER_TOKEN))


def foreign(text: str) -> PromptPart:
    """Code, or anyone else's words: at worst a token for each byte."""
    return PromptPart(text, measure(text))


@cache
def builtin(name: str) -> PromptPart:
    """The file `prompts/<name>.md`."""
    return prose((PROMPTS / f"{name}.md").read_text(encoding="utf-8").strip())


def fenced(label: str, text: str) -> PromptPart:
    return foreign(fence(label, text) if text else "")


def join(*blocks: PromptPart) -> PromptPart:
    return PromptPart(GAP.join(block.text for block in blocks if block.text), sum(block.tokens for block in blocks))


def section(heading: PromptPart, *content: PromptPart) -> PromptPart:
    """Nothing, if there is no content."""
    body = join(*content)
    return join(heading, body) if body.text else PromptPart()


def schema_tokens(schema: Schema) -> int:
    return prose(json.dumps(schema)).tokens


def code(diff: str, surroundings: str) -> PromptPart:
    return join(
        section(prose("## Diff"), fenced("diff", diff)),
        section(builtin("surroundings"), fenced("code", surroundings)),
    )


def code_within(chunk: Chunk, excerpts: Iterable[Excerpt], max_bytes: int) -> PromptPart:
    """The whole diff, and the excerpts that there is room for beside it."""
    texts = fitting((excerpt.text for excerpt in excerpts), max_bytes - chunk.size, lambda text: len(text.encode()))
    return code(chunk.text, "".join(texts))


def fitting(texts: Iterable[str], room: int, size_of: Callable[[str], int]) -> Iterator[str]:
    """Each text for which there is still room when its turn comes."""
    for text in texts:
        if (size := size_of(text)) <= room:
            room -= size
            yield text


# What `code` adds to the bytes that it is given.
CODE_FRAME = code("x", "x")


def fenced_within(name: str, text: str, max_tokens: int) -> PromptPart:
    """The heading `prompts/<name>.md` and as much of the text as there is room for, which may be none."""
    label = name.rpartition("/")[2]
    frame = section(builtin(name), fenced(label, "x")).tokens
    return section(builtin(name), fenced(label, *shorten([text], max_tokens - frame)))


def shorten(texts: Sequence[str], max_bytes: int) -> list[str]:
    """The texts, within `max_bytes` together. The longest are cut first; where there are too many, the last are ""."""
    if sum(map(measure, texts)) <= max_bytes:
        return list(texts)
    present = [index for index, text in enumerate(texts) if text][: max(0, max_bytes) // LEAST_SHARE]
    shortened = [""] * len(texts)
    for done, index in enumerate(sorted(present, key=lambda index: measure(texts[index]))):
        shortened[index] = _cut(texts[index], max_bytes // (len(present) - done))
        max_bytes -= measure(shortened[index])
    return shortened


def _cut(text: str, max_bytes: int) -> str:
    if measure(text) <= max_bytes:
        return text
    return text.encode()[: max_bytes - measure(CUT_MARK)].decode(errors="ignore") + CUT_MARK


@cache
def builtin_digest() -> str:
    """Of all the prompts that this release ships."""
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(PROMPTS.rglob("*.md")))).hexdigest()
