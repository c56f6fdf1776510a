"""A fix is proposed after the verdict, and never changes it."""

import signal
import threading

import pytest
import yaml

from reviewer.action import fix
from tests.action.workflow import ROOT
from tests.fakes.scripted import reply
from tests.fakes.vendors import Fail
from tests.fixer.agents import BUG, BUGGY, FIXED, MEND, READ, Models, act, done, step
from tests.repos import Repo

CHANGE = {"stats.py": BUGGY}


@pytest.fixture
def models(vendors):
    return Models(vendors)


def is_blocked(project, run):
    return (run.code, run.outputs["outcome"], project.states()) == (1, "blocked", ["pending", "failure"])


def test_the_patch_is_an_output_and_the_status_is_out_before_the_fixer_starts(project, models, tmp_path):
    seen = []
    models.fixer = [lambda call: seen.append((project.state, len(project.summaries))) or READ, done(MEND)]
    project.create_pull(CHANGE)
    refs = project.github.repo.git("for-each-ref")
    run = project.pull_event(inputs={"fix": "always"})

    assert is_blocked(project, run) and seen == [("failure", 1)] and project.github.repo.git("for-each-ref") == refs
    verdict, proposal = run.summary.split("## Proposed fix")
    assert "Blocked" in verdict and "+    if not values:" in proposal and "Verification: not run" in proposal
    written = {path.name for path in project.workspace.rglob("*") if path.is_file()}
    assert written == {"fix.patch", "report.json", "report.sarif"}
    clone = Repo(tmp_path / "clone")
    clone.commit(CHANGE)
    clone.git("apply", str(project.workspace / run.outputs["patch_path"]))
    assert (clone.path / "stats.py").read_text() == FIXED


@pytest.mark.parametrize("value", ["", "off", "False"])
def test_it_is_off_by_default(project, models, value):
    run = project.open(CHANGE, inputs={"fix": value})
    assert is_blocked(project, run) and not models.calls("fixer") and "patch_path" not in run.outputs


def test_auto_names_its_trigger_or_its_exemption(project, models):
    project.github.commit("main", {"stats.py": "\n"})
    run = project.open(CHANGE, inputs={"fix": "auto"})
    assert is_blocked(project, run) and not models.calls("fixer") and "a change to a single file" in run.summary
    run = project.push({"auth.py": "a = 1\n"}, inputs={"fix": "auto"})
    assert "Trigger: security-sensitive change (auth.py)" in run.summary and run.outputs["patch_path"]


def test_the_comment_asks_for_a_fix_whatever_the_input_and_needs_write_access(project, models):
    project.open(CHANGE)
    assert project.comment("/review fix", by="outsider").code == 2 and not models.calls("fixer")
    run = project.comment("/review fix")
    assert (run.code, project.state) == (1, "failure") and run.outputs["patch_path"]
    assert "opted in" in run.summary and "actions/runs/" in project.reply


def test_the_comment_is_answered_when_there_is_nothing_to_fix(project, models):
    project.open({"stats.py": FIXED})
    assert project.comment("/review fix").code == 0 and "no P0 or P1 finding stands" in project.reply


@pytest.mark.parametrize("answer", [READ, Fail("quota"), step(act("write", ".github/workflows/x.yml", text="x"))])
def test_a_fixer_that_fails_changes_nothing(project, models, answer):
    models.fixer = [answer]
    run = project.open(CHANGE, inputs={"fix": "true"})
    assert is_blocked(project, run) and "patch_path" not in run.outputs and "The fixer was stopped" in run.summary


def test_cancelling_the_fixer_leaves_the_verdict(project, models):
    asked = threading.Event()
    models.fixer = [step(MEND), lambda call: asked.set() or Fail("hang")]
    launch = project.open(CHANGE, inputs={"fix": "always"}, launch=True)
    process = launch.start()
    was_asked = asked.wait(120)
    process.send_signal(signal.SIGINT)
    run = launch.finish(process)
    assert was_asked and is_blocked(project, run) and "patch_path" not in run.outputs and "interrupted" in run.summary


def test_a_bug_or_a_bad_input_leaves_a_pass_green(project, models, monkeypatch):
    models.panel = lambda call: reply(BUG | {"priority": "P1", "severity": 7, "confidence": 5})
    monkeypatch.setattr(fix, "choose_model", lambda *_: 1 / 0)
    project.create_pull(CHANGE)
    for value, warning in (("always", "has a bug"), ("sometimes", "must be off, auto or always")):
        run = project.pull_event(inputs={"fix": value})
        assert (run.code, run.outputs["outcome"], project.state) == (0, "pass", "success") and warning in run.log


def test_the_fixer_gets_only_what_the_review_left_of_the_budget(project, models):
    project.configure("reviewers: [{provider: openai, price: {input: 0, output: 1000}, max_output_tokens: 1000}]")
    run = project.open(CHANGE, inputs={"fix": "always", "max_cost_usd": "1.01"})
    assert is_blocked(project, run) and not models.calls("fixer") and "does not cover another call" in run.summary


def test_a_large_or_hostile_proposal_stays_small_and_inert(project, models):
    large = act("write", "data.py", text="x = '```'\n" * 20_000)
    models.fixer = [READ, done(MEND, large, why="::error::x @everyone <img src=x>"), done()]
    run = project.open(CHANGE, inputs={"fix": "always"})
    proposal = run.summary.partition("## Proposed fix")[2]
    assert "+x = " in proposal and len(proposal.encode()) <= fix.MAX_SECTION_BYTES
    assert not any(text in proposal for text in ("@everyone", "<img")) and "\n::error::x" not in run.log


def test_a_secret_beside_the_fix_is_in_the_file_and_not_in_the_summary(project, models):
    token = "ghp_" + "a1B2c3D4e5" * 4
    run = project.open({"stats.py": f"# {token}\n{BUGGY}"}, inputs={"fix": "always"})
    assert token in (project.workspace / run.outputs["patch_path"]).read_text()
    assert token not in run.summary + run.log + "".join(call.text for call in models.vendors.calls)


def test_the_example_tests_the_patch_without_secrets():
    job = yaml.safe_load((ROOT / "examples/workflows/fix.yml").read_text())["jobs"]["test-patch"]
    assert "secrets." not in str(job) and job["permissions"] == {"contents": "read"}
