"""The flags of `reviewer bypass`, `reviewer dismiss` and `reviewer audit`."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from reviewer.cli.values import moment

if TYPE_CHECKING:
    from reviewer.cli.arguments import Commands


def add_ledger_commands(commands: "Commands") -> None:
    from reviewer.cli.arguments import add_command, add_config, add_output

    bypass = add_command(commands, "bypass", "Let the current commit through for 24 hours, on the record.")
    bypass.add_argument("--revoke", action="store_true", help="end its bypass instead")
    _add_decision(bypass)

    dismiss = add_command(commands, "dismiss", "Stop a finding from counting on this branch, on the record.")
    dismiss.add_argument("id", metavar="ID", help="the finding's id, as the review shows it")
    _add_decision(dismiss)
    add_config(dismiss)

    audit = add_command(commands, "audit", "List the bypasses and dismissals, and verify their ledger.")
    audit.epilog = "exit codes: 0 verified, 1 damaged or tampered with, 2 bad usage or unreadable, 4 our own bug"
    source = audit.add_mutually_exclusive_group()
    add_ledger(source)
    source.add_argument("--repo", metavar="OWNER/REPO", help="the ledger's branch on GitHub, with its history")
    filters = audit.add_argument_group("filters", "The whole ledger is verified, whatever is listed.")
    filters.add_argument("--kind", choices=("bypass", "revocation", "dismissal"))
    filters.add_argument("--who", metavar="NAME", help="a login, or part of a name or address")
    filters.add_argument("--pr", type=int, metavar="N", help="a pull request's number")
    filters.add_argument(
        "--since", type=moment, metavar="DATE", help="such as 2026-12-01 or 30d; UTC unless it says so"
    )
    filters.add_argument("--active", action="store_true", help="only the bypasses that are in force")
    add_output(audit, "terminal", "json")


def add_ledger(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--ledger", type=Path, metavar="FILE", help="the record of bypasses and dismissals (default: one under .git)"
    )


def _add_decision(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--reason", required=True, metavar="TEXT", help="why; it is kept for good")
    parser.add_argument("--report", type=Path, metavar="FILE", help="a JSON report (default: the last review here)")
    add_ledger(parser)
    parser.epilog = "exit codes: 0 on the record, 2 bad usage or input and nothing recorded, 4 our own bug"
