"""The OpenAI SDK's client, for both of its APIs."""

from collections.abc import Callable
from typing import Any

import httpx2
from openai import AsyncOpenAI, RequestOptions, omit

from reviewer.providers.adapter import Adapter, Draft, Json, count, read_stream
from reviewer.providers.endpoint import Endpoint
from reviewer.providers.protocol import Request, Tokens, Tool
from reviewer.providers.transport import TIMEOUT, Event, parse_event


class OpenAIAdapter(Adapter):
    """Uses the client's `post` and `get`, since importing its resource classes takes 0.4 s more."""

    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(endpoint)
        self._client = AsyncOpenAI(
            api_key=endpoint.key or "omitted",
            base_url=endpoint.url,
            http_client=self.http,
            timeout=TIMEOUT,
            max_retries=0,
        )
        self._options: RequestOptions = {} if endpoint.key else {"headers": {"Authorization": omit}}
        # The constructor takes these from the process's environment, whichever server the client is for.
        self._client.organization = self._client.project = self._client.admin_api_key = None
        self._client._custom_headers = endpoint.headers

    async def stream(self, path: str, body: Json, draft: Draft, take: Callable[[Draft, Event], None]) -> None:
        # With this `cast_to` the SDK hands back the open response, though its annotations promise a typed stream.
        response: Any = await self._client.post(
            path, body=body, cast_to=httpx2.Response, options=self._options, stream=True
        )
        await read_stream(response, draft, take)

    async def get(self, path: str) -> Event:
        return parse_event((await self._client.get(path, cast_to=httpx2.Response, options=self._options)).content)


def function(tool: Tool) -> Json:
    return {"name": tool.name, "description": tool.description, "parameters": dict(tool.parameters)}


def strict_schema(request: Request) -> Json:
    return {"name": request.schema_name, "strict": True, "schema": dict(request.schema)}


def read_usage(usage: object, sent: str, received: str) -> Tokens | None:
    """The two APIs report usage in one shape under different names."""
    cached, written = (count(usage, f"{sent}_details", name) for name in ("cached_tokens", "cache_write_tokens"))
    return Tokens(count(usage, sent), count(usage, received), cached, written) if count(usage, sent) else None
