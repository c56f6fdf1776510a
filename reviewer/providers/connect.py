"""From a reviewer's settings to its provider."""

import gc
import json
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from reviewer.config.reviewers import COMMANDS, Reviewer
from reviewer.providers.endpoint import Endpoint, find_endpoint, quote
from reviewer.providers.imitation import ImitatedTools
from reviewer.providers.keys import secret_values
from reviewer.providers.protocol import CallError, Provider

# The SDKs share dependencies with circular imports, which two threads can see half loaded. Taking turns is no slower.
_importing = threading.Lock()


def connect(reviewer: Reviewer, environ: Mapping[str, str]) -> Provider:
    """Blocks while it imports the one SDK. Sends nothing. Raises CallError for an unusable key, address or sign-in."""
    if reviewer.provider in COMMANDS:
        from reviewer.providers.claude_cli import ClaudeCli
        from reviewer.providers.codex_cli import CodexCli

        command = ClaudeCli if reviewer.provider == "claude-cli" else CodexCli
        return ImitatedTools(command(reviewer, environ), json.loads)
    with _importing, _without_collection():
        from reviewer.providers.sign_in import prepare_cloud, sign_in_failure

        try:
            return _adapter(find_endpoint(reviewer, prepare_cloud(reviewer, environ)))
        except CallError:
            raise
        except Exception as error:  # noqa: BLE001 - an SDK checks its own variables, and raises built-in errors
            if reviewer.can_sign_in_without_key:
                raise sign_in_failure(reviewer, environ, error) from None
            said = quote(error, secret_values([reviewer], environ))
            raise CallError("bad_request", f"the {reviewer.provider} SDK cannot start ({said})") from None


@contextmanager
def _without_collection() -> Iterator[None]:
    """An SDK makes thousands of lasting classes, and searching them for garbage would add a tenth to its import."""
    collecting, modules = gc.isenabled(), len(sys.modules)
    gc.disable()
    try:
        yield
    finally:
        if len(sys.modules) > modules:
            gc.freeze()
        if collecting:
            gc.enable()


def _adapter(endpoint: Endpoint) -> Provider:
    match endpoint.reviewer.provider:
        case "anthropic":
            from reviewer.providers.anthropic_messages import AnthropicMessages

            return AnthropicMessages(endpoint)
        case "openai":
            from reviewer.providers.openai_responses import OpenAIResponses

            return OpenAIResponses(endpoint)
        case "gemini":
            from reviewer.providers.gemini import Gemini

            return Gemini(endpoint)
        case _:
            from reviewer.providers.openai_chat import OpenAIChat

            return OpenAIChat(endpoint)
