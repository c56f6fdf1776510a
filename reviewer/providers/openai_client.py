"""The OpenAI SDK's client, for both of its APIs."""

from collections.abc import Callable
from urllib.parse import parse_qsl

import httpx2
from openai import AsyncOpenAI

from reviewer.providers.adapter import Adapter
from reviewer.providers.endpoint import Endpoint
from reviewer.providers.transport import TIMEOUT, Event, parse_event, read_events


class OpenAIAdapter(Adapter):
    """Uses the client's `post` and `get`, since importing its resource classes takes 0.4 s more."""

    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(endpoint)
        url, _, query = endpoint.url.partition("?")  # Azure's may end in ?api-version=
        self._client = AsyncOpenAI(
            api_key=endpoint.key or "unused",  # the SDK wants one; `self.http` sends only the endpoint's
            base_url=url,
            default_query=dict(parse_qsl(query)),
            http_client=self.http,
            timeout=TIMEOUT,
            max_retries=0,
        )

    async def stream(self, path: str, request: object, take: Callable[[Event], None]) -> None:
        await read_events(await self._client.post(path, body=request, cast_to=httpx2.Response, stream=True), take)

    async def get(self, path: str) -> Event:
        return parse_event((await self._client.get(path, cast_to=httpx2.Response)).content)
