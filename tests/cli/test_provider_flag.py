"""`--provider` and `--format compact`."""

import pytest

from tests.fakes.scripted import ORDERS, injection, reply
from tests.fakes.vendors import default_answer

CONFIG = ".github/reviewer/config.yaml"


@pytest.fixture
def review(command, repo, vendors):
    def run(*args, config=None, environ=None):
        repo.commit({CONFIG: config} if config else {})
        repo.commit({"orders.py": ORDERS, "private.py": "x\n"})
        return command("run", "--base", "HEAD^", *args, environ=vendors.environ if environ is None else environ)

    return run


def test_the_named_providers_are_the_panel(review, vendors):
    result = review("--provider", "openai", "--provider", "gemini", "--provider", "openai")
    assert (result.code, sorted(call.vendor for call in vendors.calls)) == (0, ["gemini", "openai"])


def test_the_config_keeps_its_model_and_its_exclusions(review, vendors):
    config = "exclude: [private.py]\nreviewers: [{provider: anthropic}, {provider: openai, name: ours}]\n"
    result = review("--provider", "openai", "--format", "json", config=config)
    assert [reviewer["name"] for reviewer in result.json["reviewers"]] == ["ours"]
    assert "private.py" not in vendors.calls[0].user


def test_a_provider_without_its_key_does_not_pass(review, vendors):
    result = review("--provider", "anthropic", environ=vendors.environ_for("openai"))
    assert (result.code != 0, vendors.calls, "ANTHROPIC_API_KEY" in result.out) == (True, [], True)


@pytest.mark.parametrize(
    ("name", "config", "words"),
    [
        ("claude", None, "Choose from anthropic"),
        ("openai-compatible", None, "Add the reviewer to the config"),
        ("openai", "gate: {quorum: 2}", "gate.quorum"),
    ],
)
def test_a_panel_that_cannot_work_is_refused(review, name, config, words):
    result = review("--provider", name, config=config)
    assert (result.code, words in result.err) == (2, True)


def test_compact_has_only_findings_on_standard_output(review, vendors):
    vendors.respond = lambda call: reply(injection()) if call.kind == "review" else default_answer(call)
    result = review("--format", "compact")
    [line] = result.out.splitlines()
    assert (result.code, line.startswith("orders.py:2: P0 ")) == (1, True)


def test_compact_says_why_it_has_no_lines(command, repo):
    repo.commit()
    repo.write({"new.py": "x\n"})
    result = command("run", "--format", "compact")
    assert (result.code, result.out, "new.py" in result.err) == (3, "", True)
