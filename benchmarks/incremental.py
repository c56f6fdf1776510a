"""What is sent over the life of one pull request, against a full review of every push."""

import random
import re
from collections.abc import Sequence
from pathlib import Path

from benchmarks import ours, peer, table
from benchmarks.changes import pushed, some_files
from benchmarks.ours import Setting
from benchmarks.pushes import edit_a_line
from benchmarks.runs import Run, require
from tests.repos import Repo

FILES = 20
PUSHES = 10
_CODE = re.compile(r"^<((?:diff|code)-\w{20})>\n(.*?)^</\1>", re.MULTILINE | re.DOTALL)


def report(repo: Repo, peer_environment: Path) -> None:
    life = [some_files(repo, FILES)]
    editable = [path for path in life[0].patches if "    return " in life[0].text(path)]
    for number, path in enumerate(random.Random(0).sample(editable, PUSHES)):
        life.append(pushed(life[-1], f"life-{number}", path, edit_a_line(life[-1].text(path))))

    incremental = ours.pull_request_life(life)
    require(all("# pushed" in run.prompts["openai"][0] for run in incremental[1:]), "a push was not sent", "")
    full = [ours.review(change, Setting()) for change in life]
    theirs = [peer.review(peer_environment, change) for change in life]

    title = f"A pull request of {FILES} files and {life[0].size(life[0].patches) // 1000} KB, and {PUSHES} pushes"
    table.heading(
        title, "Tool", "Calls", "KB of diff and surrounding code", "KB sent", "Added lines in the first review"
    )
    added = life[0].added_lines(life[0].patches)
    for name, runs in (("Ours", incremental), ("Ours, in full each time", full), ("PR-Agent, each time", theirs)):
        code, sent = _code_bytes(runs) // 1000 or "", sum(run.request_bytes for run in runs) // 1000
        table.row(name, sum(run.calls for run in runs), code, sent, f"{runs[0].coverage(added):.0%}")
    table.ratio_heading("Against full reviews", "In full")
    table.ratio("Diff and surrounding code", _code_bytes(incremental) / 1000, _code_bytes(full) / 1000, "KB", 0.25)


def _code_bytes(runs: Sequence[Run]) -> int:
    return sum(len(code.encode()) for run in runs for text in run.prompts["openai"] for _, code in _CODE.findall(text))
