"""`reviewer pipeline`: isolation on the wire, and the deliverables."""

import pytest

from tests.fakes.scripted import reply
from tests.fixer.agents import (
    BUG,
    BUGGY,
    FIXED,
    MEND,
    READ,
    TEST,
    VERIFY,
    act,
    done,
    finds_the_bug,
    role,
    step,
)

SPEC = "Add mean(values). The mean of nothing is 0."
MINOR = BUG | {
    "priority": "P3",
    "line": 1,
    "category": "maintainability",
    "title": "No docstring",
    "description": "Callers cannot tell what is accepted.",
    "quote": "def mean(values):",
}


@pytest.fixture
def pipeline(command, models, repo):
    repo.commit({"README.md": "# Stats\n", "spec.md": SPEC})
    repo.git("switch", "-q", "-c", "feature")

    def run(*args, task="T-1"):
        return command("pipeline", "--spec", "spec.md", "--task-id", task, *args, environ=models.environ)

    return run


@pytest.fixture
def folder(repo):
    return repo.path / ".reviewer/deliverables"


def writes(text):
    return [done(act("write", "stats.py", text=text), summary="Added mean.")]


def test_no_stage_hears_what_another_said(pipeline, models, repo, folder):
    snoop = [act("list"), act("search", find="-says"), act("read", ".task/spec.md")]
    models.ruling = {"ruling": "confirmed", "reason": "OWL-SAYS", "quote": ""}
    models.panel = lambda call: finds_the_bug(call) | {"summary": "PANEL-SAYS", "verdict_reason": "PANEL-SAYS"}
    for _ in range(2):  # the second time, with the first run's deliverables committed on the branch
        models.vendors.calls.clear()
        code = act("write", "stats.py", text=BUGGY)
        models.writer = [step(*snoop), done(code, summary="WRITER-SAYS it is fine")]
        models.fixer = [step(*snoop, *READ), done(MEND, why="FIXER-SAYS")]
        assert pipeline("--fresh").code == 0
        heard = [
            (role(call), [name for name in ("WRITER", "PANEL", "OWL", "FIXER") if f"{name}-SAYS" in call.text])
            for call in models.vendors.calls
        ]
        assert heard == [
            *(("writer", []), ("writer", []), ("writer", []), ("review", []), ("ruling", [])),
            *(("fixer", []), ("fixer", []), ("fixer", []), ("review", [])),
        ]
        assert [SPEC in call.text for call in models.calls("writer", "review")] == [False, True, True, True, True]
        assert BUG["description"] not in models.calls("review")[-1].text
        assert "WRITER-SAYS" in (folder / "T-1-writer-implementation-summary.md").read_text()
        repo.commit()


def test_tests_first_then_a_review_and_a_fix(pipeline, models, repo, folder):
    tests = step(act("write", "test_stats.py", text=TEST.replace("assert mean([]) ", "# ")), act("verify"))
    models.writer = [tests, *writes(BUGGY)]
    models.fixer = [READ, step(act("read", "test_stats.py")), done(MEND, act("write", "test_stats.py", text=TEST))]
    models.panel = lambda call: reply(*finds_the_bug(call)["findings"], MINOR)
    assert pipeline("--verify", VERIFY, "--apply").code == 0
    assert (repo.path / "stats.py").read_text() == FIXED
    summary, review, fixer = (
        (folder / f"T-1-{name}.md").read_text()
        for name in ("writer-implementation-summary", "reviewer-report", "fixer-report")
    )
    assert "Verification: failed with exit code 1, then passed" in summary
    assert review.startswith("## Review Report: T-1\n")
    assert f"#### P0 — Critical\n\n##### P0-1: {BUG['title']}\n- **File**: `stats.py:2`\n- **Issue**: " in review
    assert "##### P3-1: No docstring\n- **File**: `stats.py:1`\n- **Note**: " in review
    counts = "".join(f"- **P{n} count**: {number}\n" for n, number in enumerate((1, 0, 0, 1)))
    assert review.endswith(f"### Verdict\n\n{counts}- **Stage 3 required**: Yes\n")
    assert "Fixed, says the fixer" in fixer and "Verification: passed" in fixer and "Added mean" not in fixer
    assert (folder / "tech-debt.md").read_text().count("No docstring") == 1


def test_a_rerun_loses_no_debt_and_leaves_no_stale_report(pipeline, models, repo, folder):
    models.writer, models.panel = writes(BUGGY), lambda call: reply(*finds_the_bug(call)["findings"], MINOR)
    pipeline()
    log = folder / "tech-debt.md"
    log.write_text(earlier := log.read_text() + "A note of ours")
    other = MINOR | {"priority": "P2", "line": 3, "title": "Zero hides errors", "description": "Z", "quote": "return 0"}
    models.writer, models.panel = writes(FIXED), lambda call: reply(MINOR, other)
    assert pipeline("--fresh").code == 0
    assert log.read_text().startswith(earlier + "\n- ")
    assert [log.read_text().count(title) for title in ("No docstring", "Zero hides errors")] == [1, 1]
    assert not (folder / "T-1-fixer-report.md").exists() and (folder / "previous/T-1-fixer-report.md").exists()
    assert (folder / "T-1-reviewer-report.md").read_text().endswith("**Stage 3 required**: No\n")
    assert not (repo.path / "stats.py").exists()
    repo.git("apply", "--check", str(folder / "T-1.patch"))


def test_a_writer_that_fails_is_reported_and_nothing_is_reviewed(pipeline, models, tmp_path):
    models.writer = [step(act("edit", "spec.md", "0", "anything"))]
    result = pipeline("--deliverables", tmp_path / "out")
    assert (result.code, models.calls("review")) == (3, []) and "The writer was stopped" in result.out
    (summary,) = (tmp_path / "out").iterdir()
    assert "Refused: edit spec.md" in summary.read_text()


@pytest.mark.parametrize("task", ["../x", "a/b", "a\\b", "/x", "..", ".hidden", "", "a\n", "x" * 81])
def test_a_task_id_cannot_leave_the_folder(pipeline, models, task):
    result = pipeline(task=task)
    assert (result.code, models.vendors.calls) == (2, []) and "cannot be a task id" in result.err


@pytest.mark.parametrize("link", [".reviewer", ".reviewer/deliverables/tech-debt.md"])
def test_no_symlink_leads_the_deliverables_elsewhere(pipeline, models, repo, tmp_path, link):
    (repo.path / link).parent.mkdir(parents=True, exist_ok=True)
    (repo.path / link).symlink_to(tmp_path / "temporary")
    assert (pipeline().code, models.vendors.calls) == (2, [])


def test_a_spec_that_the_panel_would_refuse_costs_no_writer(pipeline, models, repo):
    repo.write({"spec.md": "word " * 20_000})
    assert (pipeline().code, models.vendors.calls) == (2, [])
