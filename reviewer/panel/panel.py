"""One run's models, as the front doors and the stages see them."""

import asyncio
import gc
from collections.abc import Callable, Coroutine, Iterator, Mapping
from dataclasses import replace
from typing import Any, TypeVar
from urllib.parse import urlsplit

from reviewer.agent.cache import ReplyCache
from reviewer.agent.caller import Caller
from reviewer.agent.connections import Connect
from reviewer.agent.conversation import converse
from reviewer.agent.progress import Progress
from reviewer.agent.question import Question
from reviewer.agent.toolbox import Toolbox
from reviewer.agent.usage import Usage, total_spend, total_usage
from reviewer.config.reviewers import Reviewer
from reviewer.config.settings import Config
from reviewer.panel.members import lacks_key, panel_of, secrets_of
from reviewer.plan.model import Prompt
from reviewer.providers.connect import connect
from reviewer.providers.keys import address, as_billed, why_no_sign_in
from reviewer.providers.protocol import CallError

T = TypeVar("T")

# A review keeps most of what it makes, and Python would search it all for garbage again and again.
OBJECTS_BETWEEN_COLLECTIONS = 50_000


class Panel:
    """The budget and the deadline hold for all that it is asked, over all of its runs."""

    def __init__(
        self,
        config: Config,
        environ: Mapping[str, str],
        *,
        cache: ReplyCache | None = None,
        progress: Progress | None = None,
        connect: Connect = connect,
    ) -> None:
        self.reviewers = panel_of(config, environ)
        self.secrets = secrets_of(config, environ)
        self.progress = progress or Progress()
        self.cache = cache
        self.lookups = config.lookups
        self.environ = environ
        self._caller = Caller(config, environ, self.progress, connect)
        self.deadline = self._caller.deadline
        self.interrupt = self.deadline.interrupt

    @property
    def interrupted(self) -> bool:
        return self.deadline.interrupted

    def destinations(self) -> str:
        """Who will see the code, for the first line of a log."""
        reachable = [reviewer for reviewer in self.reviewers if not lacks_key(reviewer, self.environ)]
        places = (f"{r.name} ({r.model} at {urlsplit(address(r, self.environ)).netloc})" for r in reachable)
        return ", ".join(places) or "no model, since no key is set"

    def usage(self) -> Usage:
        """Of the latest `run`."""
        budget = self._caller.budget
        usage = total_usage(total_spend(reviewer.name, budget.spends) for reviewer in self.reviewers)
        return replace(usage, cost_to_finish_usd=budget.cost_to_finish())

    def warnings(self) -> Iterator[str]:
        shortfalls = self._caller.shortfalls
        for reviewer in self.reviewers:
            if "no_tools" in shortfalls[reviewer.name]:
                yield (
                    f"The server of {reviewer.name} refuses tools, so it reviewed without lookups. "
                    "Switch on its tool calling and run with --fresh, or set `lookups: false` for that reviewer."
                )
        for shortfall, setting in (("money", "max_cost_usd"), ("time", "max_minutes")):
            if any(shortfall in each for each in shortfalls.values()):
                yield (
                    f"Lookups were cut short, to keep the {shortfall} for chunks and rulings. "
                    f"For more of them, raise budget.{setting} and run with --fresh."
                )
        if self.cache and self.cache.problem:
            yield f"Replies were not cached ({self.cache.problem})."

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        """Runs `work` to its end. A signal only fails the calls, so that it can report what was done."""
        self._caller.budget.spends.clear()
        threshold = gc.get_threshold()
        with asyncio.Runner() as runner, self.deadline.taking_signals(runner.get_loop()):
            gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
            try:
                return runner.run(work)
            finally:
                gc.set_threshold(*threshold)
                runner.run(self.close())

    async def close(self) -> None:
        await self._caller.connections.close()
        if self.cache:
            self.cache.prune()

    async def check(self, reviewer: Reviewer) -> None:
        """Raises CallError unless the reviewer's key works and its model exists."""
        self._require_key(reviewer)
        await (await self._caller.connections.get(reviewer)).check()

    async def ask(self, reviewer: Reviewer, prompt: Prompt, read: Callable[[str], T]) -> T:
        return await self.converse(Question(reviewer, prompt, read))

    async def converse(self, question: Question[T], toolbox: Toolbox | None = None) -> T:
        self._require_key(question.model)
        question = replace(question, model=as_billed(question.model, self.environ))
        # What tools changed cannot come from a cache, and a cached step would lead a retry down the path that failed.
        return await converse(question, toolbox, self._caller, None if question.needs_tools else self.cache)

    def _require_key(self, reviewer: Reviewer) -> None:
        if lacking := why_no_sign_in(reviewer, self.environ):
            raise CallError("missing_key", lacking)
