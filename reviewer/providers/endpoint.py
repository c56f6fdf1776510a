"""One reviewer's address and key, checked before anything is sent."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from reviewer.config.reviewers import Reviewer, is_web_address
from reviewer.providers import keys
from reviewer.providers.protocol import CallError

QUOTED_CHARACTERS = 200
OPENAI_ACCOUNT_HEADERS = {"OPENAI_ORG_ID": "OpenAI-Organization", "OPENAI_PROJECT_ID": "OpenAI-Project"}


@dataclass(frozen=True)
class Endpoint:
    reviewer: Reviewer
    url: str = field(repr=False)
    address: str  # the URL as it may be shown
    key: str = field(repr=False)  # empty for a server that needs none
    key_variable: str
    headers: Mapping[str, str] = field(repr=False)  # beside those that the SDK's client writes

    def quote(self, text: object) -> str:
        """A server's words as one short line, without the key, which some servers repeat."""
        line = " ".join(str(text).split())
        if self.key:
            line = line.replace(self.key, "[key]")
        return line if len(line) <= QUOTED_CHARACTERS else line[: QUOTED_CHARACTERS - 1] + "…"


def find_endpoint(reviewer: Reviewer, environ: Mapping[str, str]) -> Endpoint:
    key, variable = keys.find_key(reviewer, environ) or "", keys.key_variable(reviewer, environ)
    if keys.needs_key(reviewer) and not key:
        raise CallError("missing_key", f"no key: set {variable}")
    if not (key.isascii() and key.isprintable()) or " " in key:
        raise CallError("bad_key", f"{variable} holds a space or a character that no key has: paste it again")
    url = keys.base_url(reviewer, environ)
    if not is_web_address(url):
        vendor = keys.VENDORS.get(reviewer.provider)
        setting = vendor.url_variable if vendor and not reviewer.base_url else "base_url"
        raise CallError("bad_request", f"{setting} must be an address such as https://HOST/PATH")
    if owner := _other_vendor(variable, url):
        raise CallError("bad_request", f"{variable} is not sent to {owner}'s address: name its own key in api_key_env")
    return Endpoint(reviewer, url, keys.address(reviewer, environ), key, variable, _headers(reviewer, environ))


def _other_vendor(variable: str, url: str) -> str | None:
    """The vendor at this address, if the key is known to be another's."""
    if any(variable in vendor.key_variables for vendor in keys.VENDORS.values()):
        for name, vendor in keys.VENDORS.items():
            if urlsplit(vendor.url).hostname == urlsplit(url).hostname and variable not in vendor.key_variables:
                return name
    return None


def _headers(reviewer: Reviewer, environ: Mapping[str, str]) -> dict[str, str]:
    if reviewer.provider != "openai" or reviewer.api_key_env:  # these belong with OPENAI_API_KEY
        return {}
    return {
        name: value for source, name in OPENAI_ACCOUNT_HEADERS.items() if (value := environ.get(source, "").strip())
    }
