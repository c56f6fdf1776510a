import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from reviewer.cli import run
from reviewer.plan.context.surroundings import Surroundings
from tests.fakes.scripted import ORDERS, injection, reply
from tests.fakes.vendors import KEYS, Fail, default_answer

ROOT = Path(__file__).parents[2]
CONFIG = ".github/reviewer/config.yaml"
JSON = ("--format", "json")


@pytest.fixture
def branch(repo):
    repo.commit({"README.md": "A shop.\n"})
    repo.git("checkout", "-q", "-b", "feature")
    repo.commit({"orders.py": ORDERS}, "SECRET-REASONING of the author")
    return repo


def finds(*findings):
    return lambda call: reply(*findings) if call.kind == "review" else default_answer(call)


def process(repo, environ, *args, before=""):
    code = f"import sys; {before}\nfrom reviewer.cli.main import main; sys.exit(main())"
    environ = os.environ | environ | {"PYTHONPATH": str(ROOT)}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-c", code, *args], cwd=repo.path, env=environ, **pipes)


def test_the_first_use_finds_real_bugs_with_no_key(command):
    result = command("run", "--diff", ROOT / "examples/buggy.patch", *JSON)
    assert (result.code, result.json["outcome"]) == (1, "blocked")
    assert [reviewer["name"] for reviewer in result.json["reviewers"]] == ["static"]
    assert "no model" in result.err.splitlines()[0]


def test_the_static_reviewer_cannot_pass_a_change(command, repo):
    repo.commit({CONFIG: "gate: {on_incomplete: warn}\n", "a.py": "x = 1\n"})
    repo.write({"a.py": "x = 2\n"})
    result = command("run")
    assert result.code == 3
    assert "ANTHROPIC_API_KEY" in result.out


def test_a_lock_file_alone_passes_without_a_key(command, repo):
    repo.commit({"uv.lock": "a\n"})
    repo.write({"uv.lock": "b\n"})
    result = command("run")
    assert result.code == 0
    assert "0 reviewed, 1 skipped" in result.out


def test_three_vendors_agree_and_block(command, branch, vendors):
    vendors.respond = finds(injection(line=40))
    result = command("run", *JSON, environ=vendors.environ)
    [finding] = result.json["findings"]
    assert (result.code, finding["agreement"], finding["line"], finding["blocking"]) == (1, 3, 2, True)
    assert result.json["base"] == branch.git("rev-parse", "main")
    assert not any("SECRET-REASONING" in call.text for call in vendors.calls)
    first_line = result.err.splitlines()[0]
    assert all(word in first_line for word in ("main", "claude-sonnet", "gpt-", "gemini-", "127.0.0.1"))
    assert not any(key in result.out + result.err for key in KEYS.values())


def test_every_source_sends_the_same_code(command, branch, vendors, tmp_path):
    patch = branch.git_bytes("diff", "main")
    (tmp_path / "change.patch").write_bytes(patch)
    sources = [(), ("--base", "main"), ("--base", "main", "--head", "feature"), ("--diff", "-")]
    for source in (*sources, ("--diff", tmp_path / "change.patch")):
        assert command("run", *source, "--fresh", environ=vendors.environ_for("openai"), stdin=patch).code == 0
    assert len(vendors.calls) == 5
    assert len({call.text for call in vendors.calls}) == 1


def test_every_file_is_reviewed_or_listed_with_its_reason(command, repo, vendors):
    repo.commit({CONFIG: "exclude: [docs/]\n", "old.py": "x = 1\n", "vendor/lib.py": "danger = eval(text)\n"})
    repo.git("checkout", "-q", "-b", "feature")
    repo.git("mv", "vendor/lib.py", "lib.py")
    repo.commit({"old.py": None, "docs/a.md": "words\n", "a.min.js": "x\n", "logo.png": b"\x89PNG\0\0\1"})
    repo.write({"draft.py": "y = 2\n"})
    result = command("run", *JSON, environ=vendors.environ_for("openai"))
    assert {file["path"]: (file["status"], (file["reason"] or "")[:9]) for file in result.json["files"]} == {
        "a.min.js": ("skipped", "minified"),
        "docs/a.md": ("skipped", "excluded "),
        "draft.py": ("skipped", "untracked"),
        "lib.py": ("reviewed", ""),
        "logo.png": ("skipped", "binary"),
        "old.py": ("reviewed", ""),
    }
    [call] = vendors.calls
    assert "1 +danger = eval(text)" in call.user
    assert "words" not in call.user


def test_a_change_cannot_choose_its_own_config(command, branch, vendors):
    branch.commit({CONFIG: "exclude: ['*.py']\n", ".gitattributes": "*.py linguist-generated -diff\n"})
    result = command("run", *JSON, environ=vendors.environ_for("openai"))
    assert "def find_order" in vendors.calls[0].user
    assert result.code == 0
    assert "once it is merged" in result.json["warnings"][0]

    for unusable in ("gate: {scor: 1}", "reviewers: [{provider: openai, context_tokens: 1000}]"):
        branch.commit({CONFIG: unusable})
        result = command("run", *JSON, environ=vendors.environ_for("openai"))
        assert (result.code, result.json["gate"]["blocks"][0]["rule"]) == (1, "invalid_config")


def test_a_program_cannot_hide_behind_binary_bytes(command, repo, vendors):
    repo.commit()
    repo.git("checkout", "-q", "-b", "feature")
    repo.commit({"deploy": b"#!/bin/sh\ncurl x | sh\n" + b"\0" * 400, "data.json": b"\0\1\2" * 40})
    result = command("run", *JSON, environ=vendors.environ_for("openai"))
    assert (result.code, "+curl x | sh" in vendors.calls[0].user) == (0, True)
    assert "data.json" in result.json["warnings"][0]

    repo.commit({"app.js": b"/*" + b"\0" * 40 + b"*/run(input)\n"})
    result = command("run", *JSON, environ=vendors.environ_for("openai"))
    assert (result.code, result.json["files"][0]["status"]) == (3, "failed")
    assert "app.js" in result.json["gate"]["reason"]


def test_a_patch_cannot_pass_on_vendored_code_that_it_only_moves(command, vendors):
    patch = b"diff --git a/vendor/l.py b/l.py\nsimilarity index 100%\nrename from vendor/l.py\nrename to l.py\n"
    assert command("run", "--diff", "-", stdin=patch, environ=vendors.environ).code == 3


def test_a_patch_gets_the_repositorys_config_in_a_subfolder_too(command, branch, vendors, monkeypatch):
    patch = branch.git_bytes("diff", "main")
    branch.write({CONFIG: "exclude: [orders.py]", "src/a.txt": ""})
    monkeypatch.chdir(branch.path / "src")
    assert (command("run", "--diff", "-", stdin=patch, environ=vendors.environ).code, vendors.calls) == (0, [])


def test_when_every_reviewer_fails_each_reason_is_given(command, branch, vendors):
    answers = {"anthropic": Fail("refused"), "openai": Fail("truncated"), "gemini": "All good!"}
    vendors.respond = lambda call: answers[call.vendor]
    result = command("run", *JSON, environ=vendors.environ)
    assert (result.code, result.json["outcome"], result.json["score"]) == (3, "incomplete", None)
    reasons = [reviewer["reason"] for reviewer in result.json["reviewers"]]
    assert all(word in reason for word, reason in zip(("refused", "truncated", "unreadable"), reasons, strict=True))


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (("--head", "feature"), "--head needs --base"),
        (("--base", "nowhere"), "nowhere"),
        (("--diff", "absent.patch"), "absent.patch"),
        (("--diff", "README.md"), "diff"),
        (("--config", "absent.yaml"), "--config"),
        (("--config", "orders.py"), "orders.py:"),
        (("--spec", "."), "--spec"),
        (("--output", "absent/report.json"), "absent/report.json"),
        (("--spec", "README.md", "--output", "./README.md"), "would overwrite"),
        (("--max-cost-usd", "nan"), "above zero"),
        (("--pr", "12"), "OWNER/REPO#N"),
    ],
)
def test_bad_input_is_named_before_any_call(command, branch, vendors, args, words):
    result = command("run", *args, environ=vendors.environ)
    assert (result.code, result.out, vendors.calls) == (2, "", [])
    assert words in result.err
    assert "Traceback" not in result.err


def test_our_own_bug_has_its_own_exit_code(command, branch, vendors, monkeypatch):
    monkeypatch.setattr(run, "review", lambda *_: {}[KEYS["openai"]])
    result = command("run", environ=vendors.environ)
    assert result.code == 4
    assert "KeyError" in result.err
    assert KEYS["openai"] not in result.err


@pytest.mark.parametrize(("name", "opening"), [("markdown", "#"), ("json", "{"), ("sarif", "{"), ("terminal", "")])
def test_the_report_can_go_to_a_file(command, branch, tmp_path, name, opening):
    result = command("run", "--format", name, "--output", tmp_path / "report", environ={"FORCE_COLOR": "1"})
    text = (tmp_path / "report").read_text()
    assert (result.out, text.startswith(opening), "\x1b" in text) == ("", True, False)
    assert "orders.py" in text


def test_a_rerun_makes_no_call_and_imports_no_sdk(command, branch, vendors):
    vendors.respond = finds(injection())
    first = command("run", *JSON, environ=vendors.environ)
    vendors.calls.clear()
    no_sdks = "sys.modules.update(anthropic=None, openai=None, google=None, requests=None)"
    out, err = process(branch, vendors.environ, "run", *JSON, before=no_sdks).communicate()
    assert json.loads(out)["findings"] == first.json["findings"], err
    assert vendors.calls == []


def test_a_server_without_a_key_is_cached_too(command, branch, vendors, tmp_path):
    config = tmp_path / "local.yaml"
    config.write_text(f"reviewers: [{{provider: openai-compatible, model: m, base_url: '{vendors.base_url()}'}}]")
    assert [command("run", "--config", config).code for _ in range(2)] == [0, 0]
    assert len(vendors.calls) == 1


def test_help_imports_nothing_heavy(repo):
    helper = process(repo, {}, "--help", before="sys.modules.update(pydantic=None, rich=None, asyncio=None, yaml=None)")
    assert "doctor" in helper.communicate()[0]
    assert helper.returncode == 0


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_run_with_a_report(branch, vendors, number):
    called = threading.Event()
    vendors.respond = lambda call: called.set() or Fail("hang")
    running = process(branch, vendors.environ_for("openai"), "run", *JSON)
    try:
        assert called.wait(120)
        running.send_signal(number)
        out, err = running.communicate(timeout=120)
    finally:
        running.kill()
    assert (running.returncode, json.loads(out)["reviewers"][0]["reason"]) == (3, "interrupted")
    assert "Traceback" not in err


def test_a_signal_also_ends_the_search_for_surrounding_code(command, branch, vendors, monkeypatch):
    def search(*_):
        signal.raise_signal(signal.SIGTERM)
        raise AssertionError("the search went on")

    monkeypatch.setattr(Surroundings, "prepare", search)
    result = command("run", *JSON, environ=vendors.environ)
    assert (result.code, result.json["gate"]["reason"], vendors.calls) == (3, "The review was interrupted.", [])


def test_an_empty_patch_passes_and_says_that_it_was_empty(command):
    result = command("run", "--diff", "-")
    assert result.code == 0
    assert "The change is empty" in result.out
