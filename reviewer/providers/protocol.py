"""What the rest of the program knows of a vendor."""

from dataclasses import dataclass
from typing import Literal, Protocol

from reviewer.plan.model import Prompt

Fault = Literal[
    "timeout",
    "rate_limit",
    "server",  # 5xx, overload, a lost connection, a stream that ends early
    "missing_key",
    "bad_key",
    "quota",
    "unknown_model",
    "bad_request",
    "refused",
    "overflow",
    "truncated",
    "unreadable",
    "budget",
    "interrupted",
]
# Worth another try, and all that `gate.on_incomplete: warn` covers.
OUTAGES: frozenset[Fault] = frozenset({"timeout", "rate_limit", "server"})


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
class Completion:
    text: str
    tokens: Tokens | None  # None when the server reported no usage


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

    async def complete(self, prompt: Prompt) -> Completion:
        """One attempt. Returns only when the vendor said that the reply ended normally; else raises CallError."""

    async def check(self) -> None:
        """Raises CallError unless the key works and the model exists. Costs nothing."""

    async def close(self) -> None: ...
