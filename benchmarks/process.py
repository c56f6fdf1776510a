"""The time and memory of one process with all its children. Linux only."""

import multiprocessing
import os
import re
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

SAMPLE_SECONDS = 0.02


@dataclass(frozen=True)
class Cost:
    cpu: float  # seconds, user and system
    wall: float
    megabytes: float


def measure(command: Sequence[str | Path], environ: Mapping[str, str], directory: Path) -> tuple[Cost, int, str]:
    """Also gives the exit code and the output."""
    peak, ended = 0, threading.Event()

    # The kernel's own peak is that of one process, and starts at the size of the process that spawned it.
    def watch() -> None:
        nonlocal peak
        while not ended.wait(SAMPLE_SECONDS):
            peak = max(peak, resident_bytes(process.pid))

    with tempfile.TemporaryFile() as log:
        started = time.monotonic()
        process = subprocess.Popen(
            command, env=environ, cwd=directory, stdin=subprocess.DEVNULL, stdout=log, stderr=log
        )
        threading.Thread(target=watch, daemon=True).start()
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.monotonic() - started
        ended.set()
        process.returncode = os.waitstatus_to_exitcode(status)
        log.seek(0)
        output = log.read().decode(errors="replace")
    return Cost(usage.ru_utime + usage.ru_stime, wall, peak / 1e6), process.returncode, output


def afresh(function: Callable[..., T], *arguments: object) -> T:
    """In a new interpreter, which has nothing loaded or cached."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def median(costs: Sequence[Cost]) -> Cost:
    return Cost(*map(statistics.median, zip(*((c.cpu, c.wall, c.megabytes) for c in costs), strict=True)))


def resident_bytes(pid: int, parent_command: bytes = b"") -> int:
    """What the process and its descendants hold now, or the most that it alone has held."""
    with suppress(OSError, KeyError):  # it has just ended
        folder = Path(f"/proc/{pid}")
        command = (folder / "cmdline").read_bytes()
        if command != parent_command:  # until it starts its own program, a child shows its parent's memory
            sizes = dict(re.findall(r"(Vm\w+):\s+(\d+)", (folder / "status").read_text()))
            children = [int(child) for path in folder.glob("task/*/children") for child in path.read_text().split()]
            theirs = sum(resident_bytes(child, command) for child in children)
            return max(1024 * int(sizes["VmHWM"]), 1024 * int(sizes["VmRSS"]) + theirs)
    return 0
