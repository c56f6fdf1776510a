"""A server that lacks a route, says little, or is partly down."""

import pytest

from reviewer.action import inline
from tests.fakes.github_server import Response
from tests.fakes.scripted import injection


@pytest.mark.parametrize("status", [404, 502])
def test_nothing_that_decides_needs_graphql(project, status):
    project.github.fail("POST graphql", status)
    project.models_say(injection())
    ids = project.open().ids
    project.models_say()
    assert [project.push({}).ids for _ in range(2)] == [ids, ids]
    project.comment(f"/review dismiss {ids[0]} It is a number")
    assert (project.state, project.enqueue()[1]["state"]) == ("success", "success")
    assert project.comment("/review bypass An outage").outputs["outcome"] == "bypassed"


def test_the_queue_knows_an_apps_statuses_without_graphql(project):
    project.github.fail("POST graphql", 502)
    project.open(login="gate[bot]")
    assert project.enqueue(login="gate[bot]")[1]["state"] == "success"


@pytest.mark.parametrize(("findings", "code", "state"), [((), 0, "success"), ((injection(),), 1, "failure")])
@pytest.mark.parametrize("answer", [{}, {"id": 1, "creator": None}])
def test_the_barest_server_and_event_get_their_verdict(project, findings, code, state, answer):
    github = project.github
    project.create_pull()
    project.models_say(*findings)
    github.fail("GET (commits|issues|compare|contents|git)|POST graphql", 404, "Not Found")
    github.reword("POST statuses", lambda _: answer)
    github.reword("GET pulls/1$", lambda pull: {"head": {"sha": pull["head"]["sha"]}, "base": {"ref": "main"}})
    run = project.run("pull_request", {"pull_request": {"number": 1}})
    assert (run.code, project.states(), len(project.summaries)) == (code, ["pending", state], 1)


def test_listed_statuses_need_no_optional_field(project):
    keep = ("context", "state", "target_url")
    project.github.reword("GET commits", lambda statuses: [{name: s[name] for name in keep} for s in statuses])
    project.models_say(injection())
    project.open()
    project.github.comments.clear()
    project.models_say()
    assert project.push({}).code == 1


@pytest.mark.parametrize("status", [422, 500])
def test_git_finds_the_merge_base_of_a_change_too_large_to_compare(project, status):
    project.github.repo.git("config", "uploadpack.allowFilter", "true")
    project.create_pull()
    project.github.commit("feature", {})
    project.github.commit("main", {"later.py": "LATER = 1\n"})
    project.github.fail("GET compare", status, "Server Error: Sorry, this diff is taking too long to generate.")
    run = project.pull_event()
    assert (run.code, [file["path"] for file in run.report["files"]]) == (0, ["orders.py"])


def test_a_strange_answer_about_threads_costs_nothing(project):
    project.github.reword("POST graphql", lambda _: {"data": {"repository": None}})
    project.models_say(injection())
    assert (project.open().code, project.state, len(project.github.threads)) == (1, "failure", 1)


def test_a_bug_after_the_verdict_is_a_warning(project, monkeypatch):
    monkeypatch.setattr(inline, "worth_a_comment", None)
    run = project.open()
    assert (run.code, project.states()) == (0, ["pending", "success"])
    assert "No inline comments were posted" in run.summary


def test_an_outage_of_git_is_incomplete_and_can_be_bypassed_under_the_usual_rules(project, monkeypatch):
    project.configure("github: {overrides: {role: maintain}}")
    project.create_pull()
    monkeypatch.delenv("GIT_CONFIG_GLOBAL")
    monkeypatch.setattr(project.github, "_git", lambda *_: Response(503, b""))
    assert (project.pull_event().code, project.state) == (3, "error")
    assert project.comment("/review bypass All is down", by="developer").code == 2
    assert (project.comment("/review bypass All is down").code, project.state) == (0, "success")
