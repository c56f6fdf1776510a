"""What a conversation needs of the tools that its model may call."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from reviewer.plan.model import Excerpt
from reviewer.providers.protocol import Tool


@dataclass(frozen=True, slots=True)
class ToolOutput:
    text: str  # for the model: masked, and fenced where it holds anything but our own words
    label: str  # for people, in one short masked line, such as "read_file shop/orders.py:1-80"
    is_error: bool = False
    paths: tuple[str, ...] = ()  # the files that it shows lines of, in either version
    excerpts: tuple[Excerpt, ...] = ()  # those of its lines that stand in the code after the change


class Toolbox(Protocol):
    @property
    def tools(self) -> tuple[Tool, ...]: ...

    async def run(self, name: str, arguments: Mapping[str, Any], max_bytes: int) -> ToolOutput:
        """`name` is one of the tools. `arguments` are unchecked, and bad ones give an error that says what to mend.

        The text takes at most `max_bytes`, which is never less than 500.
        """
