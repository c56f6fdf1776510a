"""The values of the fake vendors, and the checks that their formats share."""

import json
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


@dataclass(frozen=True)
class Call:
    vendor: str
    model: str
    system: str
    user: str
    schema: dict
    body: dict = field(repr=False)
    headers: dict = field(repr=False)  # with lower-case names
    max_tokens: int = 0
    cache_prefixes: tuple = field(default=(), repr=False)

    @property
    def text(self):
        return f"{self.system}\n\n{self.user}"

    @property
    def kind(self):
        fields = self.schema.get("properties", {})
        return "review" if "findings" in fields else "ruling" if "ruling" in fields else "other"


@dataclass(frozen=True)
class Fail:
    fault: str
    retry_after: float | None = None

    def __post_init__(self):
        assert self.fault in FAULTS, self.fault


@dataclass
class Raw:
    """A response as it goes on the wire: a dict is JSON, a list is a stream of events, a str is sent as it is."""

    body: dict | list | str
    status: int = 200
    headers: dict = field(default_factory=dict)
    cut: bool = False  # the connection drops half way

    def encode(self):
        if isinstance(self.body, list):
            return "text/event-stream; charset=utf-8", "".join(map(_event, self.body)).encode()
        if isinstance(self.body, dict):
            return "application/json", json.dumps(self.body).encode()
        return "text/plain", self.body.encode()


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


def bearer(headers):
    return headers.get("authorization", "").removeprefix("Bearer ")


def pieces(text, size=48):
    return [text[start : start + size] for start in range(0, len(text), size)]


def _event(event):
    if isinstance(event, str):
        return f"data: {event}\n\n"
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"
