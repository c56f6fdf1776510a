"""GitHub's REST and GraphQL APIs for one repository."""

import ssl
import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any
from urllib.parse import urlsplit

import requests

from reviewer import __version__
from reviewer.errors import InputError
from reviewer.github.certificates import Certificates

API_VERSION = "2022-11-28"
REQUEST_SECONDS = 30.0
PATIENCE_SECONDS = 600.0
SECONDARY_LIMIT_SECONDS = 60.0
RETRY_SECONDS = (0.5, 2.0, 8.0)


class GitHubError(InputError):
    """A request failed. `status` is None when no answer came, and `reason` is GitHub's own."""

    def __init__(
        self, message: str, status: int | None = None, *, rate_limited: bool = False, reason: str = ""
    ) -> None:
        super().__init__(message)
        self.status = status
        self.rate_limited = rate_limited
        self.reason = reason

    @property
    def denied(self) -> bool:
        """The token lacks a permission, so trying again is useless."""
        return self.status == 403 and not self.rate_limited

    @property
    def is_unavailable(self) -> bool:
        """Not for this token, or not on this server."""
        return self.denied or self.status == 404

    @property
    def is_outage(self) -> bool:
        return self.status is None or self.status >= 500 or self.rate_limited


class ConnectionSetupError(GitHubError):
    """The certificates, the proxy or the address on our side are wrong, so waiting would not help."""

    @property
    def is_outage(self) -> bool:
        return False


class Client:
    """Paths are relative to the repository: `client.get("pulls/7")`.

    Rate limits are waited out until the deadline. `needs` is the line under a workflow's `permissions:` that a
    request takes, and is named if GitHub denies it.
    """

    def __init__(
        self,
        repository: str,
        token: str,
        *,
        api_url: str = "https://api.github.com",
        graphql_url: str | None = None,
        server_url: str = "https://github.com",
        certificates: Certificates | None = None,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        self.repository = repository
        self.token = token.strip()
        if not (self.token.isascii() and self.token.isprintable()):
            raise InputError("The GitHub token holds characters that no token has. Copy it again.")
        self.api_url = api_url.rstrip("/")
        self.graphql_url = graphql_url or self.api_url.removesuffix("/v3") + "/graphql"
        self.server_url = server_url.rstrip("/")
        self.certificates = certificates or Certificates({})
        self._deadline = time.monotonic() + PATIENCE_SECONDS
        self._cutoff = float("inf")
        self._sleep = sleep
        self._session = requests.Session()
        self._session.auth = self._authorise  # as a plain header, an entry in ~/.netrc would replace it
        self._session.headers["User-Agent"] = f"consensus-review/{__version__}"
        self._session.headers["X-GitHub-Api-Version"] = API_VERSION

    @classmethod
    def from_environ(
        cls,
        repository: str,
        environ: Mapping[str, str],
        token: str | None = None,
        *,
        sleep: Callable[[float], None] = time.sleep,
    ) -> "Client":
        """Honours the addresses and the CA of GitHub Enterprise. Without `token`, reads GITHUB_TOKEN or GH_TOKEN."""
        server = (environ.get("GITHUB_SERVER_URL") or "https://github.com").rstrip("/")
        host = urlsplit(server).hostname or ""
        is_cloud = host == "github.com" or host.endswith(".ghe.com")
        api = server.replace("://", "://api.", 1) if is_cloud else f"{server}/api/v3"
        return cls(
            repository,
            token or environ.get("GITHUB_TOKEN") or environ.get("GH_TOKEN") or "",
            api_url=environ.get("GITHUB_API_URL") or api,
            graphql_url=environ.get("GITHUB_GRAPHQL_URL"),
            server_url=server,
            certificates=Certificates(environ),
            sleep=sleep,
        )

    @property
    def web_url(self) -> str:
        return f"{self.server_url}/{self.repository}"

    def wait_at_most(self, seconds: float) -> None:
        """Sets the deadline for rate limits and retries."""
        self._deadline = time.monotonic() + seconds

    def finish_within(self, seconds: float) -> None:
        """For a cancelled run: nothing outlasts `seconds`, whatever the deadline."""
        self._cutoff = min(self._cutoff, time.monotonic() + seconds)

    def get(self, path: str, *, needs: str = "", **params: str | int) -> Any:
        return self.request("GET", path, params=params, needs=needs)

    def request(
        self,
        method: str,
        path: str,
        body: Mapping[str, Any] | None = None,
        *,
        params: Mapping[str, str | int] | None = None,
        needs: str = "",
        repeatable: bool = False,
    ) -> Any:
        """The answer's JSON. A POST or PUT is sent again after a server error only if it is `repeatable`."""
        repeatable = repeatable or method in ("GET", "PATCH")
        return _json(self._send(method, self._url(path), body, params, needs, repeatable))

    def raw(self, path: str, *, needs: str = "", **params: str | int) -> bytes:
        """A file or blob of up to 100 MB."""
        return self._send("GET", self._url(path), None, params, needs, True, "application/vnd.github.raw+json").content

    def pages(self, path: str, *, needs: str = "", **params: str | int) -> Iterator[Any]:
        """The items of a list, over all its pages."""
        response = self._send("GET", self._url(path), None, {"per_page": 100, **params}, needs, True)
        yield from _json(response) or ()
        while following := response.links.get("next", {}).get("url"):
            if urlsplit(following)[:2] != urlsplit(self.api_url)[:2]:
                raise GitHubError(f"The next page of {path} is on another server, which must not see the token.")
            response = self._send("GET", following, None, None, needs, True)
            yield from _json(response)

    def graphql(self, query: str, *, needs: str = "", **variables: Any) -> Any:
        """The answer's `data`. GraphQL reports errors with status 200; they are raised with their REST status."""
        response = self._send("POST", self.graphql_url, {"query": query, "variables": variables}, None, needs, True)
        answer = _json(response)
        if not isinstance(answer, dict) or not (answer.get("data") or answer.get("errors")):
            raise GitHubError("This server does not answer GraphQL.", 404)
        if errors := answer.get("errors"):
            status = {"FORBIDDEN": 403, "INSUFFICIENT_SCOPES": 403, "NOT_FOUND": 404}.get(errors[0].get("type"), 422)
            raise _refusal("a GraphQL request", status, str(errors[0].get("message")), needs)
        return answer["data"]

    def _url(self, path: str) -> str:
        return f"{self.api_url}/repos/{self.repository}/{path}".rstrip("/")

    def _authorise(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        if self.token:
            request.headers["Authorization"] = f"Bearer {self.token}"
        return request

    def _send(
        self,
        method: str,
        url: str,
        body: Mapping[str, Any] | None,
        params: Mapping[str, str | int] | None,
        needs: str,
        repeatable: bool,
        accept: str = "application/vnd.github+json",
    ) -> requests.Response:
        what = f"{method} {urlsplit(url).path.removeprefix(urlsplit(self._url('')).path + '/')}"
        retries = iter(RETRY_SECONDS if repeatable else ())
        headers, limited = {"Accept": accept}, 0
        while True:
            timeout = min(REQUEST_SECONDS, self._cutoff - time.monotonic())
            if timeout <= 0:
                raise GitHubError(f"No time was left for {what}.")
            try:
                response = self._session.request(
                    method,
                    url,
                    json=body,
                    params=params,
                    headers=headers,
                    timeout=timeout,
                    verify=self.certificates.path,
                )
            except (requests.RequestException, ValueError, TypeError) as cause:  # the last two for a bad proxy
                error = _unanswered(what, urlsplit(url).hostname, cause, self.certificates)
                wait = next(retries, None) if error.is_outage else None
            else:
                if (wait := _rate_limit_seconds(response, limited)) is not None:
                    limited += 1
                    message = f"GitHub's rate limit stopped {what}. Try again in {wait / 60:.0f} min."
                    error = GitHubError(message, response.status_code, rate_limited=True)
                elif response.ok:
                    return response
                else:
                    error = _refusal(what, response.status_code, _message(response), needs)
                    wait = next(retries, None) if response.status_code >= 500 else None
            if wait is None or time.monotonic() + wait > min(self._deadline, self._cutoff):
                raise error
            self._sleep(wait)


def _rate_limit_seconds(response: requests.Response, earlier: int) -> float | None:
    """How long GitHub wants us to wait, or None if the answer is not about a rate limit."""
    headers = response.headers
    spent = headers.get("x-ratelimit-remaining") == "0"
    graphql_limit = response.ok and _is_graphql_limit(response)
    if response.status_code not in (403, 429) and not graphql_limit:
        return None
    if headers.get("retry-after", "").isdigit():
        return max(float(headers["retry-after"]), 1.0)
    if spent and headers.get("x-ratelimit-reset", "").isdigit():
        return max(float(headers["x-ratelimit-reset"]) - time.time(), 0.0) + 1.0
    if graphql_limit or response.status_code == 429 or "rate limit" in response.text.lower():
        return SECONDARY_LIMIT_SECONDS * 2.0**earlier
    return None


def _is_graphql_limit(response: requests.Response) -> bool:
    if response.request.method != "POST" or b"RATE_LIMIT" not in response.content:  # spares parsing every answer twice
        return False
    errors = _json(response).get("errors") or ()
    return any(error.get("type") in ("RATE_LIMIT", "RATE_LIMITED") for error in errors)


def _unanswered(what: str, host: str | None, cause: BaseException, certificates: Certificates) -> GitHubError:
    """Without the library's own words, which may hold a proxy's password."""
    proxies = f"Check HTTPS_PROXY, HTTP_PROXY and ALL_PROXY, or add {host} to NO_PROXY."
    if isinstance(cause, ValueError | TypeError):
        return ConnectionSetupError(f"The address of GitHub or of the proxy cannot be used. {proxies}")
    if tls := _tls_mistake(cause):
        why = getattr(tls, "verify_message", None) or tls.reason
        return ConnectionSetupError(f"There is no TLS with {host} ({why}). {certificates.advice}")
    advice = proxies if isinstance(cause, requests.exceptions.ProxyError) else "Try again."
    return GitHubError(f"GitHub did not answer {what} ({type(cause).__name__}). {advice}")


def _tls_mistake(error: BaseException | None) -> ssl.SSLError | None:
    """A connection that merely broke is none."""
    if isinstance(error, ssl.SSLError):
        return None if isinstance(error, ssl.SSLEOFError | ssl.SSLSyscallError | ssl.SSLZeroReturnError) else error
    return _tls_mistake(error.__cause__ or error.__context__) if error else None


def _refusal(what: str, status: int, message: str, needs: str) -> GitHubError:
    text = f"GitHub answered {what} with {status}: {message.rstrip('.')}."
    if status == 403 and needs:
        text = f"Add `{needs}` under `permissions:` in the workflow. {text}"
    elif status == 401:
        text += " Check the GitHub token."
    return GitHubError(text, status, reason=message)


def _message(response: requests.Response) -> str:
    try:
        answer = response.json()
        details = [e if isinstance(e, str) else e.get("message") or e.get("code") for e in answer.get("errors", ())]
        return "; ".join(map(str, [answer["message"], *details]))[:300]
    except (ValueError, KeyError, AttributeError, TypeError):
        return response.reason or "no reason given"


def _json(response: requests.Response) -> Any:
    try:
        return response.json() if response.content else None
    except ValueError:
        raise GitHubError("GitHub's answer is not JSON. Check GITHUB_API_URL and any proxy.") from None
