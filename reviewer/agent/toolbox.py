"""What a conversation needs of the tools that its model may call."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from reviewer.plan.model import Excerpt
from reviewer.providers.protocol import Tool

MIN_RESULT_BYTES = 500
NO_ROOM = "No room is left."

Shortfall = Literal["no_tools", "money", "time"]  # why a model could look up less than the config allows


@dataclass(frozen=True, slots=True)
class ToolOutput:
    text: str  # for the model: masked, and fenced where it holds anything but our own words
    label: str  # for people, in one short masked line, such as "read_file shop/orders.py:1-80"
    is_error: bool = False
    paths: tuple[str, ...] = ()  # the files that it shows lines of, in either version
    excerpts: tuple[Excerpt, ...] = ()  # those of its lines that stand in the code after the change

    @property
    def size(self) -> int:
        return len(self.text.encode(errors="replace"))


@dataclass(frozen=True, slots=True)
class ToolUse:
    name: str
    arguments: str  # as the model wrote them
    max_bytes: int
    output: ToolOutput


@dataclass(frozen=True, slots=True)
class ToolLog:
    """What stands behind one answer."""

    uses: list[ToolUse] = field(default_factory=list)
    shortfalls: set[Shortfall] = field(default_factory=set)


class Toolbox(Protocol):
    @property
    def tools(self) -> tuple[Tool, ...]: ...

    async def run(self, name: str, arguments: Mapping[str, Any], max_bytes: int) -> ToolOutput:
        """`name` is one of the tools. `arguments` are unchecked, and bad ones give an error that says what to mend.

        The text takes at most `max_bytes`, which is never less than MIN_RESULT_BYTES.
        """


async def use_tool(toolbox: Toolbox, name: str, arguments: str, max_bytes: int) -> ToolUse:
    """Whatever the model wrote, it gets an output that it can act on."""
    names = [tool.name for tool in toolbox.tools]
    try:
        fields = json.loads(arguments or "{}")
    except (ValueError, RecursionError):
        fields = None
    label = name if name in names else "unknown_tool"
    if max_bytes < MIN_RESULT_BYTES:
        output = ToolOutput(NO_ROOM, label, is_error=True)
    elif name not in names:
        output = ToolOutput(f"There is no such tool. Use one of {', '.join(names)}.", label, is_error=True)
    elif not isinstance(fields, dict):
        output = ToolOutput("The arguments must be one JSON object.", label, is_error=True)
    else:
        output = await toolbox.run(name, fields, max_bytes)
    return ToolUse(name, arguments, max_bytes, output)
