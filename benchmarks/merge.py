"""Times `reviewer.merge` on made-up reviews, at one size and at ten times that size.

python benchmarks/merge.py [FINDINGS]
"""

import argparse
import itertools
import random
import resource
import string
import sys
import time
from concurrent.futures import ProcessPoolExecutor

from reviewer import merge

REVIEWERS = ("first", "second", "third")
VOCABULARY = 20_000
WORDS_PER_FINDING = 40
# The place of issue number n.
LAYOUTS = {
    "ten issues a file": lambda n: {"path": f"src/file_{n // 10}.py", "line": 1 + 12 * (n % 10)},
    "all in one file": lambda n: {"path": "src/file.py", "line": 1 + 12 * n},
    "all on one line": lambda n: {"path": "src/file.py", "line": 1},
    "no locations": lambda n: {},
}


def reviews(findings, place):
    """Four issues in five are reported by every reviewer, each changing a third of the words; the rest by one."""
    chance = random.Random(0)
    words = ["".join(chance.choices(string.ascii_lowercase, k=chance.randint(4, 9))) for _ in range(VOCABULARY)]
    frequencies = list(itertools.accumulate(1 / (rank + 30) for rank in range(VOCABULARY)))  # as in real text

    def sentence():
        return chance.choices(words, cum_weights=frequencies, k=WORDS_PER_FINDING)

    replies, issue_of = {name: [] for name in REVIEWERS}, {}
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


def measure(findings, layout):
    """The CPU time, the megabytes added to the process, and the share of issues that came out as exactly one group."""
    replies, issue_of = reviews(findings, LAYOUTS[layout])
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    started = time.process_time()
    groups = merge(replies)
    seconds = time.process_time() - started
    grown = (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / (1e6 if sys.platform == "darwin" else 1e3)

    expected = {}
    for text, issue in issue_of.items():
        expected.setdefault(issue, set()).add(text)
    found = {frozenset(source.description for source in group.sources) for group in groups}
    return seconds, grown, sum(frozenset(texts) in found for texts in expected.values()) / len(expected)


def measure_afresh(findings, layout):
    with ProcessPoolExecutor(1) as process:
        return process.submit(measure, findings, layout).result()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("findings", type=int, nargs="?", default=3000)
    size = parser.parse_args().findings
    print(f"{'layout':20}{'findings':>9}{'CPU s':>8}{'MB':>7}{'right':>8}{'time x':>8}{'memory x':>10}")
    for name in LAYOUTS:
        small = sorted(measure_afresh(size, name) for _ in range(3))[1]  # a short run is the noisier: take the median
        large = measure_afresh(10 * size, name)
        print(f"{name:20}{size:9}{small[0]:8.2f}{small[1]:7.0f}{small[2]:8.1%}")
        growth = f"{large[0] / small[0]:8.1f}{large[1] / max(small[1], 0.1):10.1f}"
        print(f"{'':20}{10 * size:9}{large[0]:8.2f}{large[1]:7.0f}{large[2]:8.1%}{growth}", flush=True)


if __name__ == "__main__":
    main()
