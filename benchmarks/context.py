"""The CPU time that surrounding code costs, git's included: `python benchmarks/context.py [FILES CHANGED]`.

It builds a Python project with real git. Each changed file adds a parameter to a function and to a method whose name
every file defines and calls, which is the costly case for a search by name.
"""

import gc
import os
import random
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from reviewer.change.git import Git
from reviewer.change.sources import from_refs
from reviewer.context.surroundings import Surroundings
from reviewer.plan.chunks import split
from reviewer.plan.redaction import Redactor
from reviewer.plan.selection import Selector

CASES = ((20_000, 10), (2_000, 10), (2_000, 100), (2_000, 1_000))
CHUNK_BYTES = 120_000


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


def measure(directory: Path, files: int, changed: int) -> str:
    git = Git(directory, {"GIT_CONFIG_GLOBAL": os.devnull})
    git.run("init", "-q", "--bare")
    history = commit(range(files), files, False) + commit(range(0, files, files // changed), files, True)
    git.run("fast-import", "--quiet", stdin=history.encode())
    snapshot = from_refs(git, "main", "change")
    chunks = split(snapshot.change.files, CHUNK_BYTES)
    may_read = Selector((), snapshot.trusted).may_read

    started = cpu_seconds()
    surroundings = Surroundings(snapshot.head, may_read, Redactor().text)
    surroundings.prepare(chunks)
    excerpts = [found for chunk in chunks for found in surroundings.of_chunk(chunk, max(16_000, chunk.size // 4))]
    del surroundings, snapshot  # git's reader ends with its tree, and only then is its time counted
    gc.collect()
    seconds = cpu_seconds() - started

    callers = sum(found.why.startswith("calls") for found in excerpts)
    diff_bytes, excerpt_bytes = sum(chunk.size for chunk in chunks), sum(len(found.text) for found in excerpts)
    return (
        f"{changed} of {files} files, {diff_bytes // 1000} KB of diff: {seconds:.2f} s of CPU "
        f"for {excerpt_bytes // 1000} KB of excerpts, {callers} of them callers"
    )


def main() -> None:
    if len(sys.argv) == 3:
        with tempfile.TemporaryDirectory() as directory:
            print(measure(Path(directory), int(sys.argv[1]), int(sys.argv[2])))
    else:
        for case in CASES:  # a process for each, so that each pays for loading the grammar
            subprocess.run([sys.executable, __file__, *map(str, case)], check=True)


if __name__ == "__main__":
    main()
