"""The one place where errors, interrupts and bugs become exit codes."""

import argparse
import importlib
import os
import signal
import sys
from collections.abc import Sequence

from reviewer.cli.arguments import build_parser
from reviewer.errors import Exit, InputError


def main(argv: Sequence[str] | None = None) -> int:
    args = build_parser().parse_args(argv)
    from reviewer.cli.console import say

    on_termination = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        _refuse_to_overwrite_inputs(args)
        return int(importlib.import_module(f"reviewer.cli.{args.command}").run(args, dict(os.environ)))
    except InputError as error:
        say(f"error: {error}")
        return Exit.BAD_INPUT
    except KeyboardInterrupt:
        say("Interrupted.")
        return Exit.INCOMPLETE
    except Exception:  # noqa: BLE001 - Python's own exit code, 1, would read as "blocked"
        import traceback

        from reviewer.providers.keys import secret_values
        from reviewer.redaction.redactor import Redactor

        say(Redactor(secret_values((), os.environ)).text(traceback.format_exc()))
        say("This is a bug in Consensus Review, and no verdict on your change. Please report it with the text above.")
        return Exit.BUG
    finally:
        signal.signal(signal.SIGTERM, on_termination)
        sys.stderr.flush()


def _refuse_to_overwrite_inputs(args: argparse.Namespace) -> None:
    output = getattr(args, "output", None)
    for flag in ("diff", "config", "spec", "report", "ledger", "compare", "judge"):
        given = getattr(args, flag, None)
        if output and given and os.path.realpath(given) == os.path.realpath(output):
            raise InputError(f"--output would overwrite {given}, which --{flag} names. Write to another file.")
