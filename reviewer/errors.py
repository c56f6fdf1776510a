"""The error that both front doors show without a traceback, and the exit codes."""

from enum import IntEnum


class Exit(IntEnum):
    OK = 0
    BLOCKED = 1
    BAD_INPUT = 2
    INCOMPLETE = 3
    BUG = 4


class InputError(Exception):
    """Bad usage, config or input. The message names the cause and the fix."""
