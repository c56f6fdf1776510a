"""The CPU time that surrounding code costs, git's included.

It builds a Python project with real git. Each changed file adds a parameter to a function and to a method whose name
every file defines and calls, which is the costly case for a search by name.
"""

import gc
import os
import random
import resource
import tempfile
from collections.abc import Iterable
from pathlib import Path
from statistics import median_low

from benchmarks import table
from benchmarks.process import afresh
from reviewer.change.git import Git
from reviewer.change.sources import from_refs
from reviewer.config.settings import Config
from reviewer.plan.planner import make_plan

# The project's files, how many of them change, and the target in seconds.
CASES = ((20_000, 10, 3), (2_000, 10, None), (2_000, 100, None), (2_000, 1_000, None))


def path_of(number: int) -> str:
    return f"shop/area{number // 50}/part{number}.py"


def module(number: int, files: int, changed: bool) -> str:
    """About 5 KB: a class with a method that every file has, and functions that call into other files."""
    others = random.Random(number).sample(range(files), 4)
    lines = [f"from {path_of(other)[:-3].replace('/', '.')} import total_{other}" for other in others]
    lines += ["", "", f"class Order{number}:", f"    def save(self, store{', force' * changed}):"]
    lines += [f"        self.field_{step} = store.get('field_{step}', {step})" for step in range(12)]
    lines += [f"        return total_{others[0]}(self.field_0)" if changed else "        return self"]
    lines += ["", "", f"def total_{number}(items{', tax' * changed}):", "    return sum(items)"]
    for index, other in enumerate(others):
        lines += ["", "", f"def report_{index}(order, store):"]
        lines += [
            f"    amount_{step} = order.field_{step} * {step + (changed and step == 9)} + 1" for step in range(22)
        ]
        lines += ["    order.save(store)", f"    return total_{other}([amount_0, amount_1])"]
    return "\n".join(lines) + "\n"


def commit(numbers: Iterable[int], files: int, changed: bool) -> str:
    branch = "change" if changed else "main"
    parts = [f"commit refs/heads/{branch}\ncommitter bench <bench@example.invalid> 0 +0000\ndata 0\n"]
    parts += ["from refs/heads/main\n"] * changed
    for number in numbers:
        text = module(number, files, changed)
        parts.append(f"M 100644 inline {path_of(number)}\ndata {len(text)}\n{text}\n")
    return "".join(parts)


def cpu_seconds() -> float:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def build(directory: Path, files: int, changed: int) -> None:
    git = Git(directory, {"GIT_CONFIG_GLOBAL": os.devnull})
    git.run("init", "-q", "--bare")
    history = commit(range(files), files, False) + commit(range(0, files, files // changed), files, True)
    git.run("fast-import", "--quiet", stdin=history.encode())


def measure(directory: Path) -> tuple[float, int, int]:
    """The CPU time, the bytes of surrounding code, and how many of its excerpts are callers."""
    snapshot = from_refs(Git(directory, {"GIT_CONFIG_GLOBAL": os.devnull}), "main", "change")
    plan = make_plan(snapshot, Config(), None, (), ())
    chunks = plan.chunks

    started = cpu_seconds()
    plan.surroundings.prepare(chunks)
    excerpts = [found for chunk in chunks for found in plan.excerpts(chunk)]
    del plan, snapshot  # git's reader ends with its tree, and only then is its time counted
    gc.collect()
    seconds = cpu_seconds() - started
    return seconds, sum(len(found.text) for found in excerpts), sum(found.why.startswith("calls") for found in excerpts)


def report(repeats: int) -> None:
    table.heading("Surrounding code", "Files changed", "CPU s", "KB shown", "Callers shown", "At most", "")
    for files, changed, most in CASES:
        with tempfile.TemporaryDirectory() as directory:
            build(Path(directory), files, changed)
            seconds, size, callers = median_low(afresh(measure, Path(directory)) for _ in range(repeats))
        target = (f"{most} s", table.verdict(seconds <= most)) if most else ("", "")
        table.row(f"{changed:,} of {files:,}", f"{seconds:.2f}", f"{size // 1000:,}", callers, *target)
