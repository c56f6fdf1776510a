import pytest

from tests.fakes.scripted import injection


@pytest.mark.parametrize(("findings", "code", "state"), [((), 0, "success"), ((injection(),), 1, "failure")])
def test_the_queue_inherits_the_verdict_with_no_model_call(project, findings, code, state):
    project.models_say(*findings)
    project.open()
    project.vendors.calls.clear()
    run, status = project.enqueue()
    assert (run.code, status["context"], status["state"]) == (code, "consensus-review", state)
    assert status["description"] == f"#1: {project.description}" and not project.vendors.calls


def test_a_rerun_in_progress_does_not_eject_what_was_accepted(project):
    project.open()
    seen = []
    project.meanwhile(("GET compare", 0), lambda: seen.append(project.enqueue()))
    project.dispatch()
    assert seen[0][1]["state"] == "success"


def test_a_pass_against_another_base_is_not_inherited(project):
    project.github.repo.git("branch", "release", "main")
    project.open()
    project.github.pulls[1]["base"]["ref"] = "release"
    assert project.enqueue()[1]["state"] == "error"


def test_a_head_without_a_verdict_of_ours_fails_at_once(project):
    project.create_pull()
    project.github.add_status(project.head(), "developer", context="consensus-review", state="success")
    run, status = project.enqueue()
    assert (run.code, status["state"]) == (3, "error")


def test_the_queue_gets_an_answer_when_the_verdict_cannot_be_read(project):
    project.open()
    project.github.fail("GET pulls", 502)
    assert project.enqueue()[1]["state"] == "error"


def test_the_queue_gets_an_answer_for_a_branch_that_names_no_pull_request(project):
    project.create_pull()
    run = project.run("merge_group", {"merge_group": {"head_sha": project.head(), "head_ref": "refs/heads/other"}})
    assert (run.code, project.state) == (2, "error")
