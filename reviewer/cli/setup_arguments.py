"""The flags of the commands that set a repository up and check it."""

import argparse
import re
from typing import TYPE_CHECKING

from reviewer.cli.arguments import add_command, add_config, add_output
from reviewer.cli.values import repository

if TYPE_CHECKING:
    from reviewer.cli.arguments import Commands

_ACTION = r"(?!OWNER/)[\w-]+/(?!\.\.?[/@])[\w.-]+(/[\w.-]+)*@[\w.+/-]+"


def add_setup_commands(commands: "Commands") -> None:
    init = add_command(commands, "init", "Write the workflows and a config into this repository.")
    init.add_argument(
        "--action",
        type=_action,
        metavar="OWNER/REPO@REF",
        help="the Action that the workflows use (default: where this package was installed from)",
    )
    init.add_argument("--advisory", action="store_true", help="start with a status that says what would block")
    init.add_argument("--agents", action="store_true", help="write a skill for coding agents; alone, only that")

    doctor = add_command(commands, "doctor", "Check the config, the workflows, the sign-ins and the model ids.")
    add_config(doctor)
    doctor.add_argument("--repo", type=repository, metavar="OWNER/REPO", help="also check that the status is required")

    config = add_command(commands, "config", "Print the settings in force, and where each came from.")
    add_config(config)
    config.add_argument("--base", metavar="REF", help="read the config from this commit in place of the working tree")
    add_output(config, "terminal", "json")


def _action(text: str) -> str:
    if not re.fullmatch(_ACTION, text, re.ASCII):
        raise argparse.ArgumentTypeError(f"{text!r} is not OWNER/REPO@REF, such as acme/consensus-review@v1")
    return text
