"""Signing in without a key: to a cloud, or with the identity of a GitHub workflow."""

import asyncio
import importlib
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager

import httpx2

from reviewer.config.reviewers import Reviewer
from reviewer.providers import keys
from reviewer.providers.endpoint import REASON_CHARACTERS, Endpoint, quote
from reviewer.providers.platforms import places
from reviewer.providers.protocol import CallError
from reviewer.providers.rejections import Rejection
from reviewer.providers.transport import connection_to

LIBRARIES = {"bedrock": "boto3", "vertex": "google.auth.transport.requests", "azure": "azure.identity"}
STEPS = {
    "bedrock": "getting AWS credentials",
    "vertex": "getting Google Cloud credentials",
    "azure": "getting a Microsoft Entra token",
    None: "exchanging the workflow's identity token",
}


def prepare_cloud(reviewer: Reviewer, environ: Mapping[str, str]) -> Mapping[str, str]:
    """Imports the cloud's library, and gives the environment with what only that library can find out."""
    has_token = keys.find_key(reviewer, environ) or keys.value(environ, keys.service(reviewer).token_variable)
    if reviewer.platform is None or (reviewer.platform == "azure" and has_token):
        return environ
    try:
        library = importlib.import_module(LIBRARIES[reviewer.platform])
    except ImportError:
        command = f"pip install 'consensus-review[{reviewer.platform}]'"
        raise CallError("sign_in", f"the library for {reviewer.platform} is not installed: run {command}") from None
    if reviewer.platform == "bedrock" and not places(reviewer, environ)["region"]:
        return {**environ, "AWS_REGION": library.Session().region_name or ""}  # the profile's
    return environ


@asynccontextmanager
async def signing_in(endpoint: Endpoint, one_at_a_time: asyncio.Lock, seconds: float) -> AsyncIterator[None]:
    """Around what an SDK does before it sends a request. A failure or a long wait there is no outage."""
    try:
        async with asyncio.timeout(seconds) as limit, one_at_a_time:  # or each waiting call would fetch its own token
            yield
    except Exception as error:  # noqa: BLE001 - each cloud's library has errors of its own, and raises built-in ones
        reason = TimeoutError(f"no answer in {seconds:g} s") if limit.expired() else error
        raise sign_in_failure(endpoint.reviewer, endpoint.environ, reason) from None


def sign_in_failure(reviewer: Reviewer, environ: Mapping[str, str], error: BaseException) -> CallError:
    """Names the step, with the innermost reason first: the SDKs wrap it in words of their own."""
    reasons: list[str] = []
    cause: BaseException | None = error
    while cause:
        if isinstance(cause, CallError):
            return cause
        if not any(str(cause) in reason for reason in reasons):
            reasons = [str(cause), *(reason for reason in reasons if reason not in str(cause))]
        cause = cause.__cause__ or cause.__context__
    said = quote("; ".join(reasons) or type(error).__name__, keys.secret_values([reviewer], environ), REASON_CHARACTERS)
    return CallError("sign_in", f"sign-in failed at {STEPS[reviewer.platform]} ({said})")


def workflow_token(endpoint: Endpoint, audience: str) -> str:
    """A new one each time, since a vendor may take each only once."""
    url, bearer = map(endpoint.setting, keys.WORKFLOW_IDENTITY)
    try:
        with httpx2.Client(**connection_to(url), timeout=20, headers={"Authorization": f"Bearer {bearer}"}) as client:
            response = client.get(httpx2.URL(url).copy_add_param("audience", audience))
        if response.is_success:
            return str(response.json()["value"])
        reason = Rejection(response.text, response.status_code).said
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError, LookupError, TypeError) as error:
        reason = f"{type(error).__name__}: {error}"
    step = "getting the workflow's identity token from GitHub"
    raise CallError("sign_in", f"sign-in failed at {step} ({endpoint.quote(reason)})")


def entra_tokens(endpoint: Endpoint) -> Callable[[], Awaitable[str]]:
    """The token that an earlier step left in the environment, or else those of Azure's credential chain."""
    if given := endpoint.setting(keys.service(endpoint.reviewer).token_variable):
        return lambda: asyncio.sleep(0, given)
    from azure.identity import DefaultAzureCredential, get_bearer_token_provider

    logging.getLogger("azure").addHandler(logging.NullHandler())  # it would also print each failure, unmasked
    fetch = get_bearer_token_provider(DefaultAzureCredential(), "https://ai.azure.com/.default")
    return lambda: asyncio.to_thread(fetch)
