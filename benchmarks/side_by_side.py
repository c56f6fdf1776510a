"""Us and PR-Agent on the same three changes."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks import lookups, ours, peer, table
from benchmarks.changes import RELEASES, Change, between
from benchmarks.ours import THREE_VENDORS, Setting
from benchmarks.process import median
from benchmarks.runs import Run, require
from tests.repos import Repo

ACTION, COMMAND, THREE, CACHED = "Action", "command", "Action, three vendors", "Action, cached"
COMMAND_CACHED, PEER, UNCAPPED = "command, cached", "PR-Agent", "PR-Agent, uncapped"
LOOKUPS = {"five lookups in one turn": 1, "five lookups in five turns": 5}


def report(repo: Repo, peer_environment: Path, repeats: int) -> None:
    changes = {size: between(repo, size, *versions) for size, versions in RELEASES.items()}
    files = {size: f"{len(change.patches):,} files" for size, change in changes.items()}
    peer.review(peer_environment, changes["small"])  # so that neither tool reads its code from a cold disk
    ours.review(changes["small"], Setting(THREE_VENDORS))

    table.heading("Runs", "Change", "Tool", "CPU s", "Wall s", "Peak MB", "Calls", "MB sent", "Added lines sent")
    results = {size: _compare(change, peer_environment, repeats) for size, change in changes.items()}
    small, large = results["small"], results["large"]

    table.ratio_heading("Against PR-Agent", PEER)
    for size, runs in results.items():
        theirs, most = (UNCAPPED, 0.20) if size == "large" else (PEER, 0.25)
        table.ratio(f"CPU, one OpenAI reviewer, {files[size]}", runs[ACTION].cost.cpu, runs[theirs].cost.cpu, "s", most)
        for name in LOOKUPS:
            table.ratio(f"The same, {name}", runs[name].cost.cpu, runs[theirs].cost.cpu, "s", 1.25 * most)
    for size in ("small", "medium"):
        runs = results[size]
        table.ratio(f"CPU, three vendors, {files[size]}", runs[THREE].cost.cpu, runs[PEER].cost.cpu, "s", 1)
    table.ratio(f"CPU, fully cached rerun, {files['small']}", small[CACHED].cost.cpu, small[PEER].cost.cpu, "s", 0.15)
    help_cpu = median([ours.show_help() for _ in range(repeats)]).cpu
    table.ratio(f"CPU, `reviewer --help`, against {files['small']}", help_cpu, small[PEER].cost.cpu, "s", 0.03)
    their_peak = min(large[PEER].cost.megabytes, large[UNCAPPED].cost.megabytes)
    table.ratio(f"Peak memory, {files['large']}", large[ACTION].cost.megabytes, their_peak, "MB", 0.5)

    table.ratio_heading("What lookups add", "Without")
    for size, runs in results.items():
        for name in LOOKUPS:
            table.ratio(f"CPU, {files[size]}, {name}", runs[name].cost.cpu, runs[ACTION].cost.cpu, "s", 1.25)

    table.heading("What is sent", "Measure", "Ours", "Target", "")
    for size, change in changes.items():
        run = results[size][THREE]
        share = run.coverage(change.added_lines(change.patches.keys() - run.skipped))
        name = f"Reviewable added lines that reach each of three models, {files[size]}"
        table.row(name, _percent(share), "100%", table.verdict(share == 1))
    change, run = changes["large"], large[ACTION]
    times = run.request_bytes / change.size(change.patches.keys() - run.skipped)
    name = f"Bytes sent per reviewer over the reviewable diff, {files['large']}"
    table.row(name, f"{times:.2f}", "at most 1.8", table.verdict(times <= 1.8))


def _compare(change: Change, peer_environment: Path, repeats: int) -> dict[str, Run]:
    """The tools take turns, so that a change in the machine's load meets them all."""
    rounds = [dict(_round(change, partial(peer.review, peer_environment, change))) for _ in range(repeats)]
    added = change.added_lines(change.patches)
    title = f"{len(change.patches):,} files, {change.size(change.patches) / 1000:,.0f} KB"
    results = {}
    for tool, run in rounds[0].items():
        cost = median([runs[tool].cost for runs in rounds])
        results[tool] = Run(cost, run.prompts, run.request_bytes, run.skipped)
        sent = (f"{run.request_bytes / 1e6:.2f}", _percent(run.coverage(added))) if run.calls else ("", "")
        table.row(title, tool, f"{cost.cpu:.2f}", f"{cost.wall:.2f}", f"{cost.megabytes:.0f}", run.calls, *sent)
        title = ""
    return results


def _round(change: Change, theirs: Callable[..., Run]) -> Iterator[tuple[str, Run]]:
    yield PEER, theirs()
    if change.name == "large":
        yield UNCAPPED, theirs(uncapped=True)
    for names, setting in (((ACTION, CACHED), Setting()), ((COMMAND, COMMAND_CACHED), Setting(as_command=True))):
        first, again = ours.reviews([change, change], setting)
        require(not again.calls, "a cached rerun called a model", "")
        yield from zip(names, (first, again), strict=True)
    for name, turns in LOOKUPS.items():
        yield name, ours.review(change, Setting(respond=partial(lookups.five_a_chunk, turns), lookups=5))
    yield THREE, ours.review(change, Setting(THREE_VENDORS))


def _percent(share: float) -> str:
    """Rounded down, so that 100% means all."""
    return f"{int(share * 1000) / 10:g}%"
