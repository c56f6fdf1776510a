"""Scripted agents and a panel that really reads the code, behind the fake vendors."""

import shlex
import sys

from tests.fakes.scripted import UNSURE, reply, said
from tests.fakes.vendors import Use

BUGGY = "def mean(values):\n    return sum(values) / len(values)\n"
GUARD = "    if not values:\n        return 0\n    return sum"
FIXED = BUGGY.replace("    return sum", GUARD)
TEST = "from stats import mean\n\nassert mean([]) == 0, 'mean of nothing'\nassert mean([1, 3]) == 2\n"
VERIFY = f"{shlex.quote(sys.executable)} test_stats.py"
BUG = said(
    path="stats.py",
    line=2,
    priority="P0",
    severity=9,
    title="Division by zero for an empty list",
    description="mean([]) divides by len(values), which is zero, and raises ZeroDivisionError.",
    quote="return sum(values) / len(values)",
)


def act(tool, path="", find="", text="", line=None):
    return tool, {"path": path, "line": line, "find": find, "text": text}


def step(*actions):
    """One turn of tool calls."""
    return list(actions)


class done:
    """Makes the calls, and unless one is refused, then answers for every finding in the report that it was shown."""

    def __init__(self, *actions, fixed=True, why="An empty list now gives 0.", summary="Guarded the division."):
        self.actions, self.fixed, self.why, self.summary = list(actions), fixed, why, summary

    def answer(self, call):
        ids = dict.fromkeys(part.partition(")")[0] for part in call.text.split(" (id ")[1:])
        return {"summary": self.summary, "answers": [{"id": i, "why": self.why, "fixed": self.fixed} for i in ids]}


READ = step(act("read", ".task/review.md"), act("read", "stats.py"))
MEND = act("edit", "stats.py", "    return sum", GUARD)


def finds_the_bug(call):
    return reply(BUG) if "/ len(values)" in call.user and "if not values" not in call.user else reply()


def role(call):
    return call.kind if call.kind != "other" else "fixer" if "Your role: fixer" in call.system else "writer"


class Models:
    """Agents take their steps in turn, and repeat the last. A step may be a function of the call."""

    def __init__(self, vendors):
        self.vendors, self.environ = vendors, vendors.environ_for("openai")
        self.fixer, self.writer = [READ, done(MEND)], []
        self.panel, self.ruling = finds_the_bug, UNSURE
        self._finishing = self._finished = None
        vendors.respond = self._respond

    def calls(self, *roles):
        return [call for call in self.vendors.calls if role(call) in roles]

    def _respond(self, call):
        if call.kind != "other":
            return self.panel(call) if call.kind == "review" else self.ruling
        finishing, self._finishing = self._finishing, None
        if finishing and all(_went_well(result) for result in call.messages[-1].results):
            self._finished = finishing
            return finishing.answer(call)
        steps = getattr(self, role(call))
        if steps == [self._finished] and call.turn:  # sent back to work, with nothing more to try
            return self._finished.answer(call)
        answer = steps.pop(0) if len(steps) > 1 else steps[0]
        answer = answer(call) if callable(answer) else answer
        if isinstance(answer, done):
            if not answer.actions:
                return answer.answer(call)
            self._finishing, answer = answer, answer.actions
        return _calls(call, answer) if isinstance(answer, list) else answer


def _went_well(result):
    return result == "Done." or "The command" in result


def _calls(call, actions):
    if call.tools:
        return [Use(tool, **arguments) for tool, arguments in actions]
    return {"tool_calls": [{"name": tool, "arguments": arguments} for tool, arguments in actions], "answer": None}


def state(repo):
    """Every file's content, git's own included."""
    files = (path for path in repo.path.rglob("*") if path.is_file())
    return {str(path.relative_to(repo.path)): path.read_bytes() for path in files}
