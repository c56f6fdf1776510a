"""The OpenAI SDK's client, for both of its APIs."""

from collections.abc import Callable
from functools import partial
from typing import Any

import httpx2
from openai import AsyncOpenAI, RequestOptions, omit, providers

from reviewer.providers.adapter import Adapter, Draft, Json, read_stream
from reviewer.providers.endpoint import Endpoint
from reviewer.providers.protocol import Request, Tool
from reviewer.providers.sign_in import entra_tokens, workflow_token
from reviewer.providers.transport import TIMEOUT, Event, parse_event


class OpenAIAdapter(Adapter[AsyncOpenAI]):
    """Uses the client's `post` and `get`, since importing its resource classes takes 0.4 s more."""

    def open(self) -> AsyncOpenAI:
        client = AsyncOpenAI(**_sign_in(self.endpoint), http_client=self.http, timeout=TIMEOUT, max_retries=0)
        # The constructor takes these from the process's environment, whichever server the client is for.
        client.organization = client.project = client.admin_api_key = None
        client._custom_headers = self.endpoint.headers
        return client

    @property
    def _options(self) -> RequestOptions:
        anonymous = not (self.endpoint.key or self.endpoint.signs_in or "Authorization" in self.endpoint.headers)
        return {"headers": {"Authorization": omit}} if anonymous else {}

    async def stream(self, path: str, body: Json, draft: Draft, take: Callable[[Draft, Event], None]) -> None:
        # With this `cast_to` the SDK hands back the open response, though its annotations promise a typed stream.
        response: Any = await self.client.post(
            path, body=body, cast_to=httpx2.Response, options=self._options, stream=True
        )
        await read_stream(response, draft, take)

    async def get(self, path: str) -> Event:
        return parse_event((await self.client.get(path, cast_to=httpx2.Response, options=self._options)).content)


def _sign_in(endpoint: Endpoint) -> dict[str, Any]:
    match endpoint.reviewer.platform:
        case "bedrock":
            region, key = endpoint.place("region"), endpoint.key or None
            return {"provider": providers.bedrock(base_url=endpoint.url, region=region, api_key=key)}
        case "vertex":
            return {"provider": providers.vertex(base_url=endpoint.url)}
        case "azure":
            return {"base_url": endpoint.url, "api_key": endpoint.key or entra_tokens(endpoint)}
    if endpoint.reviewer.auth != "oidc":
        return {"base_url": endpoint.url, "api_key": endpoint.key or "omitted"}
    audience = endpoint.setting("OPENAI_WIF_AUDIENCE") or "https://api.openai.com/v1"
    identity = {
        "identity_provider_id": endpoint.setting("OPENAI_IDENTITY_PROVIDER_ID", required=True),
        "service_account_id": endpoint.setting("OPENAI_SERVICE_ACCOUNT_ID", required=True),
        "provider": {"token_type": "jwt", "get_token": partial(workflow_token, endpoint, audience)},
    }
    return {"base_url": endpoint.url, "workload_identity": identity}


def function(tool: Tool) -> Json:
    return {"name": tool.name, "description": tool.description, "parameters": dict(tool.parameters)}


def strict_schema(request: Request) -> Json:
    return {"name": request.schema_name, "strict": True, "schema": dict(request.schema)}
