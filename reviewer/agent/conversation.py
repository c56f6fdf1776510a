"""The only loop: ask a model, run the tools that it calls, and go on until it answers."""

import itertools
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Generic, TypeVar

from reviewer.agent.answers import NotJson
from reviewer.agent.budget import room_in_window, size
from reviewer.agent.cache import ReplyCache
from reviewer.agent.caller import Caller
from reviewer.agent.question import Question
from reviewer.agent.replay import recall, store
from reviewer.agent.toolbox import MIN_RESULT_BYTES, NO_ROOM, Toolbox, ToolLog, ToolOutput, use_tool
from reviewer.providers.protocol import CallError, Request, ToolCall, ToolResult, Turn, UserMessage

T = TypeVar("T")

FRAME_TOKENS = 500  # what a vendor puts around the messages, and our own short notes
ANSWER_NOW = "You can call no more tools. Answer now, with the JSON object only."
ANSWER_AGAIN = "That could not be read: {}. Give the same answer, leaving nothing out, as one JSON object and no more."
# Servers refuse tools in many words. What tells is that the same question is answered without them.
REFUSALS = ("no_tools", "bad_request")

_tickets = itertools.count()  # a conversation keeps its place in the queue, so that the riskiest chunks stay first


class OutOfRoom(Exception):
    """A conversation that needs its tools has grown too long to go on."""


async def converse(question: Question[T], toolbox: Toolbox | None, caller: Caller, cache: ReplyCache | None) -> T:
    """Raises CallError unless it ends in an answer that `read` took. Only such an answer is cached."""
    if cached := await recall(cache, question, toolbox):
        with suppress(ValueError):
            answer = question.read(cached.text)
            for use in cached.log.uses:
                question.on_output(use.output)
            caller.shortfalls[question.model.name] |= cached.log.shortfalls
            caller.budget.count_cache_hit(question.model, question.first_request(None))
            return answer
    log = ToolLog()
    conversation = _Conversation(question, toolbox, caller, log)
    try:
        text, answer = await conversation.run()
    except CallError as error:
        if not conversation.may_be_due_to_lookups(error):
            raise
        text, answer = await _Conversation(question, None, caller, log).run()
        if error.fault in REFUSALS:
            caller.without_tools.add(question.model.name)
            log.shortfalls.add("no_tools")
    finally:
        caller.shortfalls[question.model.name] |= log.shortfalls
    if cache:
        store(cache, question, toolbox, text, log)
    return answer


class _Conversation(Generic[T]):
    def __init__(self, question: Question[T], toolbox: Toolbox | None, caller: Caller, log: ToolLog) -> None:
        self._question, self._toolbox, self._caller, self._log = question, toolbox, caller, log
        self._model, self._ticket = question.model, next(_tickets)
        self._request = question.first_request(toolbox)
        self._rounds_left, self._bytes_left = question.max_rounds, question.max_bytes

    def may_be_due_to_lookups(self, error: CallError) -> bool:
        if self._question.needs_tools or not self._request.tools:
            return False
        if self._log.uses:
            return error.fault in (*REFUSALS, "malformed", "overflow")
        return error.fault in REFUSALS if self._model.provider == "openai-compatible" else error.fault == "no_tools"

    async def run(self) -> tuple[str, T]:
        """The answer, as it was written and as it was read."""
        question = self._question
        self._caller.begin(self._ticket, self._model, size(question.lean_request()))
        try:
            while True:
                if question.needs_tools and min(self._bytes_left, room_in_window(self._model, self._request)) < 0:
                    raise OutOfRoom
                turn = await self._caller.complete(self._model, self._next_request, self._ticket)
                self._append(turn)
                outputs = await self._use_tools(turn.calls)
                note = await question.follow_up(turn, outputs) if question.follow_up else ""
                if not turn.calls and not note:
                    return await self._read(turn.text)
                pairs = zip(turn.calls, outputs, strict=True)
                self._append(UserMessage(note, tuple(ToolResult(call, out.text, out.is_error) for call, out in pairs)))
                self._rounds_left -= 1
        finally:
            self._caller.budget.release(self._ticket)

    def _next_request(self) -> Request:
        """Decides, when its place in the queue comes up, whether the model may call tools in this turn."""
        question, (*earlier, last) = self._question, self._request.messages
        assert isinstance(last, UserMessage)
        if self._request.tools and self._may_call_tools():
            return self._request
        if earlier or question.needs_tools:
            last = replace(last, text=f"{last.text}\n{ANSWER_NOW}".lstrip())
            self._request = replace(self._request, messages=(*earlier, last), must_answer=True)
        else:
            self._request = question.first_request(None)
            if question.lean_prompt and not self._fund(size(self._request)):
                self._request = question.lean_request()
        return self._request

    def _may_call_tools(self) -> bool:
        if self._rounds_left <= 0 or self._question.needs_tools:
            return self._rounds_left > 0
        if self._model.name in self._caller.without_tools:
            self._log.shortfalls.add("no_tools")
            return False
        sent, room = size(self._request), self._room()
        return room >= MIN_RESULT_BYTES and self._fund(sent, sent + room)

    def _fund(self, *sizes: int) -> bool:
        if shortfall := self._caller.fund_lookups(self._ticket, self._model, *sizes):
            self._log.shortfalls.add(shortfall)
        return not shortfall

    async def _use_tools(self, calls: Sequence[ToolCall]) -> list[ToolOutput]:
        """Each call gets an even share of the room that is left. A lookup for which there is none is not made."""
        if not calls:
            return []
        if not (self._toolbox and self._request.tools) or self._request.must_answer:
            raise CallError("unreadable", "the model went on calling tools, and never answered")
        outputs, room = [], self._room()
        for left, call in zip(range(len(calls), 0, -1), calls, strict=True):
            fits = room - (left - 1) * len(NO_ROOM) >= MIN_RESULT_BYTES or self._question.needs_tools
            share = max(room // left, MIN_RESULT_BYTES) if fits else 0
            use = await use_tool(self._toolbox, call.name, call.arguments, share)
            self._log.uses.append(use)
            self._question.on_output(use.output)
            outputs.append(use.output)
            room -= use.output.size
            self._bytes_left -= use.output.size
        return outputs

    async def _read(self, text: str) -> tuple[str, T]:
        try:
            try:
                return text, self._question.read(text)
            except NotJson as error:
                self._append(UserMessage(ANSWER_AGAIN.format(error)))
                request = replace(self._request, must_answer=bool(self._request.tools))
                with suppress(CallError):  # the fault stays the first reply's: an outage now must not excuse it
                    turn = await self._caller.complete(self._model, lambda: request, self._ticket)
                    if not turn.calls:
                        return turn.text, self._question.read(turn.text)
                raise
        except ValueError as error:
            raise CallError("unreadable", f"unreadable: {error}") from None

    def _room(self) -> int:
        return min(self._bytes_left, room_in_window(self._model, self._request) - FRAME_TOKENS)

    def _append(self, message: UserMessage | Turn) -> None:
        self._request = replace(self._request, messages=(*self._request.messages, message))
