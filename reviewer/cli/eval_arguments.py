"""The flags of `reviewer eval`."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from reviewer.cli.arguments import add_command, add_config, add_output, add_spending

if TYPE_CHECKING:
    from reviewer.cli.arguments import Commands

CASES_FROM_HISTORY = 15


def add_eval(commands: "Commands") -> None:
    parser = add_command(commands, "eval", "Measure a panel on changes whose bugs are known.")
    parser.epilog = (
        "The budget is for all the cases together, and --max-cost-usd is shared evenly among the configs and the "
        "judge. exit codes: 0 measured, 2 bad usage, config or case, 3 some cases are left out, 4 our own bug"
    )
    parser.add_argument("cases", type=Path, nargs="+", metavar="CASES", help="case files, or folders of them")
    parser.add_argument(
        "--from-history",
        type=_positive,
        nargs="?",
        const=CASES_FROM_HISTORY,
        metavar="N",
        help="review nothing, but write into the folder CASES up to N (%(const)s) of this repository's commits "
        "that brought a bug in, and N that seem clean",
    )
    add_config(parser)
    parser.add_argument("--compare", type=Path, metavar="FILE", help="a second config, to try on the same cases")
    parser.add_argument(
        "--judge", type=Path, metavar="FILE", help="a config with one reviewer, whose model matches findings to bugs"
    )
    add_spending(parser)
    add_output(parser, "terminal", "json")


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a number above zero; name the folder before this flag")
    return int(text)
