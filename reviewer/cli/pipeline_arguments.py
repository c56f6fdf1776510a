"""The flags of `reviewer fix` and `reviewer pipeline`."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from reviewer.cli.arguments import add_command, add_config, add_output, add_settings, add_source, add_spending
from reviewer.cli.ledger_arguments import add_ledger

if TYPE_CHECKING:
    from reviewer.cli.arguments import Commands

EXIT_CODES = (
    "exit codes, for the code with the patch: 0 it passes, 1 it is blocked or fails --verify, "
    "2 bad usage, config or input, or --apply failed, 3 a stage did not finish, 4 our own bug"
)


def add_pipeline_commands(commands: "Commands") -> None:
    fix = add_command(commands, "fix", "Propose a patch for a review's P0 and P1 findings, and review it afresh.")
    add_source(fix)
    add_settings(fix)
    fix.add_argument("--report", type=Path, metavar="FILE", help="a JSON report, in place of a first review")
    fix.add_argument("--patch", type=Path, metavar="FILE", help="where the patch goes (default: a temporary file)")
    _add_shared(fix)

    pipeline = add_command(commands, "pipeline", "Have a spec implemented, reviewed and fixed, each by a fresh model.")
    pipeline.add_argument("--spec", type=Path, metavar="FILE", required=True, help="what to build")
    pipeline.add_argument("--task-id", metavar="ID", required=True, help="starts the name of each deliverable")
    pipeline.add_argument("--deliverables", type=Path, metavar="DIR", help="in place of pipeline.deliverables")
    pipeline.add_argument("--base", metavar="REF", help="what the change would be merged into")
    pipeline.set_defaults(head=None, diff=None, pr=None)
    add_config(pipeline)
    _add_shared(pipeline)


def _add_shared(parser: argparse.ArgumentParser) -> None:
    parser.epilog = EXIT_CODES
    parser.add_argument("--verify", type=_command, metavar="COMMAND", help="a shell command that tests the code")
    parser.add_argument("--apply", action="store_true", help="apply the patch to the working tree, if it passes")
    add_spending(parser)
    add_ledger(parser)
    add_output(parser, "terminal", "markdown", "json")


def _command(text: str) -> str:
    if not text.strip():
        raise argparse.ArgumentTypeError("an empty command would always pass; give one such as 'pytest -q'")
    return text
