"""`claude-cli` and `codex-cli`, on stand-ins that print what the real commands do. scripts/real-cli runs those."""

import asyncio
import json
import os
import sys
from pathlib import Path

import pytest

from reviewer.config.settings import Config
from reviewer.panel.members import how_to_sign_in, panel_of
from reviewer.panel.panel import Panel
from reviewer.providers.connect import connect
from reviewer.providers.protocol import CallError, Tokens
from reviewer.review import Job, review
from tests.fakes.scripted import KEYS, ORDERS, reply, snapshot_of
from tests.providers.calls import CODE, REQUEST, reviewer_of
from tests.providers.test_tools import ANSWER, converse

STAND_IN = """\
import json, os, pathlib, subprocess, sys, time
here = pathlib.Path(__file__).parent
files = "".join(file.read_text() for word in sys.argv for file in [pathlib.Path(word.split('"')[-2:][0])]
                if word.endswith((".md", '.md"')))
seen = {"argv": sys.argv, "stdin": sys.stdin.read(), "environ": dict(os.environ), "cwd": os.getcwd(), "files": files}
seen["beside"] = os.listdir()
stdout, stderr, code = json.loads((here / "script").read_text())[len(list(here.glob("seen*")))]
if code is None:
    seen["child"] = subprocess.Popen(["/bin/sleep", "60"]).pid
(here / "writing").write_text(json.dumps(seen))
(here / "writing").rename(here / f"seen{len(list(here.glob('seen*')))}")
time.sleep(60 * (code is None))
print(stdout), print(stderr, file=sys.stderr), sys.exit(code)
"""
both = pytest.mark.parametrize("provider", ["claude-cli", "codex-cli"])


class Tools:
    def __init__(self, folder):
        self.folder, self.environ = folder, {"PATH": str(folder)}
        for name in ("claude", "codex"):
            (folder / name).write_text(f"#!{sys.executable} -IS\n{STAND_IN}")
            (folder / name).chmod(0o755)

    def use(self, provider, *runs, action=lambda connected: connected.complete(REQUEST)):
        (self.folder / "script").write_text(json.dumps(runs))
        return asyncio.run(action(connect(reviewer_of(provider), self.environ)))

    def seen(self, number=0):
        return json.loads((self.folder / f"seen{number}").read_text())


@pytest.fixture
def tools(tmp_path):
    (tmp_path / "bin").mkdir()
    return Tools(tmp_path / "bin")


def claude(code=0, **fields):
    usage = {"input_tokens": 40, "cache_read_input_tokens": 10, "output_tokens": 9}
    return (
        json.dumps({"type": "result", "subtype": "success", "is_error": bool(code), "usage": usage} | fields),
        "",
        code,
    )


def codex(*items, error=None):
    usage = {"input_tokens": 50, "cached_input_tokens": 10, "output_tokens": 9}
    end = {"type": "turn.failed", "error": {"message": error}} if error else {"type": "turn.completed", "usage": usage}
    events = [{"type": "turn.started"}, *({"type": "item.completed", "item": item} for item in items), end]
    return "\n".join(json.dumps(event, ensure_ascii=False) for event in events), "", int(bool(error))


def message(answer):
    return {"type": "agent_message", "text": json.dumps(answer, ensure_ascii=False)}


def answering(provider, answer):
    return claude(structured_output=answer) if provider == "claude-cli" else codex(message(answer))


@both
def test_it_is_given_the_prompt_in_an_empty_folder_and_no_way_back_to_the_repository(tools, provider):
    tools.environ |= {"GIT_DIR": "/repo/.git", "OLDPWD": "/repo", "PWD": "/repo", "GH_TOKEN": "t", "HOME": "/home/me"}
    turn = tools.use(provider, answering(provider, {"findings": ["a\u2028b"]}))
    seen = tools.seen()
    assert (json.loads(turn.text), turn.tokens) == ({"findings": ["a\u2028b"]}, Tokens(50, 9, 10))
    assert (seen["stdin"], seen["files"], seen["beside"]) == (CODE, "\n\n".join(REQUEST.system), [])
    assert not Path(seen["cwd"]).exists()
    assert (seen["environ"]["HOME"], "/repo" in str(seen), "GH_TOKEN" in seen["environ"]) == ("/home/me", False, False)


def test_the_tools_own_access_is_switched_off(tools):
    tools.use("claude-cli", claude(structured_output=ANSWER))
    tools.use("codex-cli", None, codex(message(ANSWER)))
    first, second = tools.seen(0), tools.seen(1)
    assert first["argv"][first["argv"].index("--tools") + 1] == ""
    assert {"--safe-mode", "--strict-mcp-config"} < set(first["argv"])
    assert first["environ"]["CLAUDE_CODE_DISABLE_ATTACHMENTS"] == "1"
    assert {"read-only", "features.hooks=false", "features.shell_tool=false"} < set(second["argv"])


CLEAN = {"findings": []}
FAILURES = [
    (claude(1, result="Not logged in · Please run /login"), "sign_in"),
    (claude(1, result="Failed to authenticate. API Error: 401 Invalid bearer token", api_error_status=401), "bad_key"),
    (claude(1, result="You've hit your session limit · resets 3pm", api_error_status=429), "quota"),
    (claude(1, result="Credit balance is too low", api_error_status=400), "quota"),
    (claude(1, result="API Error: Request rejected (429)", api_error_status=429), "rate_limit"),
    (claude(1, result="API Error: 529 Overloaded."), "server"),
    (claude(1, result="API Error: Connection lost mid-response."), "server"),
    (claude(1, result="There's an issue with the selected model.", api_error_status=404), "unknown_model"),
    (claude(1, result="Prompt is too long", api_error_status=400), "overflow"),
    (claude(1, result="API Error: Claude's response exceeded the 32000 output token maximum."), "truncated"),
    (claude(stop_reason="refusal", structured_output=CLEAN), "refused"),
    (claude(is_error=True, result="Something new.", structured_output=CLEAN), "bad_request"),
    (claude(subtype="error_max_structured_output_retries", structured_output=CLEAN), "bad_request"),
    ((*claude(structured_output=CLEAN)[:2], 1), "bad_request"),
    (claude(result=""), "unreadable"),
    (codex(error="unexpected status 401 Unauthorized: Missing bearer"), "bad_key"),
    (codex(error="You've hit your usage limit. Try again at 3:00 PM."), "quota"),
    (codex(error="Quota exceeded. Check your plan and billing details."), "quota"),
    (codex(error="exceeded retry limit, last status: 429 Too Many Requests"), "rate_limit"),
    (codex(error="unexpected status 503 Service Unavailable"), "server"),
    (codex(error="The model does not exist."), "unknown_model"),
    (codex(error="Codex ran out of room in the model's context window."), "overflow"),
    (codex(message(CLEAN), error="Incomplete response returned, reason: max_output_tokens"), "truncated"),
    (codex(message(CLEAN), error="stream disconnected before completion"), "server"),
    (codex({"type": "command_execution"}, message(CLEAN)), "bad_request"),
    (codex(), "unreadable"),
    (claude(1, result="5-hour limit reached ∙ resets 3pm", api_error_status=429), "quota"),
    (claude(1, result="You're out of extra usage", api_error_status=429), "quota"),
    (claude(1, result="API Error: Unable to connect to API: Self-signed certificate detected"), "bad_request"),
    (codex(error="stream disconnected before completion: Failed to refresh token: 401 Unauthorized"), "bad_key"),
    (codex(error="stream disconnected before completion: You exceeded your current quota"), "quota"),
    (codex(error="stream disconnected before completion: Your input exceeds the context window"), "overflow"),
    (codex(error="Connection failed: Your access token could not be refreshed."), "sign_in"),
]


@pytest.mark.parametrize(("run", "fault"), FAILURES, ids=range(len(FAILURES)))
def test_each_failure_has_its_fault(tools, run, fault):
    with pytest.raises(CallError) as raised:
        tools.use("codex-cli" if "turn.started" in run[0] else "claude-cli", run)
    assert raised.value.fault == fault


@both
@pytest.mark.parametrize(
    "run", [("", "", 0), ('{"findings": []}', "", 0), ("[]", "", 0), ("", "unknown option '-x'", 2)]
)
def test_output_of_another_kind_is_no_answer(tools, provider, run):
    with pytest.raises(CallError, match=f"exit code {run[2]}: ?{run[1]}") as raised:
        tools.use(provider, run)
    assert raised.value.fault == "bad_request"


@both
def test_a_check_asks_whether_it_is_signed_in(tools, provider):
    tools.use(provider, ("", "", 0), action=lambda connected: connected.check())
    with pytest.raises(CallError, match=r"is not signed in: run `c.* login`"):
        tools.use(provider, None, ("", "", 1), action=lambda connected: connected.check())
    assert tools.seen()["argv"][-1] == "status"


@both
def test_our_tools_are_called_in_json(tools, provider):
    calling = {"tool_calls": [{"name": "read_file", "arguments": {"path": "a.py"}}], "answer": None}
    runs = answering(provider, calling), answering(provider, {"tool_calls": [], "answer": ANSWER})
    assert json.loads(tools.use(provider, *runs, action=converse)[-1].text) == ANSWER
    assert all(text in tools.seen(1)["stdin"] for text in (CODE, json.dumps(calling), 'result of {"path": "a.py"}'))


def test_cancelling_ends_the_command_and_all_that_it_started(tools):
    async def cancel(connected):
        call = asyncio.create_task(connected.complete(REQUEST))
        while not (tools.folder / "seen0").exists() and not call.done():
            await asyncio.sleep(0.01)
        call.cancel()
        with pytest.raises(asyncio.CancelledError):
            await asyncio.wait_for(call, 20)  # the child holds the pipes, so waiting ends only once it has

    tools.use("codex-cli", ("", "", None), action=cancel)
    assert not Path(tools.seen()["cwd"]).exists()


def test_it_is_offered_where_it_is_installed_and_never_chosen(tools):
    (tools.folder / "codex").unlink()
    assert panel_of(Config(), tools.environ) == ()
    assert how_to_sign_in(Config(), tools.environ).endswith("`reviewer run --provider claude-cli`")
    assert "--provider" not in how_to_sign_in(Config(), {"PATH": os.devnull})
    assert how_to_sign_in(Config(reviewers=[reviewer_of("codex-cli")]), tools.environ).startswith("codex is not on the")


def test_it_is_not_run_in_a_workflow(tools):
    tools.environ["GITHUB_EVENT_NAME"] = "pull_request"
    with pytest.raises(CallError, match="is for local use"):
        tools.use("claude-cli")
    assert "--provider" not in how_to_sign_in(Config(), tools.environ)


@both
@pytest.mark.parametrize(("environ", "outcome"), [({}, "pass"), (KEYS | {"CODEX_API_KEY": "a-key"}, "incomplete")])
def test_the_budget_stops_only_calls_that_are_paid_for(tools, provider, environ, outcome):
    (tools.folder / "script").write_text(json.dumps([answering(provider, reply())]))
    config = Config(reviewers=[reviewer_of(provider)]).with_max_cost(0.01)
    panel = Panel(config, tools.environ | environ)
    report = panel.run(review(Job(snapshot=snapshot_of({"orders.py": ORDERS}), config=config), panel))
    assert (report.outcome, report.usage.cost_usd) == (outcome, 0)
