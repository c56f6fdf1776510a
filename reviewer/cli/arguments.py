"""The commands and their flags. Nothing heavy is imported here, so that `--help` is instant."""

import argparse
import math
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from reviewer import __version__
from reviewer.cli.ledger_arguments import add_ledger, add_ledger_commands

if TYPE_CHECKING:
    Commands: TypeAlias = argparse._SubParsersAction[argparse.ArgumentParser]

EXIT_CODES = "exit codes: 0 pass or bypassed, 1 blocked, 2 bad usage, config or input, 3 incomplete, 4 our own bug"


def build_parser() -> argparse.ArgumentParser:
    from reviewer.cli.eval_arguments import add_eval  # it builds on this module
    from reviewer.cli.learn_arguments import add_learn
    from reviewer.cli.pipeline_arguments import add_pipeline_commands
    from reviewer.cli.setup_arguments import add_setup_commands
    from reviewer.cli.stats_arguments import add_stats

    parser = argparse.ArgumentParser(
        prog="reviewer",
        description="Several models review a change independently, and a rule that you can check decides.",
        epilog=EXIT_CODES,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    parser.set_defaults(staged=False, untracked=False)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    run = add_command(commands, "run", "Review a change.")
    _add_review(run)
    add_spending(run)
    add_ledger(run)
    add_output(run, "terminal", "markdown", "json", "sarif", "compact")

    plan = add_command(
        commands, "plan", "Show the files, chunks and estimated cost of a review, with no key and no call."
    )
    _add_review(plan)
    add_spending(plan)
    plan.add_argument("--prompts", type=Path, metavar="DIR", help="write what would be sent into this folder")
    add_output(plan, "terminal", "json")

    add_ledger_commands(commands)
    add_setup_commands(commands)
    add_pipeline_commands(commands)
    add_eval(commands)
    add_stats(commands)
    add_learn(commands)
    return parser


def add_command(commands: "Commands", name: str, summary: str) -> argparse.ArgumentParser:
    return commands.add_parser(name, help=summary, description=summary, epilog=EXIT_CODES, allow_abbrev=False)


def _add_review(parser: argparse.ArgumentParser) -> None:
    add_source(parser, with_uncommitted=True)
    add_settings(parser)
    parser.add_argument(
        "--provider",
        action="append",
        metavar="NAME",
        help="review with this provider alone, such as anthropic or claude-cli; repeat it for a panel",
    )


def add_source(parser: argparse.ArgumentParser, *, with_uncommitted: bool = False) -> None:
    group = parser.add_argument_group(
        "the change", "By default, this branch and its uncommitted work against the default branch."
    )
    source = group.add_mutually_exclusive_group()
    source.add_argument("--base", metavar="REF", help="what the change would be merged into")
    source.add_argument("--diff", metavar="FILE", help="a patch file, or - for standard input")
    source.add_argument("--pr", metavar="OWNER/REPO#N", help="a pull request on GitHub; nothing is posted")
    if with_uncommitted:
        source.add_argument("--staged", action="store_true", help="exactly what `git commit` would commit")
        group.add_argument("--untracked", action="store_true", help="also the files that git does not track or ignore")
    group.add_argument("--head", metavar="REF", help="with --base, a commit to review in place of the working tree")


def add_config(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--config", type=Path, metavar="FILE", help="use this file in place of the repository's config")


def add_settings(parser: argparse.ArgumentParser) -> None:
    add_config(parser)
    parser.add_argument("--spec", type=Path, metavar="FILE", help="what the change is meant to do")


def add_spending(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--cache-dir", type=Path, metavar="DIR", help="where replies are kept (default: your cache folder)"
    )
    parser.add_argument("--fresh", action="store_true", help="ignore cached replies")
    parser.add_argument("--max-cost-usd", type=_dollars, metavar="N", help="in place of budget.max_cost_usd")


def add_output(parser: argparse.ArgumentParser, *formats: str) -> None:
    parser.add_argument("--format", choices=formats, default=formats[0], help="default: %(default)s")
    parser.add_argument("--output", type=Path, metavar="FILE", help="write here in place of standard output")


def _dollars(text: str) -> float:
    try:
        amount = float(text)
    except ValueError:
        amount = math.nan
    if not 0 < amount < math.inf:
        raise argparse.ArgumentTypeError(f"{text!r} is not an amount above zero, such as 25")
    return amount
