"""The flags of `reviewer stats`."""

import argparse
from typing import TYPE_CHECKING

from reviewer.cli.arguments import add_command, add_output
from reviewer.cli.values import moment, repository

if TYPE_CHECKING:
    from reviewer.cli.arguments import Commands


def add_stats(commands: "Commands") -> None:
    parser = add_command(commands, "stats", "Add up what came of the reviews on GitHub, and what they cost.")
    parser.epilog = (
        "It only reads, with the token in GH_TOKEN or GITHUB_TOKEN. "
        "exit codes: 0 done, 2 bad usage or no access, 3 GitHub did not answer, 4 our own bug"
    )
    parser.add_argument(
        "--repo", action="append", required=True, type=repository, metavar="OWNER/REPO", help="may be repeated"
    )
    add_survey_flags(parser)
    add_output(parser, "terminal", "markdown", "json")


def add_survey_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--since", type=moment, metavar="DATE", help="only pull requests opened since then, such as 2026-12-01 or 30d"
    )
    parser.add_argument(
        "--posted-by",
        action="append",
        default=[],
        metavar="LOGIN",
        help="also believe this login's statuses and comments, if the workflow has a token of its own",
    )
