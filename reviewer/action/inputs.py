"""The Action's inputs. Each is checked when it is used, so that a bad one is reported in the status."""

import math
import re
from collections.abc import Mapping

from reviewer.errors import InputError

_KEY_VARIABLES = {
    "anthropic_api_key": "ANTHROPIC_API_KEY",
    "openai_api_key": "OPENAI_API_KEY",
    "gemini_api_key": "GEMINI_API_KEY",
}


class Inputs:
    """An empty input means its default: a workflow passes empty text for what an event lacks."""

    def __init__(self, environ: Mapping[str, str]) -> None:
        self._environ = environ

    def is_given(self, name: str) -> bool:
        return bool(self._environ.get(f"INPUT_{name.upper()}"))

    def text(self, name: str) -> str:
        return self._environ.get(f"INPUT_{name.upper()}", "").strip()

    def flag(self, name: str) -> bool:
        value = self.text(name).lower()
        if value not in ("", "true", "false"):
            raise InputError(f"The input {name} must be true or false, not {self.text(name)!r}.")
        return value == "true"

    def dollars(self, name: str) -> float | None:
        if not (text := self.text(name)):
            return None
        try:
            amount = float(text.removeprefix("$"))
        except ValueError:
            amount = math.nan
        if not 0 < amount < math.inf:
            raise InputError(f"The input {name} must be a number above 0, such as 2.50, not {text!r}.")
        return amount

    def pull_number(self) -> int | None:
        if not (text := self.text("pr_number")):
            return None
        if not re.fullmatch("#?[1-9][0-9]{0,8}", text):
            raise InputError(f"The input pr_number must be a pull request's number, such as 42, not {text!r}.")
        return int(text.removeprefix("#"))

    def with_keys(self) -> dict[str, str]:
        """The environment, with each key that is an input under its vendor's usual name."""
        keys = {variable: self.text(name) for name, variable in _KEY_VARIABLES.items() if self.text(name)}
        return {**self._environ, **keys}
