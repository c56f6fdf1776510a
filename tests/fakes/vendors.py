"""One loopback server that speaks the four wire formats, and refuses what the real services refuse."""

import json
import select
import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

from tests.fakes.vendor_formats.anthropic import Anthropic
from tests.fakes.vendor_formats.chat import Chat
from tests.fakes.vendor_formats.gemini import Gemini
from tests.fakes.vendor_formats.responses import Responses
from tests.fakes.vendor_formats.wire import Call, Fail, Invalid, Raw, Usage, Use, require

__all__ = ["KEYS", "Call", "Fail", "FakeVendors", "Raw", "Use", "default_answer"]

FORMATS = {"anthropic": Anthropic(), "openai": Responses(), "gemini": Gemini(), "openai-compatible": Chat()}
KEYS = {vendor: f"fake-{vendor}-key-0123456789" for vendor in FORMATS}
VARIABLES = {
    "anthropic": ("ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"),
    "openai": ("OPENAI_API_KEY", "OPENAI_BASE_URL"),
    "gemini": ("GEMINI_API_KEY", "GOOGLE_GEMINI_BASE_URL"),
}
# Any other path is a compatible server's, so its base_url is `url + "/v1"`.
PREFIXES = {"anthropic": "/anthropic", "openai": "/openai/v1", "gemini": "/gemini", "openai-compatible": "/v1"}
BYTES_PER_TOKEN = 4


def default_answer(call):
    if call.kind == "ruling":
        return {"ruling": "unsure", "reason": "The code shown does not settle it.", "quote": ""}
    return {
        "findings": [],
        "summary": "Nothing to report.",
        "strengths": [],
        "recommendations": [],
        "verdict": "yes",
        "verdict_reason": "No defect found.",
        "file_analyses": [],
    }


class FakeVendors:
    """`respond(call)` gives a dict (sent as JSON), a str (the model's text), one or more Uses, a Fail or a Raw."""

    def __init__(self):
        self.respond = default_answer
        self.calls = []  # those that reached `respond`
        self.rejected = []  # why each of the others did not
        self.window = None  # in tokens, prompt and reply together
        self.compatible_key = None  # set it to make the compatible server ask for that key
        self.compatible_models = None  # set a list to make it refuse other names
        self.compatible_tools = "native"  # or "refused", or "ignored"
        self.checks_history = True  # switch it off to go on from a turn that was scripted as Raw
        self.abandoned = threading.Event()  # a client closed a connection that hung
        self._cached = set()
        self._turns = {}  # what the model said, and the conversations in which it did
        self._lock = threading.Lock()
        self._stopping = threading.Event()
        self._errors = []

    def __enter__(self):
        self._server = _Server(("127.0.0.1", 0), self._handler())
        self._server.fake = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._stopping.set()
        self._server.shutdown()
        self._server.server_close()
        if self._errors:  # to the client, a broken `respond` looks like an outage
            raise self._errors[0]

    def base_url(self, vendor="openai-compatible"):
        return self.url + PREFIXES[vendor]

    def environ_for(self, *vendors):
        """Keys for these vendors, and addresses for all, so that no test can reach a real one."""
        addresses = {address: self.base_url(vendor) for vendor, (_, address) in VARIABLES.items()}
        return addresses | {VARIABLES[vendor][0]: KEYS[vendor] for vendor in vendors}

    @property
    def environ(self):
        return self.environ_for(*VARIABLES)

    def _handler(self):
        return Handler

    def _receive(self, target, headers, data):
        return self._answer(unquote(urlsplit(target).path), headers, data and json.loads(data))

    def _answer(self, path, headers, body):
        vendor = next((name for name in VARIABLES if path.startswith(PREFIXES[name] + "/")), "openai-compatible")
        wire, path = FORMATS[vendor], path.removeprefix(PREFIXES[vendor])
        key = self.compatible_key if vendor == "openai-compatible" else KEYS[vendor]
        public = vendor == "openai-compatible" and body is None  # as llama.cpp's list of models is
        if key and not public and wire.key(headers) != key:
            return self._reject(wire.error("bad_key"), "bad key")
        if body is None:
            return self._look_up(vendor, path)
        try:
            if vendor == "openai-compatible" and self.compatible_tools != "native":
                require(self.compatible_tools == "ignored" or "tools" not in body, "This model does not support tools")
                body = {name: value for name, value in body.items() if name not in ("tools", "tool_choice")}
            call = wire.read(path, headers, body)
            if call and self.checks_history:
                self._check_history(call)
        except Invalid as invalid:
            return self._reject(wire.invalid(str(invalid)), str(invalid))
        if call is None:
            return self._reject(Raw("404 page not found", 404), f"no route {path}")
        if not self._serves(vendor, call.model):
            return self._reject(wire.error("unknown_model"), f"unknown model {call.model}")
        if self.window and _tokens(call.text) + call.max_tokens > self.window:
            return self._reject(wire.error("overflow"), "overflow")
        self.calls.append(call)
        response = self._render(wire, call, self.respond(call))
        if response and response.turn:
            self._turns.setdefault(_digest(response.turn), set()).add(_before(call, len(call.messages)))
        return wire.in_one_piece(response) if response and path.endswith(":generateContent") else response

    def _check_history(self, call):
        for place, message in enumerate(call.messages):
            if message.by_model:
                conversations = self._turns.get(_digest(message.raw))
                require(conversations, f"Message {place} is not as the model gave it: a part was dropped or altered.")
                require(_before(call, place) in conversations, f"The request does not extend that of message {place}.")

    def _reject(self, response, why):
        self.rejected.append(why)
        return response

    def _serves(self, vendor, model):
        models = self.compatible_models if vendor == "openai-compatible" else FORMATS[vendor].models
        return models is None or model in models

    def _look_up(self, vendor, path):
        if vendor == "openai-compatible" and path == "/models":
            owner = "library" if self.compatible_models is not None else "llamacpp"
            names = ["model.gguf"] if self.compatible_models is None else self.compatible_models
            return Raw({"object": "list", "data": [{"id": name, "owned_by": owner} for name in names]})
        _, found, model = path.partition("/models/")
        if not found:
            return Raw("404 page not found", 404)
        if not self._serves(vendor, model):
            return FORMATS[vendor].error("unknown_model")
        return Raw({"name": f"models/{model}"} if vendor == "gemini" else {"id": model})

    def _render(self, wire, call, answer):
        if isinstance(answer, Raw):
            return answer
        uses = [answer] if isinstance(answer, Use) else answer
        if isinstance(uses, list) and uses and isinstance(uses[0], Use):
            return wire.reply("", None, self._usage(call, "".join(use.text for use in uses)), uses)
        if not isinstance(answer, Fail):
            text = answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False)
            return wire.reply(text, None, self._usage(call, text))
        if answer.fault == "hang":
            return None
        if answer.fault in ("refused", "truncated", "malformed", "early_end"):
            # Whole, clean JSON: only the stop reason tells a client that it must not be trusted.
            text = json.dumps(default_answer(call))
            return wire.reply(text, answer.fault, self._usage(call, text))
        response = wire.error(answer.fault)
        if answer.retry_after is not None:
            response.headers["retry-after"] = str(answer.retry_after)
        return response

    def _usage(self, call, text):
        with self._lock:
            hits = [prefix for prefix in call.cache_prefixes if (call.model, prefix) in self._cached]
            self._cached.update((call.model, prefix) for prefix in call.cache_prefixes)
        cached = _tokens(max(hits, key=len, default=""))
        written = _tokens(max(call.cache_prefixes, key=len, default="")) - cached
        return Usage(max(1, _tokens(call.text)), _tokens(text), cached, written)


def _before(call, place):
    return _digest(
        [call.model, call.system, call.body.get("tools"), [message.raw for message in call.messages[:place]]]
    )


def _digest(value):
    return hash(json.dumps(value, sort_keys=True))


def _tokens(text):
    return len(text.encode(errors="replace")) // BYTES_PER_TOKEN


class _Server(ThreadingHTTPServer):
    request_queue_size = 256
    block_on_close = False

    def handle_error(self, request, client_address):
        """Clients hang up whenever a call is cancelled."""


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self._serve(None)

    def do_POST(self):
        self._serve(self.rfile.read(int(self.headers["content-length"])))

    def _serve(self, data):
        fake = self.server.fake
        headers = {name.lower(): value for name, value in self.headers.items()}
        try:
            response = fake._receive(self.path, headers, data)
        except Exception as error:
            fake._errors.append(error)
            raise
        if response is None:
            self._hang(fake)
        else:
            self._send(response)

    def _hang(self, fake):
        self.close_connection = True
        while not fake._stopping.is_set():
            if select.select([self.connection], [], [], 0.02)[0]:
                fake.abandoned.set()
                return

    def _send(self, response):
        content_type, data = response.encode()
        self.send_response(response.status)
        for name, value in {"content-type": content_type, "content-length": len(data), **response.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data[: len(data) // 2] if response.cut else data)
        if response.cut:
            self.close_connection = True
            with suppress(OSError):
                self.connection.shutdown(socket.SHUT_RDWR)

    def log_message(self, *arguments):
        pass
