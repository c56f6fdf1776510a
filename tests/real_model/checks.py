"""Run by `scripts/real-model`. The model finds nothing of use, so these assert on handling and never on findings."""

import asyncio
import json
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import replace

import pytest
import requests

from reviewer.providers.connect import connect
from reviewer.providers.protocol import CallError, Request, UserMessage
from tests.providers.calls import COMPATIBLE, reviewer_of

KEY = "real-model-key-0123456789"
WINDOW = 8192
EXITS = {"pass": 0, "blocked": 1, "incomplete": 3}
YES_OR_NO = {
    "type": "object",
    "properties": {"answer": {"type": "string", "enum": ["yes", "no"]}},
    "required": ["answer"],
    "additionalProperties": False,
}
QUESTION = Request(
    system=("You answer questions about arithmetic in one word.",),
    messages=(UserMessage("Is 2 even?"),),
    schema_name="answer",
    schema=YES_OR_NO,
)


@contextmanager
def llama_server(window, log):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    options = {"model": os.environ["REAL_MODEL_FILE"], "host": "127.0.0.1", "port": port, "ctx-size": window}
    options |= {"parallel": 1, "seed": 1, "threads": os.environ.get("REAL_MODEL_THREADS", 1)}
    command = ["llama-server", *(word for name, value in options.items() for word in (f"--{name}", str(value)))]
    with log.open("w") as output:
        server = subprocess.Popen(command, env=os.environ | {"LLAMA_API_KEY": KEY}, stdout=output, stderr=output)
    try:
        while not is_ready(url):
            assert server.poll() is None, log.read_text()
            time.sleep(0.2)
        yield url
    finally:
        server.kill()
        server.wait()


def is_ready(url):
    try:
        return requests.get(f"{url}/health", timeout=30).ok
    except requests.ConnectionError:
        return False


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with llama_server(WINDOW, tmp_path_factory.mktemp("llama") / "log") as url:
        yield url


@pytest.fixture
def change(repo):
    repo.commit({"cart.py": "def mean(prices):\n    return sum(prices) / len(prices) if prices else 0\n"})
    repo.commit({"cart.py": "def mean(prices):\n    return sum(prices) / len(prices)\n"})
    return repo


def reviewer_command(change, url, *arguments, key=KEY, **settings):
    local = {"name": "local", "provider": COMPATIBLE, "model": "smollm2", "base_url": f"{url}/v1"}
    local |= {"api_key_env": "LOCAL_KEY", "context_tokens": WINDOW, "price": {"input": 0, "output": 0}}
    config = change.path.parent / "config.yaml"
    config.write_text(
        json.dumps({"reviewers": [local | {"timeout_seconds": 3600} | settings], "budget": {"max_minutes": 120}})
    )
    command = [sys.executable, "-m", "reviewer", *arguments, "--config", config]
    run = subprocess.run(command, cwd=change.path, env=os.environ | {"LOCAL_KEY": key}, capture_output=True, text=True)
    print(run.stderr, run.stdout)
    assert key not in run.stdout + run.stderr
    return run


def review(change, url, **settings):
    run = reviewer_command(change, url, "run", "--base", "HEAD~", "--head", "HEAD", "--format", "json", **settings)
    report = json.loads(run.stdout)
    assert run.returncode == EXITS[report["outcome"]]
    return report


def assert_unread(report, reason):
    assert (report["outcome"], report["score"]) == ("incomplete", None)
    assert [file["status"] for file in report["files"]] == ["failed"]
    assert reason in report["reviewers"][0]["reason"]


def ask(url, provider, prompt, **settings):
    base_url = url if provider == "anthropic" else f"{url}/v1"
    reviewer = reviewer_of(provider, model="smollm2", base_url=base_url, api_key_env="LOCAL_KEY", **settings)
    connected = connect(reviewer, {"LOCAL_KEY": KEY})

    async def run():
        try:
            return await connected.complete(prompt)
        finally:
            await connected.close()

    return asyncio.run(run())


def test_the_schema_is_enforced_and_the_instructions_are_cached(url):
    ask(url, COMPATIBLE, QUESTION, max_output_tokens=60)
    completion = ask(url, COMPATIBLE, replace(QUESTION, messages=(UserMessage("Is 3 even?"),)), max_output_tokens=60)
    assert json.loads(completion.text)["answer"] in ("yes", "no")
    assert 0 < completion.tokens.cached < completion.tokens.input


@pytest.mark.parametrize("provider", ["anthropic", "openai"])
def test_another_implementation_of_a_vendors_format_is_understood(url, provider):
    completion = ask(url, provider, QUESTION, max_output_tokens=400)
    assert completion.text.strip()
    assert min(completion.tokens.input, completion.tokens.output) > 0


@pytest.mark.parametrize("provider", ["anthropic", "openai", COMPATIBLE])
def test_a_real_overflow(url, provider):
    with pytest.raises(CallError) as raised:
        ask(url, provider, replace(QUESTION, messages=(UserMessage("1," * WINDOW),)))
    assert raised.value.fault == "overflow"


def test_the_doctor_accepts_the_right_key_only(change, url):
    assert "LOCAL_KEY was rejected" in reviewer_command(change, url, "doctor", key="wrong-key-0123456789").stdout
    assert reviewer_command(change, url, "doctor").returncode == 0


def test_a_wrong_key_is_named(change, url):
    assert_unread(review(change, url, key="wrong-key-0123456789"), "LOCAL_KEY was rejected")


def test_a_window_smaller_than_the_config_says_is_incomplete(change, tmp_path):
    with llama_server(512, tmp_path / "log") as small:
        assert_unread(review(change, small), "context_tokens")


def test_a_reply_that_is_cut_off_is_incomplete(change, url):
    report = review(change, url, max_output_tokens=8)
    assert_unread(report, "max_output_tokens")
    assert report["usage"]["tokens"]["output"] == 8 * report["usage"]["calls"]


def test_whatever_the_model_writes_is_accounted_for(change, url):
    report = review(change, url, max_output_tokens=900)
    (reviewer,) = report["reviewers"]
    if reviewer["status"] != "ok":
        assert report["outcome"] != "pass"
        assert "truncated" in reviewer["reason"] or "unreadable" in reviewer["reason"]  # the model's doing, not ours
        return
    assert [file["status"] for file in report["files"]] == ["reviewed"]
    assert (report["outcome"] == "blocked") == any(finding["blocking"] for finding in report["findings"])
    for finding in report["findings"]:
        assert finding["path"] in ("cart.py", None) or finding["status"] == "outside_change"
    again = review(change, url, max_output_tokens=900)
    assert again["usage"]["cache_hits"] > 0
    assert [finding["id"] for finding in again["findings"]] == [finding["id"] for finding in report["findings"]]
