"""One line of what `doctor` found."""

from typing import Literal, NamedTuple


class Diagnosis(NamedTuple):
    level: Literal["ok", "note", "FAIL"]  # a note is advice, and fails nothing
    text: str
