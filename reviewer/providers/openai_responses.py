"""OpenAI's Responses API."""

from collections.abc import Iterator, Mapping
from typing import ClassVar
from urllib.parse import quote

from reviewer.config import models
from reviewer.providers.adapter import Draft, Json, system_blocks
from reviewer.providers.openai_client import OpenAIAdapter, function, strict_schema
from reviewer.providers.protocol import Fault, Request, ToolCall, Turn, UserMessage
from reviewer.providers.rejections import SCHEMA_WORDS, STREAM_WORDS, SYSTEM_WORDS, Rejection
from reviewer.providers.transport import Event
from reviewer.providers.usage import openai_tokens

CACHE_MARK = {"prompt_cache_breakpoint": {"mode": "explicit"}}


class OpenAIResponses(OpenAIAdapter):
    NORMAL_STOPS = ("completed",)
    FAULTY_STOPS: ClassVar[Mapping[str, Fault]] = {
        "max_output_tokens": "truncated",
        "reasoning_deadline_exceeded": "truncated",
        "content_filter": "refused",
        "refusal": "refused",
        "failed": "server",
    }
    OPTIONAL: ClassVar[Mapping[str, str]] = {
        "store": r"\bstore\b",
        "reasoning": r"effort|parameter.{0,4}reasoning|support reasoning",
        "cache marks": r"prompt_cache",
        "schema": SCHEMA_WORDS,
        "stream": STREAM_WORDS,
        "system role": SYSTEM_WORDS,
    }

    def body(self, request: Request, refused: frozenset[str]) -> Json:
        marks = models.takes_cache_breakpoints(self.endpoint.reviewer) and "cache marks" not in refused
        system = [
            {"type": "input_text", "text": text} | (CACHE_MARK if marks and mark else {})
            for text, mark in system_blocks(request)
        ]
        items = [item for message in request.messages for item in _items(message)]
        body: Json = {
            "model": self.model,
            "input": [{"role": "developer", "content": system}, *items] if system else items,
            "max_output_tokens": self.max_output_tokens,
            "store": False,
            "stream": True,
        }
        if "schema" not in refused:
            body["text"] = {"format": {"type": "json_schema", **strict_schema(request)}}
        if marks:  # `implicit` also marks the last message, at a surcharge that only a later turn earns back
            body["prompt_cache_options"] = {"mode": "implicit" if request.tools else "explicit"}
        if self.effort:
            body["reasoning"] = {"effort": self.effort}
        if request.tools:
            body["tools"] = [{"type": "function", **function(tool), "strict": False} for tool in request.tools]
            if request.must_answer:
                body["tool_choice"] = "none"
        return body

    async def send(self, body: Json, draft: Draft) -> None:
        await self.stream("/responses", body, draft, _take)

    def read(self, item: Json) -> Iterator[str | ToolCall]:
        if item["type"] == "function_call":
            yield ToolCall(item["call_id"], item["name"], item["arguments"] or "{}")
        elif item["type"] == "message" and item.get("phase") != "commentary":
            yield from (part["text"] for part in item["content"] if part["type"] == "output_text")

    async def look_up_model(self) -> None:
        await self.get(f"/models/{quote(self.model, safe=':')}")


def _items(message: UserMessage | Turn) -> Iterator[Event]:
    if isinstance(message, Turn):
        yield from message.native
        return
    for result in message.results:
        yield {"type": "function_call_output", "call_id": result.call.id, "output": result.text}
    if message.text:
        yield {"role": "user", "content": message.text}


def _take(draft: Draft, event: Event) -> None:
    match event.get("type"):
        case "response.output_text.delta":  # all that some gateways send
            if not draft.items or "deltas" not in draft.items[-1]:
                draft.items.append({"deltas": []})
            draft.items[-1]["deltas"].append(event["delta"])
        case "response.output_item.done":
            draft.items.append(event["item"])
        case "response.completed" | "response.incomplete" | "response.failed":
            _take_whole(draft, event["response"])
        case None if "output" in event:  # from a gateway that does not stream
            _take_whole(draft, event)


def _take_whole(draft: Draft, response: Event) -> None:
    draft.tokens = openai_tokens(response.get("usage"), "input_tokens", "output_tokens")
    if response.get("error"):
        raise Rejection(response["error"])
    draft.stop = (response.get("incomplete_details") or {}).get("reason") or response["status"]
    text = {"type": "output_text", "text": "".join(delta for item in draft.items for delta in item.get("deltas", ()))}
    # The streamed items come first, since only they are sure to hold the encrypted reasoning.
    items = max([item for item in draft.items if "type" in item], response.get("output") or [], key=len)
    draft.items = items or [{"type": "message", "role": "assistant", "content": [text]}]
    for part in (part for item in items for part in item.get("content") or ()):
        if part["type"] == "refusal":
            draft.stop, draft.detail = "refusal", part["refusal"]
