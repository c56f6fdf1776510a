"""The only loop: ask a model, run the tools that it calls, and go on until it answers."""

import itertools
import json
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from reviewer.agent.budget import size
from reviewer.agent.cache import ReplyCache
from reviewer.agent.caller import Caller
from reviewer.agent.toolbox import Toolbox, ToolOutput
from reviewer.config.models import limits
from reviewer.config.reviewers import Reviewer
from reviewer.plan.blocks import prose, schema_tokens
from reviewer.plan.model import Prompt
from reviewer.providers.protocol import CallError, Request, ToolCall, ToolResult, Turn, UserMessage

T = TypeVar("T")

MIN_RESULT_BYTES = 500
FRAME_TOKENS = 500  # what a vendor puts around the messages, and our own short notes

_tickets = itertools.count()  # a conversation keeps its place in the queue, so that the riskiest chunks stay first


@dataclass(frozen=True)
class Question(Generic[T]):
    model: Reviewer
    prompt: Prompt
    read: Callable[[str], T]  # raises ValueError for a reply that cannot be used
    max_rounds: int = 0  # of tool calls
    max_bytes: int = 0  # of their results
    # What to tell the model after a turn and its tools' outputs. After an answer, any text sends it back to work.
    follow_up: Callable[[Turn, Sequence[ToolOutput]], Awaitable[str]] | None = None


class OutOfRoom(Exception):
    """The conversation has grown too long to go on."""


async def converse(question: Question[T], toolbox: Toolbox | None, caller: Caller, cache: ReplyCache | None) -> T:
    """Raises CallError unless it ends in an answer that `read` took. Only such an answer is cached."""
    model, prompt, ticket = question.model, question.prompt, next(_tickets)
    request = Request(
        system=prompt.stable,
        messages=(UserMessage(prompt.body),),
        schema_name=prompt.schema_name,
        schema=prompt.schema,
        tools=toolbox.tools if toolbox else (),
        needs_tools=bool(toolbox),
    )
    if cache and (text := cache.get(model, prompt)) is not None:
        with suppress(ValueError):
            answer = question.read(text)
            caller.budget.count_cache_hit(model, request)
            return answer

    bytes_left = question.max_bytes
    for rounds_left in range(question.max_rounds, -1, -1):
        if toolbox and _room(model, request) < -FRAME_TOKENS:
            raise OutOfRoom
        turn = await caller.complete(model, replace(request, must_answer=bool(toolbox and not rounds_left)), ticket)
        request, outputs = replace(request, messages=(*request.messages, turn)), []
        if not turn.calls:
            answer = _read(question, turn.text)
        elif toolbox and rounds_left:
            outputs = await _run_all(toolbox, turn.calls, min(bytes_left, _room(model, request)))
            bytes_left -= sum(len(output.text.encode()) for output in outputs)
        else:
            break
        note = await question.follow_up(turn, outputs) if question.follow_up else ""
        if not turn.calls and not note:
            if cache:
                cache.put(model, prompt, turn.text)
            return answer
        if bytes_left < 0:
            raise OutOfRoom
        results = (ToolResult(call, out.text, out.is_error) for call, out in zip(turn.calls, outputs, strict=True))
        request = replace(request, messages=(*request.messages, UserMessage(note, tuple(results))))
    raise CallError("unreadable", "the model went on calling tools, and never answered")


def _room(model: Reviewer, request: Request) -> int:
    """The bytes that can be added to the request, and still leave room for a whole reply."""
    limit = limits(model)
    taken = size(replace(request, system=())) + sum(prose(block).tokens for block in request.system) + FRAME_TOKENS
    return limit.context_tokens - limit.max_output_tokens - schema_tokens(dict(request.schema)) - taken


def _read(question: Question[T], text: str) -> T:
    try:
        return question.read(text)
    except ValueError as error:
        raise CallError("unreadable", f"unreadable: {error}") from None


async def _run_all(toolbox: Toolbox, calls: Sequence[ToolCall], room: int) -> list[ToolOutput]:
    """Each call gets an even share of the room that is left."""
    outputs: list[ToolOutput] = []
    for done, call in enumerate(calls):
        outputs.append(await _run(toolbox, call, max(room // (len(calls) - done), MIN_RESULT_BYTES)))
        room -= len(outputs[-1].text.encode())
    return outputs


async def _run(toolbox: Toolbox, call: ToolCall, max_bytes: int) -> ToolOutput:
    if call.name not in (names := [tool.name for tool in toolbox.tools]):
        return ToolOutput(f"There is no such tool. Use one of {', '.join(names)}.", "an unknown tool", is_error=True)
    try:
        arguments = json.loads(call.arguments or "{}")
    except (ValueError, RecursionError):
        arguments = None
    if not isinstance(arguments, dict):
        return ToolOutput("The arguments must be one JSON object.", call.name, is_error=True)
    return await toolbox.run(call.name, arguments, max_bytes)
