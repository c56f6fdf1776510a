"""Which key a reviewer uses, and where its calls go."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from urllib.parse import urlsplit

from reviewer.config.reviewers import ProviderName, Reviewer, is_web_address


@dataclass(frozen=True, slots=True)
class Vendor:
    key_variables: tuple[str, ...]
    url_variable: str
    url: str


# A compatible server is not here: it gets no key and no address but those that its config names.
VENDORS: Mapping[ProviderName, Vendor] = {
    "anthropic": Vendor(("ANTHROPIC_API_KEY",), "ANTHROPIC_BASE_URL", "https://api.anthropic.com"),
    "openai": Vendor(("OPENAI_API_KEY",), "OPENAI_BASE_URL", "https://api.openai.com/v1"),
    "gemini": Vendor(
        ("GEMINI_API_KEY", "GOOGLE_API_KEY"), "GOOGLE_GEMINI_BASE_URL", "https://generativelanguage.googleapis.com"
    ),
}
OTHER_SECRETS = ("GITHUB_TOKEN", "GH_TOKEN", "INPUT_GITHUB_TOKEN", "INPUT_CONFIG_TOKEN", "REVIEWER_CACHE_SECRET")


def needs_key(reviewer: Reviewer) -> bool:
    return bool(_key_variables(reviewer))


def key_variable(reviewer: Reviewer, environ: Mapping[str, str] | None = None) -> str:
    """The variable that holds the key, or else the one to set; empty for a server that needs no key."""
    names = _key_variables(reviewer) or ("",)
    return next((name for name in names if _value(environ or {}, name)), names[0])


def find_key(reviewer: Reviewer, environ: Mapping[str, str]) -> str | None:
    return _value(environ, key_variable(reviewer, environ)) or None


def base_url(reviewer: Reviewer, environ: Mapping[str, str]) -> str:
    vendor = VENDORS.get(reviewer.provider)
    usual = (_value(environ, vendor.url_variable) or vendor.url) if vendor else ""
    return (reviewer.base_url or usual).rstrip("/")


def address(reviewer: Reviewer, environ: Mapping[str, str]) -> str:
    """Where the code goes, fit to be shown: without a password or a query."""
    url = base_url(reviewer, environ)
    if not is_web_address(url):
        return "an invalid address"
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query="", fragment="").geturl()


def secret_values(reviewers: Iterable[Reviewer], environ: Mapping[str, str]) -> frozenset[str]:
    """Every key and token in reach, also those of vendors that are not on the panel."""
    names = {*OTHER_SECRETS, *(name for vendor in VENDORS.values() for name in vendor.key_variables)}
    names.update(reviewer.api_key_env for reviewer in reviewers if reviewer.api_key_env)
    return frozenset(filter(None, (_value(environ, name) for name in names)))


def _key_variables(reviewer: Reviewer) -> tuple[str, ...]:
    if reviewer.api_key_env:
        return (reviewer.api_key_env,)
    vendor = VENDORS.get(reviewer.provider)
    return vendor.key_variables if vendor else ()


def _value(environ: Mapping[str, str], name: str) -> str:
    return environ.get(name, "").strip()
