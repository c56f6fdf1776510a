"""The values of the fake vendors, and the checks that their formats share."""

import json
import re
import uuid
from dataclasses import dataclass, field

FAULTS = [
    "bad_key",
    "quota",
    "rate_limit",
    "server",
    "unknown_model",
    "overflow",
    "refused",
    "truncated",
    "early_end",
    "hang",
]
REASONING_TOKENS = 7  # billed as output on top of the text


class Use:
    """A scripted tool call. `Use("search", "{broken")` gives the arguments as text, in the APIs where they are."""

    def __init__(self, name, text=None, /, **arguments):
        self.name, self.arguments = name, arguments
        self.text = json.dumps(arguments) if text is None else text
        self.id = f"call_{nonce()}"


@dataclass(frozen=True)
class Message:
    """A turn of the model, or all that the client says between two of them."""

    raw: list  # the wire's items, without cache marks
    by_model: bool = False
    text: str = ""
    results: tuple = ()  # the text of each tool result
    ids: tuple = ()  # of the calls that it makes, or answers
    marked: bool = False  # a prompt cache may end here


@dataclass(frozen=True)
class Call:
    vendor: str
    model: str
    system: str
    messages: tuple = field(repr=False)
    schema: dict
    body: dict = field(repr=False)
    headers: dict = field(repr=False)  # with lower-case names
    max_tokens: int = 0
    system_prefixes: tuple = field(default=(), repr=False)
    tools: dict = field(default_factory=dict)  # each tool's name and parameters
    must_answer: bool = False

    @property
    def user(self):
        return self.messages[0].text

    @property
    def last(self):
        """The text of the newest message, without its tool results."""
        return self.messages[-1].text

    @property
    def turn(self):
        """How many times the model has spoken in this conversation."""
        return sum(message.by_model for message in self.messages)

    @property
    def results(self):
        return [result for message in self.messages for result in message.results]

    @property
    def text(self):
        return self._text_before(len(self.messages))

    @property
    def cache_prefixes(self):
        ends = [end for end, message in enumerate(self.messages, 1) if message.marked]
        return (*self.system_prefixes, *map(self._text_before, ends))

    @property
    def kind(self):
        schema = self.schema
        if not schema and (written := re.search(r"^\{.*\}\Z", self.system, re.MULTILINE)):  # it is only in the prompt
            schema = json.loads(written[0])
        fields = schema.get("properties", {})
        return "review" if "findings" in fields else "ruling" if "ruling" in fields else "other"

    def _text_before(self, end):
        said = (text for message in self.messages[:end] for text in (*message.results, message.text) if text)
        return "\n\n".join([self.system, *said])


@dataclass(frozen=True)
class Fail:
    fault: str
    retry_after: float | None = None

    def __post_init__(self):
        assert self.fault in (*FAULTS, "malformed"), self.fault  # only Anthropic and Gemini have the last


@dataclass
class Raw:
    """A response as it goes on the wire: a dict is JSON, a list is a stream of events, a str is sent as it is."""

    body: dict | list | str | bytes
    status: int = 200
    headers: dict = field(default_factory=dict)
    cut: bool = False  # the connection drops half way
    turn: list | None = None  # the items that a later request must bring back

    def encode(self):
        if isinstance(self.body, list):
            return "text/event-stream; charset=utf-8", "".join(map(_event, self.body)).encode()
        if isinstance(self.body, dict):
            return "application/json", json.dumps(self.body).encode()
        return "text/plain", self.body if isinstance(self.body, bytes) else self.body.encode()


@dataclass(frozen=True)
class Usage:
    input: int
    text: int
    cached: int
    written: int


class Invalid(Exception):
    """A request that the real service answers with a 400."""


def require(condition, message):
    if not condition:
        raise Invalid(message)


def only(fields, allowed):
    for name in fields:
        require(name in allowed.split(), f"Unsupported parameter: '{name}'.")


def check_schema(schema, *, refused, closed=False, all_required=False):
    for keyword in schema:
        require(keyword not in refused.split(), f"Invalid schema: '{keyword}' is not supported.")
    if "properties" in schema:
        require(not closed or schema.get("additionalProperties") is False, "Invalid schema: an object is open.")
        listed = set(schema.get("required", ())) == set(schema["properties"])
        require(not all_required or listed, "Invalid schema: 'required' must list every property.")
    inner = [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values(), *schema.get("anyOf", ())]
    for part in [*inner, *([schema["items"]] if "items" in schema else [])]:
        check_schema(part, refused=refused, closed=closed, all_required=all_required)


def marked_prefixes(blocks, mark):
    texts = [block["text"] for block in blocks]
    prefixes = tuple("\n\n".join(texts[:end]) for end, block in enumerate(blocks, 1) if mark in block)
    require(len(prefixes) <= 4, f"A maximum of 4 blocks with {mark} may be provided.")
    return prefixes


def messages(items, read):
    """Joins neighbouring items of one speaker. `read(item)` gives the fields of a Message."""
    joined = []
    for item in items:
        new = Message([unmarked(item)], **read(item))
        if joined and joined[-1].by_model == new.by_model:
            old = joined.pop()
            sums = (getattr(old, name) + getattr(new, name) for name in ("text", "results", "ids"))
            new = Message(old.raw + new.raw, new.by_model, *sums, new.marked)
        joined.append(new)
    require(joined and not (joined[0].by_model or joined[-1].by_model), "The user must speak first and last.")
    for before, message in zip([Message([]), *joined], joined, strict=False):
        if not message.by_model:
            require(message.ids == before.ids, f"The tool calls {before.ids} were answered by {message.ids}.")
    return tuple(joined)


def unmarked(item):
    if isinstance(item.get("content"), list):
        blocks = [
            {name: value for name, value in block.items() if name != "cache_control"} for block in item["content"]
        ]
        return item | {"content": blocks}
    return item


def nonce():
    return uuid.uuid4().hex[:12]


def signature():
    """With the characters that the two kinds of base64 spell differently."""
    return f"c2ln+/{nonce()}=="


def bearer(headers):
    return headers.get("authorization", "").removeprefix("Bearer ")


def pieces(text, size=48):
    return [text[start : start + size] for start in range(0, len(text), size)]


def _event(event):
    if isinstance(event, str):
        return f"data: {event}\n\n"
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"
