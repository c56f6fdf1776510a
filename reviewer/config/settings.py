"""The whole config."""

from typing import Literal

from pydantic import Field

from reviewer.config.github import GitHub
from reviewer.config.reviewers import Reviewer
from reviewer.config.section import Section

CONFIG_PATH = ".github/reviewer/config.yaml"


class Validator(Section):
    enabled: bool = True
    """Have a fresh call check each P0 to P2 finding."""


class Gate(Section):
    mode: Literal["findings", "score"] = "findings"
    """`findings` lets only P0 and P1 findings decide; `score` blocks on the Consensus Score of all findings."""
    score: float = Field(default=7.0, gt=0, le=10)
    """The score that blocks."""
    priority: Literal["P0", "P1"] = "P1"
    """With `P1`, a P1 that two reviewers reported or the validator confirmed blocks. With `P0` it does not."""
    quorum: int = Field(default=1, ge=1)
    """How many reviewers must apply each lens to each chunk."""
    on_incomplete: Literal["fail", "warn"] = "fail"
    """`warn` lets a change merge unreviewed through a vendor's outage."""


class Chunking(Section):
    max_bytes: int = Field(default=120_000, ge=1000)
    """The most diff that one call carries."""


class Budget(Section):
    max_cost_usd: float = Field(default=10, gt=0)
    """The most that one run may spend."""
    max_minutes: float = Field(default=20, gt=0)
    """The longest that one run may take."""
    concurrency: int = Field(default=8, ge=1, le=256)
    """Calls in flight per provider."""


class Note(Section):
    text: str = Field(min_length=1)
    """What to tell the models."""
    paths: tuple[str, ...] = ()
    """Where it applies, as gitignore patterns. By default everywhere."""


class Config(Section):
    reviewers: tuple[Reviewer, ...] = ()
    """The panel. By default one reviewer for each vendor whose key is set."""
    validator: Validator = Validator()
    gate: Gate = Gate()
    chunk: Chunking = Chunking()
    budget: Budget = Budget()
    exclude: tuple[str, ...] = ()
    """Gitignore patterns for files that no model sees. `!pattern` brings back a file that is skipped by default."""
    instructions: tuple[Note, ...] = ()
    """Extra instructions for the reviewers."""
    false_positives: tuple[Note, ...] = ()
    """Things that look like bugs in this project and are not."""
    github: GitHub = GitHub()
