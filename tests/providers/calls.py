"""One call through a real SDK to the fake vendors."""

import asyncio
from dataclasses import replace

import pytest

from reviewer.config.reviewers import DEFAULT_MODELS, Reviewer
from reviewer.providers.connect import connect
from reviewer.providers.protocol import CallError, Request, UserMessage

COMPATIBLE = "openai-compatible"
PROVIDERS = (*DEFAULT_MODELS, COMPATIBLE)
SCHEMA = {
    "type": "object",
    "properties": {"findings": {"type": "array", "items": {"type": ["string", "null"]}}},
    "required": ["findings"],
    "additionalProperties": False,
}
CODE = "1 +total = 0"
SYSTEM = ("Review the change. " * 20, "Known false positives.")
REQUEST = Request(system=SYSTEM, messages=(UserMessage(CODE),), schema_name="review", schema=SCHEMA)

every_provider = pytest.mark.parametrize("provider", PROVIDERS)


def asking(text, **changes):
    return replace(REQUEST, messages=(UserMessage(text),), **changes)


def reviewer_of(provider, **settings):
    usual = {}
    if provider == COMPATIBLE:
        usual = {"model": "qwen", "base_url": "http://127.0.0.1:11434/v1"}
    return Reviewer(name="one", provider=provider, **(usual | settings))


def using(vendors, provider, action, *, environ=None, **settings):
    if provider == COMPATIBLE:
        settings.setdefault("base_url", vendors.base_url())
    connected = connect(reviewer_of(provider, **settings), vendors.environ | (environ or {}))

    async def run():
        try:
            return await action(connected)
        finally:
            await connected.close()

    return asyncio.run(run())


def complete(vendors, provider, request=REQUEST, **settings):
    return using(vendors, provider, lambda connected: connected.complete(request), **settings)


def check(vendors, provider, **settings):
    return using(vendors, provider, lambda connected: connected.check(), **settings)


def failure(vendors, provider, answer=None, *, of=complete, **settings):
    if answer is not None:
        vendors.respond = lambda call: answer
    with pytest.raises(CallError) as raised:
        of(vendors, provider, **settings)
    return raised.value
