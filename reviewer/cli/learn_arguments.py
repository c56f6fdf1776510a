"""The flags of `reviewer learn`."""

from pathlib import Path
from typing import TYPE_CHECKING

from reviewer.cli.arguments import add_command, add_config, add_spending
from reviewer.cli.ledger_arguments import add_ledger
from reviewer.cli.stats_arguments import add_survey_flags
from reviewer.cli.values import repository

if TYPE_CHECKING:
    from reviewer.cli.arguments import Commands


def add_learn(commands: "Commands") -> None:
    parser = add_command(commands, "learn", "Propose false_positives entries from dismissals and won appeals.")
    parser.epilog = (
        "It prints a patch to the config, and changes nothing. "
        "exit codes: 0 a patch or nothing to learn, 2 bad usage, config or ledger, 3 no answer, 4 our own bug"
    )
    source = parser.add_mutually_exclusive_group()
    add_ledger(source)
    source.add_argument(
        "--repo",
        action="append",
        type=repository,
        metavar="OWNER/REPO",
        help="read this repository on GitHub; may be repeated",
    )
    add_survey_flags(parser)
    add_config(parser)
    add_spending(parser)
    parser.add_argument("--output", type=Path, metavar="FILE", help="write the patch here in place of standard output")
