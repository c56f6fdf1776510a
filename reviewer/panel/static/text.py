"""Checks that apply to the added lines of any file."""

import re
from collections.abc import Iterator

from reviewer.change.model import FileChange, Line
from reviewer.panel.static.rules import BIDIRECTIONAL, CONFLICT, CREDENTIAL, Hit
from reviewer.plan.focus import is_test
from reviewer.redaction.secrets import find_secrets, merge_overlaps

BIDIRECTIONAL_CHARACTER = re.compile("[\u202a-\u202e\u2066-\u2069]")

_OVERRIDE = re.compile("[\u202d\u202e]")
_CONFLICT_MARKER = re.compile(r"(<{7}|>{7}) \S")
_PROSE = (".md", ".mdx", ".rst", ".txt", ".adoc")
_TRANSLATIONS = (".po", ".ftl", ".arb", ".xlf", ".xliff", ".strings", ".resx", ".properties", ".json", ".xml")
_PLACEHOLDER = re.compile(r"(?i)example|your|dummy|placeholder|change.?me|(.)\1{7}")
_LOCAL_HOST = re.compile(r"@(localhost|127\.0\.0\.1|[\w-]+(?![\w.-])|[\w.-]*example\.)")
# Kinds that are a credential by their form. The others are often public, expired or made up.
_CERTAIN = {
    "anthropic-key": "an Anthropic API key",
    "openai-key": "an OpenAI API key",
    "github-token": "a GitHub token",
    "gitlab-token": "a GitLab token",
    "aws-key": "an AWS access key id",
    "slack-token": "a Slack token",
    "slack-webhook": "a Slack webhook address",
    "stripe-key": "a Stripe key",
    "npm-token": "an npm token",
    "pypi-token": "a PyPI token",
    "huggingface-token": "a Hugging Face token",
    "private-key": "a private key",
}
_LIKELY = {
    "google-key": "a Google API key",
    "jwt": "a JSON Web Token",
    "url-password": "a password in a URL",
    "secret": "a password or key",
}


def check_text(file: FileChange) -> Iterator[Hit]:
    lines = [line for line in file.lines() if line.sign != "-"]
    added = [line for line in lines if line.sign == "+"]
    yield from _secrets(file.path, lines)
    yield from _conflicts(file.path, added)
    yield from _bidirectional(file.path, added)


def _secrets(path: str, lines: list[Line]) -> Iterator[Hit]:
    text = "\n".join(line.text for line in lines)
    index = position = 0
    last_key_line = -2
    for secret in merge_overlaps(find_secrets(text, path)):
        index += text.count("\n", position, secret.start)
        position = secret.start
        line, value = lines[index], text[secret.start : secret.end]
        if line.sign != "+" or (secret.kind != "private-key" and _PLACEHOLDER.search(value)):
            continue
        if secret.kind == "private-key":
            continued, last_key_line = line.new - last_key_line <= 1, line.new
            if continued:
                continue
        if secret.kind in _CERTAIN:
            made_up = is_test(path) or "k_test_" in value
            rule = CREDENTIAL.doubted() if made_up else CREDENTIAL
            yield Hit(rule, line.new, f"This line adds {_CERTAIN[secret.kind]}.")
        elif secret.kind in _LIKELY and not (
            is_test(path) or path.endswith(_PROSE) or _LOCAL_HOST.match(text, secret.end)
        ):
            yield Hit(CREDENTIAL.doubted(), line.new, f"This line adds what looks like {_LIKELY[secret.kind]}.")


def _conflicts(path: str, added: list[Line]) -> Iterator[Hit]:
    rule = CONFLICT.doubted() if path.endswith(_PROSE) else CONFLICT
    inside = False
    for line in added:
        if _CONFLICT_MARKER.match(line.text):
            opens = line.text[0] == "<"
            if opens or not inside:
                yield Hit(rule, line.new, "This line is one of git's conflict markers.")
            inside = opens


def _bidirectional(path: str, added: list[Line]) -> Iterator[Hit]:
    # Right-to-left prose needs embeddings and isolates, but never an override.
    suspect = _OVERRIDE if path.endswith(_PROSE + _TRANSLATIONS) else BIDIRECTIONAL_CHARACTER
    for line in added:
        if found := suspect.search(line.text):
            description = f"This line holds U+{ord(found[0]):04X}, which changes the order in which text is shown."
            yield Hit(BIDIRECTIONAL, line.new, description)
