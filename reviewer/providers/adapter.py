"""What the adapters share: no reply counts unless its vendor said that it ended normally."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import aclosing
from dataclasses import dataclass, field
from typing import ClassVar

import httpx2

from reviewer.config import models
from reviewer.plan.model import Prompt
from reviewer.providers.endpoint import Endpoint
from reviewer.providers.protocol import CallError, Completion, Fault, Tokens
from reviewer.providers.rejections import Rejection
from reviewer.providers.transport import Event, http_client, parse_event

MAX_CACHE_MARKS = 4
TLS_MISTAKES = re.compile(r"certificate|wrong.version.number|record.layer.failure", re.IGNORECASE)


@dataclass
class Reply:
    """Filled as the events arrive, so that a call that fails still knows what it was billed."""

    parts: list[str] = field(default_factory=list)
    stop: str | None = None  # in the vendor's word
    detail: str = ""  # what the vendor added about the stop
    tokens: Tokens | None = None


class Adapter(ABC):
    NORMAL_STOPS: ClassVar[tuple[str, ...]]
    FAULTY_STOPS: ClassVar[Mapping[str, Fault]]  # a stop that is in neither is `unreadable`

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self.model = endpoint.reviewer.model
        self.effort = models.effort(endpoint.reviewer)
        self.max_output_tokens = models.limits(endpoint.reviewer).max_output_tokens
        self.http = http_client(endpoint.credentials)

    @abstractmethod
    async def call(self, prompt: Prompt, reply: Reply) -> None: ...

    @abstractmethod
    async def look_up_model(self) -> None: ...

    async def complete(self, prompt: Prompt) -> Completion:
        reply = Reply()
        try:
            await self.call(prompt, reply)
            return Completion(self._text(reply), reply.tokens)
        except Exception as error:  # noqa: BLE001 - the SDKs also raise built-in errors on a malformed body
            failure = self._explain(error)
        failure.tokens = reply.tokens
        raise failure  # outside the handler: the original holds the request, and so the key

    async def check(self) -> None:
        try:
            return await self.look_up_model()
        except Exception as error:  # noqa: BLE001 - as in `complete`
            failure = self._explain(error)
        raise failure

    async def close(self) -> None:
        await self.http.aclose()

    def _text(self, reply: Reply) -> str:
        if not reply.stop:
            raise CallError("server", "the reply broke off before its end")
        if reply.stop not in self.NORMAL_STOPS:
            fault = self.FAULTY_STOPS.get(reply.stop, "unreadable")
            stop = self.endpoint.quote(f"{reply.stop}: {reply.detail}" if reply.detail else reply.stop)
            cut = f"truncated: raise max_output_tokens ({self.max_output_tokens:,} now) or lower effort"
            advice = {"truncated": cut, "refused": "the model refused"}.get(fault, "the reply did not end normally")
            raise CallError(fault, f"{advice} ({stop})")
        # Mends a surrogate pair that was split between two events, and replaces a lone half.
        text = "".join(reply.parts).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        if not text.strip():
            raise CallError("unreadable", f"the reply is empty{f' ({reply.detail})' if reply.detail else ''}")
        return text

    def _explain(self, error: BaseException) -> CallError:
        address, causes = self.endpoint.address, list(_causes(error))
        for cause in causes:
            match cause:
                case CallError():
                    return cause
                case Rejection():
                    return cause.explain(self.endpoint)
                case httpx2.TimeoutException():
                    return CallError("timeout", f"{address} did not answer in time")
                case httpx2.ConnectError() if TLS_MISTAKES.search(str(cause)):  # waiting does not mend these
                    said = self.endpoint.quote(cause)
                    return CallError("bad_request", f"no TLS with {address}: check base_url or SSL_CERT_FILE ({said})")
                case httpx2.ConnectError() | httpx2.ProxyError():
                    return CallError("server", f"cannot connect to {address} ({self.endpoint.quote(cause)})")
                case httpx2.NetworkError() | httpx2.RemoteProtocolError() | OSError():
                    return CallError("server", f"the connection to {address} was lost before the reply's end")
        provider, kind = self.endpoint.reviewer.provider, type(causes[-1]).__name__
        return CallError("unreadable", f"{address} did not answer in the {provider} format: check base_url ({kind})")


async def read_stream(response: httpx2.Response, reply: Reply, take: Callable[[Reply, Event], None]) -> None:
    """Hands over each event as plain JSON, which spares building the SDKs' typed events."""
    async with aclosing(response):
        if response.headers.get("content-type", "").lower().startswith("text/event-stream"):
            async for event in httpx2.EventSource(response, max_event_size=None):
                if event.data and event.data != "[DONE]":
                    take(reply, parse_event(event.data))
        else:  # an error, or the whole reply of a server that does not stream
            take(reply, parse_event(await response.aread()))
            if not reply.stop:
                raise ValueError("no reply")


def stable_blocks(prompt: Prompt) -> list[tuple[str, bool]]:
    """Each block, and whether it gets a cache mark. Early marks serve a prompt that shares only its first blocks."""
    blocks = [block for block in prompt.stable if block.strip()]  # vendors refuse an empty block
    return [(block, place < MAX_CACHE_MARKS or place == len(blocks)) for place, block in enumerate(blocks, 1)]


def count(usage: object, *path: str) -> int:
    """A figure from a vendor's usage report; 0 where it is absent, null or no count."""
    for name in path:
        usage = usage.get(name) if isinstance(usage, dict) else None
    return int(usage) if isinstance(usage, int | float) and 0 <= usage < 1e12 else 0


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__
