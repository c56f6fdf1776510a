"""Forks, Dependabot, and who may start a review."""

import pytest

PINNED = "reviewers: [{name: gpt, provider: openai, model: gpt-6.2-sol}]"


@pytest.mark.parametrize("details", [{"author": "stranger", "fork": True}, {"author": "dependabot[bot]"}])
def test_without_secrets_there_are_static_findings_until_a_maintainer_asks(project, details):
    project.configure(PINNED)
    project.create_pull(**details)
    run = project.pull_event()
    assert (run.code, run.outputs["outcome"], project.states(), project.vendors.calls) == (3, "incomplete", [], [])
    assert "SQL built from strings" in run.summary and "file=orders.py" in run.log
    assert "commenting `/review`" in run.summary and "permissions" not in run.summary + run.log

    assert (project.comment("/review").code, project.states()) == (0, ["pending", "success"])


def test_the_review_of_a_fork_puts_none_of_its_files_on_disk(project, tmp_path):
    ran = tmp_path / "ran"
    code = f"open({str(ran)!r}, 'w')\n"
    files = dict.fromkeys(("conftest.py", "setup.py", "sitecustomize.py", "reviewer/__init__.py"), code)
    project.create_pull(files, author="stranger", fork=True)
    assert project.comment("/review").code == 0
    assert not ran.exists()
    assert sorted(p.name for p in project.workspace.rglob("*") if p.is_file()) == ["report.json", "report.sarif"]


def test_pull_request_target_reviews_a_fork(project):
    project.create_pull(author="stranger", fork=True)
    run = project.pull_event(event="pull_request_target")
    assert (run.code, project.state, run.report["warnings"]) == (0, "success", [])


def test_a_keyless_rerun_does_not_lose_the_pass(project):
    project.create_pull(author="dependabot[bot]")
    keyless = project.pull_event(permissions={"contents": "read", "pull-requests": "write", "statuses": "write"})
    assert project.state == "error" and "commenting `/review`" in project.summary
    project.comment("/review")
    project.rerun(keyless)
    assert project.state == "success"


@pytest.mark.parametrize("login", ["stranger", "triager"])
def test_without_write_access_a_command_is_refused(project, login):
    project.create_pull()
    run = project.comment("/review", by=login)
    assert (run.code, project.states(), project.vendors.calls) == (2, [], [])
    assert "write access" in project.reply


@pytest.mark.parametrize(
    "options",
    [
        {"body": "Please /review this"},
        {"body": "> /review"},
        {"body": "/reviewers should look"},
        {"body": "/review", "action": "edited"},
        {"body": "/review", "by": "helper[bot]"},
    ],
)
def test_what_is_no_command_changes_nothing(project, options):
    run = project.comment(**options, job="review")
    assert (run.code, run.requests) == (0, [])


def test_a_command_on_an_issue_changes_nothing(project):
    comment = project.github.add_comment(1, "maintainer", "/review")
    payload = {"action": "created", "comment": comment, "issue": {"number": 1}}
    assert project.run("issue_comment", payload) is None
    assert project.run("issue_comment", payload, job="review").requests == []


@pytest.mark.parametrize("body", ["/review bypas now", "/review  bypass now"])
def test_a_misspelt_command_is_answered_with_the_commands(project, body):
    project.create_pull()
    assert (project.comment(body).code, project.states()) == (2, [])
    assert "/review dismiss ID REASON" in project.reply


@pytest.mark.parametrize("body", ["/Review", "/review \r\n\r\nThe outage is over."])
def test_a_command_may_be_written_loosely(project, body):
    project.create_pull()
    assert (project.comment(body).code, project.state) == (0, "success")
