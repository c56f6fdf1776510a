"""`entrypoint.py` as the runner starts it: a process of its own, with real SDKs, real git and real signals."""

import json
import os
import shutil
import signal
import threading

import pytest

from tests.fakes.scripted import injection
from tests.fakes.vendors import KEYS, Fail

VENDORS = ("anthropic", "openai", "gemini")


def test_three_vendors_block_a_pull_request_and_no_secret_shows(project, tmp_path):
    spy = tmp_path / "bin" / "git"
    spy.parent.mkdir()
    spy.write_text(f'#!/bin/sh\necho "$@" >> {tmp_path}/arguments\nexec {shutil.which("git")} "$@"\n')
    spy.chmod(0o755)
    (project.workspace / "json.py").write_text("raise SystemExit('imported from the workspace')")
    project.models_say(injection())
    launch = project.open(keys=VENDORS, environ={"PATH": f"{spy.parent}:{os.environ['PATH']}"}, launch=True)

    run = launch.finish(launch.start())

    assert run.code == 1, run.log
    assert project.states() == ["pending", "failure"]
    assert project.description == "Blocked: P0 SQL injection"
    assert {call.vendor for call in project.vendors.calls if call.kind == "review"} == set(VENDORS)
    assert not any("The author's" in call.text for call in project.vendors.calls)
    assert {name: value for name, value in run.outputs.items() if not name.endswith("_path")} == {
        "outcome": "blocked",
        "head_sha": project.head(),
        "score": "8.55",
        "tier": "important",
        "findings_count": "1",
        "escalate": "false",
    }
    assert run.report["findings"][0]["agreement"] == 3
    assert json.loads((project.workspace / run.outputs["sarif_path"]).read_text())["version"] == "2.1.0"
    assert "::error file=orders.py,line=2," in run.log
    assert "SQL injection" in run.summary and "SQL injection" in project.summary
    assert [(thread["path"], thread["line"]) for thread in project.github.threads] == [("orders.py", 2)]

    arguments = (tmp_path / "arguments").read_text()
    assert "fetch" in arguments and "Basic" not in arguments
    everything = [arguments, run.log, run.summary, json.dumps(run.report), json.dumps(project.github.comments)]
    everything += [call.text for call in project.vendors.calls]
    for secret in (launch.environ["INPUT_GITHUB_TOKEN"], *KEYS.values()):
        assert not any(secret in text for text in everything)
    assert not list(project.workspace.rglob("orders.py"))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_during_the_calls_leaves_a_report_and_no_green(project, number):
    """Even here, where the quorum has already passed the change."""
    server = project.vendors.base_url()
    members = "".join(f"- {{name: {n}, provider: openai-compatible, model: {n}, base_url: '{server}'}}\n" for n in "ab")
    project.configure(f"budget: {{concurrency: 1}}\nreviewers:\n{members}")
    hanging, answer = threading.Event(), project.vendors.respond

    def respond(call):
        if len(project.vendors.calls) == 1:
            return answer(call)
        hanging.set()
        return Fail("hang")

    project.vendors.respond = respond
    launch = project.open(launch=True)
    process = launch.start()
    assert hanging.wait(60)
    process.send_signal(number)
    run = launch.finish(process, timeout=7)

    assert (run.code, project.states()) == (3, ["pending", "error"])
    assert sorted(reviewer["status"] for reviewer in run.report["reviewers"]) == ["ok", "unavailable"]


@pytest.mark.parametrize(("stage", "skip"), [("GET compare", 0), ("GET pulls/1", 1)])
def test_a_signal_while_github_hangs_leaves_a_report_and_no_green(project, stage, skip):
    hanging, released = threading.Event(), threading.Event()
    project.github.before(stage, lambda _: hanging.set() or released.wait(60), skip=skip)
    launch = project.open(launch=True)
    process = launch.start()
    assert hanging.wait(60)
    process.send_signal(signal.SIGINT)
    run = launch.finish(process, timeout=7)
    released.set()

    assert (run.code, run.outputs["outcome"], project.states()) == (3, "incomplete", ["pending", "error"])
    assert "cancelled" in project.description and "cancelled" in run.summary


def test_a_killed_rerun_does_not_leave_the_earlier_green(project):
    project.open()
    hanging, released = threading.Event(), threading.Event()
    project.github.before("GET compare", lambda _: hanging.set() or released.wait(60))
    launch = project.dispatch(launch=True, environ={"TMPDIR": str(project.workspace)})
    process = launch.start()
    assert hanging.wait(60)
    process.kill()
    launch.finish(process)
    released.set()

    assert project.states() == ["pending", "success", "pending"]
