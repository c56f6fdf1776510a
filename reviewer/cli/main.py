"""The one place where errors, interrupts and bugs become exit codes."""

import argparse
import contextlib
import importlib
import os
import signal
import sys
from collections.abc import Iterator, Sequence

from reviewer.cli import streams
from reviewer.cli.arguments import build_parser
from reviewer.errors import Exit, InputError

_OUR_BUG = "This is a bug in Consensus Review, and no verdict on your change. Please report it with the text above."


def main(argv: Sequence[str] | None = None) -> int:
    with streams.guarded(), _signals_as_interrupts():
        try:
            streams.clear_output(sys.argv[1:] if argv is None else argv)
            return _run(build_parser().parse_args(argv))
        except InputError as error:
            return _fail(Exit.BAD_INPUT, f"error: {error}")
        except OSError as error:  # the machine's fault, such as a full disk, and not ours
            place = f" ({error.filename})" if error.filename else ""
            fix = "Check that the output and the temporary folder (TMPDIR) can be written and have room."
            return _fail(Exit.BAD_INPUT, f"error: {error.strerror or error}{place}. {fix}")
        except KeyboardInterrupt:
            return _fail(Exit.INCOMPLETE, "Interrupted.")
        except Exception:  # noqa: BLE001 - Python's own exit code, 1, would read as "blocked"
            import traceback

            from reviewer.providers.keys import secret_values
            from reviewer.redaction.redactor import Redactor

            trace = Redactor(secret_values((), os.environ)).text(traceback.format_exc())
            return _fail(Exit.BUG, f"{trace}\n{_OUR_BUG}")


def _run(args: argparse.Namespace) -> int:
    return int(importlib.import_module(f"reviewer.cli.{args.command}").run(args, dict(os.environ)))


def _fail(code: Exit, message: str) -> int:
    from reviewer.cli.console import say

    say(message)
    return code


@contextlib.contextmanager
def _signals_as_interrupts() -> Iterator[None]:
    """A closed terminal is passed on as SIGTERM, so that whatever handles that at the time handles both."""
    before = {signal.SIGTERM: signal.signal(signal.SIGTERM, signal.default_int_handler)}
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as it is under nohup
        before[signal.SIGHUP] = signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
