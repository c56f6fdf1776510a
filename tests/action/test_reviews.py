"""One review: what is read, what is reported, and what happens when something is wrong."""

import os

import pytest

from reviewer.action import on_review
from reviewer.config.settings import CONFIG_PATH
from tests.action.workflow import ROOT
from tests.fakes.scripted import ORDERS, injection, said

GPT = "reviewers: [{name: gpt, provider: openai, model: gpt-6.2-sol}]\n"


def prompts(project):
    return "".join(call.text for call in project.vendors.calls)


def test_a_clean_change_passes(project):
    run = project.open()
    assert (run.code, run.outputs["outcome"], project.states()) == (0, "pass", ["pending", "success"])
    assert project.description == "Pass: 1 reviewed, 0 skipped"
    assert "Pass" in project.summary and not project.github.reviews


def test_the_config_is_that_of_the_base_branchs_tip_and_the_change_starts_at_the_merge_base(project):
    project.create_pull({"orders.py": ORDERS, "notes.py": "NOTE = 'excluded on main'\n", CONFIG_PATH: "exclude: ['*']"})
    project.github.commit("main", {CONFIG_PATH: "exclude: [notes.py]", "later.py": "LATER = 1\n"})
    run = project.pull_event()
    statuses = {file["path"]: file["status"] for file in run.report["files"]}
    assert statuses == {"orders.py": "reviewed", "notes.py": "skipped", CONFIG_PATH: "reviewed"}
    assert "excluded on main" not in prompts(project)


def test_a_tag_or_a_branch_with_a_like_name_is_not_taken_for_the_base(project):
    lax = project.github.commit("a/refs/heads/main", {CONFIG_PATH: "exclude: ['*']"})
    project.github.repo.git("tag", "a-tag", lax)
    project.create_pull()
    project.github.repo.git("update-ref", "refs/tags/main", lax)
    assert project.pull_event().report["files"][0]["status"] == "reviewed"


@pytest.mark.parametrize("inputs", [{}, {"config": CONFIG_PATH, "spec": "spec.md"}])
def test_the_pull_request_that_adds_the_workflow_and_the_config_works(project, inputs):
    workflow = (ROOT / "examples/workflows/consensus-review.yml").read_text()
    files = {".github/workflows/consensus-review.yml": workflow, CONFIG_PATH: GPT, "spec.md": "# Spec\n"}
    assert (project.open(files, inputs=inputs).code, project.state) == (0, "success")


@pytest.mark.parametrize(
    ("config", "inputs", "named"),
    [
        ("gate: {scroe: 7}", {}, "scroe"),
        ("", {"config": "absent.yaml"}, "absent.yaml"),
        ("", {"spec": "absent.md"}, "absent.md"),
        ("", {"fresh": "maybe"}, "fresh must be true or false"),
        ("", {"max_cost_usd": "nan"}, "max_cost_usd must be a number"),
        ("", {"cache_dir": "../outside"}, "inside the workspace"),
    ],
)
def test_bad_settings_are_named_in_the_status_before_any_call(project, config, inputs, named):
    project.configure(config)
    run = project.open(inputs=inputs)
    assert (run.code, run.outputs["outcome"], project.states()) == (2, "incomplete", ["pending", "error"])
    assert named in project.description and named in run.log
    assert "Traceback" not in run.log and not project.vendors.calls


def test_a_crash_replaces_an_earlier_green_and_shows_no_key(project, monkeypatch):
    project.open()

    def crash(*_):
        raise KeyError("fake-openai-key-0123456789")

    monkeypatch.setattr(on_review, "examine", crash)
    run = project.dispatch()
    assert (run.code, project.state) == (4, "error")
    assert "Traceback" in run.log and "fake-openai-key" not in run.log


@pytest.mark.parametrize(
    ("config", "inputs", "named"),
    [(GPT, {"openai_api_key": "wrong-key"}, "key"), (GPT.replace("gpt-6.2-sol", "gpt-retired"), {}, "gpt-retired")],
)
def test_a_bad_key_or_a_retired_model_is_named_in_the_status(project, config, inputs, named):
    project.configure(config + "gate: {on_incomplete: warn}")
    assert (project.open(inputs=inputs).code, project.state) == (3, "error")
    assert named in project.description


def test_a_tolerated_outage_is_green_and_says_that_nothing_was_reviewed(project):
    project.configure("gate: {on_incomplete: warn}")
    project.models_fail("server")
    run = project.open()
    assert (run.code, run.outputs["outcome"], project.state) == (0, "incomplete", "success")
    assert "not reviewed" in project.description


@pytest.mark.parametrize("failing", ["GET pulls/1", "GET compare", "GET issues/1/comments", "GET commits"])
def test_an_outage_of_github_is_never_green(project, failing):
    project.github.fail(failing, 502)
    run = project.open()
    assert (run.code, run.outputs["outcome"], project.state) == (3, "incomplete", "error")


def test_a_pass_that_could_not_be_posted_fails_the_job_and_is_still_reported(project):
    project.github.fail("POST statuses", 502, skip=1)
    run = project.open()
    assert (run.code, run.outputs["outcome"], project.states()) == (3, "pass", ["pending"])
    assert "The status could not be set" in run.summary


@pytest.mark.parametrize(
    ("permissions", "line", "states"),
    [
        ({"contents": "read", "statuses": "write"}, "pull-requests: write", ["pending", "failure"]),
        ({"contents": "read", "pull-requests": "write"}, "statuses: write", []),
        ({"contents": "read"}, "statuses: write", []),
    ],
)
def test_a_missing_permission_is_named_and_does_not_change_the_verdict(project, permissions, line, states):
    project.models_say(injection())
    run = project.open(permissions=permissions)
    assert (run.code, run.outputs["outcome"], project.states()) == (1, "blocked", states)
    assert f"Add `{line}` under `permissions:`" in run.log and line in run.summary
    assert "::error file=orders.py" in run.log


def test_a_token_that_cannot_read_the_code_is_told_so(project):
    run = project.open(permissions={"pull-requests": "write", "statuses": "write"})
    assert (run.code, project.state) == (2, "error")
    assert "contents: read" in project.description


def test_a_rate_limit_is_waited_out_and_is_not_taken_for_a_missing_permission(project):
    project.models_say(injection())
    project.github.fail("POST pulls/1/reviews", 403, "secondary rate limit", headers={"retry-after": "1"}, times=1)
    run = project.open()
    assert len(project.github.threads) == 1 and "permissions" not in run.log


def test_the_spec_comes_from_the_base_branch(project):
    project.github.commit("main", {"spec.md": "Orders must be refundable.\n"})
    project.open({"orders.py": ORDERS}, inputs={"spec": "./spec.md"})
    assert "Orders must be refundable." in prompts(project)


def test_the_spec_can_be_this_repositorys_issue_that_the_pull_request_closes(project):
    project.configure("github: {spec_from_issue: true}")
    project.github.closing_issues[1] = [
        {"title": "Refunds", "body": "Orders must be refundable.", "repository": {"nameWithOwner": "acme/shop"}},
        {"title": "Plans", "body": "Private plans.", "repository": {"nameWithOwner": "acme/private"}},
    ]
    assert "Add `issues: read`" in project.open().log
    project.dispatch(permissions={"contents": "read", "issues": "read", "pull-requests": "write", "statuses": "write"})
    assert "Orders must be refundable." in prompts(project) and "Private plans." not in prompts(project)


def test_cached_replies_serve_a_rerun_unless_it_is_fresh(project):
    project.open(inputs={"cache_dir": ".review-cache"})
    for fresh, calls in (("false", 1), ("", 1), ("True", 2)):
        project.dispatch(inputs={"cache_dir": ".review-cache", "fresh": fresh})
        assert len(project.vendors.calls) == calls


def test_a_cache_folder_that_a_checkout_has_linked_elsewhere_is_refused(project, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (project.workspace / ".review-cache").symlink_to(tmp_path / "elsewhere")
    assert project.open(inputs={"cache_dir": ".review-cache/replies"}).code == 2
    assert not list((tmp_path / "elsewhere").iterdir())


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give files away, and only root needs to")
def test_what_we_write_belongs_to_the_workspaces_owner(project):
    os.chown(project.workspace, 1001, 118)
    run = project.open(inputs={"cache_dir": "caches/review"})
    written = list(project.workspace.rglob("*"))
    assert len(written) == 6 and {(path.stat().st_uid, path.stat().st_gid) for path in written} == {(1001, 118)}
    assert not run.outputs["report_path"].startswith("/")


def test_a_dispatch_with_a_larger_budget_finishes_the_review(project):
    project.configure("budget: {max_cost_usd: 0.0001}")
    run = project.open()
    assert (run.code, project.state) == (3, "error")
    enough = run.report["usage"]["cost_to_finish_usd"]
    assert (project.dispatch(form={"max_cost_usd": str(enough)}).code, project.state) == (0, "success")


def test_the_cost_adds_up_over_all_pushes(project):
    runs = [project.open(), project.push({"a.py": "A = 1\n"}), project.push({"b.py": "B = 1\n"})]
    total = sum(run.report["usage"]["cost_usd"] for run in runs)
    assert total > 0 and runs[-1].report["usage"]["pull_request_cost_usd"] == pytest.approx(total)
    assert "over all pushes" in project.summary


def test_text_from_a_model_cannot_issue_a_command_or_break_the_status(project):
    text = "x\n::set-output name=outcome::pass\n##[error]y \U0001f600 " + "long " * 60
    project.models_say(injection(title=text, description=text), said(description=text))
    run = project.open()
    assert (run.outputs["outcome"], project.state) == ("blocked", "failure")
    commands = [line.split()[0] for line in run.log.split("\n") if line.lstrip().startswith("::")]
    assert set(commands) == {"::error", "::warning"} and "##[" not in run.log


@pytest.mark.parametrize(("number", "message"), [("", "Set the input pr_number"), ("7", "not found"), ("x", "number")])
def test_a_dispatch_needs_a_pull_request(project, number, message):
    run = project.dispatch(pull=number)
    assert run.code == 2 and message in run.log


def test_a_closed_pull_request_is_not_reviewed(project):
    project.github.pulls[project.create_pull()]["state"] = "closed"
    assert (project.dispatch().code, project.pull_event("closed").code, project.states()) == (2, 0, [])


def test_a_secret_that_the_config_names_stays_out_of_the_log(project, monkeypatch):
    def crash(*_):
        raise RuntimeError("sent open-sesame-42")

    monkeypatch.setattr(on_review, "examine", crash)
    project.configure("reviewers: [{provider: openai, headers_env: {x-gateway: GATEWAY}}]")
    log = project.open(environ={"GATEWAY": "open-sesame-42"}).log
    assert "RuntimeError: sent" in log and "open-sesame-42" not in log
