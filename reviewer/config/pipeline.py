"""Settings of the writer and the fixer."""

from pathlib import PurePosixPath

from pydantic import Field, field_validator

from reviewer.config.patterns import Patterns
from reviewer.config.section import ConfigSection


class Pipeline(ConfigSection):
    agent: str | None = None
    """The name of the reviewer whose model writes and fixes. By default the first that has its key."""
    max_steps: int = Field(default=30, ge=1, le=200)
    """The most calls that one writer or fixer may make."""
    max_rounds: int = Field(default=2, ge=1, le=10)
    """How often a fixer and a fresh review may follow each other."""
    verify_minutes: float = Field(default=5, gt=0)
    """The longest that one run of the `--verify` command may take."""
    link: Patterns = (".venv", "venv", "node_modules")
    """Gitignore patterns for the ignored files and folders that `--verify` needs. They are linked into its copy."""
    deliverables: str = Field(default=".reviewer/deliverables", min_length=1)
    """Where `reviewer pipeline` writes its reports and its patch, from the top of the repository."""
    shared: Patterns = ("packages/", "libs/", "shared/", "common/")
    """Gitignore patterns for shared packages. A change to one triggers `fix: auto`."""

    @field_validator("deliverables")
    @classmethod
    def _inside_the_repository(cls, folder: str) -> str:
        path = PurePosixPath(folder.replace("\\", "/").lower())
        if path.is_absolute() or {"..", ".git"} & set(path.parts) or not folder.isprintable():
            raise ValueError("must be a folder inside the repository; use --deliverables for one elsewhere")
        return folder
