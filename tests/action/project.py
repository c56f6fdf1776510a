"""A project on the fake GitHub that has the shipped workflow, and the runs that its events start.

A run gets the permissions and inputs of the job that the workflow would start for its event.
"""

import contextlib
import copy
import io
import itertools
import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path

from reviewer.action.main import main
from reviewer.config.settings import CONFIG_PATH
from reviewer.github.memory.status_state import CONTEXT
from reviewer.ledger.chain import decode
from tests.action import workflow
from tests.fakes.github import now
from tests.fakes.github_ledger import add_ledger_routes
from tests.fakes.github_server import ACTIONS_BOT
from tests.fakes.scripted import ORDERS, UNSURE, reply
from tests.fakes.vendors import KEYS, Fail

BEFORE = {"README.md": "# Shop\n", "prices.py": "RATE = 20\n"}
FIXED = ORDERS.replace('id = " + order_id)', 'id = ?", (order_id,))')
IS_FIXED = {"ruling": "refuted", "reason": "The id is a parameter now.", "quote": 'id = ?", (order_id,))'}
RESTRICTED = {"keys": (), "permissions": {"contents": "read", "pull-requests": "read", "statuses": "read"}}


def _is_fork(pull):
    return pull["head"]["repo"] != pull["base"]["repo"]


@dataclass
class Launch:
    """A job that is ready to start."""

    environ: dict
    github: object
    workspace: Path
    job: dict | None = None  # of the workflow
    contexts: dict | None = None  # for its expressions

    def in_process(self):
        before, log = len(self.github.requests), io.StringIO()
        with contextlib.redirect_stdout(log):
            code = main(self.environ)
        return self.result(code, log.getvalue(), before)

    def start(self):
        environ = {"PATH": os.environ["PATH"], "PYTHONPATH": str(workflow.ROOT), **self.environ}
        command = [sys.executable, str(workflow.ROOT / "entrypoint.py")]
        return subprocess.Popen(
            command, cwd=self.workspace, env=environ, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )

    def finish(self, process, timeout=120):
        try:
            log, _ = process.communicate(timeout=timeout)
        finally:
            process.kill()
        return self.result(process.returncode, log)

    def result(self, code, log, before=0):
        outputs = Path(self.environ["GITHUB_OUTPUT"]).read_text()
        outputs = {name: value for name, _, value in re.findall(r"^(\w+)<<(\w+)\n(.*?)\n\2$", outputs, re.M | re.S)}
        summary = Path(self.environ["GITHUB_STEP_SUMMARY"]).read_text()
        return Result(code, log, outputs, summary, [str(r) for r in self.github.requests[before:]], self)


@dataclass
class Result:
    code: int
    log: str
    outputs: dict
    summary: str
    requests: list
    launch: Launch

    @property
    def report(self):
        return json.loads((self.launch.workspace / self.outputs["report_path"]).read_text())

    @property
    def later_steps(self):
        return workflow.steps_after(self.launch.job, self.launch.contexts, self.outputs, failed=self.code != 0)

    @property
    def ids(self):
        return [finding["id"] for finding in self.report["findings"]]


class Project:
    """Event methods take `pull`, `inputs`, `permissions`, `keys`, `secrets`, `environ`, and `launch` to prepare."""

    def __init__(self, github, vendors, directory):
        self.github, self.vendors, self._directory = github, vendors, directory
        self._runs = itertools.count(1)
        github.commit("main", BEFORE)
        github.route("GET", "activity", "contents: read", github.list_pushes)
        self.branch = add_ledger_routes(github)

    def configure(self, text, branch="main"):
        self.github.commit(branch, {CONFIG_PATH: text})

    def models_say(self, *findings):
        """The validator is unsure of all but the one fix that it knows."""

        def respond(call):
            if call.kind == "review":
                return reply(*findings)
            return IS_FIXED if IS_FIXED["quote"] in call.user.partition("What changed since")[2] else UNSURE

        self.vendors.respond = respond

    def models_fail(self, fault):
        self.vendors.respond = lambda call: Fail(fault)

    def meanwhile(self, moment, action):
        """Does `action` while a run waits for a request; `moment` is its pattern and how many such to let pass."""
        self.github.before(moment[0], lambda _: action(), skip=moment[1])

    # Events.

    def create_pull(self, files=None, *, branch="feature", **details):
        self.github.commit(branch, files or {"orders.py": ORDERS}, start=details.get("base", "main"))
        return self.github.open_pull(branch, **details)

    def open(self, files=None, **options):
        return self.pull_event("opened", pull=self.create_pull(files), **options)

    def push(self, files, *, pull=1, **options):
        before = self.head(pull)
        self.github.commit(self.github.pulls[pull]["head"]["ref"], files)
        return self.pull_event("synchronize", pull=pull, extra={"before": before}, **options)

    def retarget(self, base, *, pull=1, **options):
        changes = {"base": {"ref": {"from": self.github.pulls[pull]["base"]["ref"]}}}
        self.github.pulls[pull]["base"]["ref"] = base
        return self.pull_event("edited", pull=pull, extra={"changes": changes}, **options)

    def pull_event(self, action="opened", *, pull=1, event="pull_request", extra=None, **options):
        data = copy.deepcopy(self.github.pulls[pull])
        if (_is_fork(data) or data["user"]["type"] == "Bot") and event == "pull_request":
            options = RESTRICTED | options
        payload = {"action": action, "pull_request": data, **(extra or {})}
        return self.run(event, payload, actor=data["user"]["login"], **options)

    def comment(self, body, *, by="maintainer", pull=1, action="created", at=None, **options):
        comment = self.github.add_comment(pull, by, body) | {"created_at": at or now()}
        issue = {"number": pull, "pull_request": {}}
        return self.run("issue_comment", {"action": action, "comment": comment, "issue": issue}, actor=by, **options)

    def say_in_thread(self, body, *, thread=0, by="maintainer", action="created", extra=None, **options):
        """`thread` is a position in the fake's threads, and `extra` changes the comment that the event carries."""
        thread = self.github.threads[thread]
        comment, data = self.github.add_reply(thread, by, body), copy.deepcopy(self.github.pulls[thread["pull"]])
        payload = {"action": action, "comment": comment | (extra or {}), "pull_request": data}
        options = RESTRICTED | options if _is_fork(data) else options
        return self.run("pull_request_review_comment", payload, actor=by, **options)

    def dispatch(self, *, by="maintainer", pull=1, form=None, **options):
        return self.run("workflow_dispatch", {"inputs": {"pr_number": str(pull), **(form or {})}}, actor=by, **options)

    def enqueue(self, *, pull=1, **options):
        """Returns the run and the status of the queue's commit."""
        commit = self.github.commit(f"queue-{next(self._runs)}", {}, start=self.head(pull))
        ref = f"refs/heads/gh-readonly-queue/main/pr-{pull}-{self.github.repo.git('rev-parse', 'main')}"
        result = self.run("merge_group", {"merge_group": {"head_sha": commit, "head_ref": ref}}, **options)
        return result, self.github.statuses[commit][-1]

    def schedule(self, **options):
        return self.run("schedule", {"schedule": "17 */4 * * *"}, job="expire", **options)

    def rerun(self, result, *, by="developer"):
        """GitHub's re-run button: the same event, token and inputs."""
        environ = result.launch.environ | self._files() | {"GITHUB_RUN_ATTEMPT": "2", "GITHUB_TRIGGERING_ACTOR": by}
        return replace(result.launch, environ=environ).in_process()

    def run(self, event, payload, *, actor="developer", keys=("openai",), job=None, launch=False, **options):
        """None if the workflow starts no job for the event, unless `job` names one."""
        secrets = {f"{vendor.upper()}_API_KEY": KEYS[vendor] for vendor in keys}
        secrets |= options.get("secrets", {})
        github = {"event": payload, "event_name": event}
        contexts = {"github": github, "inputs": payload.get("inputs"), "secrets": secrets}
        jobs = [workflow.JOBS[job]] if job else list(workflow.jobs_for(contexts).values())
        if not jobs:
            return None
        (started,) = jobs
        token = self.github.token(options.get("permissions", started["permissions"]), options.get("login", ACTIONS_BOT))
        # Without the cache, unless a test asks for it, a rerun asks the models again.
        inputs = workflow.inputs_of(started, contexts) | {"github_token": token, "cache_dir": ""}
        files = self._files()
        event_path = Path(files["GITHUB_OUTPUT"]).with_name("event.json")
        event_path.write_text(json.dumps(payload))
        environ = {
            **self.vendors.environ_for(),
            **files,
            **{f"INPUT_{name.upper()}": value for name, value in (inputs | options.get("inputs", {})).items()},
            "GITHUB_EVENT_NAME": event,
            "GITHUB_EVENT_PATH": str(event_path),
            "GITHUB_REPOSITORY": self.github.repository,
            "GITHUB_SERVER_URL": self.github.url,
            "GITHUB_API_URL": self.github.api_url,
            "GITHUB_GRAPHQL_URL": f"{self.github.url}/api/graphql",
            "GITHUB_RUN_ID": str(next(self._runs)),
            "GITHUB_RUN_ATTEMPT": "1",
            "GITHUB_ACTOR": actor,
            "GITHUB_TRIGGERING_ACTOR": actor,
            **options.get("environ", {}),
        }
        prepared = Launch(environ, self.github, self.workspace, started, contexts)
        return prepared if launch else prepared.in_process()

    def _files(self):
        folder = self._directory / f"run-{next(self._runs)}"
        folder.mkdir()
        files = {"GITHUB_OUTPUT": folder / "output", "GITHUB_STEP_SUMMARY": folder / "summary"}
        for path in files.values():
            path.touch()
        return {name: str(path) for name, path in (files | {"GITHUB_WORKSPACE": self.workspace}).items()}

    # What people see.

    @property
    def workspace(self):
        (self._directory / "workspace").mkdir(exist_ok=True)
        return self._directory / "workspace"

    def head(self, pull=1):
        return self.github.pulls[pull]["head"]["sha"]

    def states(self, commit=None):
        return [s["state"] for s in self.github.statuses.get(commit or self.head(), ()) if s["context"] == CONTEXT]

    @property
    def state(self):
        return self.states()[-1]

    @property
    def description(self):
        return self.github.statuses[self.head()][-1]["description"]

    @property
    def records(self):
        return decode(self.branch.content, "the ledger").records

    @property
    def summaries(self):
        return [c for c in self.github.comments if c["body"].startswith("<!-- consensus-review:summary ")]

    @property
    def summary(self):
        """What a reader sees of the one summary comment."""
        (comment,) = self.summaries
        return comment["body"].partition("\n")[2]

    def thread_replies(self, thread=0):
        """Ours, oldest first."""
        replies = self.github.threads[thread].get("replies", ())
        return [reply["body"] for reply in replies if reply["user"]["type"] == "Bot"]

    @property
    def reply(self):
        return [c for c in self.github.comments if c["body"].startswith("**Consensus Review:**")][-1]["body"]
