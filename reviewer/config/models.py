"""What is known of each model without asking its vendor: its window, its room for a reply and the efforts it takes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, get_args

from reviewer.config.reviewers import ProviderName, Reviewer

USUAL_OUTPUT_TOKENS = 32_000

Effort = Literal["low", "medium", "high", "xhigh", "max"]
EFFORTS: tuple[Effort, ...] = get_args(Effort)
USUAL_EFFORT: Effort = "medium"


@dataclass(frozen=True, slots=True)
class Limits:
    context_tokens: int
    max_output_tokens: int


@dataclass(frozen=True, slots=True)
class Family:
    pattern: str  # matches the start of a model id
    window: int
    efforts: tuple[Effort, ...] | None  # None: not known, so only an effort that the config names is sent
    output: int = USUAL_OUTPUT_TOKENS
    cache_breakpoints: bool = False  # OpenAI's; its older models refuse them and cache by themselves


# The first match holds; each vendor's last row is for ids that we do not know.
FAMILIES: Mapping[ProviderName, tuple[Family, ...]] = {
    "anthropic": (
        Family(r"claude-[a-z]+-([5-9]|4-[7-9])\b", 1_000_000, EFFORTS),
        Family(r"claude-[a-z]+-4-6\b", 200_000, ("low", "medium", "high", "max")),
        Family(r"claude-[a-z]+-4\b", 200_000, ()),
        Family("", 200_000, None),
    ),
    "openai": (
        Family(r"gpt-[6-9]\b", 922_000, EFFORTS, cache_breakpoints=True),
        Family(r"gpt-5\.[6-9]\b", 272_000, EFFORTS[:4], cache_breakpoints=True),
        Family(r"gpt-5\b", 272_000, EFFORTS[:3]),
        Family(r"gpt-4\.1\b", 1_047_576, ()),
        Family(r"gpt-4o\b", 128_000, (), output=16_384),
        Family("", 128_000, None),
    ),
    "gemini": (
        Family(r"gemini-[4-9]\b", 1_048_576, EFFORTS[:4]),
        Family(r"gemini-3\b", 1_048_576, ("low", "high")),
        Family("", 1_048_576, None),
    ),
    # A subscription may have a smaller window than the API.
    "claude-cli": (Family("", 200_000, None),),
    "codex-cli": (Family("", 272_000, EFFORTS[:4]),),
    "openai-compatible": (Family("", 32_768, None),),
}


def limits(reviewer: Reviewer) -> Limits:
    family = _family(reviewer)
    window = reviewer.context_tokens or family.window
    return Limits(window, reviewer.max_output_tokens or max(1, min(family.output, window // 4)))


def effort(reviewer: Reviewer) -> Effort | None:
    """The level to send: the highest that the model takes and that is not above the one asked for."""
    taken = _family(reviewer).efforts
    if reviewer.effort == "none":
        return None
    if taken is None:
        return "xhigh" if reviewer.effort == "max" and reviewer.provider == "gemini" else reviewer.effort
    ceiling = EFFORTS.index(reviewer.effort or USUAL_EFFORT)
    return next((level for level in reversed(taken) if EFFORTS.index(level) <= ceiling), None)


def takes_cache_breakpoints(reviewer: Reviewer) -> bool:
    return _family(reviewer).cache_breakpoints


def vendor_model(reviewer: Reviewer) -> str:
    """The vendor's own id within a cloud's or a gateway's, such as `us.anthropic.ID-v1:0`, `ID@20251001` or an ARN."""
    return re.sub(r"^(.*/)?(.*\b(anthropic|openai)\.)?|(@.*|(-v\d+)?:\d.*|-v\d+)$", "", reviewer.model.lower())


def _family(reviewer: Reviewer) -> Family:
    return next(family for family in FAMILIES[reviewer.provider] if re.match(family.pattern, vendor_model(reviewer)))
