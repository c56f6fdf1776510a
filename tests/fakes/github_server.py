"""The transport of the fake GitHub: routes, tokens, pages, injected faults, and real git over HTTP."""

import base64
import json
import os
import re
import ssl
import subprocess
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from tests.repos import GIT_ENVIRON

ACTIONS_BOT = "github-actions[bot]"


class Refusal(Exception):
    def __init__(self, status, message, headers=None, errors=()):
        self.response = Response(status, {"message": message, "errors": list(errors)}, headers or {})


@dataclass
class Response:
    status: int
    body: object = None  # bytes as they are, anything else as JSON
    headers: dict = field(default_factory=dict)


@dataclass
class Token:
    login: str
    permissions: dict

    def allows(self, permission):
        """`permission` is a line of a workflow, such as `statuses: write`."""
        scope, level = permission.split(": ")
        return self.permissions.get(scope) in ("write", level)


@dataclass
class Request:
    method: str
    path: str  # relative to the repository, or `graphql`
    query: dict
    body: object
    headers: object
    token: Token | None = None

    def __str__(self):
        return f"{self.method} {self.path}"


class Server:
    """Serves one private repository at the addresses that GitHub Enterprise Server uses."""

    def __init__(self, repository, git_directory):
        self.repository = repository
        self.git_directory = git_directory
        self.requests = []  # to the API; git's are not counted
        self.errors = []
        self.lock = threading.RLock()
        self._routes, self._hooks, self._rewordings, self._tokens = [], [], {}, {}
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler, bind_and_activate=False)
        self._http.request_queue_size = 64
        self._http.server_bind()
        self._http.server_activate()
        self._http.fake = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        self.api_url = f"{self.url}/api/v3"

    def use_tls(self, certificate, key):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificate, key)
        self._http.socket = context.wrap_socket(self._http.socket, server_side=True)
        self.url, self.api_url = (url.replace("http:", "https:") for url in (self.url, self.api_url))
        return self

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()
        if self.errors:  # to the client, a broken handler or hook looks like an outage
            raise self.errors[0]

    def token(self, permissions, login=ACTIONS_BOT):
        """A new token with a workflow's permissions, such as `{"contents": "read"}`."""
        value = f"fake-token-{len(self._tokens)}-{os.urandom(8).hex()}"
        self._tokens[value] = Token(login, dict(permissions))
        return value

    def route(self, method, pattern, permission, handler):
        """`handler(request, *groups)` runs under the lock, and returns JSON or a Response, or raises Refusal."""
        self._routes.append((method, re.compile(pattern), permission, handler))

    def before(self, pattern, action, *, times=1, skip=0):
        """Calls `action(request)`, outside the lock, ahead of requests whose `METHOD path` matches. It may refuse."""
        self._hooks.append({"pattern": re.compile(pattern), "action": action, "times": times, "skip": skip})

    def fail(self, pattern, status, message="Server Error", *, headers=None, times=1000, skip=0):
        def refuse(_):
            raise Refusal(status, message, headers)

        self.before(pattern, refuse, times=times, skip=skip)

    def reword(self, pattern, change):
        """Matching requests are carried out, and answered with what `change` makes of the JSON."""
        self._rewordings[pattern] = change

    def mend(self):
        self._hooks.clear()

    def page(self, request, items):
        size, number = min(int(request.query.get("per_page", 30)), 100), int(request.query.get("page", 1))
        headers = {}
        if number * size < len(items):
            query = urlencode({**request.query, "page": number + 1})
            headers["Link"] = f'<{self.api_url}/repos/{self.repository}/{request.path}?{query}>; rel="next"'
        return Response(200, items[(number - 1) * size : number * size], headers)

    def answer(self, method, target, headers, data):
        url = urlsplit(target)
        if url.path.startswith(f"/{self.repository}.git/"):
            return self._git(method, url, headers, data)
        prefix = f"/api/v3/repos/{self.repository}"
        if url.path != "/api/graphql" and not f"{url.path}/".startswith(f"{prefix}/"):
            raise Refusal(404, "Not Found")
        path = "graphql" if url.path == "/api/graphql" else unquote(url.path.removeprefix(prefix).lstrip("/"))
        token = self._tokens.get(headers.get("Authorization", "").removeprefix("Bearer "))
        request = Request(method, path, dict(parse_qsl(url.query)), json.loads(data) if data else None, headers, token)
        self.requests.append(request)
        if token is None:
            raise Refusal(401, "Bad credentials") if "Authorization" in headers else Refusal(404, "Not Found")
        for action in self._due(request):
            action(request)
        for route_method, pattern, permission, handler in self._routes:
            if route_method == method and (match := pattern.fullmatch(path)):
                if permission and not any(map(token.allows, permission.split(" or "))):
                    raise Refusal(403, "Resource not accessible by integration")
                with self.lock:
                    result = handler(request, *match.groups())
                if not isinstance(result, Response):
                    result = Response(201 if method == "POST" else 200, result)
                for wanted, change in self._rewordings.items():
                    if re.match(wanted, str(request)):
                        result.body = change(result.body)
                return result
        raise Refusal(404, "Not Found")

    def _due(self, request):
        due = []
        with self.lock:
            for hook in self._hooks:
                if hook["times"] and hook["pattern"].match(str(request)):
                    if hook["skip"]:
                        hook["skip"] -= 1
                    else:
                        hook["times"] -= 1
                        due.append(hook["action"])
        return due

    def _git(self, method, url, headers, data):
        credentials = base64.b64decode(headers.get("Authorization", " ").split(" ")[1]).decode()
        token = self._tokens.get(credentials.removeprefix("x-access-token:"))
        if token is None:
            return Response(401, b"", {"WWW-Authenticate": 'Basic realm="GitHub"'})
        if not token.allows("contents: read") or "receive-pack" in url.geturl():
            return Response(403, b"")
        environ = {
            **GIT_ENVIRON,
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.git_directory),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": headers.get("Git-Protocol", ""),
            "REQUEST_METHOD": method,
            "PATH_INFO": url.path.removeprefix(f"/{self.repository}.git"),
            "QUERY_STRING": url.query,
            "CONTENT_TYPE": headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": headers.get("Content-Encoding", ""),
        }
        output = subprocess.run(["git", "http-backend"], input=data, env=environ, capture_output=True).stdout
        head, _, body = output.partition(b"\r\n\r\n")
        fields = dict(line.split(": ", 1) for line in head.decode().split("\r\n"))
        return Response(int(fields.pop("Status", "200")[:3]), body, fields)


class _Handler(BaseHTTPRequestHandler):
    def handle_any(self):
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        try:
            response = self.server.fake.answer(self.command, self.path, self.headers, data)
        except Refusal as refusal:
            response = refusal.response
        except Exception as error:
            self.server.fake.errors.append(error)
            raise
        body = response.body if isinstance(response.body, bytes) else json.dumps(response.body).encode()
        try:
            self.send_response(response.status)
            for name, value in {"Content-Type": "application/json", **response.headers}.items():
                self.send_header(name, value)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)
        except ConnectionError:
            pass  # a cancelled run has hung up

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = handle_any

    def log_message(self, *_):
        pass
