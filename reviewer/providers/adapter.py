"""What the adapters share: no reply counts unless its vendor said that it ended normally."""

import asyncio
import json
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import AsyncExitStack, aclosing
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, ClassVar, Generic, TypeVar

import httpx2

from reviewer.config import models
from reviewer.providers.endpoint import Endpoint
from reviewer.providers.failures import explain, rejection_in
from reviewer.providers.protocol import SETUP_FAULTS, CallError, Fault, Request, Tokens, ToolCall, Turn, UserMessage
from reviewer.providers.rejections import EMPTY_CALL_WORDS, TOOL_WORDS, Rejection
from reviewer.providers.sign_in import signing_in
from reviewer.providers.transport import BEFORE_SENDING, Event, http_client, parse_event

Json = dict[str, Any]
Client = TypeVar("Client")

SIGN_IN_SECONDS = 60
MAX_CACHE_MARKS = 4
CONVERSATION_CACHE_MARKS = 2


@dataclass
class Draft:
    """A turn, filled as the events arrive, so that a call that fails still knows what it was billed."""

    items: list[Json] = field(default_factory=list)  # in the vendor's form
    stop: str | None = None  # in the vendor's word
    detail: str = ""  # what the vendor added about the stop
    tokens: Tokens | None = None


class Adapter(ABC, Generic[Client]):
    NORMAL_STOPS: ClassVar[tuple[str, ...]]
    FAULTY_STOPS: ClassVar[Mapping[str, Fault]]  # by how the word starts; a stop that is in neither is `unreadable`
    OPTIONAL: ClassVar[Mapping[str, str]]  # what a body can do without, and the words in which a server refuses it
    SCHEMA_IN_PROMPT = False

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self.model = endpoint.reviewer.model
        self.effort = models.effort(endpoint.reviewer)
        self.max_output_tokens = models.limits(endpoint.reviewer).max_output_tokens
        self.http = http_client(endpoint.url)
        self.client = self.open()
        self._refused: frozenset[str] = frozenset()
        self._signing_in = asyncio.Lock()
        self._has_answered = False

    @abstractmethod
    def open(self) -> Client:
        """The SDK's client, which owns the address, the headers and signing in."""

    @abstractmethod
    def body(self, request: Request, refused: frozenset[str]) -> Json:
        """It may hold parameters that are refused, which are then dropped."""

    @abstractmethod
    async def send(self, body: Json, draft: Draft) -> None: ...

    @abstractmethod
    def read(self, item: Json) -> Iterator[str | ToolCall]:
        """The text of the answer and the calls that one of a turn's items holds."""

    @abstractmethod
    async def look_up_model(self) -> None: ...

    async def complete(self, request: Request) -> Turn:
        may_renew = self.endpoint.signs_in and self._has_answered
        while True:
            draft, refused = Draft(), self._refused
            try:
                await self._signed_in(partial(self.send, self._accepted(request, refused), draft))
                self._has_answered = True
                return self._turn(request, draft)
            except Exception as error:  # noqa: BLE001 - the SDKs also raise built-in errors on a malformed body
                failure = explain(self.endpoint, error)
                rejection = rejection_in(error) if draft == Draft() else None
            if rejection and rejection.status == 401 and may_renew:  # a token that ended before its time
                self.client, may_renew = self.open(), False
            elif rejection and (option := self._refused_option(rejection, request, refused)):
                self._refused |= {option}  # asking again is free, and later calls follow suit
            else:
                if rejection and request.tools and len(request.messages) == 1 and rejection.refuses(TOOL_WORDS):
                    failure.fault = "no_tools"
                failure.tokens = draft.tokens
                raise failure  # outside the handler: the original holds the request, and so the key

    async def check(self) -> None:
        try:
            call = self.probe if self.endpoint.reviewer.platform else self.look_up_model
            return await self._signed_in(call, SIGN_IN_SECONDS / 3)  # somebody is waiting
        except Exception as error:  # noqa: BLE001 - as in `complete`
            failure = explain(self.endpoint, error)
        raise failure

    async def probe(self) -> None:
        """A call with no messages runs nothing, and is refused for that only once the caller and the model pass."""
        try:
            await self.send(self.empty_body(), Draft())
        except Exception as error:
            rejection = rejection_in(error)
            if not rejection or rejection.fault in SETUP_FAULTS or rejection.status < 400:
                raise
            if self.endpoint.reviewer.platform and not rejection.refuses(EMPTY_CALL_WORDS):
                raise  # a cloud is asked nothing else, so only this refusal shows that the model is there

    def empty_body(self) -> Json:
        return {"model": self.model}

    async def close(self) -> None:
        await self.http.aclose()

    async def _signed_in(self, call: Callable[[], Awaitable[None]], seconds: float = SIGN_IN_SECONDS) -> None:
        async with AsyncExitStack() as before_sending:
            if self.endpoint.signs_in:
                seconds = min(seconds, self.endpoint.reviewer.timeout_seconds / 2)
                await before_sending.enter_async_context(signing_in(self.endpoint, self._signing_in, seconds))
            BEFORE_SENDING.set(before_sending.aclose)
            await call()

    def _accepted(self, request: Request, refused: frozenset[str]) -> Json:
        """The body without what this server refuses, but with all that the model must be told."""
        if self.SCHEMA_IN_PROMPT or "schema" in refused:
            request = replace(request, system=(*request.system, _schema_instruction(request)))
        if "system role" in refused:
            first = UserMessage("\n\n".join([*request.system, request.messages[0].text]))
            request = replace(request, system=(), messages=(first, *request.messages[1:]))
        return {name: value for name, value in self.body(request, refused).items() if name not in refused}

    def _refused_option(self, rejection: Rejection, request: Request, refused: frozenset[str]) -> str | None:
        sent = self._accepted(request, refused)
        named = (option for option, words in self.OPTIONAL.items() if rejection.refuses(words))
        return next((option for option in named if self._accepted(request, refused | {option}) != sent), None)

    def _turn(self, request: Request, draft: Draft) -> Turn:
        if not draft.stop:
            raise CallError("server", "the reply broke off before its end")
        if draft.stop not in self.NORMAL_STOPS:
            known = next(filter(draft.stop.startswith, self.FAULTY_STOPS), "")
            fault = self.FAULTY_STOPS.get(known, "unreadable")
            stop = self.endpoint.quote(f"{draft.stop}: {draft.detail}" if draft.detail else draft.stop)
            cut = f"truncated: raise max_output_tokens ({self.max_output_tokens:,} now) or lower effort"
            advice = {"truncated": cut, "refused": "the model refused"}.get(fault, "the reply did not end normally")
            raise CallError(fault, f"{advice} ({stop})")
        items = json.loads(_mended(json.dumps(draft.items, ensure_ascii=False)))
        said = [part for item in items for part in self.read(item)]
        text = _mended("".join(part for part in said if isinstance(part, str)))
        calls = tuple(part for part in said if isinstance(part, ToolCall))
        if calls and not request.tools:
            raise CallError("unreadable", "the model called a tool, and it has none")
        if not (calls or text.strip()):
            raise CallError("unreadable", f"the reply is empty{f' ({draft.detail})' if draft.detail else ''}")
        return Turn(text, draft.tokens, calls, tuple(items))


async def read_stream(response: httpx2.Response, draft: Draft, take: Callable[[Draft, Event], None]) -> None:
    """Hands over each event as plain JSON, which spares building the SDKs' typed events."""
    async with aclosing(response):
        if response.headers.get("content-type", "").lower().startswith("text/event-stream"):
            async for event in httpx2.EventSource(response, max_event_size=None):
                if event.data and event.data != "[DONE]":
                    take(draft, parse_event(event.data))
        else:  # an error, or the whole reply of a server that does not stream
            take(draft, parse_event(await response.aread()))
            if not draft.stop:
                raise ValueError("no reply")


def system_blocks(request: Request) -> list[tuple[str, bool]]:
    """Each block, and whether it gets a cache mark. Early marks serve a prompt that shares only its first blocks."""
    blocks = [block for block in request.system if block.strip()]  # vendors refuse an empty block
    marks = MAX_CACHE_MARKS - (CONVERSATION_CACHE_MARKS if request.tools else 0)
    return [(block, place < marks or place == len(blocks)) for place, block in enumerate(blocks, 1)]


def _schema_instruction(request: Request) -> str:
    schema = json.dumps(dict(request.schema), separators=(",", ":"), ensure_ascii=False)
    return f"Reply with one JSON object that follows this schema:\n{schema}"


def _mended(text: str) -> str:
    """Joins a surrogate pair that was split between two events, and replaces a lone half."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
