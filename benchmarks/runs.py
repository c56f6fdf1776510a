"""One finished review, by either tool."""

import re
from collections import Counter
from dataclasses import dataclass

from benchmarks.changes import Lines
from benchmarks.process import Cost

_ADDED = re.compile(r"^(\d+) \+(.*)", re.MULTILINE)  # both tools list an added line so


@dataclass(frozen=True)
class Run:
    cost: Cost
    prompts: dict[str, list[str]]  # by model, as the fake received them
    request_bytes: int
    skipped: frozenset[str] = frozenset()  # the files that our report lists as not reviewable

    @property
    def calls(self) -> int:
        return sum(map(len, self.prompts.values()))

    def coverage(self, added: Lines) -> float:
        """The share of these lines that reached the model that got fewest."""
        return min((added & _listed(prompts)).total() for prompts in self.prompts.values()) / added.total()


def require(condition: object, problem: str, log: str) -> None:
    """A review that broke off would look fast."""
    if not condition:
        raise SystemExit(f"{log[-4000:]}\nThe run above does not count: {problem}.")


def _listed(prompts: list[str]) -> Lines:
    return Counter((int(number), text.strip()) for prompt in prompts for number, text in _ADDED.findall(prompt))
