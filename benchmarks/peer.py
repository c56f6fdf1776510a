"""PR-Agent as its Action runs it, against a fake of what it asks of GitHub and OpenAI."""

import base64
import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from benchmarks.changes import Change
from benchmarks.process import measure
from benchmarks.runs import Run, require
from tests.fakes.github import REPOSITORY, now, user
from tests.fakes.github_server import ACTIONS_BOT, Refusal, Request, Response, Server

VERSION = "0.49.0"
UNCAPPED = {"PR_REVIEWER__ENABLE_LARGE_PR_CHUNKING": "true", "PR_REVIEWER__MAX_NUMBER_OF_CALLS": "500"}
NO_FINDINGS = """```yaml
review:
  estimated_effort_to_review_[1-5]: 2
  relevant_tests: 'No'
  key_issues_to_review: []
  security_concerns: 'No'
```"""
STATUSES = {"A": "added", "D": "removed", "R": "renamed"}


def install(environment: Path, python: str) -> None:
    if not any(environment.glob(f"lib/*/site-packages/pr_agent-{VERSION}.dist-info")):
        subprocess.run([python, "-m", "venv", environment], check=True)
        subprocess.run([environment / "bin/pip", "install", "--quiet", f"pr-agent[github]=={VERSION}"], check=True)


def review(environment: Path, change: Change, *, uncapped: bool = False) -> Run:
    with _Services(change) as fake, tempfile.TemporaryDirectory() as home:
        event = Path(home, "event.json")
        event.write_text(json.dumps({"action": "opened", "pull_request": fake.pull, "sender": user("developer")}))
        environ = {
            "PATH": os.environ["PATH"],
            "HOME": home,
            "GITHUB_EVENT_NAME": "pull_request",
            "GITHUB_EVENT_PATH": str(event),
            "GITHUB_OUTPUT": str(Path(home, "output")),
            "GITHUB_TOKEN": fake.token({}),
            "GITHUB__BASE_URL": fake.api_url,
            "OPENAI_KEY": "unused",
            "OPENAI__API_BASE": f"{fake.url}/v1",
            "GITHUB_ACTION_CONFIG__AUTO_REVIEW": "true",
            "GITHUB_ACTION_CONFIG__AUTO_DESCRIBE": "false",
            "GITHUB_ACTION_CONFIG__AUTO_IMPROVE": "false",
            # It would otherwise download its price list and tokenizer, and wait for the network.
            "LITELLM_LOCAL_MODEL_COST_MAP": "True",
            "TIKTOKEN_CACHE_DIR": str(next(environment.glob("lib/*/*/litellm/litellm_core_utils/tokenizers"))),
            "DO_NOT_TRACK": "1",
            "OTEL_SDK_DISABLED": "true",
            **(UNCAPPED if uncapped else {}),
        }
        command = [environment / "bin/python", "-m", "pr_agent.servers.github_action_runner"]
        cost, code, log = measure(command, environ, Path(home))
    require(code == 0 and fake.prompts, "PR-Agent failed or called no model", log)
    require(not fake.unknown, f"the fake GitHub lacks {fake.unknown}", log)
    require(any("PR Reviewer Guide" in body for body in fake.posted), "PR-Agent posted no review", log)
    return Run(cost, {"openai": fake.prompts}, fake.request_bytes)


class _Services(Server):
    def __init__(self, change: Change) -> None:
        super().__init__(REPOSITORY, change.repo.path / ".git")
        self.prompts: list[str] = []
        self.posted: list[str] = []
        self.unknown: list[str] = []
        self.request_bytes = 0
        self._change = change
        self._home = home = f"{self.api_url}/repos/{REPOSITORY}"
        repository = {"url": home, "full_name": REPOSITORY, "name": "shop", "default_branch": change.base}
        base, head = (
            {"ref": ref, "sha": change.repo.git("rev-parse", ref), "repo": repository}
            for ref in (change.base, change.name)
        )
        files = [self._file(*status) for status in change.statuses]
        commit = {"sha": head["sha"], "html_url": f"{self.url}/commit", "commit": {"message": "Update"}}
        self.pull = {
            "number": 1,
            "title": "Update",
            "body": "",
            "state": "open",
            "draft": False,
            "labels": [],
            "url": f"{home}/pulls/1",
            "issue_url": f"{home}/issues/1",
            "user": user("developer"),
            "html_url": f"{self.url}/{REPOSITORY}/pull/1",
            "base": base,
            "head": head,
            "changed_files": len(files),
        }
        for method, pattern, handler in (
            ("GET", "", lambda _: repository),
            ("GET", "languages", lambda _: {"Python": 1000, "JavaScript": 50}),
            ("GET", "pulls/1", lambda _: self.pull),
            ("GET", "pulls/1/files", lambda request: self.page(request, files)),
            ("GET", "pulls/1/commits", lambda _: [commit]),
            ("GET", "branches/.+", lambda _: {"name": change.base, "commit": {"sha": base["sha"]}}),
            ("GET", "commits/.+", lambda _: {"sha": base["sha"]}),
            ("GET", "compare/.+", lambda _: {"merge_base_commit": {"sha": base["sha"]}}),
            ("GET", "contents/(.+)", self._content),
            ("GET", "issues/1/(?:comments|labels)", lambda _: []),
            ("PUT", "issues/1/labels", lambda _: []),
            ("POST", "issues/1/comments", self._comment),
            ("PATCH", "issues/comments/1", self._comment),
            ("DELETE", "issues/comments/1", lambda _: Response(204, b"")),
        ):
            self.route(method, pattern, None, handler)

    def answer(self, method: str, target: str, headers: Any, data: bytes) -> Any:
        if target == "/v1/chat/completions":
            return Response(200, self._complete(data))
        if target == "/api/v3/user":
            raise Refusal(403, "Resource not accessible by integration")  # as for any workflow's token
        if authorization := headers.get("Authorization"):
            headers.replace_header("Authorization", authorization.replace("token ", "Bearer ", 1))
        try:
            return super().answer(method, target, headers, data)
        except Refusal:
            if "/contents/" not in target:
                self.unknown.append(f"{method} {target}")
            raise

    def _complete(self, data: bytes) -> dict[str, Any]:
        request = json.loads(data)
        with self.lock:
            self.prompts.append("\n".join(message["content"] for message in request["messages"]))
            self.request_bytes += len(data)
        choice = {"index": 0, "message": {"role": "assistant", "content": NO_FINDINGS}, "finish_reason": "stop"}
        usage = {"prompt_tokens": len(data) // 4, "completion_tokens": 50, "total_tokens": len(data) // 4 + 50}
        return {"id": "1", "object": "chat.completion", "model": request["model"], "choices": [choice], "usage": usage}

    def _file(self, status: str, old_path: str, path: str) -> dict[str, Any]:
        _, at, hunks = self._change.patches[path].partition("\n@@")
        return {
            "filename": path,
            "previous_filename": old_path,
            "status": STATUSES.get(status, "modified"),
            "patch": (at + hunks).strip("\n"),
            "additions": hunks.count("\n+"),
            "deletions": hunks.count("\n-"),
        }

    def _content(self, request: Request, path: str) -> dict[str, Any]:
        try:
            data = self._change.repo.git_bytes("show", f"{request.query.get('ref', self._change.base)}:{path}")
        except subprocess.CalledProcessError:
            raise Refusal(404, "Not Found") from None
        return {"type": "file", "path": path, "encoding": "base64", "content": base64.b64encode(data).decode()}

    def _comment(self, request: Request) -> dict[str, Any]:
        self.posted.append(request.body["body"])
        url = f"{self._home}/issues/comments/1"
        return {"id": 1, "url": url, "html_url": url, "user": user(ACTIONS_BOT), "created_at": now(), **request.body}
