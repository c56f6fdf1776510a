"""One reviewer's address, key and headers, checked before anything is sent."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from reviewer.config.reviewers import KEY_HEADERS, Reviewer, is_web_address
from reviewer.providers import keys
from reviewer.providers.platforms import places
from reviewer.providers.protocol import CallError

QUOTED_CHARACTERS = 200
REASON_CHARACTERS = 600  # a cloud names the role, the resource and the policy before it says what is wrong
OPENAI_ACCOUNT_HEADERS = {"OPENAI_ORG_ID": "OpenAI-Organization", "OPENAI_PROJECT_ID": "OpenAI-Project"}
JSON_WEB_TOKEN = re.compile(r"eyJ[\w-]+\.[\w-]+\.[\w-]*")


@dataclass(frozen=True)
class Endpoint:
    reviewer: Reviewer
    url: str = field(repr=False)
    address: str  # the URL as it may be shown
    key: str = field(repr=False)  # empty for a reviewer that has another way to sign in, or needs none
    key_variable: str
    headers: Mapping[str, str] = field(repr=False)  # beside those that the SDK's client writes
    environ: Mapping[str, str] = field(repr=False)

    @property
    def signs_in(self) -> bool:
        """Whether credentials must be fetched before a call."""
        return not self.key and self.reviewer.can_sign_in_without_key

    def setting(self, variable: str, *, required: bool = False) -> str:
        if not (value := keys.value(self.environ, variable)) and required:
            raise CallError("sign_in", f"cannot sign in: set {variable}")
        return value

    def place(self, name: str) -> str:
        return places(self.reviewer, self.environ)[name]

    def quote(self, text: object, most: int = QUOTED_CHARACTERS) -> str:
        return quote(text, keys.secret_values([self.reviewer], self.environ), most)


def quote(text: object, secrets: Iterable[str], most: int = QUOTED_CHARACTERS) -> str:
    """A server's words as one short line, without the secrets, which some servers repeat."""
    line = JSON_WEB_TOKEN.sub("[token]", " ".join(str(text).split()))
    for secret in sorted(secrets, key=len, reverse=True):
        line = line.replace(secret, "[key]") if len(secret) > 3 else line  # a placeholder such as `x` is in any text
    return line if len(line) <= most else line[: most - 1] + "…"


def find_endpoint(reviewer: Reviewer, environ: Mapping[str, str]) -> Endpoint:
    if lacking := keys.why_no_sign_in(reviewer, environ):
        raise CallError("missing_key", lacking)
    key = keys.find_key(reviewer, environ) or ""
    variable = keys.key_variable(reviewer, environ) if key else ""
    if not (key.isascii() and key.isprintable()) or " " in key:
        raise CallError("bad_key", f"{variable} holds a space or a character that no key has: paste it again")
    url = _url(reviewer, environ)
    for name in (variable, *reviewer.headers_env.values()):
        if owner := _other_vendor(name, url):
            raise CallError("bad_request", f"{name} is not sent to {owner}'s address: name its own key in api_key_env")
    return Endpoint(reviewer, url, keys.address(reviewer, environ), key, variable, _headers(reviewer, environ), environ)


def _url(reviewer: Reviewer, environ: Mapping[str, str]) -> str:
    service, url, known = keys.service(reviewer), keys.base_url(reviewer, environ), places(reviewer, environ)
    is_given = reviewer.base_url or keys.value(environ, service.url_variable)
    if reviewer.platform == "bedrock" and not known["region"]:
        raise CallError("sign_in", "no AWS region: set AWS_REGION")
    if reviewer.platform == "vertex" and not known["project"] and not (is_given and reviewer.provider == "openai"):
        raise CallError("sign_in", "no Google Cloud project: set GOOGLE_CLOUD_PROJECT")
    if reviewer.platform == "azure" and not is_given and not (service.url and known["resource"]):
        raise CallError("sign_in", f"no Azure resource: set base_url or {service.url_variable}")
    if not is_web_address(url):
        setting = "base_url" if reviewer.base_url else service.url_variable
        raise CallError("bad_request", f"{setting} must be an address such as https://HOST/PATH")
    return url


def _other_vendor(variable: str, url: str) -> str | None:
    """The vendor at this address, if the key is known to be another's."""
    if any(variable in vendor.key_variables for vendor in keys.VENDORS.values()):
        for name, vendor in keys.VENDORS.items():
            if urlsplit(vendor.url).hostname == urlsplit(url).hostname and variable not in vendor.key_variables:
                return name
    return None


def _headers(reviewer: Reviewer, environ: Mapping[str, str]) -> dict[str, str]:
    variables = {}
    if keys.key_variable(reviewer) == "OPENAI_API_KEY" and not reviewer.api_key_env:  # these belong with that key
        variables = {name: source for source, name in OPENAI_ACCOUNT_HEADERS.items() if keys.value(environ, source)}
    headers = dict(reviewer.headers)
    for name, variable in (variables | reviewer.headers_env).items():
        if not (value := keys.value(environ, variable)):
            raise CallError("missing_key", f"no value for the header {name}: set {variable}")
        if not (value.isascii() and value.isprintable()):
            raise CallError("bad_key", f"{variable} holds a character that no header may have: paste it again")
        headers.setdefault(name, value)
    # Spelt as the SDKs spell it, so that it replaces theirs and is not sent beside it.
    spelling = {name: name for name in KEY_HEADERS} | {"authorization": "Authorization"}
    return {spelling.get(name.lower(), name): value for name, value in headers.items()}
