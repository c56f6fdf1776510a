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


@dataclass(frozen=True)
class Workflow:
    path: str
    triggers: dict[str, dict[str, Any]]
    text: str
    steps: tuple[ActionStep, ...]


def check_workflows(tree: Tree, reviewers: Sequence[Reviewer], *, extends_shared: bool) -> list[Diagnosis]:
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
        panel = reviewers if workflow.triggers.keys() & _PULL_REQUEST_EVENTS else ()
        faults = [*_path_filters(workflow), *(fault for step in workflow.steps for fault in _step_faults(step, panel))]
        found += [Diagnosis("FAIL", f"{workflow.path}: {fault}") for fault in dict.fromkeys(faults)]
        notes = _secrets_not_passed(workflow, panel, extends_shared)
        found += [Diagnosis("note", f"{workflow.path}: {note}") for note in notes]
    # A reusable workflow's triggers are its callers'.
    if workflows and not any("workflow_call" in each.triggers for each in workflows):
        found += _missing_triggers(workflows)
    if workflows and all(diagnosis.level != "FAIL" for diagnosis in found):
        found.insert(0, Diagnosis("ok", "workflows: the Action has the triggers and permissions that it needs"))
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


def _step_faults(step: ActionStep, reviewers: Sequence[Reviewer]) -> Iterator[str]:
    if step.uses.startswith("OWNER/"):
        yield f"{step.uses} is a placeholder; fill it in with `reviewer init --action OWNER/REPO@REF`"
    elif "@" not in step.uses and not step.uses.startswith(("./", "docker://")):
        yield f"{step.uses} names no version; add @ and a tag or a commit"
    if step.job == CONTEXT:
        yield f"the job {step.job} has the name of the status, so both would have to pass; rename the job"
    writes_ledger = "bypass_reason" in step.inputs
    needed = {}
    if re.search(r"^$|github\.token|secrets\.GITHUB_TOKEN", str(step.inputs.get("github_token") or ""), re.IGNORECASE):
        needed = {"contents": "write" if writes_ledger else "read", "pull-requests": "write", "statuses": "write"}
    if not writes_ledger and any(reviewer.auth == "oidc" for reviewer in reviewers):
        needed["id-token"] = "write"
    given = _mapping(step.permissions)
    missing = [f"`{scope}: {level}`" for scope, level in needed.items() if given.get(scope) not in (level, "write")]
    if missing and step.permissions != "write-all":
        yield f"the job {step.job} lacks {' and '.join(missing)}; add that under its `permissions:`"


def _secrets_not_passed(workflow: Workflow, reviewers: Sequence[Reviewer], extends_shared: bool) -> Iterator[str]:
    """Only advice, since a policy may be public, and a variable may be set in a way that the file does not show."""
    for step in workflow.steps:
        if extends_shared and "config_token" not in step.inputs:
            yield f"the job {step.job} passes no config_token, which a private shared config takes"
    for reviewer in reviewers:
        keys = [key_variable(reviewer)] if needs_key(reviewer) else []
        for variable in (*keys, *reviewer.headers_env.values()):
            if variable.lower() not in workflow.text.lower():
                yield f"nothing passes {variable}, which {reviewer.name} needs; add it under the step's `env:`"


def _path_filters(workflow: Workflow) -> Iterator[str]:
    for event in _PULL_REQUEST_EVENTS:
        for name in workflow.triggers.get(event, {}).keys() & {"paths", "paths-ignore"}:
            yield f"with `{name}` under `{event}`, some pull requests get no status; use `exclude` in the config"


def _missing_triggers(workflows: Sequence[Workflow]) -> Iterator[Diagnosis]:
    events = {event for workflow in workflows for event in workflow.triggers}
    on_pull = [each.triggers[event] for each in workflows for event in _PULL_REQUEST_EVENTS if event in each.triggers]
    types = {str(name) for trigger in on_pull for name in _listed(trigger.get("types", list(_DEFAULT_TYPES)))}
    if not on_pull:
        yield Diagnosis("FAIL", "workflows: add the trigger `pull_request`; without it, no pull request is reviewed")
    for name, harm in _WITHOUT_TYPE.items():
        if on_pull and name not in types:
            yield Diagnosis("FAIL", f"workflows: add `{name}` to the types of `pull_request`; without it, {harm}")
    # A set-up that only reviews may be small on purpose. One that can bypass is the whole of what `init` writes.
    is_whole = any("bypass_reason" in step.inputs for workflow in workflows for step in workflow.steps)
    wanted = {event for name in shipped.WORKFLOWS.values() for event in _read(name, shipped.template(name)).triggers}
    for event, harm in _WITHOUT_TRIGGER.items():
        if event in wanted - events:
            text = f"workflows: add the trigger `{event}`, as `reviewer init` writes it; without it, {harm}"
            yield Diagnosis("FAIL" if is_whole or event == "issue_comment" else "note", text)


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _listed(value: object) -> list[object]:
    """GitHub takes one name, a list of them or a mapping."""
    return list(value) if isinstance(value, list | dict) else [value] if value else []
