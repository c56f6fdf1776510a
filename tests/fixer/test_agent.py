"""The loop's bounds, and what goes over the wire."""

import pytest

from tests.fakes.vendors import Fail
from tests.fixer.agents import MEND, READ, act, done, state, step


@pytest.mark.parametrize(
    ("steps", "why"),
    [
        ([step(MEND), step(act("read", "stats.py"))], "went in circles"),
        ([step(MEND), step(act("write", "a.py", text="1")), step(act("delete", "a.py"))], "went in circles"),
        ([step(MEND), done(act("edit", "stats.py", "no such text", "x"))], "that text is not in the file"),
        ([done(act("write", "a.py", text="1"), act("delete", "none.py"))], "went in circles"),
        ([step(MEND), done(act("write", "../outside.py", text="x"))], "outside its copy"),
        ([step(MEND), "I would rather chat."], "the reply is not JSON"),
        ([step(MEND), Fail("refused")], "refused"),
        ([step(MEND), *(step(act("search", find=f"w{n}")) for n in range(9))], "pipeline.max_steps (6)"),
    ],
)
def test_a_model_that_goes_astray_ends_in_a_report_and_no_change(start, fix, models, repo, steps, why):
    start(config="pipeline: {max_steps: 6}")
    before, models.fixer = state(repo), list(steps)
    result = fix("--apply")
    assert (result.code, result.json["patch_path"], state(repo)) == (3, None, before)
    assert why in result.json["reason"] and len(models.calls("fixer")) <= 6
    assert not (repo.path.parent / "outside.py").exists()


def test_a_model_is_told_of_its_mistakes_and_may_mend_them(start, fix, models):
    start()
    models.fixer = [READ, Fail("truncated"), READ, done(act("edit", "stats.py", "values", "x")), done(MEND)]
    assert fix().code == 0
    assert all(text in models.calls("fixer")[-1].text for text in ("do less in one step", "more than once"))


def test_an_answer_in_prose_is_asked_for_again_in_the_same_conversation(start, fix, models):
    start()
    models.fixer = [step(MEND), "I guarded the division.", done()]
    assert (fix().code, [call.turn for call in models.calls("fixer")]) == (0, [0, 1, 2])


def test_a_retry_asks_the_agent_anew_and_the_panel_not_twice(start, fix, models):
    start()
    models.fixer = [READ]
    assert fix().code == 3
    models.fixer = [READ, done(MEND)]
    assert fix().code == 0
    assert len(models.calls("review")) == 2


def test_each_step_extends_the_one_before(start, fix, models):
    start(base={"big.py": "".join(f"value_{n} = {n}\n" for n in range(900))})
    edits = [step(act("edit", "big.py", f"_{n} = ", f"_{n} = -"), act("read", "big.py")) for n in range(5)]
    models.fixer = [READ, *edits, done(MEND)]
    result = fix()
    calls = models.calls("fixer")
    assert (result.code, [call.turn for call in calls], models.vendors.rejected) == (0, list(range(8)), [])
    assert "value_4 = -4" in calls[-1].text


def test_a_full_window_gives_way_to_a_new_conversation_that_knows_what_was_done(start, fix, models):
    files = {f"lib/m{n}.py": "".join(f"数据_{i} = {i}\n" for i in range(3000)) for n in range(8)}
    start(base=files, config="reviewers: [{provider: openai, context_tokens: 16000, max_output_tokens: 4000}]")
    greedy = step(*(act("read", path) for path in files), act("search", find="数据"), act("verify"))
    models.fixer = [READ, greedy, step(act("write", "notes.py", text="n = 1\n" * 300)), READ, done(MEND)]
    result = fix("--verify", "seq 100000; grep -q 'if not' stats.py")
    calls = models.calls("fixer")
    assert (result.code, result.json["rounds"][0]["fixer"]["paths"]) == (0, ["notes.py", "stats.py"])
    assert all(len(call.text.encode()) - len(call.system) * 2 // 3 < 12_000 for call in calls)
    assert all("数据_1 = 1" in text for text in calls[2].results[2:11]) and "100000" in calls[2].results[-1]
    assert calls[3].turn == 0 and "write notes.py: ok" in calls[3].user


def test_an_overflow_makes_the_next_conversation_smaller(start, fix, models):
    start(base={"big.py": "x = 1\n" * 3000})
    reads = step(act("read", ".task/review.md"), act("read", "big.py"))
    models.fixer = [reads, Fail("overflow"), reads, done(MEND), READ, done()]
    assert fix().code == 0
    before, after = (len("".join(models.calls("fixer")[n].results)) for n in (1, 3))
    assert after <= before / 2


@pytest.mark.parametrize("tools", ["refused", "ignored"])
def test_a_server_without_tools_can_still_fix(start, fix, models, tools):
    start(config=f"reviewers: [{{provider: openai-compatible, base_url: '{models.vendors.base_url()}', model: local}}]")
    models.vendors.compatible_tools = tools
    models.fixer = ["I have no tools."] * (tools == "ignored") + [READ, done(MEND)]
    result = fix()
    assert result.code == 0 and "+    if not values:" in result.json["diff"]


@pytest.mark.parametrize("vendor", ["anthropic", "gemini", "openai-compatible"])
def test_any_configured_model_can_be_the_agent(start, fix, models, vendor):
    server = f", base_url: '{models.vendors.base_url()}', model: local" if vendor == "openai-compatible" else ""
    start(config=f"reviewers: [{{provider: openai}}, {{provider: {vendor}{server}}}]\npipeline: {{agent: {vendor}}}")
    assert fix(environ=models.vendors.environ).code == 0
    assert {call.vendor for call in models.calls("fixer")} == {vendor} and not models.vendors.rejected
