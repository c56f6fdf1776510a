"""`reviewer fix`, through the real SDK and real git."""

import json
import os
import signal
from pathlib import Path

import pytest

from tests.fakes.github import FakeGitHub
from tests.fakes.scripted import reply
from tests.fakes.vendors import Fail
from tests.fixer.agents import BUG, BUGGY, FIXED, MEND, READ, TEST, VERIFY, act, done, finds_the_bug, state, step


def test_from_a_bug_through_a_failing_and_a_passing_test_to_a_clean_review(start, fix, models, repo):
    start()
    before = state(repo)
    models.fixer = [READ, done(act("write", "test_stats.py", text=TEST)), done(MEND)]
    result = fix("--verify", VERIFY)

    assert (result.code, result.json["outcome"], result.json["review"]["outcome"]) == (0, "pass", "blocked")
    (round_,) = result.json["rounds"]
    assert [run["status"] for run in round_["fixer"]["verifications"]] == ["failed with exit code 1", "passed"]
    assert "ZeroDivisionError: division by zero" in models.calls("fixer")[3].last
    assert [(a["claimed_fixed"], a["fresh_review"]) for a in round_["attempts"]] == [(True, "not reported again")]
    assert [file["path"] for file in round_["review"]["files"]] == ["stats.py", "test_stats.py"]
    assert round_["review"]["findings"] == round_["review"]["gone"] == []
    assert state(repo) == before
    repo.git("apply", result.json["patch_path"])
    assert ((repo.path / "stats.py").read_text(), (repo.path / "test_stats.py").read_text()) == (FIXED, TEST)


def test_the_json_keeps_every_field_of_version_1(start, fix, models):
    def fields(value, path=""):
        if isinstance(value, dict):
            return {path}.union(*(fields(inner, f"{path}.{name}") for name, inner in value.items()))
        return {path}.union(*(fields(inner, path) for inner in value)) if isinstance(value, list) else {path}

    start()
    models.fixer = [READ, done(MEND, act("write", "test_stats.py", text=TEST))]
    now, sample = fix("--verify", VERIFY).json, json.loads(Path(__file__).with_name("result-v1.json").read_text())
    assert now["schema_version"] == sample["schema_version"] == 1
    assert fields(sample) <= fields(now)


def test_the_report_puts_the_claim_beside_the_review_and_the_verification(start, fix, models):
    start(config="pipeline: {max_rounds: 1}")
    models.fixer = [READ, done(act("edit", "README.md", "Stats", "Sound stats"), why="All good, @everyone\x1b[2J")]
    result = fix("--format", "terminal")
    assert result.code == 1
    for text in ("Fixed, says the fixer: All good", "Fresh review: reported again, and the finding's own file is"):
        assert text in result.out
    assert "Verification: not run" in result.out and "Tests changed: none" in result.out
    assert "Still standing with the patch" in result.out and "\x1b" not in result.out + result.err


def test_no_fixer_runs_without_a_standing_p0_or_p1(start, fix, models):
    start()
    models.panel = lambda call: reply(BUG | {"priority": "P2", "severity": 5})
    result = fix("--apply")
    assert (result.code, result.json["patch_path"], models.calls("fixer")) == (0, None, [])


def test_rounds_are_bounded_and_each_fixer_is_new(start, fix, models):
    start()
    models.panel = lambda call: reply(BUG)
    models.fixer = [READ, done(MEND, summary="FIRST-WORDS"), READ, done(act("write", "more.py", text="x = 1\n"))]
    result = fix("--apply")
    assert (result.code, len(result.json["rounds"]), result.json["applied"]) == (1, 2, False)
    assert [call.turn for call in models.calls("fixer")] == [0, 1, 2, 0, 1, 2]
    assert not any("FIRST-WORDS" in call.text for call in models.vendors.calls)
    assert "+x = 1" in result.json["diff"] and "+    if not values:" in result.json["diff"]


@pytest.mark.parametrize("config", ["", "gate: {on_incomplete: warn}"])
def test_an_incomplete_fresh_review_is_never_exit_0(start, fix, models, repo, config):
    start(config=config)
    models.panel = lambda call: Fail("server") if "if not values" in call.user else finds_the_bug(call)
    result = fix("--apply")
    assert (result.code, result.json["rounds"][0]["attempts"][0]["fresh_review"]) == (3, "unknown")
    assert Path(result.json["patch_path"]).exists() and (repo.path / "stats.py").read_text() == BUGGY


def test_a_silent_panel_does_not_clear_what_the_fixer_left(start, fix, models):
    start()
    models.fixer = [READ, done(MEND, fixed=False, why="Not sure that this is it.")]
    result = fix()
    assert (result.code, result.json["rounds"][0]["review"]["outcome"]) == (1, "pass")


def test_rounds_that_undo_each_other_roll_no_new_verdict(start, fix, models):
    start()
    models.panel = lambda call: reply(BUG) if len(models.calls("review")) < 3 else reply()
    models.fixer = [READ, done(MEND), READ, done(act("write", "stats.py", text=BUGGY))]
    result = fix("--fresh")
    assert (result.code, result.json["patch_path"], len(result.json["rounds"])) == (1, None, 2)


def test_a_claim_without_a_change_is_no_fix(start, fix, models):
    start()
    models.fixer = [READ, done()]
    result = fix()
    assert (result.code, result.json["patch_path"], len(models.calls("review"))) == (1, None, 1)
    assert result.json["rounds"][0]["attempts"][0]["claimed_fixed"] is False


def test_a_failing_verification_blocks_a_patch_that_the_panel_passes(start, fix):
    start()
    result = fix("--verify", "! grep -q 'if not' stats.py || exit 7")
    assert (result.code, result.json["reason"]) == (1, "The verify command failed with exit code 7.")
    assert result.json["baseline"]["passed"]


def test_a_suite_that_already_fails_is_not_blamed_on_the_patch_and_is_no_pass(start, fix, models):
    start()
    result = fix("--verify", "echo no database; exit 7", "--format", "terminal")
    assert result.code == 1 and "It already failed before the patch" in result.out
    assert "(before the patch, it failed with exit code 7)" in result.out
    assert "no database" in models.calls("fixer")[0].user


def test_the_fixer_can_mend_in_its_first_step_what_failed_before(start, fix, models):
    start(change={"stats.py": BUGGY, "test_stats.py": TEST})
    models.fixer = [done(MEND)]
    result = fix("--verify", VERIFY)
    assert (result.code, result.json["baseline"]["passed"], result.json["verification"]["passed"]) == (0, False, True)


def test_apply_keeps_staged_unstaged_and_untracked_work(start, fix, models, repo):
    start(base={"other.py": "a = 1\n"})
    repo.write({"other.py": "a = 2\n"})
    repo.git("add", "other.py")
    repo.write({"stats.py": BUGGY + "# mine\n", "test_stats.py": "import helper\n", "helper.py": "", "notes": "mine"})
    index = (repo.path / ".git/index").read_bytes()
    models.fixer = [READ, done(MEND, act("edit", "test_stats.py", "helper\n", "helper\n" + TEST))]
    result = fix("--apply", "--verify", VERIFY)
    assert (result.code, result.json["applied"]) == (0, True)
    texts = [(repo.path / name).read_text() for name in ("stats.py", "other.py", "test_stats.py", "notes")]
    assert texts == [FIXED + "# mine\n", "a = 2\n", "import helper\n" + TEST, "mine"]
    assert (repo.path / ".git/index").read_bytes() == index
    assert all(text in models.calls("review")[-1].user for text in ("+a = 2", "+# mine", "+import helper"))


def test_apply_does_nothing_and_keeps_the_patch_when_the_tree_has_moved_on(start, fix, models, repo):
    start()

    def meanwhile(call):
        repo.write({"stats.py": "rewritten = True\n"})
        return done(act("write", "a_test.py", text=TEST), MEND)

    models.fixer = [READ, meanwhile]
    result = fix("--apply")
    assert (result.code, result.json["applied"]) == (2, False) and "moved on" in result.err
    assert repo.git("status", "--short") == "M stats.py" and "a_test.py" in Path(result.json["patch_path"]).read_text()


def test_another_commit_can_be_fixed_but_not_applied_here(start, fix, repo, tmp_path):
    start()
    repo.git("switch", "-q", "main")
    assert "--apply needs commit" in fix("--base", "main", "--head", "feature", "--apply").err
    assert fix("--base", "main", "--head", "feature", "--patch", tmp_path / "a.patch").code == 0
    repo.git("switch", "-q", "feature")
    repo.git("apply", str(tmp_path / "a.patch"))
    assert (repo.path / "stats.py").read_text() == FIXED


def test_a_pull_request_is_fixed_without_a_checkout(fix, tmp_path):
    with FakeGitHub(tmp_path / "origin") as github:
        github.commit("main", {"README.md": ""})
        github.commit("feature", {"stats.py": BUGGY}, start="main")
        github.open_pull("feature")
        token = github.token({"contents": "read", "pull-requests": "read"})
        environ = {"GITHUB_SERVER_URL": github.url, "GITHUB_API_URL": github.api_url, "GITHUB_TOKEN": token}
        result = fix("--pr", f"{github.repository}#1", "--verify", "grep -q 'if not' stats.py", environ=environ)
    assert (result.code, result.json["verification"]["passed"]) == (0, True)


def test_an_interrupt_gives_a_report_and_no_change(start, fix, models, repo):
    start()
    before = state(repo)

    def interrupt(call):
        if "if not values" not in call.user:
            return finds_the_bug(call)
        os.kill(os.getpid(), signal.SIGINT)
        return Fail("hang")

    models.panel = interrupt
    result = fix("--apply")
    assert (result.code, result.json["patch_path"], state(repo)) == (3, None, before)
    assert result.json["reason"] == "The run was interrupted, so there is no patch."


def test_one_budget_covers_the_review_and_the_fixer(start, fix, models):
    price = "price: {input: 1000, output: 0}"  # a dollar for 4,000 bytes, and four reserved
    start(config=f"reviewers: [{{provider: openai, {price}}}]\nbudget: {{max_cost_usd: 16}}\n")
    models.fixer = [lambda call: step(act("search", find=f"word{len(models.vendors.calls)}"))]
    result = fix()
    assert result.code == 3 and "budget.max_cost_usd" in result.json["reason"]
    assert result.json["review"]["usage"]["cost_usd"] < result.json["usage"]["cost_usd"] <= 16


@pytest.fixture
def save(command, models):
    return lambda *args: command("run", "--format", "json", "--output", "r.json", *args, environ=models.environ)


def test_a_saved_report_gives_the_fixer_its_findings_and_no_more(start, fix, models, save):
    start()
    minor = BUG | {"priority": "P3", "line": 1, "quote": "", "title": "HUSH name", "description": "HUSH vague naming"}
    words = {"summary": "HUSH", "verdict_reason": "HUSH", "strengths": ["HUSH"], "recommendations": ["HUSH"]}
    models.panel = lambda call: reply(BUG, minor, **words)
    models.ruling = {"ruling": "confirmed", "reason": "HUSH", "quote": ""}
    save("--cache-dir", "cache")
    models.panel = finds_the_bug
    models.fixer = [READ, step(act("read", "r.json"), act("search", find="hush"), act("list")), done(MEND)]
    result = fix("--report", "r.json")
    assert (result.code, result.json["warnings"], len(models.calls("review"))) == (0, [], 2)
    assert BUG["description"] in models.calls("fixer")[0].user
    assert not any("HUSH" in call.text for call in models.calls("fixer"))


def test_a_report_of_another_commit_is_refused(start, fix, models, save, repo):
    start()
    save()
    repo.git("commit", "-q", "--allow-empty", "-m", "later")
    result = fix("--report", "r.json")
    assert (result.code, models.calls("fixer")) == (2, []) and "is the review of commit" in result.err


def test_a_report_of_work_that_was_edited_since_is_warned_of(start, fix, save, repo):
    start()
    save()
    repo.write({"stats.py": BUGGY + "# later\n"})
    (warning,) = fix("--report", "r.json").json["warnings"]
    assert "stats.py is no longer as r.json saw it" in warning


def test_the_fresh_review_takes_a_saved_reports_base(fix, save, repo):
    base = repo.commit({"README.md": ""})
    repo.commit({"stats.py": BUGGY, "other.py": "a = 1\n"})
    save("--base", "HEAD~1")
    review = fix("--report", "r.json").json["rounds"][0]["review"]
    assert review["base"] == base and "other.py" in [file["path"] for file in review["files"]]


def test_a_dismissed_finding_is_not_fixed(start, fix, models, save, command, repo):
    start()
    repo.git("config", "user.name", "maintainer")
    save()
    finding = json.loads((repo.path / "r.json").read_text())["findings"][0]["id"]
    assert command("dismiss", finding, "--reason", "never empty").code == 0
    assert (fix("--report", "r.json").code, fix().code, models.calls("fixer")) == (0, 0, [])


@pytest.mark.parametrize(
    ("args", "config", "message"),
    [
        (["--diff", "x.patch"], "", "git apply --index"),
        (["--verify", " "], "", "would always pass"),
        (["--report", "README.md"], "", "not a JSON report"),
        (["--patch", "no/such/x.patch"], "", "Cannot write"),
        (["--patch", "stats.py"], "", "would overwrite it"),
        (["--patch", "x", "--output", "./x"], "", "a file each"),
        ([], "pipeline: {agent: nobody}", "Choose one of claude, gpt, gemini"),
        ([], "pipeline: {deliverables: ../out}", "inside the repository"),
    ],
)
def test_bad_input_is_refused_before_any_call(start, fix, models, args, config, message):
    start(config=config)
    result = fix(*args)
    assert (result.code, models.vendors.calls) == (2, []) and message in result.err


def test_without_a_key_the_fixer_says_which_to_set(start, command, models, save):
    start()
    save()
    result = command("fix", "--report", "r.json", environ=models.vendors.environ_for())
    assert result.code == 3 and "no key: set ANTHROPIC_API_KEY" in result.out


@pytest.mark.parametrize("claims", [[False], [True], [True, False]])
def test_a_milder_retelling_does_not_clear_what_was_not_mended(start, fix, models, claims):
    start()
    milder = BUG | ({"priority": "P1", "severity": 7} if claims[1:] else {"priority": "P2", "severity": 5})
    models.panel = lambda call: reply(milder if "note = " in call.user else BUG)
    notes = (done(act("write", f"note{n}.py", text="note = 1\n"), fixed=claim) for n, claim in enumerate(claims))
    models.fixer = [each for note in notes for each in (READ, note)]
    result = fix()
    assert [round_["review"]["outcome"] for round_ in result.json["rounds"]] == ["pass"] * len(claims)
    assert result.code == 1 and "did not fix" in result.json["reason"]


def test_a_later_fixer_may_mend_what_the_first_left(start, fix, models):
    start()
    models.fixer = [READ, done(act("write", "note.py", text="note = 1\n"), fixed=False), READ, done(MEND)]
    result = fix()
    assert (result.code, len(result.json["rounds"])) == (0, 2)


def test_deleting_the_change_is_no_pass(start, fix, models, repo):
    start()
    models.fixer = [READ, done(act("delete", "stats.py"))]
    result = fix("--apply")
    assert (result.code, (repo.path / "stats.py").read_text()) == (3, BUGGY)
    assert "The patch deletes stats.py." in result.json["warnings"]


def test_no_file_of_the_users_is_deleted_or_replaced_unseen(start, fix, models, repo):
    start()
    mine = {"notes.txt": "mine\n", "test_stats.py": "mine = 1\n", "ledger.json": ""}
    repo.write(mine)
    blind = [act("read", "test_stats.py"), act("write", "test_stats.py", text=TEST)]
    models.fixer = [READ, step(act("delete", "notes.txt"), *blind, act("read", "ledger.json")), done(MEND)]
    result = fix("--apply", "--ledger", "ledger.json")
    assert (result.code, len(result.json["rounds"][0]["fixer"]["refusals"])) == (0, 3)
    assert {name: (repo.path / name).read_text() for name in mine} == mine


def test_the_report_says_what_the_review_did_not_read(start, fix, repo):
    start(change={})
    repo.write({"stats.py": BUGGY, "T-reviewer-report.md": "ours"})
    assert "Warning: 1 untracked file not reviewed: stats.py." in fix("--format", "terminal").out


def test_a_saved_pass_does_not_cover_later_edits(start, fix, models, save, repo):
    start(change={"stats.py": FIXED})
    save()
    assert (fix("--report", "r.json", "--fresh").code, len(models.calls("review"))) == (0, 1)
    repo.write({"stats.py": BUGGY})
    models.fixer = [READ, done(fixed=False)]
    assert fix("--report", "r.json").code == 1


def test_nor_does_one_whose_finding_the_fixer_leaves(start, fix, models, save, repo):
    start(base={"other.py": "a = 1\n"})
    models.panel = lambda call: reply(BUG | {"priority": "P1", "severity": 7})
    models.fixer = [READ, done(fixed=False)]
    save()
    assert fix("--report", "r.json").code == 0
    repo.write({"other.py": "a = 2\n"})
    assert fix("--report", "r.json").code == 3


def test_an_earlier_patch_is_replaced_or_pointed_out(start, fix, models, repo):
    start()
    repo.write({"a.patch": "diff --git a/old b/old\n"})
    assert fix("--patch", "a.patch").code == 0 and "if not values" in (repo.path / "a.patch").read_text()
    models.fixer = [READ, done(fixed=False)]
    assert fix("--patch", "a.patch").json["warnings"] == ["a.patch is from an earlier run, and was left as it is."]
