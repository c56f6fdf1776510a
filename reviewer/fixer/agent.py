"""One writer or fixer at work: what it is told between its turns, and when it is stopped."""

from collections import Counter
from collections.abc import Awaitable, Callable, Sequence

from reviewer.agent.conversation import OutOfRoom
from reviewer.agent.question import Question
from reviewer.agent.toolbox import ToolOutput
from reviewer.config.reviewers import Reviewer
from reviewer.fixer.briefs import agent_prompt, read_account, verification_note
from reviewer.fixer.files import GuardedFiles
from reviewer.fixer.guard import Refusal
from reviewer.fixer.model import Answer, Stage, Verification
from reviewer.fixer.tools import WorkspaceTools
from reviewer.fixer.workspace import Edits, Workspace
from reviewer.panel.panel import Panel
from reviewer.providers.protocol import CallError, Turn
from reviewer.report.wording import clip

MIN_RESULTS_BYTES, MAX_RESULTS_BYTES = 3_000, 300_000  # in one conversation
MAX_REPEATS = 3  # of the same calls on the same code
MAX_FRUITLESS_STEPS = 3  # in a row
FAILURE_BYTES = 3_000  # of the output that sends a model back to work


class _Stopped(Exception):
    """The agent cannot go on."""


class Agent:
    """One invocation. It knows its task and what it reads, and nothing of any other."""

    def __init__(
        self,
        panel: Panel,
        workspace: Workspace,
        files: GuardedFiles,
        verify: Callable[[], Awaitable[Verification]] | None,
    ) -> None:
        self._panel, self._workspace, self._verify = panel, workspace, verify
        self._toolbox = WorkspaceTools(files, self._run_verification)
        self._start = workspace.edits
        self._steps = self._max_steps = self._fruitless = self._shown = 0
        self._situations: Counter[int] = Counter()
        self._log: list[str] = []
        self._refusals: list[str] = []
        self._verifications: list[Verification] = []
        self._verified: Edits | None = None

    async def run(self, role: str, brief: str, model: Reviewer, max_steps: int) -> Stage:
        """Unless the agent finishes, the workspace is left as it was."""
        self._max_steps = max_steps
        self._panel.progress.begin(role.capitalize(), max_steps)
        try:
            (summary, answers), stopped = await self._work(role, brief, model), None
        except _Stopped as stop:
            summary, answers, stopped = "", (), str(stop)
            self._workspace.edits = self._start
        return Stage(
            model=f"{model.name} ({model.model})",
            steps=self._steps,
            stopped=stopped,
            summary=summary,
            answers=answers,
            paths=tuple(sorted({path for path, _ in self._workspace.edits.items() ^ self._start.items()})),
            refusals=tuple(dict.fromkeys(self._refusals)),
            verifications=tuple(self._verifications),
        )

    async def _work(self, role: str, brief: str, model: Reviewer) -> tuple[str, tuple[Answer, ...]]:
        """A conversation that breaks down or fills the window gives way to a new one, which gets a log of its work."""
        max_bytes = MAX_RESULTS_BYTES
        while rounds := self._max_steps - self._steps:
            prompt = agent_prompt(role, brief, self._log, rounds)
            self._shown = 0
            question = Question(
                model,
                prompt,
                read_account,
                max_rounds=rounds - 1,
                max_bytes=max_bytes,
                needs_tools=True,
                follow_up=self._follow_up,
            )
            try:
                return await self._panel.converse(question, self._toolbox)
            except OutOfRoom:
                if rounds == self._max_steps - self._steps:
                    raise _Stopped("the model's window leaves no room for code; check its context_tokens") from None
            except CallError as error:
                if error.fault == "overflow":
                    max_bytes = max(self._shown // 2, MIN_RESULTS_BYTES)
                elif error.fault not in ("unreadable", "malformed", "truncated"):
                    raise _Stopped(str(error)) from None
                advice = "; do less in one step" * (error.fault == "truncated")
                self._count_step([ToolOutput(f"{error}{advice}", "reply", is_error=True)])
        raise self._out_of_steps()

    def _out_of_steps(self) -> _Stopped:
        return _Stopped(f"it was not done after pipeline.max_steps ({self._max_steps})")

    async def _follow_up(self, turn: Turn, outputs: Sequence[ToolOutput]) -> str:
        if not turn.calls:
            try:
                read_account(turn.text)
            except ValueError as error:
                self._count_step([ToolOutput(str(error), "reply", is_error=True)])
                if self._steps == self._max_steps:
                    raise self._out_of_steps() from None
                return f"That could not be read: {error}. Go on with your tools, or answer with the JSON object only."
        did = self._count_step(outputs)
        self._toolbox.seen.update(path for output in outputs for path in output.paths)
        if self._toolbox.escaped:
            raise _Stopped(f"it tried to change something outside its copy: {self._toolbox.escaped}")
        edits, left = self._workspace.edits, self._max_steps - self._steps
        if turn.calls:
            situation = hash((*((call.name, call.arguments) for call in turn.calls), frozenset(edits.items())))
            self._situations[situation] += 1
            if self._situations[situation] == MAX_REPEATS:
                raise _Stopped(f"it went in circles, repeating: {did}")
            return f"Steps left: {left}. The last is for your answer, without which your work is discarded."
        # Changed code is verified as it stands. An agent that has seen it fail may still give up.
        if self._verify and edits not in (self._start, self._verified):
            told = await self._run_verification(FAILURE_BYTES)
            if left and not self._verifications[-1].passed:
                return f"{told}\nMend that, or answer again and say why you cannot."
        return ""

    def _count_step(self, outputs: Sequence[ToolOutput]) -> str:
        self._steps += 1
        did = clip(", ".join(output.label for output in outputs) or "done", 200)
        self._panel.progress.advance(did)
        refusals = [f"{output.label}: {output.text}" for output in outputs if output.is_error]
        self._refusals += refusals
        self._shown += sum(output.size for output in outputs)
        self._log += (f"{o.label}: {f'REFUSED, {o.text}' if o.is_error else 'ok'}" for o in outputs)
        self._fruitless = self._fruitless + 1 if 0 < len(refusals) == len(outputs) else 0
        if self._fruitless == MAX_FRUITLESS_STEPS:
            raise _Stopped(f"{MAX_FRUITLESS_STEPS} steps in a row came to nothing, the last with: {refusals[-1]}")
        return did

    async def _run_verification(self, max_bytes: int) -> str:
        if self._verify is None:
            raise Refusal("there is no command to run")
        self._panel.progress.note("Running the verify command")
        result = await self._verify()
        if self._panel.deadline.is_over():
            raise _Stopped("interrupted" if self._panel.interrupted else "budget.max_minutes ran out")
        self._verifications.append(result)
        self._verified = self._workspace.edits
        return verification_note(result, max_bytes)
