"""What the rest of the program knows of a vendor."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, Protocol

Fault = Literal[
    "timeout",
    "rate_limit",
    "server",  # 5xx, overload, a lost connection, a stream that ends early
    "missing_key",
    "bad_key",
    "sign_in",  # no credentials could be fetched, for whatever reason
    "quota",
    "unknown_model",
    "bad_request",
    "no_tools",  # the server refuses or ignores them
    "refused",
    "overflow",
    "truncated",
    "unreadable",
    "malformed",  # the vendor says that the model broke the schema or a call; another try may not
    "budget",
    "interrupted",
]
# Worth another try, and all that `gate.on_incomplete: warn` covers.
OUTAGES: frozenset[Fault] = frozenset({"timeout", "rate_limit", "server"})
# A person must mend these, so no further call is made.
SETUP_FAULTS: frozenset[Fault] = frozenset({"missing_key", "bad_key", "sign_in", "quota", "unknown_model"})


@dataclass(frozen=True, slots=True)
class Tokens:
    input: int = 0  # all of it, with what was read from and written to the vendor's cache
    output: int = 0  # with reasoning
    cached: int = 0
    cache_written: int = 0

    def __add__(self, other: "Tokens") -> "Tokens":
        return Tokens(
            self.input + other.input,
            self.output + other.output,
            self.cached + other.cached,
            self.cache_written + other.cache_written,
        )


@dataclass(frozen=True, slots=True)
class Tool:
    name: str
    description: str
    parameters: Mapping[str, Any]  # JSON Schema, in the subset that all vendors take


@dataclass(frozen=True, slots=True)
class ToolCall:
    id: str  # empty where the vendor goes by order
    name: str
    arguments: str  # JSON as the model wrote it, so it may be broken


@dataclass(frozen=True, slots=True)
class ToolResult:
    call: ToolCall
    text: str
    is_error: bool = False


@dataclass(frozen=True, slots=True)
class UserMessage:
    """The results of the last turn's calls, in their order, and then any text."""

    text: str = ""
    results: tuple[ToolResult, ...] = ()


@dataclass(frozen=True, slots=True)
class Turn:
    """What a model said: an answer, or calls of tools."""

    text: str
    tokens: Tokens | None  # None when the server reported no usage
    calls: tuple[ToolCall, ...] = ()
    native: tuple[Mapping[str, Any], ...] = ()  # the vendor's own items, which go back to it untouched


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    """A later request of a conversation only appends messages, so that the vendors' prompt caches hold."""

    system: tuple[str, ...]  # blocks that are the same across chunks and pull requests
    messages: tuple[UserMessage | Turn, ...]
    schema_name: str
    schema: Mapping[str, Any]  # of the answer
    tools: tuple[Tool, ...] = ()
    must_answer: bool = False  # the tools stay declared, and may not be called
    needs_tools: bool = False  # no answer is possible without them, so a server that never calls one has none


class CallError(Exception):
    """A call gave no complete answer. The message is one short line for people, and holds no key."""

    def __init__(
        self, fault: Fault, message: str, *, retry_after: float | None = None, tokens: Tokens | None = None
    ) -> None:
        super().__init__(message)
        self.fault: Fault = fault
        self.retry_after = retry_after
        self.tokens = tokens  # billed all the same


class Provider(Protocol):
    """One reviewer's model. Retries and deadlines are the caller's, who cancels a call that takes too long."""

    async def complete(self, request: Request) -> Turn:
        """One attempt. Returns only when the vendor said that the reply ended normally; else raises CallError."""

    async def check(self) -> None:
        """Raises CallError unless the key works and the model exists. Costs nothing."""

    async def close(self) -> None: ...
