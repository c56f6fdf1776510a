"""What lookups cost: a scripted reviewer for whole runs, and twenty of them in a large repository."""

import gc
import os
import posixpath
import re
import tempfile
from pathlib import Path
from statistics import median_low

from benchmarks import context, table
from benchmarks.process import afresh, resident_bytes
from benchmarks.runs import require
from reviewer.change.git import Git
from reviewer.change.sources import from_refs
from reviewer.config.settings import Config
from reviewer.panel.lookups.toolbox import Lookups
from reviewer.plan.planner import make_plan
from tests.fakes.vendors import Call, Use, default_answer

FILES = 20_000
TARGET_SECONDS = 3
_PRESENT = re.compile(r"^=== (\S+) \((?:modified|added)", re.MULTILINE)
_NAME = re.compile(r"\b[a-z]{2,}_[a-z_]{4,}")


def five_a_chunk(turns: int, call: Call) -> object:
    """Two reads, two searches of the whole repository for names in the diff, and a listing."""
    if call.turn >= turns:
        return default_answer(call)
    paths = _PRESENT.findall(call.user) or ["sphinx/application.py"]
    names = _NAME.findall(call.user) or ["add_config_value"]
    uses = [
        Use("read_file", path=paths[0], start_line=1, end_line=120),
        Use("search", pattern=names[len(names) // 3]),
        Use("list_files", path=posixpath.dirname(paths[-1])),
        Use("search", pattern=rf"\b{names[2 * len(names) // 3]}\b", context=1),
        Use("read_file", path="sphinx/config.py", start_line=200, end_line=280, version="before"),
    ]
    return uses[call.turn :: turns]


def _five(number: int) -> list[Use]:
    path = context.path_of(number)
    return [
        Use("read_file", path=path),
        Use("search", pattern=f"total_{number}("),
        Use("list_files", path=posixpath.dirname(path)),
        Use("search", pattern=rf"\bOrder{number}\b"),
        Use("read_file", path=path, version="before"),
    ]


NUMBERS = range(11_000, FILES, 450)
CASES = {
    "8 searches, 8 reads and 4 listings": [use for number in NUMBERS[:4] for use in _five(number)],
    "20 searches for a name": [Use("search", pattern=f"total_{number}") for number in NUMBERS],
    "20 searches for an expression": [Use("search", pattern=rf"(def|import) \w+_{number}\b") for number in NUMBERS],
    "20 searches for either of two names": [Use("search", pattern=f"total_{n}|Order{n}") for n in NUMBERS],
    "20 searches that ignore case": [Use("search", pattern=rf"(?i)\border{number}") for number in NUMBERS],
}


def measure(directory: Path, case: str) -> tuple[float, float]:
    """The CPU time, git's included, and the megabytes added to the process."""
    snapshot = from_refs(Git(directory, {"GIT_CONFIG_GLOBAL": os.devnull}), "main", "change")
    plan = make_plan(snapshot, Config(), None, (), ())
    started, before = context.cpu_seconds(), resident_bytes(os.getpid())
    lookups = Lookups(plan)
    outputs = [lookups.look_up(use.name, use.arguments, 100_000) for use in CASES[case]]
    grown = resident_bytes(os.getpid()) - before
    del lookups, plan, snapshot  # git's reader ends with its tree, and only then is its time counted
    gc.collect()
    require(all("part" in output.text and not output.is_error for output in outputs), "a lookup found nothing", "")
    return context.cpu_seconds() - started, grown / 1e6


def report(repeats: int) -> None:
    table.heading(f"Twenty lookups in {FILES:,} files", "Lookups", "CPU s", "MB added", f"At most {TARGET_SECONDS} s")
    with tempfile.TemporaryDirectory() as directory:
        context.build(Path(directory), FILES, 10)
        for case in CASES:
            seconds, megabytes = median_low(afresh(measure, Path(directory), case) for _ in range(repeats))
            table.row(case, f"{seconds:.2f}", f"{megabytes:.0f}", table.verdict(seconds <= TARGET_SECONDS))
