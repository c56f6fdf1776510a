"""Tool calls for a server that has none: the tools are described in the prompt, and called in the reply's JSON."""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace

from reviewer.plan.schemas import list_of, one_of, record
from reviewer.providers.protocol import Provider, Request, ToolCall, Turn, UserMessage

INSTRUCTION = """\
You call tools in your reply's JSON. Either list calls in `tool_calls` and leave `answer` null, and the next message \
brings their results in order; or, when your work is done, leave `tool_calls` empty and give `answer`. The tools:"""


@dataclass(frozen=True)
class ImitatedTools:
    provider: Provider
    read_json: Callable[[str], object]  # raises ValueError for a reply that is not JSON

    async def complete(self, request: Request) -> Turn:
        if not request.tools:
            return await self.provider.complete(request)
        turn = await self.provider.complete(_without_tools(request))
        try:
            reply = self.read_json(turn.text)
        except ValueError:
            return turn
        match reply:
            case {"tool_calls": [_, *_] as calls} if all(isinstance(call, dict) for call in calls):
                made = (ToolCall("", str(call.get("name")), json.dumps(call.get("arguments", {}))) for call in calls)
                return replace(turn, text="", calls=tuple(made))
            case {"answer": dict(answer), **rest} if not rest.get("tool_calls"):
                return replace(turn, text=json.dumps(answer))
        return turn  # the caller's reader judges it

    async def check(self) -> None:
        await self.provider.check()

    async def close(self) -> None:
        await self.provider.close()


def _without_tools(request: Request) -> Request:
    calls = [record(name=one_of([tool.name]), arguments=dict(tool.parameters)) for tool in request.tools]
    described = "\n".join([INSTRUCTION, *(f"- `{tool.name}`: {tool.description}" for tool in request.tools)])
    return Request(
        system=(*request.system, described),
        messages=tuple(map(_in_words, request.messages)),
        schema_name=request.schema_name,
        schema=record(tool_calls=list_of({"anyOf": calls}), answer={"anyOf": [dict(request.schema), {"type": "null"}]}),
    )


def _in_words(message: UserMessage | Turn) -> UserMessage | Turn:
    if isinstance(message, Turn):
        return message
    results = [
        f"Call {number} ({result.call.name}) {'failed' if result.is_error else 'gave'}:\n{result.text}"
        for number, result in enumerate(message.results, 1)
    ]
    return UserMessage("\n\n".join(filter(None, [*results, message.text])))
