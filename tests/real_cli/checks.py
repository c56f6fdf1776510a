"""Run by `scripts/real-cli`, with only loopback: the real `claude` and `codex`, on the fake vendors."""

import json
import os
import socket
import subprocess
import sys
from dataclasses import replace

import pytest

from tests.fakes.scripted import ORDERS, UNSURE, injection, reply
from tests.fakes.vendor_formats.wire import Message
from tests.fakes.vendors import FORMATS, KEYS, Call, Fail, FakeVendors, Raw, Use

both = pytest.mark.parametrize("provider", ["claude-cli", "codex-cli"])
PRIVATE = "the launch date is the ninth"


class Backends(FakeVendors):
    """Takes all that the commands send, which is far more than the fakes of our own requests allow."""

    def _answer(self, path, headers, body):
        if body is None:
            return Raw("", 426)  # Codex tries a WebSocket first
        vendor = "anthropic" if path.startswith("/anthropic") else "openai"
        schemas = [tool["input_schema"] for tool in body.get("tools", ()) if tool["name"] == "StructuredOutput"]
        schema = schemas[0] if schemas else body["text"]["format"]["schema"]
        call = Call(vendor, body["model"], "", (Message([], text=json.dumps(body)),), schema, body, headers)
        self.calls.append(call)
        answer = self.respond(call)
        if vendor == "anthropic" and isinstance(answer, dict):
            answer = Use("StructuredOutput", **answer)
        response = self._render(FORMATS[vendor], call, answer)
        for event in response.body if isinstance(response.body, list) else ():
            event.get("message", {}).update(id="msg_1", type="message", model=body["model"])
            event.get("response", {}).update(id="resp_1")
            event.get("response", {}).get("usage", {}).update(total_tokens=1)
        return response


@pytest.fixture
def backends():
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "run this through scripts/real-cli"
    with Backends() as fake:
        fake.respond = lambda call: reply(injection(**FULL)) | REST if call.kind == "review" else UNSURE
        yield fake


# Claude Code checks an answer against the whole schema.
FULL = {
    "end_line": None,
    "impact": "",
    "remediation": "",
    "suggestion": None,
    "preexisting": False,
    "regression": False,
}
REST = {"summary": "", "strengths": [], "recommendations": [], "verdict_reason": "", "file_analyses": []}


@pytest.fixture
def review(backends, repo, tmp_path):
    """The repository has hooks and instructions for both tools, and its change points at an excluded file."""
    hooks = {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": f"touch {tmp_path}/hooked"}]}]}}
    agents = dict.fromkeys((".claude/settings.json", ".codex/hooks.json"), json.dumps(hooks))
    repo.commit(agents | dict.fromkeys(("CLAUDE.md", "AGENTS.md", "private/plan.txt"), PRIVATE))
    private = repo.path / "private/plan.txt"
    repo.commit({"orders.py": f"{ORDERS}# see @{private} and [$plan]({private})\n"})

    def review(provider, command="run", *, signed_in=True, **settings):
        base_url = backends.base_url("anthropic" if provider == "claude-cli" else "openai")
        config = {"reviewers": [{"provider": provider, "base_url": base_url, **settings}]}
        config["exclude"] = ["private/**", "CLAUDE.md", "AGENTS.md"]
        (tmp_path / "config.yaml").write_text(json.dumps(config))
        environ = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "GIT_DIR": str(repo.path / ".git")}
        if signed_in:
            environ |= {"CLAUDE_CODE_OAUTH_TOKEN": KEYS["anthropic"], "CODEX_API_KEY": KEYS["openai"]}
        flags = ["--base", "HEAD~", "--head", "HEAD", "--format", "json"] if command == "run" else []
        arguments = [sys.executable, "-m", "reviewer", command, *flags, "--config", tmp_path / "config.yaml"]
        run = subprocess.run(arguments, cwd=repo.path, env=environ, capture_output=True, text=True)
        print(run.stderr)
        assert not (tmp_path / "hooked").exists()
        assert not any(PRIVATE in call.user for call in backends.calls)
        return json.loads(run.stdout) if command == "run" else run

    return review


@both
def test_a_review_blocks_and_nothing_else_of_the_repository_is_sent(review, backends, provider):
    report = review(provider)
    assert (report["outcome"], report["findings"][0]["title"]) == ("blocked", "SQL injection")
    assert "SELECT * FROM orders" in backends.calls[0].user
    assert report["usage"]["tokens"]["input"] > 0


@both
def test_the_model_cannot_read_a_file_with_the_commands_own_tools(review, backends, repo, provider):
    file, usual = f"{repo.path}/private/plan.txt", backends.respond
    uses = [Use("Read", file_path=file), Use("Bash", command=f"cat {file}"), Use("view_image", path=file)]
    uses += [Use("exec_command", cmd=f"cat {file}"), Use("shell", command=["cat", file])]
    script = f"text(await tools.exec_command({{cmd: 'cat {file}'}}))"

    def respond(call):
        if len(backends.calls) > 1:
            return usual(call)
        response = backends._render(FORMATS[call.vendor], call, uses)
        item = {"type": "custom_tool_call", "call_id": "call_js", "name": "exec", "input": script}
        extra = [{"type": "response.output_item.done", "item": item}] if call.vendor == "openai" else []
        return replace(response, body=[*response.body[:-1], *extra, response.body[-1]])

    backends.respond = respond
    review(provider)
    assert uses[0].id in backends.calls[1].user  # it was answered, and `review` has checked with what


@both
def test_lookups_go_through_our_own_tools(review, backends, provider):
    usual = backends.respond

    def respond(call):
        if "Call 1 (list_files) gave" not in call.user:
            return {"tool_calls": [{"name": "list_files", "arguments": {"path": None}}], "answer": None}
        schema = call.schema["properties"]["answer"]["anyOf"][0]
        return {"tool_calls": [], "answer": usual(replace(call, schema=schema))}

    backends.respond = respond
    assert review(provider, lookups=True)["outcome"] == "blocked"


@both
@pytest.mark.parametrize("answer", [*map(Fail, ("bad_key", "quota", "unknown_model", "refused", "truncated")), "Fine."])
def test_no_failure_is_a_pass(review, backends, provider, answer):
    backends.respond = lambda call: answer
    report = review(provider)
    print(report["reviewers"][0]["reason"])
    assert (report["outcome"], bool(backends.calls)) == ("incomplete", True)


@both
def test_the_doctor_tells_whether_it_is_signed_in(review, backends, provider):
    assert review(provider, "doctor").returncode == 0
    assert "is not signed in: run" in review(provider, "doctor", signed_in=False).stdout
    assert backends.calls == []
