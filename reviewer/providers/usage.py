"""The vendors' reports of the tokens that a call used."""

from reviewer.providers.protocol import Tokens


def anthropic_tokens(usage: object) -> Tokens | None:
    cached, written = count(usage, "cache_read_input_tokens"), count(usage, "cache_creation_input_tokens")
    sent = count(usage, "input_tokens") + cached + written
    return Tokens(sent, count(usage, "output_tokens"), cached, written) if sent else None


def openai_tokens(usage: object, sent: str, received: str) -> Tokens | None:
    """Its two APIs report usage in one shape under different names."""
    cached, written = (count(usage, f"{sent}_details", name) for name in ("cached_tokens", "cache_write_tokens"))
    return Tokens(count(usage, sent), count(usage, received), cached, written) if count(usage, sent) else None


def count(usage: object, *path: str) -> int:
    """A figure from a report; 0 where it is absent, null or no count."""
    for name in path:
        usage = usage.get(name) if isinstance(usage, dict) else None
    return int(usage) if isinstance(usage, int | float) and 0 <= usage < 1e12 else 0
