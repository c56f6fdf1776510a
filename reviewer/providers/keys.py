"""How a reviewer signs in, and where its calls go, as far as the config and the environment tell."""

import os
import re
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from urllib.parse import urlsplit

from reviewer.config.reviewers import COMMANDS, Price, ProviderName, Reviewer, is_web_address
from reviewer.providers.platforms import SERVICES, Service, places

VENDORS: Mapping[ProviderName, Service] = {
    "anthropic": Service(("ANTHROPIC_API_KEY",), "ANTHROPIC_BASE_URL", "https://api.anthropic.com"),
    "openai": Service(("OPENAI_API_KEY",), "OPENAI_BASE_URL", "https://api.openai.com/v1"),
    "gemini": Service(
        ("GEMINI_API_KEY", "GOOGLE_API_KEY"), "GOOGLE_GEMINI_BASE_URL", "https://generativelanguage.googleapis.com"
    ),
}
# A compatible server gets no key and no address but those that its config names.
UNLISTED = Service((), "", "")
WORKFLOW_IDENTITY = ("ACTIONS_ID_TOKEN_REQUEST_URL", "ACTIONS_ID_TOKEN_REQUEST_TOKEN")
OTHER_SECRETS = (
    *("GITHUB_TOKEN", "GH_TOKEN", "INPUT_GITHUB_TOKEN", "INPUT_CONFIG_TOKEN", "REVIEWER_CACHE_SECRET"),
    *("ACTIONS_ID_TOKEN_REQUEST_TOKEN", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AZURE_CLIENT_SECRET"),
    *("ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN", "CODEX_API_KEY"),
)


def service(reviewer: Reviewer) -> Service:
    return SERVICES.get((reviewer.provider, reviewer.platform)) or VENDORS.get(reviewer.provider, UNLISTED)


def needs_key(reviewer: Reviewer) -> bool:
    """A cloud takes a key too, but has other ways to sign in."""
    return bool(reviewer.api_key_env or (_key_variables(reviewer) and not reviewer.platform))


def why_no_sign_in(reviewer: Reviewer, environ: Mapping[str, str]) -> str | None:
    """What is lacking, with its fix. Only trying tells whether a cloud finds credentials, so that counts as able."""
    if command := COMMANDS.get(reviewer.provider):
        if value(environ, "GITHUB_EVENT_NAME"):
            return f"{reviewer.provider} is for local use: a workflow needs a key, a platform or auth: oidc"
        if not find_program(command.program, environ):
            return f"{command.program} is not on the PATH: install it and sign in"
    if reviewer.auth == "oidc" and not all(value(environ, name) for name in WORKFLOW_IDENTITY):
        return "no workflow identity: auth: oidc needs a GitHub Actions job with the permission id-token: write"
    if needs_key(reviewer) and not find_key(reviewer, environ):
        return f"no key: set {key_variable(reviewer)}"
    return None


def find_program(name: str, environ: Mapping[str, str]) -> str | None:
    """A relative folder on the PATH would be one of the repository under review."""
    folders = (folder for folder in environ.get("PATH", "").split(os.pathsep) if Path(folder).is_absolute())
    return shutil.which(name, path=os.pathsep.join(folders))


def as_billed(reviewer: Reviewer, environ: Mapping[str, str]) -> Reviewer:
    """A call that a subscription covers costs nothing, and so takes nothing from the budget."""
    command = COMMANDS.get(reviewer.provider)
    if not command or reviewer.price or any(value(environ, name) for name in command.metered_by):
        return reviewer
    return reviewer.model_copy(update={"price": Price(input=0, output=0)})


def key_variable(reviewer: Reviewer, environ: Mapping[str, str] | None = None) -> str:
    """The variable that holds the key, or else the one to set; empty for a reviewer that takes no key."""
    names = _key_variables(reviewer) or ("",)
    return next((name for name in names if value(environ or {}, name)), names[0])


def find_key(reviewer: Reviewer, environ: Mapping[str, str]) -> str | None:
    return value(environ, key_variable(reviewer, environ)) or None


def base_url(reviewer: Reviewer, environ: Mapping[str, str]) -> str:
    """A region, project or resource that is not known stands in capitals."""
    usual = service(reviewer)
    gaps = {name: place or name.upper() for name, place in places(reviewer, environ).items()}
    url = (reviewer.base_url or value(environ, usual.url_variable) or usual.url.format_map(gaps)).rstrip("/")
    if url and (reviewer.provider, reviewer.platform) == ("openai", "azure") and not url.endswith("/v1"):
        return f"{url.removesuffix('/openai')}/openai/v1"  # Azure's portal gives the resource's address alone
    return url


def address(reviewer: Reviewer, environ: Mapping[str, str]) -> str:
    """Where the code goes, fit to be shown: without a password or a query."""
    url = base_url(reviewer, environ)
    if not url and reviewer.provider in COMMANDS:
        return f"command://{COMMANDS[reviewer.provider].program}"
    if not is_web_address(url):
        return "an invalid address"
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query="", fragment="").geturl()


def secret_values(reviewers: Iterable[Reviewer], environ: Mapping[str, str]) -> frozenset[str]:
    """Every key and token in reach, also those of vendors that are not on the panel."""
    services = (*VENDORS.values(), *SERVICES.values())
    names = {*OTHER_SECRETS, *(name for known in services for name in (*known.key_variables, known.token_variable))}
    for reviewer in reviewers:
        names.update([reviewer.api_key_env or "", *reviewer.headers_env.values()])
    values = {value(environ, name) for name in names}
    tokens = {re.sub(r"^[\w-]+ +(?=\S+$)", "", secret) for secret in values}  # after a scheme such as `Bearer`
    return frozenset(values | tokens) - {""}


def value(environ: Mapping[str, str], name: str) -> str:
    return environ.get(name, "").strip()


def _key_variables(reviewer: Reviewer) -> tuple[str, ...]:
    if reviewer.api_key_env:
        return (reviewer.api_key_env,)
    return () if reviewer.auth == "oidc" else service(reviewer).key_variables
