"""Times `reviewer.merge` on made-up reviews, at one size and at ten times that size."""

import itertools
import os
import random
import string
import time
from collections.abc import Callable
from statistics import median_low

from benchmarks import table
from benchmarks.process import afresh, resident_bytes
from reviewer import merge

Fields = dict[str, object]

FINDINGS = 3000
REVIEWERS = ("first", "second", "third")
VOCABULARY = 20_000
WORDS_PER_FINDING = 40
# The place of issue number n.
LAYOUTS: dict[str, Callable[[int], Fields]] = {
    "ten issues a file": lambda n: {"path": f"src/file_{n // 10}.py", "line": 1 + 12 * (n % 10)},
    "all in one file": lambda n: {"path": "src/file.py", "line": 1 + 12 * n},
    "all on one line": lambda n: {"path": "src/file.py", "line": 1},
    "no locations": lambda n: {},
}


def reviews(findings: int, place: Callable[[int], Fields]) -> tuple[dict[str, list[Fields]], dict[str, int]]:
    """Four issues in five are reported by every reviewer, each changing a third of the words; the rest by one."""
    chance = random.Random(0)
    words = ["".join(chance.choices(string.ascii_lowercase, k=chance.randint(4, 9))) for _ in range(VOCABULARY)]
    frequencies = list(itertools.accumulate(1 / (rank + 30) for rank in range(VOCABULARY)))  # as in real text

    def sentence() -> list[str]:
        return chance.choices(words, cum_weights=frequencies, k=WORDS_PER_FINDING)

    replies: dict[str, list[Fields]] = {name: [] for name in REVIEWERS}
    issue_of: dict[str, int] = {}
    for issue in range(findings):
        if len(issue_of) == findings:
            break
        core = sentence()
        reporting = REVIEWERS if issue % 5 else [chance.choice(REVIEWERS)]
        for name in reporting[: findings - len(issue_of)]:
            text = " ".join(new if chance.random() < 1 / 3 else old for old, new in zip(core, sentence(), strict=True))
            replies[name].append({"description": text, **place(issue)})
            issue_of[text] = issue
    return replies, issue_of


def measure(findings: int, layout: str) -> tuple[float, float, float]:
    """The CPU time, the megabytes added to the process, and the share of issues that came out as exactly one group."""
    replies, issue_of = reviews(findings, LAYOUTS[layout])
    before = resident_bytes(os.getpid())
    started = time.process_time()
    groups = merge(replies)
    seconds = time.process_time() - started
    grown = (resident_bytes(os.getpid()) - before) / 1e6

    expected: dict[int, set[str]] = {}
    for text, issue in issue_of.items():
        expected.setdefault(issue, set()).add(text)
    found = {frozenset(source.description for source in group.sources) for group in groups}
    return seconds, grown, sum(frozenset(texts) in found for texts in expected.values()) / len(expected)


def report(repeats: int) -> None:
    columns = (f"CPU s, {FINDINGS:,}", f"CPU s, {10 * FINDINGS:,}", "Times", "MB, the larger", "Times")
    table.heading("Merging alone", "Findings are", *columns, "Issues grouped exactly", "At most 12 times")
    for name in LAYOUTS:
        rounds = [[afresh(measure, size, name) for size in (FINDINGS, 10 * FINDINGS)] for _ in range(repeats)]
        small, large = map(median_low, zip(*rounds, strict=True))
        slower, larger = large[0] / small[0], large[1] / small[1]
        figures = (f"{small[0]:.2f}", f"{large[0]:.2f}", f"{slower:.1f}", f"{large[1]:.0f}", f"{larger:.1f}")
        table.row(name, *figures, f"{large[2]:.1%}", table.verdict(max(slower, larger) <= 12))
