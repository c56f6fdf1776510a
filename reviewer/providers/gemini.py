"""Gemini's generateContent, which imports in half the time of Interactions and does all that a review needs."""

from collections.abc import Mapping
from typing import ClassVar

import httpx2
from google import genai
from google.genai import types

from reviewer.plan.model import Prompt
from reviewer.providers.adapter import Adapter, Reply, count, stable_blocks
from reviewer.providers.endpoint import Endpoint
from reviewer.providers.protocol import Fault, Tokens
from reviewer.providers.transport import parse_event, ssl_context

REFUSALS = (
    "SAFETY",
    "RECITATION",
    "LANGUAGE",
    "BLOCKLIST",
    "PROHIBITED_CONTENT",
    "SPII",
    "MODEL_ARMOR",
    "ESCALATION",
    "PUP_LIMITED_DISABLED",
    "prompt blocked",
)


class Gemini(Adapter):
    NORMAL_STOPS = ("STOP",)
    FAULTY_STOPS: ClassVar[Mapping[str, Fault]] = {
        "MAX_TOKENS": "truncated",
        "CONTINUATION": "truncated",
        **dict.fromkeys(REFUSALS, "refused"),
    }

    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(endpoint)
        options = types.HttpOptions(
            base_url=endpoint.url,
            api_version="v1beta" if "-latest" in self.model or "-preview" in self.model else "v1",
            retry_options=types.HttpRetryOptions(attempts=1),
            httpx_async_client=self.http,
            # Neither is used, but the SDK would load the certificates again for each.
            httpx_client=httpx2.Client(verify=ssl_context()),
            async_client_args={"ssl": ssl_context()},
        )
        # An explicit debug config, or a variable in the environment could swap the client for a recording.
        debug = genai.client.DebugConfig(client_mode=None)
        self._client = genai.Client(enterprise=False, api_key=endpoint.key, http_options=options, debug_config=debug)
        self._models = self._client.aio.models

    async def call(self, prompt: Prompt, reply: Reply) -> None:
        """Not streamed: the SDK gives a stream only as typed chunks, which cost far more CPU than the raw body."""
        response = await self._models.generate_content(
            model=self.model, contents=prompt.body, config=self._config(prompt)
        )
        assert response.sdk_http_response is not None
        body = parse_event(response.sdk_http_response.body or "")
        reply.tokens = _tokens(body.get("usageMetadata"))
        if blocked := (body.get("promptFeedback") or {}).get("blockReason"):
            reply.stop, reply.detail = "prompt blocked", blocked
            return
        candidate = body["candidates"][0]
        reply.stop = candidate.get("finishReason")
        parts = (candidate.get("content") or {}).get("parts") or ()
        reply.parts = [part.get("text", "") for part in parts if not part.get("thought")]

    async def look_up_model(self) -> None:
        await self._models.get(model=self.model)

    def _config(self, prompt: Prompt) -> types.GenerateContentConfig:
        thinking = (
            types.ThinkingConfig(thinking_level=types.ThinkingLevel(self.effort.upper())) if self.effort else None
        )
        return types.GenerateContentConfig(
            system_instruction=[text for text, _ in stable_blocks(prompt)] or None,  # cached with no mark
            max_output_tokens=self.max_output_tokens,
            response_mime_type="application/json",
            response_json_schema=dict(prompt.schema),
            thinking_config=thinking,
            store=False,
            automatic_continuation=False,  # it would bill the prompt again, past the budget
            automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
            should_return_http_response=True,
        )


def _tokens(usage: object) -> Tokens | None:
    output = count(usage, "candidatesTokenCount") + count(usage, "thoughtsTokenCount")
    tokens = Tokens(count(usage, "promptTokenCount"), output, count(usage, "cachedContentTokenCount"))
    return tokens if tokens.input else None
