"""Chat completions, as Ollama, vLLM, llama.cpp, Azure and other servers speak them."""

import json
import re
import uuid
from collections.abc import Iterator, Mapping
from functools import partial
from typing import ClassVar

from reviewer.providers.adapter import Draft, Json
from reviewer.providers.openai_client import OpenAIAdapter, function, strict_schema
from reviewer.providers.protocol import CallError, Fault, Request, ToolCall, Turn, UserMessage
from reviewer.providers.rejections import SCHEMA_WORDS, STREAM_WORDS, SYSTEM_WORDS, unknown_model
from reviewer.providers.transport import Event
from reviewer.providers.usage import openai_tokens

REASONING_FIELDS = ("reasoning_content", "reasoning", "reasoning_details")
# Depending on its version, Ollama keeps a window's worth of tokens, one fewer, or half a window and two or three.
OLLAMA_CUTS = frozenset(2**power + rest for power in range(10, 19) for rest in (-1, 0, 2, 3))


class OpenAIChat(OpenAIAdapter):
    NORMAL_STOPS = ("stop", "eos", "eos_token", "end_turn", "tool_calls")
    FAULTY_STOPS: ClassVar[Mapping[str, Fault]] = {
        "length": "truncated",
        "model_length": "truncated",
        "content_filter": "refused",
        "refusal": "refused",
        "error": "server",
        "abort": "server",
    }
    OPTIONAL: ClassVar[Mapping[str, str]] = {
        # Sent first since Ollama silently ignores its successor, while a server that wants the successor says so.
        "max_tokens parameter": r"max_completion_tokens|(unknown|unrecognized|unsupported).{0,40}max_tokens",
        "store": r"\bstore\b",
        "stream_options": r"stream_options|include_usage",
        "reasoning_effort": r"reasoning.effort|does not support thinking",
        "tool_choice": r"tool.choice",
        "schema": rf"{SCHEMA_WORDS}|\bschema\b|\bstrict\b|grammar",
        "json_object": SCHEMA_WORDS,
        "stream": STREAM_WORDS,
        "system role": SYSTEM_WORDS,
        "earlier reasoning": r"reasoning",
    }
    SCHEMA_IN_PROMPT = True  # most servers use the schema to constrain sampling and never show it; some ignore it
    _has_called = False

    async def complete(self, request: Request) -> Turn:
        turn = await super().complete(request)
        self._has_called |= bool(turn.calls)
        if request.needs_tools and len(request.messages) == 1 and not self._has_called:
            raise CallError("no_tools", "the model called no tool: the server may ignore them", tokens=turn.tokens)
        return turn

    def body(self, request: Request, refused: frozenset[str]) -> Json:
        system = [{"role": "system", "content": "\n\n".join(request.system)}] if request.system else []
        optional = {
            "store": False,
            "stream_options": None if "stream" in refused else {"include_usage": True},
            "reasoning_effort": self.effort,
            "tools": [{"type": "function", "function": function(tool)} for tool in request.tools] or None,
            "tool_choice": "none" if request.tools and request.must_answer else None,
        }
        body: Json = {
            "model": self.model,
            "messages": [*system, *(item for message in request.messages for item in _messages(message, refused))],
            "max_completion_tokens" if "max_tokens parameter" in refused else "max_tokens": self.max_output_tokens,
            "stream": True,
            **{name: value for name, value in optional.items() if value is not None},
        }
        if request.tools and not request.must_answer:  # a server that enforces a format can call no tool
            return body
        if "schema" not in refused:
            body["response_format"] = {"type": "json_schema", "json_schema": strict_schema(request)}
        elif "json_object" not in refused:
            body["response_format"] = {"type": "json_object"}
        return body

    async def send(self, body: Json, draft: Draft) -> None:
        await self.stream("/chat/completions", body, draft, partial(_take, body, {}))

    def read(self, item: Json) -> Iterator[str | ToolCall]:
        yield item["content"]
        for call in item.get("tool_calls", ()):
            call["function"]["arguments"] = call["function"]["arguments"] or "{}"
            yield ToolCall(call["id"], call["function"]["name"], call["function"]["arguments"])

    async def look_up_model(self) -> None:
        served = (await self.get("/models"))["data"] or []
        names = [model["id"].removeprefix("models/") for model in served]
        # llama.cpp serves its one model under any name, and Azure lists models while calls name deployments.
        any_name = len(served) == 1 and served[0].get("owned_by") == "llamacpp"
        azure = re.match(r"https://[^/]+\.azure\.(com|us|cn)/", self.endpoint.url)
        if not (any_name or azure or self.model in names or f"{self.model}:latest" in names):
            offer = self.endpoint.quote(", ".join(names) or "none")
            raise CallError("unknown_model", f"{unknown_model(self.endpoint)} (it has: {offer})")
        await self.probe()  # llama.cpp and OpenRouter list their models to anyone


def _messages(message: UserMessage | Turn, refused: frozenset[str]) -> Iterator[Event]:
    if isinstance(message, Turn):
        dropped = REASONING_FIELDS if "earlier reasoning" in refused else ()
        yield {name: value for name, value in message.native[0].items() if name not in dropped}
        return
    for result in message.results:
        yield {"role": "tool", "tool_call_id": result.call.id, "content": result.text}
    if message.text:
        yield {"role": "user", "content": message.text}


def _take(body: Json, open_calls: dict[object, Json], draft: Draft, event: Event) -> None:
    for choice in event.get("choices") or ():
        draft.items = draft.items or [{"role": "assistant", "content": ""}]
        message, delta = draft.items[0], choice.get("delta") or choice.get("message") or {}  # some do not stream
        message["content"] += (text := _content(delta.get("content")))
        for name in REASONING_FIELDS:
            if (piece := delta.get(name)) is not None:  # DeepSeek wants even an empty one back
                message[name] = message[name] + piece if name in message else piece
        for piece in delta.get("tool_calls") or ():
            _take_call(message.setdefault("tool_calls", []), open_calls, piece)
        if delta.get("refusal"):
            draft.stop, draft.detail = "refusal", ""
        elif any(map(delta.get, REASONING_FIELDS)):
            draft.detail = "only reasoning came"
        elif text.strip():
            draft.detail = ""
        if draft.stop is None or draft.stop in OpenAIChat.NORMAL_STOPS:
            draft.stop = choice.get("finish_reason") or draft.stop
        if draft.stop == "tool_calls" and "tool_calls" not in message:
            draft.stop = "tool_calls, with no call"
    if tokens := openai_tokens(event.get("usage"), "prompt_tokens", "completion_tokens"):
        draft.tokens = tokens
        if event.get("system_fingerprint") == "fp_ollama" and _was_shortened(body, tokens.input):
            raise CallError(
                "overflow",
                f"Ollama read only {tokens.input:,} tokens of the prompt: "
                "raise OLLAMA_CONTEXT_LENGTH and set context_tokens to the same figure",
            )


def _take_call(calls: list[Json], open_calls: dict[object, Json], piece: Json) -> None:
    """A piece continues the call at its index, unless it starts another: some servers give all one index, or none."""
    call, named = open_calls.get(piece.get("index")), piece.get("function") or {}
    if call is None or (piece["id"] != call["id"] if piece.get("id") else named.get("name")):
        call = {"id": piece.get("id") or uuid.uuid4().hex[:9], "type": "function", "function": {"arguments": ""}}
        open_calls[piece.get("index")] = call
        calls.append(call)
    call["function"]["name"] = named.get("name") or call["function"].get("name", "")
    arguments = named.get("arguments") or ""
    call["function"]["arguments"] += arguments if isinstance(arguments, str) else json.dumps(arguments)
    if piece.get("extra_content"):  # Gemini's thought signature
        call["extra_content"] = piece["extra_content"]


def _content(content: str | list[Event] | None) -> str:
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part["type"] == "text")
    return content or ""


def _was_shortened(body: Json, tokens_read: int) -> bool:
    """Ollama drops what exceeds its window without a word, which would leave code unread.

    The signs: it read just what a cut leaves, or fewer tokens than the prompt has words.
    """
    texts = (message["content"] for message in body["messages"] if message["role"] != "assistant")
    words = sum(len(re.findall(r"[A-Za-z]+|[0-9]+", text)) for text in texts)
    return tokens_read in OLLAMA_CUTS or tokens_read < words
