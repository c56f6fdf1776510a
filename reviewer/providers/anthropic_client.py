"""The Anthropic SDK's client for each way to sign in."""

from functools import partial
from typing import Any

import anthropic
import httpx2

from reviewer.providers.endpoint import Endpoint
from reviewer.providers.sign_in import entra_tokens, workflow_token
from reviewer.providers.transport import TIMEOUT, connection_to

Client = anthropic.AsyncAnthropic | anthropic.AsyncAnthropicBedrock | anthropic.AsyncAnthropicVertex


def open_client(endpoint: Endpoint, http: httpx2.AsyncClient) -> Client:
    shared: dict[str, Any] = {"base_url": endpoint.url, "http_client": http, "timeout": TIMEOUT}
    shared |= {"max_retries": 0, "open_telemetry": False}
    client: Client
    match endpoint.reviewer.platform:
        case "bedrock":
            # With any middleware, the SDK turns Amazon's binary stream into the events that Anthropic sends.
            shared["middleware"] = [_unchanged]
            client = anthropic.AsyncAnthropicBedrock(aws_region=endpoint.place("region"), **shared)
            client.api_key = endpoint.key or None  # the constructor would take a blank variable for a key
        case "vertex":
            project, region = endpoint.place("project"), endpoint.place("region")
            client = anthropic.AsyncAnthropicVertex(project_id=project, region=region, **shared)
        case "azure":
            tokens = None if endpoint.key else entra_tokens(endpoint)
            client = anthropic.AsyncAnthropicFoundry(api_key=endpoint.key, azure_ad_token_provider=tokens, **shared)
        case None if endpoint.reviewer.auth == "oidc":
            client = anthropic.AsyncAnthropic(credentials=_federation(endpoint), **shared)
        case None:
            client = anthropic.AsyncAnthropic(api_key=endpoint.key, **shared)
    client._custom_headers = endpoint.headers  # `default_headers` would be joined by ANTHROPIC_CUSTOM_HEADERS
    return client


async def _unchanged(request: Any, call_next: Any) -> Any:
    return await call_next(request)


def _federation(endpoint: Endpoint) -> anthropic.WorkloadIdentityCredentials:
    return anthropic.WorkloadIdentityCredentials(
        identity_token_provider=partial(workflow_token, endpoint, "https://api.anthropic.com"),
        federation_rule_id=endpoint.setting("ANTHROPIC_FEDERATION_RULE_ID", required=True),
        organization_id=endpoint.setting("ANTHROPIC_ORGANIZATION_ID", required=True),
        service_account_id=endpoint.setting("ANTHROPIC_SERVICE_ACCOUNT_ID") or None,
        workspace_id=endpoint.setting("ANTHROPIC_WORKSPACE_ID") or None,
        http_client=httpx2.Client(**connection_to(endpoint.url), timeout=20, headers=endpoint.headers),
    )
