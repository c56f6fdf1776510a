"""One call through a real SDK to the fake vendors."""

import asyncio

import pytest

from reviewer.config.reviewers import DEFAULT_MODELS, Reviewer
from reviewer.plan.model import Prompt
from reviewer.providers.connect import connect
from reviewer.providers.protocol import CallError

COMPATIBLE = "openai-compatible"
PROVIDERS = (*DEFAULT_MODELS, COMPATIBLE)
SCHEMA = {
    "type": "object",
    "properties": {"findings": {"type": "array", "items": {"type": ["string", "null"]}}},
    "required": ["findings"],
    "additionalProperties": False,
}
PROMPT = Prompt(("Review the change. " * 20, "Known false positives."), "1 +total = 0", "review", SCHEMA)

every_provider = pytest.mark.parametrize("provider", PROVIDERS)


def reviewer_of(provider, **settings):
    usual = {"model": DEFAULT_MODELS.get(provider, "qwen")}
    if provider == COMPATIBLE:
        usual["base_url"] = "http://127.0.0.1:11434/v1"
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


def complete(vendors, provider, prompt=PROMPT, **settings):
    return using(vendors, provider, lambda connected: connected.complete(prompt), **settings)


def check(vendors, provider, **settings):
    return using(vendors, provider, lambda connected: connected.check(), **settings)


def failure(vendors, provider, answer=None, *, of=complete, **settings):
    if answer is not None:
        vendors.respond = lambda call: answer
    with pytest.raises(CallError) as raised:
        of(vendors, provider, **settings)
    return raised.value
