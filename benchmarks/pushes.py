"""How many chunks are sent again after a push that touches one file."""

import random
import statistics
from collections.abc import Callable

from benchmarks import ours, table
from benchmarks.changes import package_copies, pushed
from benchmarks.ours import Setting
from tests.repos import Repo

FILES = 10
TARGET = 2


def _functions(count: int) -> str:
    return "".join(f"\n\ndef pushed_{n}(items):\n    return [item * {n} for item in items]\n" for n in range(count))


def edit_a_line(text: str) -> str:
    """Changes the middle one of the lines that return something."""
    lines = text.split("\n")
    returns = [number for number, line in enumerate(lines) if line.lstrip().startswith("return ")]
    lines[returns[len(returns) // 2]] += "  # pushed"
    return "\n".join(lines)


# From a file's path and text to what is pushed.
PUSHES: dict[str, Callable[[str, str], tuple[str, str]]] = {
    "One line edited": lambda path, text: (path, edit_a_line(text)),
    "Grown by 200 lines at its end": lambda path, text: (path, text + _functions(50)),
    "Grown by a line at its top, which renumbers the rest": lambda path, text: (path, f"import os\n{text}"),
    "A file of 200 lines added beside it": lambda path, _: (f"{path.removesuffix('.py')}_pushed.py", _functions(50)),
}


def report(repo: Repo) -> None:
    change = package_copies(repo, 1)
    paths = [path for kind, _, path in change.statuses if kind != "D" and path.endswith(".py")]
    texts = {path: change.text(path) for path in paths}
    chosen = random.Random(0).sample([path for path in paths if "    return " in texts[path]], FILES)
    pushes = [
        pushed(change, f"push-{kind}-{number}", *push(path, texts[path]))
        for kind, push in enumerate(PUSHES.values())
        for number, path in enumerate(chosen)
    ]
    first, *later = ours.reviews([change, *pushes], Setting(as_command=True))

    title = f"Chunks sent again, of {first.calls}, after a push to one of {FILES} files"
    table.heading(title, "Push", "Median", "Most", f"Pushes with at most {TARGET}", "")
    for kind, name in enumerate(PUSHES):
        calls = [run.calls for run in later[kind * FILES : (kind + 1) * FILES]]
        within = sum(count <= TARGET for count in calls)
        table.row(name, f"{statistics.median(calls):g}", max(calls), within, table.verdict(within == FILES))
