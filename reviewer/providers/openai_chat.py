"""Chat completions, as Ollama, vLLM, llama.cpp, Azure and other servers speak them."""

import json
import re
from collections.abc import Mapping
from functools import partial
from typing import Any, ClassVar

from reviewer.plan.model import Prompt
from reviewer.providers.adapter import Reply
from reviewer.providers.endpoint import Endpoint
from reviewer.providers.openai_client import OpenAIAdapter, read_usage
from reviewer.providers.protocol import CallError, Fault
from reviewer.providers.rejections import Rejection, unknown_model
from reviewer.providers.transport import Event

# What a request can do without, and the words in which a server refuses it.
OPTIONAL = {
    # Sent first since Ollama silently ignores its successor, while a server that wants the successor says so.
    "max_tokens": r"max_completion_tokens",
    "store": r"\bstore\b",
    "stream_options": r"stream_options|include_usage",
    "reasoning_effort": r"reasoning.effort|does not support thinking",
    "json_schema": r"response.format|json.schema|structured.output",
    "json_object": r"response.format|json.object|json mode",
}
# Depending on its version, Ollama keeps a window's worth of tokens, one fewer, or half a window and two or three.
OLLAMA_CUTS = frozenset(2**power + rest for power in range(10, 19) for rest in (-1, 0, 2, 3))


class OpenAIChat(OpenAIAdapter):
    NORMAL_STOPS = ("stop", "eos", "eos_token", "end_turn")
    FAULTY_STOPS: ClassVar[Mapping[str, Fault]] = {
        "length": "truncated",
        "model_length": "truncated",
        "content_filter": "refused",
        "refusal": "refused",
        "error": "server",
        "abort": "server",
    }

    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(endpoint)
        self._refused: frozenset[str] = frozenset()

    async def call(self, prompt: Prompt, reply: Reply) -> None:
        """Asks again, at no cost, without a parameter that the server refuses, and remembers that."""
        while True:
            refused = self._refused
            try:
                return await self.stream(
                    "/chat/completions", self._request(prompt, refused), reply, partial(_take, prompt)
                )
            except Rejection as rejection:
                parameter = _refused_parameter(rejection, refused)
                if parameter is None or reply != Reply():
                    raise
                self._refused |= {parameter}

    async def look_up_model(self) -> None:
        served = (await self.get("/models"))["data"] or []
        names = [model["id"].removeprefix("models/") for model in served]
        # llama.cpp serves its one model under any name, and Azure lists models while calls name deployments.
        any_name = len(served) == 1 and served[0].get("owned_by") == "llamacpp"
        azure = re.match(r"https://[^/]+\.azure\.(com|us|cn)/", self.endpoint.url)
        if not (any_name or azure or self.model in names or f"{self.model}:latest" in names):
            offer = self.endpoint.quote(", ".join(names) or "none")
            raise CallError("unknown_model", f"{unknown_model(self.endpoint)} (it has: {offer})")
        # llama.cpp and OpenRouter list their models to anyone. A call with no messages tries the key and runs nothing.
        try:
            await self.stream("/chat/completions", {"model": self.model}, Reply(), lambda reply, event: None)
        except Rejection as rejection:
            if rejection.fault in ("bad_key", "quota", "unknown_model"):
                raise

    def _request(self, prompt: Prompt, refused: frozenset[str]) -> dict[str, Any]:
        # Most servers use the schema to constrain sampling and never show it to the model; some ignore it.
        schema = json.dumps(dict(prompt.schema), separators=(",", ":"), ensure_ascii=False)
        system = "\n\n".join([*prompt.stable, f"Reply with one JSON object that follows this schema:\n{schema}"])
        optional = {"store": False, "stream_options": {"include_usage": True}, "reasoning_effort": self.effort}
        request = {
            "model": self.model,
            "messages": [{"role": "system", "content": system}, {"role": "user", "content": prompt.body}],
            "max_completion_tokens" if "max_tokens" in refused else "max_tokens": self.max_output_tokens,
            "stream": True,
            **{name: value for name, value in optional.items() if name not in refused and value is not None},
        }
        if "json_schema" not in refused:
            strict = {"name": prompt.schema_name, "strict": True, "schema": dict(prompt.schema)}
            request["response_format"] = {"type": "json_schema", "json_schema": strict}
        elif "json_object" not in refused:
            request["response_format"] = {"type": "json_object"}
        return request


def _refused_parameter(rejection: Rejection, already: frozenset[str]) -> str | None:
    if rejection.fault != "bad_request":
        return None
    named = (name for name, words in OPTIONAL.items() if re.search(words, rejection.wording))
    return next((name for name in named if name not in already), None)


def _take(prompt: Prompt, reply: Reply, event: Event) -> None:
    for choice in event.get("choices") or ():
        message = choice.get("delta") or choice.get("message") or {}  # some servers do not stream
        reply.parts.append(_content(message.get("content")))
        if message.get("refusal"):
            reply.stop, reply.detail = "refusal", ""
        elif message.get("reasoning_content") or message.get("reasoning"):
            reply.detail = "only reasoning came"
        elif reply.parts[-1].strip():
            reply.detail = ""
        if reply.stop is None or reply.stop in OpenAIChat.NORMAL_STOPS:
            reply.stop = choice.get("finish_reason") or reply.stop
    if tokens := read_usage(event.get("usage"), "prompt_tokens", "completion_tokens"):
        reply.tokens = tokens
        if event.get("system_fingerprint") == "fp_ollama" and _was_shortened(prompt, tokens.input):
            raise CallError(
                "overflow",
                f"Ollama read only {tokens.input:,} tokens of the prompt: "
                "raise OLLAMA_CONTEXT_LENGTH and set context_tokens to the same figure",
            )


def _content(content: str | list[Event] | None) -> str:
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part["type"] == "text")
    return content or ""


def _was_shortened(prompt: Prompt, tokens_read: int) -> bool:
    """Ollama drops what exceeds its window without a word, which would leave code unread.

    The signs: it read just what a cut leaves, or fewer tokens than the prompt has words.
    """
    words = sum(len(re.findall(r"[A-Za-z]+|[0-9]+", text)) for text in (*prompt.stable, prompt.body))
    return tokens_read in OLLAMA_CUTS or tokens_read < words
