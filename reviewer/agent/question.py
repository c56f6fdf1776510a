"""What is put to a model: all in which reviewer, validator, judge, writer and fixer differ, but for their tools."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Generic, TypeVar

from reviewer.agent.toolbox import Toolbox, ToolOutput
from reviewer.config.reviewers import Reviewer
from reviewer.plan.model import Prompt
from reviewer.providers.protocol import Request, Turn, UserMessage

T = TypeVar("T")


@dataclass(frozen=True)
class Question(Generic[T]):
    model: Reviewer
    prompt: Prompt
    read: Callable[[str], T]  # raises ValueError for a reply that cannot be used
    _: KW_ONLY
    max_rounds: int = 0  # of tool calls
    max_bytes: int = 0  # of their results
    tool_instructions: str = ""  # sent only with the tools
    lean_prompt: Prompt | None = None  # if `prompt` holds another model's lookups: the same without them
    # Otherwise the tools are lookups: they change nothing, so they can be replayed, and the model can do without them.
    needs_tools: bool = False
    on_output: Callable[[ToolOutput], None] = lambda _: None  # also for those behind an answer from the cache
    # What to tell the model after a turn and its tools' outputs. After an answer, any text sends it back to work.
    follow_up: Callable[[Turn, Sequence[ToolOutput]], Awaitable[str]] | None = None

    def lean_request(self) -> Request:
        """The one call that it takes where there are no lookups."""
        return replace(self, prompt=self.lean_prompt or self.prompt).first_request(None)

    def first_request(self, toolbox: Toolbox | None) -> Request:
        prompt = self.prompt
        return Request(
            system=(*prompt.stable, self.tool_instructions) if toolbox and self.tool_instructions else prompt.stable,
            messages=(UserMessage(prompt.body),),
            schema_name=prompt.schema_name,
            schema=prompt.schema,
            tools=toolbox.tools if toolbox else (),
            needs_tools=self.needs_tools,
        )
