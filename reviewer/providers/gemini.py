"""Gemini's generateContent, which imports in half the time of Interactions and does all that a review needs."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

import httpx2
from google import genai
from google.genai import types

from reviewer.providers.adapter import Adapter, Draft, Json, read_stream, system_blocks
from reviewer.providers.protocol import Fault, Request, Tokens, ToolCall, Turn, UserMessage
from reviewer.providers.rejections import SCHEMA_WORDS, SYSTEM_WORDS, Rejection
from reviewer.providers.transport import Event, parse_event, ssl_context
from reviewer.providers.usage import count

REFUSALS = "SAFETY RECITATION LANGUAGE BLOCKLIST PROHIBITED_CONTENT SPII MODEL_ARMOR ESCALATION PUP_LIMITED_DISABLED"


class Gemini(Adapter[genai.Client]):
    NORMAL_STOPS = ("STOP",)
    FAULTY_STOPS: ClassVar[Mapping[str, Fault]] = {
        "MAX_TOKENS": "truncated",
        "CONTINUATION": "truncated",
        **dict.fromkeys([*REFUSALS.split(), "prompt blocked"], "refused"),
        "MALFORMED_": "malformed",
    }
    OPTIONAL: ClassVar[Mapping[str, str]] = {
        "store": r"\bstore\b",
        "effort": r"thinking",
        "schema": SCHEMA_WORDS,
        "system role": SYSTEM_WORDS,
    }
    _method = "streamGenerateContent?alt=sse"

    def open(self) -> genai.Client:
        endpoint, on_vertex = self.endpoint, self.endpoint.reviewer.platform == "vertex"
        beta = "v1beta1" if on_vertex else "v1beta"
        options = types.HttpOptions(
            base_url=endpoint.url,
            api_version=beta if "-latest" in self.model or "-preview" in self.model else "v1",
            headers=dict(endpoint.headers),
            retry_options=types.HttpRetryOptions(attempts=1),
            httpx_async_client=self.http,
            # Neither is used, but the SDK would load the certificates again for each.
            httpx_client=httpx2.Client(verify=ssl_context(), trust_env=False),
            async_client_args={"ssl": ssl_context()},
        )
        return genai.Client(
            enterprise=on_vertex,
            api_key=endpoint.key or None,
            project=endpoint.place("project") if on_vertex else None,
            location=endpoint.place("region") if on_vertex else None,
            http_options=options,
            debug_config=genai.client.DebugConfig(client_mode=None),  # or a variable could swap in a recording
        )

    @property
    def _path(self) -> str:
        path = self.model if "/" in self.model else f"models/{self.model}"
        return f"publishers/google/{path}" if self.endpoint.reviewer.platform and path.startswith("models/") else path

    def body(self, request: Request, refused: frozenset[str]) -> Json:
        config: Json = {"maxOutputTokens": self.max_output_tokens}
        if "schema" not in refused:
            config |= {"responseMimeType": "application/json", "responseJsonSchema": dict(request.schema)}
        body: Json = {"contents": list(map(_content, request.messages)), "generationConfig": config}
        if not self.endpoint.reviewer.platform:  # Vertex AI has no such setting
            body["store"] = False
        if blocks := system_blocks(request):  # cached with no mark
            body["systemInstruction"] = {"role": "user", "parts": [{"text": text} for text, _ in blocks]}
        if self.effort and "effort" not in refused:
            config["thinkingConfig"] = {"thinking_level": self.effort.upper()}
        if request.tools:
            functions = [
                {"name": tool.name, "description": tool.description, "parametersJsonSchema": dict(tool.parameters)}
                for tool in request.tools
            ]
            body["tools"] = [{"functionDeclarations": functions}]
            if request.must_answer:
                body["toolConfig"] = {"functionCallingConfig": {"mode": "NONE"}}
        return body

    async def send(self, body: Json, draft: Draft) -> None:
        """Beneath the SDK's typed methods, which encode signatures anew and drop the fields that they do not know."""
        api, method = self.client._api_client, self._method
        try:
            request = api._build_request("post", f"{self._path}:{method}", body)
            response: Any = await api._async_request(request, stream=True)
        except Rejection as rejection:
            if rejection.status not in (404, 405, 501) or "not_found" in rejection.wording or "stream" not in method:
                raise
            self._method = "generateContent"  # the answer was not Google's: a gateway that has no route for streams
            await self.send(body, draft)
        else:
            await read_stream(response.response_stream, draft, _take)

    def empty_body(self) -> Json:
        return {"contents": []}

    def read(self, item: Json) -> Iterator[str | ToolCall]:
        if call := item.get("functionCall"):
            yield ToolCall(call.get("id", ""), call["name"], json.dumps(call.get("args") or {}))
        elif not item.get("thought"):
            yield item.get("text", "")

    async def look_up_model(self) -> None:
        parse_event((await self.client._api_client.async_request("get", self._path, {})).body or "")


def _content(message: UserMessage | Turn) -> Json:
    if isinstance(message, Turn):
        return {"role": "model", "parts": list(message.native)}
    parts: list[Json] = []
    for result in message.results:
        answer = {"name": result.call.name, "response": {"error" if result.is_error else "output": result.text}}
        parts.append({"functionResponse": answer | ({"id": result.call.id} if result.call.id else {})})
    return {"role": "user", "parts": [*parts, {"text": message.text}] if message.text else parts}


def _take(draft: Draft, event: Event) -> None:
    usage = event.get("usageMetadata")
    if sent := count(usage, "promptTokenCount"):
        output = count(usage, "candidatesTokenCount") + count(usage, "thoughtsTokenCount")
        draft.tokens = Tokens(sent, output, count(usage, "cachedContentTokenCount"))
    if blocked := (event.get("promptFeedback") or {}).get("blockReason"):
        draft.stop, draft.detail = "prompt blocked", blocked
    for candidate in event.get("candidates", ())[:1]:
        draft.items += [part for part in (candidate.get("content") or {}).get("parts") or () if part != {"text": ""}]
        if draft.stop in (None, "STOP"):
            draft.stop = candidate.get("finishReason") or draft.stop
