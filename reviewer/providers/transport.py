"""The HTTP client that every SDK is given, so that redirects, errors and sizes are handled in one way."""

import json
import socket
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import suppress
from contextvars import ContextVar
from functools import cache
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies

import anyio
import httpx2

from reviewer.providers.protocol import CallError
from reviewer.providers.rejections import Rejection

Event = Mapping[str, Any]

# The caller cancels a call that takes too long; a model may be silent for minutes while it reasons.
TIMEOUT = httpx2.Timeout(None, connect=15)
# A stream spends up to 300 bytes on a token, and no model writes more than 128,000.
MAX_REPLY_BYTES = 64_000_000
KEEPALIVE_SECONDS = 60
# Called when the running task's request is about to leave, which is when its SDK has finished signing in.
BEFORE_SENDING: ContextVar[Callable[[], Awaitable[None]] | None] = ContextVar("before_sending", default=None)


@cache
def ssl_context() -> ssl.SSLContext:
    """Loading the certificates takes 50 ms, and the SDKs together would do it five times."""
    return httpx2.create_ssl_context()


def connection_to(url: str) -> dict[str, Any]:
    """Arguments for an HTTP client. Left to itself, it fails on any unusable proxy, even one that it would not use."""
    try:
        return {"verify": ssl_context(), "proxy": proxy_for(url), "trust_env": False}
    except OSError as error:
        raise CallError("bad_request", f"cannot load certificates: check SSL_CERT_FILE ({error.strerror})") from None


def proxy_for(url: str) -> httpx2.Proxy | None:
    proxies, scheme = getproxies(), urlsplit(url).scheme
    if not (kind := next((kind for kind in (scheme, "all") if proxies.get(kind)), None)):
        return None
    from requests.utils import should_bypass_proxies  # unlike the standard library, it knows address ranges

    if should_bypass_proxies(url, None):
        return None
    address = proxies[kind].strip()
    with suppress(ValueError, httpx2.InvalidURL):
        proxy = httpx2.Proxy(address if "://" in address else f"http://{address}")
        if proxy.url.host and 0 < (proxy.url.port or 80) < 2**16:
            return proxy
    advice = f"use http://HOST:PORT or socks5://HOST:PORT, or add {urlsplit(url).hostname} to NO_PROXY"
    raise CallError("bad_request", f"{kind.upper()}_PROXY is no proxy that we can use: {advice}")


def http_client(url: str) -> httpx2.AsyncClient:
    async def prepare(request: httpx2.Request) -> None:
        request.extensions["trace"] = _keep_alive
        if signed_in := BEFORE_SENDING.get():
            await signed_in()

    anyio.get_available_backends()  # imports now what the first call would import on the event loop
    return httpx2.AsyncClient(
        **connection_to(url),
        auth=httpx2.Auth(),  # or a password in the address would replace the key
        timeout=TIMEOUT,
        limits=httpx2.Limits(max_connections=None),
        follow_redirects=False,  # a redirect would take the key and the code to an address that nobody chose
        event_hooks={"request": [prepare], "response": [_admit]},
    )


def parse_event(data: str | bytes) -> Event:
    event: Event = json.loads(data)
    if event.get("error") or "error" in (event.get("type"), event.get("object")):
        raise Rejection(event)
    return event


async def _admit(response: httpx2.Response) -> None:
    assert isinstance(response.stream, httpx2.AsyncByteStream)
    response.stream = _BoundedStream(response.stream)
    if not response.is_success:
        body = (await response.aread()).decode(errors="replace")
        # A token that an SDK fetched is known nowhere else, and a server may repeat it.
        token = response.request.headers.get("authorization", "").rpartition(" ")[2]
        for secret in (token, response.request.headers.get("x-amz-security-token", "")):
            body = body.replace(secret, "[key]") if len(secret) >= 16 else body
        raise Rejection(body, response.status_code, response.headers)


async def _keep_alive(step: str, info: Mapping[str, Any]) -> None:
    """The network of GitHub's runners drops a connection that is idle for four minutes."""
    if step == "connection.connect_tcp.complete" and hasattr(socket, "TCP_KEEPIDLE"):
        connection = info["return_value"].get_extra_info("socket")
        with suppress(OSError):
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPIDLE, KEEPALIVE_SECONDS)


class _BoundedStream(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream) -> None:
        self._stream = stream

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for data in self._stream:
            size += len(data)
            if size > MAX_REPLY_BYTES:
                raise CallError("unreadable", f"the reply is larger than {MAX_REPLY_BYTES:,} bytes")
            yield data

    async def aclose(self) -> None:
        await self._stream.aclose()
