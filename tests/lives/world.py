"""The values that a life is made of."""

from dataclasses import dataclass, field
from functools import cached_property


@dataclass(frozen=True)
class File:
    path: str
    lines: tuple

    @cached_property
    def code(self):
        return {line for line in self.lines if is_code(line)}


def is_code(line):
    return bool(line) and not line.startswith(("#", "//", "--"))


@dataclass(eq=False)
class Commit:
    """Its files are kept under keys that outlast a rename. No statement stands in two places, and none moves."""

    files: dict
    base: "Commit | None" = None  # the merge base
    is_gone: bool = False
    sha: str = ""

    @cached_property
    def diff(self):
        return {key: file for key, file in self.files.items() if self.base.files.get(key) != file}

    def has(self, line):
        return any(line in file.code for file in self.files.values())


@dataclass(frozen=True)
class Bug:
    file: str  # a key
    quote: str
    priority: str
    category: str
    description: str = field(repr=False)


@dataclass(frozen=True)
class Setup:
    branch: str = "main"
    validator: bool = True
    instructions: int = 0


@dataclass
class Script:
    """What the models say in one run, if they are asked."""

    is_outage: bool = False  # of the reviewers
    reports: dict = field(default_factory=dict)  # bug: how many reviewers report it, or 0 for one who calls it a P3
    first_ruling: str = "unsure"  # on a report
    rulings: tuple = ()  # on a block or an appeal: each model's ruling and quote


@dataclass
class Seen:
    """What the product did in one run."""

    is_green: bool
    blocking: dict  # id: bug
    sent: set = field(default_factory=set)  # the paths that reviewers got
    calls: int = 0
    is_incomplete: bool = False
    has_commented: bool = False
