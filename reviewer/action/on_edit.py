"""An edit of a pull request's title or description."""

from reviewer.action.check import Check
from reviewer.action.events import Edited
from reviewer.action.run import Run
from reviewer.errors import Exit


def on_edit(run: Run, task: Edited) -> Exit:
    """Posts nothing. Where the job itself is the required check, a mere exit 0 would clear a block."""
    verdict, status = Check(run, task.pull).read().inherited()
    run.runner.show_outcome(verdict.outcome, status.description)
    return verdict.exit_code
