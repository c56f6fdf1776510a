"""OpenAI's Responses API."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, ClassVar
from urllib.parse import quote

from reviewer.config import models
from reviewer.plan.model import Prompt
from reviewer.providers.adapter import Reply, stable_blocks
from reviewer.providers.openai_client import OpenAIAdapter, read_usage
from reviewer.providers.protocol import Fault
from reviewer.providers.rejections import Rejection
from reviewer.providers.transport import Event

if TYPE_CHECKING:
    from openai.types.responses import ResponseInputParam, ResponseInputTextParam
    from openai.types.responses.response_create_params import ResponseCreateParamsStreaming


class OpenAIResponses(OpenAIAdapter):
    NORMAL_STOPS = ("completed",)
    FAULTY_STOPS: ClassVar[Mapping[str, Fault]] = {
        "max_output_tokens": "truncated",
        "reasoning_deadline_exceeded": "truncated",
        "content_filter": "refused",
        "refusal": "refused",
        "failed": "server",
    }

    async def call(self, prompt: Prompt, reply: Reply) -> None:
        await self.stream("/responses", self._request(prompt), reply, _take)

    async def look_up_model(self) -> None:
        await self.get(f"/models/{quote(self.model, safe=':')}")

    def _request(self, prompt: Prompt) -> ResponseCreateParamsStreaming:
        explicit = models.takes_cache_breakpoints(self.endpoint.reviewer)
        messages: ResponseInputParam = [{"role": "user", "content": prompt.body}]
        if blocks := stable_blocks(prompt):
            messages.insert(
                0, {"role": "developer", "content": [_block(text, marked and explicit) for text, marked in blocks]}
            )
        request: ResponseCreateParamsStreaming = {
            "model": self.model,
            "input": messages,
            "max_output_tokens": self.max_output_tokens,
            "text": {
                "format": {
                    "type": "json_schema",
                    "name": prompt.schema_name,
                    "strict": True,
                    "schema": dict(prompt.schema),
                }
            },
            "store": False,
            "stream": True,
        }
        if explicit:  # otherwise the code too is written to the cache, at a surcharge, and never read
            request["prompt_cache_options"] = {"mode": "explicit"}
        if self.effort:
            request["reasoning"] = {"effort": self.effort}
        return request


def _block(text: str, marked: bool) -> ResponseInputTextParam:
    block: ResponseInputTextParam = {"type": "input_text", "text": text}
    if marked:
        block["prompt_cache_breakpoint"] = {"mode": "explicit"}
    return block


def _take(reply: Reply, event: Event) -> None:
    match event.get("type"):
        case "response.output_text.delta":
            reply.parts.append(event["delta"])
        case "response.completed" | "response.incomplete" | "response.failed":
            _take_whole(reply, event["response"])
        case None if "output" in event:  # from a gateway that does not stream
            _take_whole(reply, event)


def _take_whole(reply: Reply, response: Event) -> None:
    if response.get("output"):  # it repeats the deltas, and tells the answer from commentary
        reply.parts.clear()
    reply.tokens = read_usage(response.get("usage"), "input_tokens", "output_tokens")
    if response.get("error"):
        raise Rejection(response["error"])
    reply.stop = (response.get("incomplete_details") or {}).get("reason") or response["status"]
    for item in response.get("output") or ():
        if item["type"] == "message" and item.get("phase") != "commentary":
            for part in item["content"]:
                if part["type"] == "refusal":
                    reply.stop, reply.detail = "refusal", part["refusal"]
                elif part["type"] == "output_text":
                    reply.parts.append(part["text"])
