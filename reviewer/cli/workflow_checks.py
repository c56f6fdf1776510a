"""What `doctor` checks in the workflows that use the Action."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from reviewer.change.model import Tree
from reviewer.cli import shipped
from reviewer.cli.diagnosis import Diagnosis
from reviewer.config.document import DocumentError, read_document
from reviewer.config.reviewers import Reviewer
from reviewer.config.settings import Config
from reviewer.github.memory.status_state import CONTEXT
from reviewer.providers.keys import key_variable, needs_key

_OUR_NAME = re.compile("consensus[ _-]review", re.IGNORECASE)
_OUR_INPUT = re.compile(r"\w+_api_key|github_token|config_token|pr_number|bypass_reason|cache_dir")

_PULL_REQUEST_EVENTS = ("pull_request", "pull_request_target")
_DEFAULT_TYPES = ("opened", "synchronize", "reopened")  # GitHub's, for a trigger that lists none
_WITHOUT_TYPE = {
    "opened": "a new pull request is not reviewed",
    "synchronize": "a push is not reviewed",
    "reopened": "a reopened pull request is not reviewed",
    "ready_for_review": "a draft that waits is never reviewed",
    "edited": "a pull request keeps its status when it moves to another base",
}
_WITHOUT_TRIGGER = {
    "issue_comment": "`/review` commands do nothing",
    "pull_request_review_comment": "commands in a finding's thread do nothing",
    "merge_group": "a merge queue waits for ever",
    "workflow_dispatch": "no review or bypass can be started by hand",
    "schedule": "a bypass or an advisory green never ends",
}


@dataclass(frozen=True)
class ActionStep:
    """A use of the Action, with the name and permissions of its job."""

    job: str
    permissions: Any
    uses: str
    inputs: dict[str, Any]

    @property
    def can_bypass(self) -> bool:
        return "bypass_reason" in self.inputs


@dataclass(frozen=True)
class Workflow:
    path: str
    triggers: dict[str, dict[str, Any]]
    text: str
    steps: tuple[ActionStep, ...]


def check_workflows(tree: Tree, config: Config, *, extends_shared: bool, has_queue: bool) -> list[Diagnosis]:
    """Nothing if no workflow uses the Action."""
    workflows, found = [], []
    for path in tree.paths():
        is_workflow = posixpath.dirname(path) == shipped.WORKFLOW_FOLDER and path.endswith((".yml", ".yaml"))
        if is_workflow and _OUR_NAME.search(path + (text := tree.read(path) or "")):
            try:
                workflows.append(_read(path, text))
            except DocumentError as error:
                found.append(Diagnosis("FAIL", f"{path}:{error.line}: {error}"))
    workflows = [workflow for workflow in workflows if workflow.steps]
    for workflow in workflows:
        panel = config.reviewers if workflow.triggers.keys() & _PULL_REQUEST_EVENTS else ()
        own = (
            *_path_filters(workflow),
            *(fault for step in workflow.steps for fault in (*_name_faults(step), *_missing_permissions(step, panel))),
            *_secrets_not_passed(workflow, panel, extends_shared),
        )
        found += [Diagnosis(level, f"{workflow.path}: {text}") for level, text in dict.fromkeys(own)]
    # A reusable workflow's triggers are its callers'.
    if workflows and not any("workflow_call" in each.triggers for each in workflows):
        found += _missing_triggers(workflows, config, has_queue)
    if workflows and all(diagnosis.level != "FAIL" for diagnosis in found):
        found.insert(0, Diagnosis("ok", "workflows: the Action has what it needs to set the status"))
    return found


def _read(path: str, text: str) -> Workflow:
    document = _mapping(read_document(text).plain())
    on = document.get("on")
    triggers = {str(name): _mapping(_mapping(on).get(str(name))) for name in _listed(on)}
    steps = [
        ActionStep(
            name, job.get("permissions", document.get("permissions")), str(step["uses"]), _mapping(step.get("with"))
        )
        for name, job in ((name, _mapping(job)) for name, job in _mapping(document.get("jobs")).items())
        for step in map(_mapping, _listed(job.get("steps")))
        if "uses" in step
    ]
    # A team may keep the Action under another name, and then its inputs tell.
    by_name = [step for step in steps if _OUR_NAME.search(step.uses) or step.uses.startswith("OWNER/")]
    by_inputs = [step for step in steps if any(map(_OUR_INPUT.fullmatch, step.inputs))]
    return Workflow(path, triggers, text, tuple(by_name or by_inputs))


def _name_faults(step: ActionStep) -> Iterator[Diagnosis]:
    if step.uses.startswith("OWNER/"):
        fix = "fill it in with `reviewer init --action OWNER/REPO@REF`"
        yield Diagnosis("FAIL", f"{step.uses} is a placeholder; {fix}")
    elif "@" not in step.uses and not step.uses.startswith(("./", "docker://")):
        yield Diagnosis("FAIL", f"{step.uses} names no version; add @ and a tag or a commit")
    if step.job == CONTEXT:
        yield Diagnosis("warn", f"the job {step.job} has the name of the status, so both have to pass; rename the job")


def _missing_permissions(step: ActionStep, reviewers: Sequence[Reviewer]) -> Iterator[Diagnosis]:
    needed = {}
    if re.search(r"^$|github\.token|secrets\.GITHUB_TOKEN", str(step.inputs.get("github_token") or ""), re.IGNORECASE):
        needed = {"contents": "write" if step.can_bypass else "read", "pull-requests": "write", "statuses": "write"}
    if not step.can_bypass and any(reviewer.auth == "oidc" for reviewer in reviewers):
        needed["id-token"] = "write"
    given = _mapping(step.permissions)
    missing = {scope: level for scope, level in needed.items() if given.get(scope) not in (level, "write")}
    if missing and step.permissions != "write-all":
        lacks = " and ".join(f"`{scope}: {level}`" for scope, level in missing.items())
        text = f"the job {step.job} lacks {lacks}; add that under its `permissions:`"
        is_only_comments = missing.keys() == {"pull-requests"} and given.get("pull-requests") == "read"
        yield Diagnosis("warn", f"{text}, or it posts no comments") if is_only_comments else Diagnosis("FAIL", text)


def _secrets_not_passed(workflow: Workflow, reviewers: Sequence[Reviewer], extends_shared: bool) -> Iterator[Diagnosis]:
    """Only advice, since a policy may be public, and a variable may be set in a way that the file does not show."""
    for step in workflow.steps:
        if extends_shared and "config_token" not in step.inputs:
            yield Diagnosis("note", f"the job {step.job} passes no config_token, which a private shared config takes")
    for reviewer in reviewers:
        keys = [key_variable(reviewer)] if needs_key(reviewer) else []
        for variable in (*keys, *reviewer.headers_env.values()):
            if variable.lower() not in workflow.text.lower():
                fix = "add it under the step's `env:`"
                yield Diagnosis("note", f"nothing passes {variable}, which {reviewer.name} needs; {fix}")


def _path_filters(workflow: Workflow) -> Iterator[Diagnosis]:
    for event in _PULL_REQUEST_EVENTS:
        for name in workflow.triggers.get(event, {}).keys() & {"paths", "paths-ignore"}:
            fix = "use `exclude` in the config"
            yield Diagnosis("FAIL", f"with `{name}` under `{event}`, some pull requests get no status; {fix}")


def _missing_triggers(workflows: Sequence[Workflow], config: Config, has_queue: bool) -> Iterator[Diagnosis]:
    """One fails only where this set-up depends on it."""
    can_bypass = any(step.can_bypass for workflow in workflows for step in workflow.steps)
    is_needed = {
        **dict.fromkeys(_WITHOUT_TYPE, True),
        "ready_for_review": config.github.drafts == "wait",
        "issue_comment": can_bypass,
        "schedule": can_bypass,
        "merge_group": has_queue,
    }

    def missing(name: str, what: str, harm: str) -> Diagnosis:
        return Diagnosis("FAIL" if is_needed.get(name) else "warn", f"workflows: add {what}; without it, {harm}")

    events = {event for workflow in workflows for event in workflow.triggers}
    on_pull = [each.triggers[event] for each in workflows for event in _PULL_REQUEST_EVENTS if event in each.triggers]
    types = {str(name) for trigger in on_pull for name in _listed(trigger.get("types", list(_DEFAULT_TYPES)))}
    if not on_pull:
        yield Diagnosis("FAIL", "workflows: add the trigger `pull_request`; without it, no pull request is reviewed")
    for name, harm in _WITHOUT_TYPE.items():
        if on_pull and name not in types:
            yield missing(name, f"`{name}` to the types of `pull_request`", harm)
    for name, harm in _WITHOUT_TRIGGER.items():
        if name not in events:
            yield missing(name, f"the trigger `{name}`, as `reviewer init` writes it", harm)


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _listed(value: object) -> list[object]:
    """GitHub takes one name, a list of them or a mapping."""
    return list(value) if isinstance(value, list | dict) else [value] if value else []
