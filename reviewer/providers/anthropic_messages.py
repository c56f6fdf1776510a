"""Anthropic's Messages API."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import ClassVar
from urllib.parse import quote

import httpx2

from reviewer.providers.adapter import CONVERSATION_CACHE_MARKS, Adapter, Draft, Json, read_stream, system_blocks
from reviewer.providers.anthropic_client import Client, open_client
from reviewer.providers.protocol import Fault, Request, ToolCall, Turn, UserMessage
from reviewer.providers.rejections import SCHEMA_WORDS
from reviewer.providers.transport import Event, parse_event
from reviewer.providers.usage import anthropic_tokens

CACHE_MARK = {"cache_control": {"type": "ephemeral"}}


class AnthropicMessages(Adapter[Client]):
    NORMAL_STOPS = ("end_turn", "tool_use")
    FAULTY_STOPS: ClassVar[Mapping[str, Fault]] = {
        "max_tokens": "truncated",
        "model_context_window_exceeded": "truncated",
        "refusal": "refused",
        "schema_enforcement_failed": "malformed",
    }
    OPTIONAL: ClassVar[Mapping[str, str]] = {
        "effort": r"effort|output_config(?!\.)",
        "schema": rf"{SCHEMA_WORDS}|output_(format|config(?!\.))",
        "thinking": r"adaptive|support thinking|thinking(: extra| is not supported)",
        "cache marks": r"cache_control|prompt caching",
    }

    def open(self) -> Client:
        return open_client(self.endpoint, self.http)

    def body(self, request: Request, refused: frozenset[str]) -> Json:
        messages = [_message(message, in_blocks=bool(request.tools)) for message in request.messages]
        mark = {} if "cache marks" in refused else CACHE_MARK
        body: Json = {
            "model": self.model,
            "max_tokens": self.max_output_tokens,
            "messages": messages,
            "stream": True,
        }
        if blocks := system_blocks(request):
            body["system"] = [{"type": "text", "text": text} | (mark if marked else {}) for text, marked in blocks]
        if self.effort:
            body["thinking"] = {"type": "adaptive"}
        if self.effort and "effort" not in refused:
            body["output_config"] = {"effort": self.effort}
        if "schema" not in refused:
            body.setdefault("output_config", {})["format"] = {"type": "json_schema", "schema": dict(request.schema)}
        if request.tools:
            body["tools"] = [
                {"name": tool.name, "description": tool.description, "input_schema": dict(tool.parameters)}
                for tool in request.tools
            ]
            if request.must_answer:
                body["tool_choice"] = {"type": "none"}
            # One mark reads what the last request wrote, however many blocks back that is; one writes for the next.
            for message in [message for message in messages if message["role"] == "user"][-CONVERSATION_CACHE_MARKS:]:
                message["content"][-1] |= mark
        return body

    async def send(self, body: Json, draft: Draft) -> None:
        response = await self.client.post("/v1/messages", body=body, cast_to=httpx2.Response, stream=True)
        await read_stream(response, draft, partial(_take, {}))

    def empty_body(self) -> Json:
        return {"model": self.model, "max_tokens": 1, "messages": [], "stream": True}

    def read(self, item: Json) -> Iterator[str | ToolCall]:
        if item["type"] == "text":
            yield item["text"]
        elif item["type"] == "tool_use":  # it gets the form in which it goes back, where the input is an object
            arguments = item.pop("partial_json", "") or json.dumps(item["input"])
            with suppress(ValueError, TypeError):
                item["input"] = {**json.loads(arguments)}
            yield ToolCall(item["id"], item["name"], arguments)

    async def look_up_model(self) -> None:
        response = await self.client.get(f"/v1/models/{quote(self.model, safe='')}", cast_to=httpx2.Response)
        parse_event(response.content)


def _message(message: UserMessage | Turn, in_blocks: bool) -> Json:
    if isinstance(message, Turn):  # the API refuses an empty text block, even one of its own
        return {"role": "assistant", "content": [block for block in message.native if block.get("text", ".").strip()]}
    blocks = [
        {"type": "tool_result", "tool_use_id": result.call.id, "content": result.text, "is_error": result.is_error}
        for result in message.results
    ]
    if message.text:
        blocks.append({"type": "text", "text": message.text})
    return {"role": "user", "content": blocks if in_blocks else message.text}


def _take(message: Json, draft: Draft, event: Event) -> None:
    """`message` gathers the usage figures and the stop reason, which several events bring in parts."""
    match event["type"]:
        case "message":  # the whole of it, from a gateway that does not stream
            draft.items, draft.tokens = event["content"], anthropic_tokens(event.get("usage") or {})
            _stop(event, draft)
        case "content_block_start":
            draft.items.append(event["content_block"])
        case "content_block_delta":
            block = draft.items[-1]  # blocks come one after another
            for name in event["delta"].keys() & {"text", "thinking", "signature", "partial_json"}:
                block[name] = (block.get(name) or "") + event["delta"][name]
        case "message_start" | "message_delta":
            news = {**(event.get("message", event).get("usage") or {}), **event.get("delta", {})}
            message.update((name, value) for name, value in news.items() if value is not None)
            draft.tokens = anthropic_tokens(message)
        case "message_stop":
            _stop(message, draft)


def _stop(message: Event, draft: Draft) -> None:
    draft.stop = message.get("stop_reason")
    draft.detail = (message.get("stop_details") or {}).get("category") or ""
