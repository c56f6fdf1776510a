"""An answer in the cache, with the lookups behind it. It holds only while each of them returns the same."""

import hashlib
import json
from dataclasses import asdict, replace
from typing import Any, NamedTuple

from reviewer.agent.cache import ReplyCache
from reviewer.agent.question import Question
from reviewer.agent.toolbox import Toolbox, ToolLog, ToolOutput, use_tool
from reviewer.plan.model import Prompt


class CachedAnswer(NamedTuple):
    text: str
    log: ToolLog


def store(cache: ReplyCache, question: Question[Any], toolbox: Toolbox | None, text: str, log: ToolLog) -> None:
    lookups = [(use.name, use.arguments, use.max_bytes, _digest(use.output)) for use in log.uses]
    cache.put(question.model, _key(question, toolbox), json.dumps([text, lookups, sorted(log.shortfalls)]))


async def recall(cache: ReplyCache | None, question: Question[Any], toolbox: Toolbox | None) -> CachedAnswer | None:
    entry = cache.get(question.model, _key(question, toolbox)) if cache else None
    if entry is None:
        return None
    text, lookups, shortfalls = json.loads(entry)
    uses = []
    for name, arguments, max_bytes, digest in lookups:
        if not toolbox or _digest((use := await use_tool(toolbox, name, arguments, max_bytes)).output) != digest:
            return None
        uses.append(use)
    return CachedAnswer(text, ToolLog(uses, set(shortfalls)))


def _key(question: Question[Any], toolbox: Toolbox | None) -> Prompt:
    if not toolbox:
        return question.prompt
    offer = [*map(asdict, toolbox.tools), question.tool_instructions, question.max_rounds, question.max_bytes]
    return replace(question.prompt, stable=(*question.prompt.stable, json.dumps(offer)))


def _digest(output: ToolOutput) -> str:
    return hashlib.sha256(output.text.encode(errors="replace")).hexdigest()
