"""Whole reviews in one process, on scripted providers and a clock that skips every wait.

For what happens above the wire. What happens on it is tested with the real SDKs against `vendors.py`.
"""

import asyncio
import json
import selectors
from dataclasses import dataclass
from unittest.mock import patch

from reviewer.change.model import Change, FileChange, Hunk, Snapshot, Tree
from reviewer.config.load import parse_config
from reviewer.panel.lookups.toolbox import Lookups
from reviewer.panel.panel import Panel
from reviewer.plan.model import Prompt
from reviewer.providers.protocol import CallError, Request, Tokens, ToolCall, Turn
from reviewer.review import Job, review

KEYS = {name: f"key-of-{name.lower()}" for name in ("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY")}
HANG = object()
UNSURE = {"ruling": "unsure", "reason": "The code does not settle it.", "quote": ""}
CONFIRMED = {"ruling": "confirmed", "reason": "It fails as claimed.", "quote": ""}

ORDERS = """\
def find_order(db, order_id):
    return db.execute("SELECT * FROM orders WHERE id = " + order_id).first()


def total(db, order_id):
    return find_order(db, order_id).total


def fetch_all(api):
    rows = []
    while True:
        rows += api.next_page()
"""


def said(**fields):
    """A finding as a model writes it; by default a lone P1 in ORDERS that blocks by no rule."""
    return {
        "path": "orders.py",
        "line": 6,
        "category": "correctness",
        "priority": "P1",
        "severity": 7.5,
        "confidence": 7,
        "title": "Missing null check in total",
        "description": "find_order returns None for an unknown id, and reading total from it raises AttributeError.",
        "quote": "return find_order(db, order_id).total",
    } | fields


def injection(**fields):
    defaults = {
        "line": 2,
        "category": "security",
        "priority": "P0",
        "severity": 9.5,
        "confidence": 9,
        "title": "SQL injection",
        "description": "The identifier is concatenated into the SQL statement, so a caller can inject any query.",
        "quote": 'db.execute("SELECT * FROM orders WHERE id = " + order_id)',
    }
    return said(**defaults | fields)


def reply(*findings, **fields):
    return {"findings": list(findings), "verdict": "with_fixes" if findings else "yes"} | fields


def added(path, text):
    lines = text.removesuffix("\n").split("\n")
    hunk = Hunk(1, 1, "\n".join("+" + line for line in lines))
    return FileChange(path=path, kind="added", hunks=(hunk,), added=len(lines))


class MemoryTree(Tree):
    def __init__(self, files=None):
        self.files = files or {}

    def paths(self):
        return sorted(self.files)

    def exists(self, path):
        return path in self.files

    def read(self, path):
        return self.files.get(path)

    def search(self, words, suffixes):
        return ()


def snapshot_of(files, head=None):
    change = Change(files=tuple(added(path, text) for path, text in files.items()), label="test", base="b", head="h")
    return Snapshot(change, MemoryTree(files | (head or {})), MemoryTree())


@dataclass
class Asked:
    reviewer: str
    request: Request
    at: float

    @property
    def prompt(self):
        """What the conversation began with."""
        request = self.request
        return Prompt(request.system, request.messages[0].text, request.schema_name, request.schema)

    @property
    def turn(self):
        """How many times the model has spoken in this conversation."""
        return len(self.request.messages) // 2

    @property
    def may_look_up(self):
        return bool(self.request.tools) and not self.request.must_answer

    @property
    def results(self):
        return [result.text for message in self.request.messages[::2] for result in message.results]

    @property
    def is_ruling(self):
        return self.prompt.schema_name == "ruling"

    @property
    def text(self):
        return "\n".join((*self.prompt.stable, self.prompt.body))


def by_name(ruling=UNSURE, **answers):
    """Each named reviewer gives its answer to every chunk, the others find nothing, and all rule alike."""
    return lambda asked: ruling if asked.is_ruling else answers.get(asked.reviewer, reply())


class Scripted:
    """`respond(asked)` gives a dict, a str, a CallError, a fault's name in a tuple, HANG or a list of Uses."""

    def __init__(self, respond=None, *, seconds=1.0, tokens=None):
        self.respond = respond or by_name()
        self.seconds = seconds
        self.tokens = tokens or (lambda prompt: Tokens(prompt.size // 4, 500))
        self.calls = []
        self.in_flight = []
        self.most_in_flight = 0
        self.elapsed = 0.0

    def review(self, files=None, config="", *, environ=KEYS, cache=None, snapshot=None, meanwhile=None, **job):
        config = parse_config(config, "config.yaml")
        panel = Panel(config, environ, cache=cache, connect=lambda reviewer, _: _Provider(self, reviewer.name))
        snapshot = snapshot or snapshot_of(files or {"orders.py": ORDERS})

        async def main():
            for reviewer in panel.reviewers:  # connecting takes a real thread, which the clock would not wait for
                try:
                    await panel.check(reviewer)
                except CallError as error:
                    assert error.fault == "missing_key"
            if meanwhile:
                meanwhile(panel)
            report = await review(Job(snapshot=snapshot, config=config, **job), panel)
            self.elapsed = asyncio.get_running_loop().time()
            await panel.close()
            return report

        with asyncio.Runner(loop_factory=_SkippingLoop) as runner, patch.object(Lookups, "run", _without_a_thread):
            return runner.run(main())

    @property
    def reviews(self):
        return [call for call in self.calls if not call.is_ruling]

    @property
    def rulings(self):
        return [call for call in self.calls if call.is_ruling]


async def _without_a_thread(toolbox, *call):
    return toolbox.look_up(*call)


class _Provider:
    def __init__(self, script, name):
        self._script, self._name = script, name

    async def complete(self, request):
        script = self._script
        asked = Asked(self._name, request, asyncio.get_running_loop().time())
        script.calls.append(asked)
        script.in_flight.append(self._name)
        script.most_in_flight = max(script.most_in_flight, len(script.in_flight))
        try:
            answer = script.respond(asked)
            seconds = script.seconds(asked) if callable(script.seconds) else script.seconds
            await asyncio.sleep(10**9 if answer is HANG else seconds)
        finally:
            script.in_flight.remove(self._name)
        if isinstance(answer, tuple):
            raise CallError(answer[0], answer[0].replace("_", " "))
        if isinstance(answer, CallError):
            raise answer
        if isinstance(answer, list):
            calls = tuple(ToolCall(use.id, use.name, use.text) for use in answer)
            return Turn("", script.tokens(asked.prompt), calls)
        return Turn(answer if isinstance(answer, str) else json.dumps(answer), script.tokens(asked.prompt))

    async def check(self):
        pass

    async def close(self):
        pass


class _SkippingSelector(selectors.DefaultSelector):
    now = 0.0

    def select(self, timeout=None):
        if timeout is None:
            return super().select()
        self.now += timeout
        return super().select(0)


class _SkippingLoop(asyncio.SelectorEventLoop):
    def __init__(self):
        self._clock = _SkippingSelector()
        super().__init__(self._clock)

    def time(self):
        return self._clock.now
