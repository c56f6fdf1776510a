"""Whatever an SDK or the network raises, as one of our faults."""

import re
from collections.abc import Iterator

import httpx2
from socksio import SOCKSError

from reviewer.providers.endpoint import Endpoint
from reviewer.providers.protocol import CallError
from reviewer.providers.rejections import Rejection
from reviewer.providers.transport import proxy_for

PROXY_OUTAGES = re.compile(r"^5\d\d|unreachable|connection refused|ttl expired", re.IGNORECASE)
TLS_MISTAKES = re.compile(r"certificate|wrong.version.number|record.layer.failure", re.IGNORECASE)


def explain(endpoint: Endpoint, error: BaseException) -> CallError:
    address, causes = endpoint.address, list(_causes(error))
    if proxy := proxy_for(endpoint.url):
        address += f" through the proxy at {proxy.url}"
    for cause in causes:
        match cause:
            case CallError():
                return cause
            case Rejection():
                return cause.explain(endpoint)
            case httpx2.TimeoutException():
                return CallError("timeout", f"{address} did not answer in time")
            case httpx2.ConnectError() if TLS_MISTAKES.search(str(cause)):  # waiting does not mend these
                said = endpoint.quote(cause)
                return CallError("bad_request", f"no TLS with {address}: check base_url or SSL_CERT_FILE ({said})")
            case httpx2.ProxyError() | SOCKSError() if not PROXY_OUTAGES.search(str(cause)):
                said = endpoint.quote(cause)
                return CallError("bad_request", f"no way to {address}: check the proxy variables ({said})")
            case httpx2.ConnectError() | httpx2.ProxyError():
                return CallError("server", f"cannot connect to {address} ({endpoint.quote(cause)})")
            case httpx2.NetworkError() | httpx2.RemoteProtocolError() | OSError():
                return CallError("server", f"the connection to {address} was lost before the reply's end")
    provider, kind = endpoint.reviewer.provider, type(causes[-1]).__name__
    return CallError("unreadable", f"{address} did not answer in the {provider} format: check base_url ({kind})")


def rejection_in(error: Exception) -> Rejection | None:
    """The SDKs wrap whatever their HTTP client raises."""
    return next((cause for cause in _causes(error) if isinstance(cause, Rejection)), None)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__
