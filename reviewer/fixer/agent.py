"""The agent loop: show the desk, ask for a step, carry it out, until the model is done or a bound is reached."""

from collections import Counter
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass

from reviewer.config.models import limits
from reviewer.config.reviewers import Reviewer
from reviewer.fixer.desk import Desk
from reviewer.fixer.files import Files
from reviewer.fixer.guard import Outside, Refusal, normalise
from reviewer.fixer.model import Stage, Verification
from reviewer.fixer.steps import STEP_SCHEMA, Action, Step, read_step
from reviewer.fixer.workspace import Edits, Workspace
from reviewer.panel.panel import Panel
from reviewer.plan.blocks import Block, builtin, join, prose, schema_tokens
from reviewer.plan.model import Prompt
from reviewer.plan.prompts import MESSAGE_TOKENS
from reviewer.providers.protocol import CallError
from reviewer.report.wording import clip
from reviewer.wording import printable

MAX_DESK_BYTES = 120_000
MIN_DESK_BYTES = 3_000
QUESTION_TOKENS = 50
MAX_REPEATS = 3  # of the same actions on the same code
MAX_FRUITLESS_STEPS = 3  # in a row
CHANGES = ("edit", "write", "delete")


@dataclass(frozen=True, kw_only=True)
class Task:
    role: str  # "writer" or "fixer"
    brief: Block  # paths, and nothing that is in the files
    documents: Mapping[str, str]
    max_steps: int


class _Stopped(Exception):
    """The agent cannot go on."""


class Agent:
    """One invocation. It knows its task and what it reads, and nothing of any other."""

    def __init__(
        self,
        task: Task,
        model: Reviewer,
        panel: Panel,
        workspace: Workspace,
        files: Files,
        verify: Callable[[], Awaitable[Verification]] | None,
    ) -> None:
        self._task, self._model, self._panel = task, model, panel
        self._workspace, self._files, self._verify = workspace, files, verify
        self._start = workspace.edits
        self._steps = 0
        self._desk = Desk(lambda path: files.read(path).lines, task.documents)
        self._stable = (builtin("agents/tools"), builtin(f"agents/{task.role}"))
        limit = limits(model)
        fixed = join(*self._stable, task.brief).tokens + schema_tokens(STEP_SCHEMA) + MESSAGE_TOKENS + QUESTION_TOKENS
        self._room = min(MAX_DESK_BYTES, limit.context_tokens - limit.max_output_tokens - fixed)
        self._seen: Counter[int] = Counter()
        self._refusals: list[str] = []
        self._verifications: list[Verification] = []
        self._verified: Edits | None = None
        self._verified_at = 0

    async def run(self) -> Stage:
        """Unless the agent finishes, the workspace is left as it was."""
        # A cached step would lead a retry down the very path that failed.
        cache, self._panel.cache = self._panel.cache, None
        try:
            last, stopped = await self._work(), None
        except _Stopped as stop:
            last, stopped = None, str(stop)
            self._workspace.edits = self._start
        finally:
            self._panel.cache = cache
        now = self._workspace.edits
        return Stage(
            model=f"{self._model.name} ({self._model.model})",
            steps=self._steps,
            stopped=stopped,
            summary=last.summary if last else "",
            answers=last.answers if last else (),
            paths=tuple(sorted({path for path, _ in now.items() ^ self._start.items()})),
            refusals=tuple(dict.fromkeys(self._refusals)),
            verifications=tuple(self._verifications),
        )

    async def _work(self) -> Step:
        self._panel.progress.begin(self._task.role.capitalize(), self._task.max_steps)
        fruitless = 0
        while self._steps < self._task.max_steps:
            step = await self._ask()
            refused = await self._carry_out(step) if step else 0
            if step and step.done and not refused and await self._may_finish():
                return step
            fruitless = fruitless + 1 if step is None or 0 < refused == len(step.actions) else 0
            if fruitless == MAX_FRUITLESS_STEPS:
                raise _Stopped(f"{fruitless} steps in a row came to nothing, the last with: {self._refusals[-1]}")
        raise _Stopped(f"it was not done after pipeline.max_steps ({self._task.max_steps})")

    async def _ask(self) -> Step | None:
        """None for a call that another try may mend."""
        if self._room < MIN_DESK_BYTES:
            raise _Stopped("the model's window leaves no room for code; check its context_tokens")
        self._steps += 1
        body = join(self._task.brief, self._desk.show(self._room), self._question())
        prompt = Prompt(tuple(block.text for block in self._stable), body.text, "step", STEP_SCHEMA)
        try:
            step = await self._panel.ask(self._model, prompt, read_step)
        except CallError as error:
            if error.fault == "overflow":
                self._room = min(self._room, len(body.text.encode())) // 2
            elif error.fault not in ("unreadable", "truncated"):
                raise _Stopped(str(error)) from None
            self._refuse("reply", str(error) + "; do less in one step" * (error.fault == "truncated"))
            self._panel.progress.advance(str(error))
            return None
        self._panel.progress.advance(clip(", ".join(map(_name, step.actions)) or "done", 200))
        return step

    def _question(self) -> Block:
        left = self._task.max_steps - self._steps
        when = f"You have {left} more after it." if left else "It is your last: work that is not done is discarded."
        return prose(f"This is step {self._steps}. {when} Reply with the JSON object only.")

    async def _carry_out(self, step: Step) -> int:
        """How many of its actions were refused."""
        situation = hash((step.actions, frozenset(self._workspace.edits.items())))
        self._seen[situation] += 1
        if self._seen[situation] >= MAX_REPEATS + step.done:  # one that may be the last gets its chance
            raise _Stopped(f"it went in circles, repeating: {clip(', '.join(map(_name, step.actions)), 200)}")
        self._desk.notes, self._desk.results = step.notes or self._desk.notes, []
        before = len(self._refusals)
        for action in step.actions:
            try:
                self._log(_name(action), await self._do(action) or "ok")
            except Refusal as refusal:
                self._refuse(_name(action), str(refusal))
                if isinstance(refusal, Outside) and action.tool in CHANGES:
                    raise _Stopped(f"it tried to change something outside its copy: {_name(action)}") from None
        return len(self._refusals) - before

    async def _do(self, action: Action) -> str | None:
        if action.tool == "verify":
            return (await self._run_verification()).status
        files, desk, path = self._files, self._desk, normalise(action.path)
        match action.tool:
            case "list":
                desk.results.append(f"=== {_name(action)}\n{files.listing(path)}")
            case "search":
                desk.results.append(f"=== {_name(action)}\n{files.search(path, action.find)}")
            case "read":
                files.read(path)
                desk.open(path, action.line)
            case "close":
                desk.close(path)
            case "edit":
                desk.touch(path, max(1, files.edit(path, action.find, action.text) - 20))
            case "write":
                files.write(path, action.text, may_replace=path in desk.familiar)
                desk.familiar.add(path)
                desk.touch(path, 1)
            case "delete":
                files.delete(path)
        return None

    async def _may_finish(self) -> bool:
        """Changed code is verified as it stands. An agent that has seen it fail may still give up."""
        edits = self._workspace.edits
        if self._verify is None or edits == self._start:
            return True
        if edits != self._verified:
            self._log("verify, before finishing", (await self._run_verification()).status)
        has_seen = self._verified_at < self._steps
        return self._verifications[-1].passed or has_seen or self._steps == self._task.max_steps

    async def _run_verification(self) -> Verification:
        if self._verify is None:
            raise Refusal("there is no command to run")
        self._panel.progress.note("Running the verify command")
        result = await self._verify()
        if self._panel.is_over():
            raise _Stopped("interrupted" if self._panel.interrupted else "budget.max_minutes ran out")
        self._verifications.append(result)
        self._verified, self._verified_at = self._workspace.edits, self._steps
        self._desk.verification = f"{'' if result.passed else result.output}\nIn step {self._steps} it {result.status}."
        return result

    def _refuse(self, what: str, why: str) -> None:
        self._refusals.append(f"{what}: {why}")
        self._log(what, f"REFUSED, {why}")

    def _log(self, what: str, outcome: str) -> None:
        self._desk.log.append(f"step {self._steps}, {what}: {outcome}")


def _name(action: Action) -> str:
    sought = f" for {clip(action.find, 60)!r}" if action.tool == "search" else ""
    return f"{action.tool} {clip(printable(action.path), 200)}".rstrip() + sought
