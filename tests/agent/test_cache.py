import os

import pytest

from reviewer.agent.cache import SECRET_VARIABLE, ReplyCache
from reviewer.config.reviewers import Reviewer
from reviewer.plan.model import Prompt
from tests.fakes.scripted import CONFIRMED, KEYS, Scripted, by_name, reply, said

GPT = Reviewer(name="gpt", provider="openai", model="gpt-6.2-sol")
PROMPT = Prompt(("rules",), "diff", "review", {})


def test_an_unchanged_rerun_makes_no_call_and_finds_the_same(tmp_path):
    first = Scripted(by_name(CONFIRMED, gpt=reply(said()))).review(cache=ReplyCache(tmp_path, KEYS))
    script = Scripted()
    again = script.review(cache=ReplyCache(tmp_path, KEYS))
    assert (script.calls, again.findings, again.outcome) == ([], first.findings, "blocked")
    assert (again.usage.calls, again.usage.cache_hits, again.usage.cost_usd) == (0, 4, 0)
    assert not any(key.encode() in path.read_bytes() for path in tmp_path.iterdir() for key in KEYS.values())

    assert script.review(cache=ReplyCache(tmp_path, KEYS, fresh=True)).outcome == "pass"
    assert len(script.calls) == 3


@pytest.mark.parametrize("answer", [("truncated",), "prose", reply(said(), {"line": 1})])
def test_only_complete_replies_are_kept(tmp_path, answer):
    Scripted(lambda asked: answer).review(cache=ReplyCache(tmp_path, KEYS))
    assert list(tmp_path.iterdir()) == []


def test_a_reply_that_was_cut_off_and_then_given_in_halves_is_not_paid_for_again(tmp_path):
    files = {"a.py": "first = 1\n", "b.py": "second = 2\n"}
    script = Scripted(lambda asked: ("truncated",) if asked.prompt.body.count("(added)") == 2 else reply())
    for _ in range(2):
        assert script.review(files, cache=ReplyCache(tmp_path, KEYS)).outcome == "pass"
    assert len(script.calls) == 9


def test_a_push_sends_only_the_chunk_that_changed(tmp_path):
    files = {f"m{number}.py": f"value_{number} = 1\n" * 35 for number in range(30)}
    config = "reviewers: [{provider: openai}]\nchunk: {max_bytes: 1000}"
    first, second = Scripted(), Scripted()
    first.review(files, config, cache=ReplyCache(tmp_path, KEYS))
    second.review(files | {"m7.py": "edited = 2\n" * 35}, config, cache=ReplyCache(tmp_path, KEYS))
    assert (len(first.calls), len(second.calls)) == (30, 1)


def test_anything_else_that_is_sent_or_sent_elsewhere_is_a_miss(tmp_path):
    cache = ReplyCache(tmp_path, KEYS)
    cache.put(GPT, PROMPT, "reply")
    assert cache.get(GPT, PROMPT) == "reply"
    for change in ({"model": "gpt-6-luna"}, {"effort": "high"}, {"base_url": "http://127.0.0.1:9"}, {"name": "twin"}):
        assert cache.get(GPT.model_copy(update=change), PROMPT) is None
    for prompt in (Prompt(("rule",), "sdiff", "review", {}), Prompt(("rules",), "diff", "review", {"a": 1})):
        assert cache.get(GPT, prompt) is None


def test_a_forged_damaged_or_swapped_entry_is_a_miss(tmp_path):
    cache = ReplyCache(tmp_path, KEYS)
    cache.put(GPT, Prompt((), "harmless", "review", {}), "clean")
    [harmless] = tmp_path.iterdir()
    cache.put(GPT, PROMPT, "blocked")
    [entry] = set(tmp_path.iterdir()) - {harmless}
    genuine = entry.read_bytes()
    for content in (b"", genuine[:-1], genuine.replace(b"blocked", b"clean"), harmless.read_bytes()):
        entry.write_bytes(content)
        assert cache.get(GPT, PROMPT) is None
    ReplyCache(tmp_path, {"OPENAI_API_KEY": "the author's own"}).put(GPT, PROMPT, "clean")
    assert cache.get(GPT, PROMPT) is None


def test_the_secret_outlives_a_key(tmp_path):
    ReplyCache(tmp_path, {"OPENAI_API_KEY": "old", SECRET_VARIABLE: "secret"}).put(GPT, PROMPT, "reply")
    assert ReplyCache(tmp_path, {"OPENAI_API_KEY": "new", SECRET_VARIABLE: "secret"}).get(GPT, PROMPT) == "reply"


def test_pruning_drops_the_least_recently_used_and_nothing_foreign(tmp_path):
    cache = ReplyCache(tmp_path, KEYS)
    prompts = [Prompt((), str(number), "review", {}) for number in range(4)]
    for prompt in prompts:
        cache.put(GPT, prompt, "x" * 1000)
    (tmp_path / "thesis.txt").write_text("x" * 9000)
    for path in tmp_path.iterdir():
        os.utime(path, (1, 1))
    cache.get(GPT, prompts[0])
    cache.prune(1500)
    assert [cache.get(GPT, prompt) is not None for prompt in prompts] == [True, False, False, False]
    assert (tmp_path / "thesis.txt").exists()


def test_a_cache_that_cannot_be_written_costs_only_a_warning(tmp_path):
    (tmp_path / "file").touch()
    report = Scripted().review(cache=ReplyCache(tmp_path / "file" / "cache", KEYS))
    assert report.outcome == "pass"
    assert "not cached" in report.warnings[0]
