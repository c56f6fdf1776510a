"""One reply of an agent: its schema, and how it is read."""

from dataclasses import dataclass
from typing import Any

from reviewer.fixer.model import Answer
from reviewer.panel.reading import extract_json
from reviewer.plan.schemas import TEXT, list_of, nullable, one_of, record

TOOLS = ("list", "read", "search", "edit", "write", "delete", "close", "verify")
MAX_ACTIONS = 20

STEP_SCHEMA = record(
    notes=TEXT,
    actions=list_of(record(tool=one_of(TOOLS), path=TEXT, line=nullable("integer"), find=TEXT, text=TEXT)),
    done={"type": "boolean"},
    summary=TEXT,
    answers=list_of(record(id=TEXT, why=TEXT, fixed={"type": "boolean"})),
)


@dataclass(frozen=True, slots=True)
class Action:
    tool: str
    path: str
    line: int
    find: str
    text: str


@dataclass(frozen=True, slots=True)
class Step:
    notes: str
    actions: tuple[Action, ...]
    done: bool
    summary: str
    answers: tuple[Answer, ...]


def read_step(text: str) -> Step:
    fields = extract_json(text)
    if not isinstance(fields, dict) or not (fields.get("actions") or fields.get("done") is True):
        raise ValueError("the reply has no actions and is not done")
    actions, answers = _records(fields, "actions"), _records(fields, "answers")
    if len(actions) > MAX_ACTIONS:
        raise ValueError(f"the reply has more than {MAX_ACTIONS} actions")
    return Step(
        notes=_text(fields, "notes"),
        actions=tuple(map(_action, actions)),
        done=fields.get("done") is True,
        summary=_text(fields, "summary"),
        answers=tuple(Answer(_text(a, "id").strip("` "), a.get("fixed") is True, _text(a, "why")) for a in answers),
    )


def _action(fields: dict[str, Any]) -> Action:
    tool, line = _text(fields, "tool").lower(), fields.get("line")
    if tool not in TOOLS:
        raise ValueError(f"an action's tool is not one of {', '.join(TOOLS)}")
    if tool in ("edit", "write") and not isinstance(fields.get("text"), str):
        raise ValueError(f"an action to {tool} has no text")  # taking it for "" would delete code
    line = line if type(line) is int and 0 < line < 10**9 else 1
    return Action(tool, _text(fields, "path"), line, _text(fields, "find"), _text(fields, "text"))


def _records(fields: dict[str, Any], name: str) -> list[dict[str, Any]]:
    items = fields.get(name) or []
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise ValueError(f"{name} is not a list of objects")
    return items


def _text(fields: dict[str, Any], name: str) -> str:
    value = fields.get(name)
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""
