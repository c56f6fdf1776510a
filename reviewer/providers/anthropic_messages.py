"""Anthropic's Messages API."""

from collections.abc import Mapping
from functools import partial
from typing import Any, ClassVar
from urllib.parse import quote

import httpx2
from anthropic import AsyncAnthropic
from anthropic.types import TextBlockParam
from anthropic.types.message_create_params import MessageCreateParamsStreaming

from reviewer.plan.model import Prompt
from reviewer.providers.adapter import Adapter, Reply, count, read_stream, stable_blocks
from reviewer.providers.endpoint import Endpoint
from reviewer.providers.protocol import Fault, Tokens
from reviewer.providers.transport import TIMEOUT, Event, parse_event


class AnthropicMessages(Adapter):
    NORMAL_STOPS = ("end_turn",)
    FAULTY_STOPS: ClassVar[Mapping[str, Fault]] = {
        "max_tokens": "truncated",
        "model_context_window_exceeded": "truncated",
        "refusal": "refused",
    }

    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(endpoint)
        self._client = AsyncAnthropic(
            api_key=endpoint.key,
            base_url=endpoint.url,
            http_client=self.http,
            timeout=TIMEOUT,
            max_retries=0,
            open_telemetry=False,
        )

    async def call(self, prompt: Prompt, reply: Reply) -> None:
        response = await self._client.post(
            "/v1/messages", body=self._request(prompt), cast_to=httpx2.Response, stream=True
        )
        await read_stream(response, reply, partial(_take, {}))

    async def look_up_model(self) -> None:
        response = await self._client.get(f"/v1/models/{quote(self.model, safe='')}", cast_to=httpx2.Response)
        parse_event(response.content)

    def _request(self, prompt: Prompt) -> MessageCreateParamsStreaming:
        request: MessageCreateParamsStreaming = {
            "model": self.model,
            "max_tokens": self.max_output_tokens,
            "messages": [{"role": "user", "content": prompt.body}],
            "output_config": {"format": {"type": "json_schema", "schema": dict(prompt.schema)}},
            "stream": True,
        }
        if blocks := stable_blocks(prompt):
            request["system"] = [_block(text, marked) for text, marked in blocks]
        if self.effort:
            request["thinking"] = {"type": "adaptive"}
            request["output_config"]["effort"] = self.effort
        return request


def _block(text: str, marked: bool) -> TextBlockParam:
    block: TextBlockParam = {"type": "text", "text": text}
    if marked:
        block["cache_control"] = {"type": "ephemeral"}
    return block


def _take(message: dict[str, Any], reply: Reply, event: Event) -> None:
    """`message` gathers the usage figures and the stop reason, which several events bring in parts."""
    match event["type"]:
        case "message":  # the whole of it, from a gateway that does not stream
            reply.parts += [block["text"] for block in event["content"] if block["type"] == "text"]
            reply.tokens = _tokens(event.get("usage") or {})
            _stop(event, reply)
        case "content_block_start" if event["content_block"]["type"] == "text":
            reply.parts.append(event["content_block"]["text"])
        case "content_block_delta" if event["delta"]["type"] == "text_delta":
            reply.parts.append(event["delta"]["text"])
        case "message_start" | "message_delta":
            news = {**(event.get("message", event).get("usage") or {}), **event.get("delta", {})}
            message.update((name, value) for name, value in news.items() if value is not None)
            reply.tokens = _tokens(message)
        case "message_stop":
            _stop(message, reply)


def _stop(message: Event, reply: Reply) -> None:
    reply.stop = message.get("stop_reason")
    reply.detail = (message.get("stop_details") or {}).get("category") or ""


def _tokens(usage: Event) -> Tokens | None:
    cached, written = count(usage, "cache_read_input_tokens"), count(usage, "cache_creation_input_tokens")
    sent = count(usage, "input_tokens") + cached + written
    return Tokens(sent, count(usage, "output_tokens"), cached, written) if sent else None
