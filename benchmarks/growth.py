"""The Action with a slow model, ten times the change and ten times the findings."""

import hashlib
import re
import time
from collections.abc import Iterator
from functools import partial

from benchmarks import ours, table
from benchmarks.changes import RELEASES, Change, between, package_copies
from benchmarks.ours import THREE_VENDORS, Setting
from benchmarks.process import median
from tests.fakes.vendors import Call, default_answer
from tests.repos import Repo

MODEL_SECONDS = 30
FINDINGS = 200
_LISTED = re.compile(r"^=== (\S+)|^(\d+) \+(.*)", re.MULTILINE)


def report(repo: Repo, repeats: int) -> None:
    table.ratio_heading("Waiting and growth", "Against")
    medium = between(repo, "medium", *RELEASES["medium"])
    wall = median([ours.review(medium, Setting(THREE_VENDORS, _slowly)).cost for _ in range(repeats)]).wall
    name = f"Wall time, three vendors, {len(medium.patches)} files, against the model's one call"
    table.ratio(name, wall, MODEL_SECONDS, "s", 1.2)

    one, ten = package_copies(repo, 1), package_copies(repo, 10)
    _tenfold(f"{len(ten.patches):,} files against {len(one.patches)}", (one, Setting()), (ten, Setting()), repeats)

    places = sorted(_places(one), key=lambda place: _digest(*place))
    few, many = (Setting(respond=partial(_find, set(places[:n])), findings=n) for n in (FINDINGS, 10 * FINDINGS))
    _tenfold(f"{10 * FINDINGS:,} findings against {FINDINGS}", (one, few), (one, many), repeats)


def _tenfold(name: str, once: tuple[Change, Setting], tenfold: tuple[Change, Setting], repeats: int) -> None:
    rounds = [(ours.review(*once).cost, ours.review(*tenfold).cost) for _ in range(repeats)]
    small, large = map(median, zip(*rounds, strict=True))
    table.ratio(f"CPU, {name}", large.cpu, small.cpu, "s", 12)
    table.ratio("Wall time, the same", large.wall, small.wall, "s", 12)
    table.ratio("Peak memory, the same", large.megabytes, small.megabytes, "MB", 12)


def _slowly(call: Call) -> object:
    time.sleep(MODEL_SECONDS)
    return default_answer(call)


def _places(change: Change) -> Iterator[tuple[str, int]]:
    """Added lines of Python that are long enough to quote."""
    for path in change.patches:
        if path.endswith(".py"):
            yield from ((path, number) for number, text in change.added_lines([path]) if len(text) > 30)


def _find(places: set[tuple[str, int]], call: Call) -> object:
    """A P2 at each of the places that the prompt shows. Its words are its own, so that no two are merged."""
    findings, path = [], ""
    for heading, number, text in _LISTED.findall(call.user) if call.kind == "review" else ():
        path = heading or path
        if number and (path, int(number)) in places:
            words = [_digest(path, number, index)[:8] for index in range(40)]
            finding = {"path": path, "line": int(number), "quote": text.strip(), "category": "correctness"}
            finding |= {"title": " ".join(words[:6]), "description": " ".join(words)}
            findings.append(finding | {"priority": "P2", "severity": 5, "confidence": 7})
    return default_answer(call) | ({"findings": findings} if findings else {})


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest().translate(str.maketrans("0123456789", "ghijklmnop"))
