"""One line of what `doctor` found."""

from typing import Literal, NamedTuple


class Diagnosis(NamedTuple):
    level: Literal["ok", "note", "warn", "FAIL"]  # advice; something missing; and the check cannot work
    text: str
