"""Asks models about one change, with the tools to look things up in it."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from reviewer.agent.question import Question
from reviewer.agent.toolbox import Toolbox, ToolOutput
from reviewer.config.reviewers import Reviewer
from reviewer.config.settings import LookupsSettings
from reviewer.panel.evidence import FindingContext
from reviewer.panel.lookups.toolbox import Lookups
from reviewer.panel.panel import Panel
from reviewer.plan.blocks import builtin
from reviewer.plan.model import Prompt
from reviewer.plan.planner import Plan

T = TypeVar("T")


def looks_up(model: Reviewer, settings: LookupsSettings) -> bool:
    return model.looks_up and settings.max_rounds > 0


class Asker:
    def __init__(self, plan: Plan, panel: Panel) -> None:
        self.plan, self.panel = plan, panel
        self.evidence = FindingContext(plan)
        self._toolbox = Lookups(plan)

    def toolbox(self, model: Reviewer) -> Toolbox | None:
        return self._toolbox if looks_up(model, self.panel.lookups) else None

    def question(
        self, model: Reviewer, prompt: Prompt, read: Callable[[str], T], outputs: list[ToolOutput] | None = None
    ) -> Question[T]:
        """What the model looks up is added to `outputs`, whether or not it then answers."""

        def note(output: ToolOutput) -> None:
            self.panel.progress.note(f"{model.name} looks up: {output.label}{' (failed)' * output.is_error}")
            if outputs is not None:
                outputs.append(output)

        return Question(
            model,
            prompt,
            read,
            max_rounds=self.panel.lookups.max_rounds,
            max_bytes=self.panel.lookups.max_bytes,
            tool_instructions=builtin("lookups").text,
            on_output=note,
        )

    async def ask(
        self,
        model: Reviewer,
        prompt: Prompt,
        read: Callable[[str], T],
        outputs: list[ToolOutput] | None = None,
        lean_prompt: Prompt | None = None,
    ) -> T:
        question = replace(self.question(model, prompt, read, outputs), lean_prompt=lean_prompt)
        return await self.panel.converse(question, self.toolbox(model))
