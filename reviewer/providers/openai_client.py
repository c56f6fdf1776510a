"""The OpenAI SDK's client, for both of its APIs."""

from collections.abc import Callable
from typing import Any

import httpx2
from openai import APIConnectionError, AsyncOpenAI

from reviewer.providers.adapter import Adapter, Reply, count, read_stream
from reviewer.providers.endpoint import Endpoint
from reviewer.providers.protocol import Tokens
from reviewer.providers.rejections import Rejection
from reviewer.providers.transport import TIMEOUT, Event, parse_event


class OpenAIAdapter(Adapter):
    """Uses the client's `post` and `get`, since importing its resource classes takes 0.4 s more."""

    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(endpoint)
        self._client = AsyncOpenAI(
            api_key=endpoint.key or "unused",  # the SDK wants one; `self.http` sends only the endpoint's
            base_url=endpoint.url,
            http_client=self.http,
            timeout=TIMEOUT,
            max_retries=0,
        )

    async def stream(self, path: str, request: object, reply: Reply, take: Callable[[Reply, Event], None]) -> None:
        try:
            # With this `cast_to` the SDK hands back the open response, though its annotations promise a typed stream.
            response: Any = await self._client.post(path, body=request, cast_to=httpx2.Response, stream=True)
        except APIConnectionError as error:
            if isinstance(error.__cause__, Rejection):  # the SDK wraps whatever its HTTP client raises
                raise error.__cause__ from None
            raise
        await read_stream(response, reply, take)

    async def get(self, path: str) -> Event:
        return parse_event((await self._client.get(path, cast_to=httpx2.Response)).content)


def read_usage(usage: object, sent: str, received: str) -> Tokens | None:
    """The two APIs report usage in one shape under different names."""
    cached, written = (count(usage, f"{sent}_details", name) for name in ("cached_tokens", "cache_write_tokens"))
    return Tokens(count(usage, sent), count(usage, received), cached, written) if count(usage, sent) else None
