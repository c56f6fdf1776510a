"""The whole config."""

from typing import Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from reviewer.config.extends import parse_extends
from reviewer.config.gate import Gate as Gate
from reviewer.config.github import GitHub
from reviewer.config.patterns import Patterns
from reviewer.config.pipeline import Pipeline
from reviewer.config.reviewers import Reviewer
from reviewer.config.section import ConfigSection, Key, SettingError
from reviewer.terms import LENSES

CONFIG_FOLDER = ".github/reviewer"
CONFIG_PATH = f"{CONFIG_FOLDER}/config.yaml"
CONFIG_PATHS = (CONFIG_PATH, f"{CONFIG_FOLDER}/config.yml")

ADDED_UP: tuple[Key, ...] = (("exclude",), ("instructions",), ("false_positives",))  # other lists replace
ONE_LAYER = "one layer"  # the validation context of a file that others may complete


class ValidatorSettings(ConfigSection):
    enabled: bool = True
    """Have a fresh call check each P0 to P2 finding."""


class LookupsSettings(ConfigSection):
    max_rounds: int = Field(default=5, ge=0)
    """How often a model may look things up in one conversation before it must answer."""
    max_bytes: int = Field(default=100_000, ge=1)
    """The most that lookups may return in one conversation."""


class Chunking(ConfigSection):
    max_bytes: int = Field(default=120_000, ge=1000)
    """The most diff that one call carries."""


class BudgetSettings(ConfigSection):
    max_cost_usd: float = Field(default=10, gt=0)
    """The most that one run may spend."""
    max_minutes: float = Field(default=20, gt=0)
    """The longest that one run may take."""
    concurrency: int = Field(default=8, ge=1, le=256)
    """Calls in flight per provider."""


class Note(ConfigSection):
    text: str = Field(min_length=1)
    """What to tell the models."""
    paths: Patterns = ()
    """Where it applies, as gitignore patterns. By default everywhere."""


class Config(ConfigSection):
    extends: str | None = None
    """A config that this one builds on: `./FILE`, or `OWNER/REPO[/PATH][@REF]`."""
    reviewers: tuple[Reviewer, ...] = ()
    """The panel. By default one reviewer for each vendor whose key is set."""
    validator: ValidatorSettings = ValidatorSettings()
    gate: Gate = Gate()
    chunk: Chunking = Chunking()
    lookups: LookupsSettings = LookupsSettings()
    budget: BudgetSettings = BudgetSettings()
    exclude: Patterns = ()
    """Gitignore patterns for files that no model sees. `!pattern` brings back a file that is skipped by default."""
    instructions: tuple[Note, ...] = ()
    """Extra instructions for the reviewers."""
    false_positives: tuple[Note, ...] = ()
    """Things that look like bugs in this project and are not."""
    github: GitHub = GitHub()
    pipeline: Pipeline = Pipeline()

    def for_review(self) -> str:
        """The settings that bear on a review's findings and outcome. Stored statuses hold a hash of this text."""
        enforced = self.model_copy(update={"gate": self.gate.model_copy(update={"enforce": True})})
        return enforced.model_dump_json(exclude={"budget", "github", "pipeline"}, exclude_defaults=True)

    def with_max_cost(self, dollars: float | None) -> Self:
        if dollars is None:
            return self
        return self.model_copy(update={"budget": self.budget.model_copy(update={"max_cost_usd": dollars})})

    @field_validator("extends")
    @classmethod
    def _names_a_file(cls, text: str | None) -> str | None:
        if text is not None:
            parse_extends(text)
        return text

    @model_validator(mode="after")
    def _names_are_unique(self) -> Self:
        seen = set()
        for index, reviewer in enumerate(self.reviewers):
            if reviewer.name.lower() in seen:
                message = f"two reviewers are called {reviewer.name}; give each its own name"
                raise SettingError(message, "reviewers", index, "name")
            seen.add(reviewer.name.lower())
        return self

    @model_validator(mode="after")
    def _quorum_can_be_met(self, info: ValidationInfo) -> Self:
        if info.context == ONE_LAYER:
            return self
        for lens in LENSES:
            count = sum(lens in reviewer.lenses for reviewer in self.reviewers)
            for key, quorum in self.gate.quorums().items():
                if 0 < count < quorum:
                    message = f"can never be met, since only {count} of the reviewers can apply the {lens} lens"
                    raise SettingError(f"{message}; lower it or add a reviewer", *key)
        return self
