"""Each shipped workflow, run on the events that it is meant for."""

import json

import pytest
import yaml

from tests.action import workflow
from tests.action.test_fix import CHANGE
from tests.fakes.scripted import injection, said
from tests.fixer.agents import MEND, READ, Models, done

REVIEWING = ["consensus-review", "minimal", "fix", "sarif"]
UPLOAD_SARIF = "github/codeql-action/upload-sarif"


def example(name):
    return yaml.safe_load((workflow.ROOT / f"examples/workflows/{name}.yml").read_text())


@pytest.fixture
def install(monkeypatch):
    def install(name):
        jobs = {key: job for key, job in example(name)["jobs"].items() if "needs" not in job}
        monkeypatch.setattr(workflow, "WORKFLOW", {"jobs": jobs})

    return install


@pytest.mark.parametrize("name", REVIEWING)
def test_the_commands_that_our_messages_advise_work(project, install, name):
    assert {"issue_comment", "pull_request_review_comment"} <= example(name)[True].keys()  # YAML's `on`
    install(name)
    project.models_say(injection(), said(priority="P0"))
    first, _ = project.open(inputs={"fix": "off"}).ids
    assert project.comment("Thank you") is None
    assert project.comment("/review", inputs={"fix": "off"}).outputs["outcome"] == "blocked"
    assert (project.comment("/review bypass Checkout is down").code, project.state) == (0, "success")
    assert (project.comment("/review revoke").code, project.state) == (0, "failure")
    project.comment(f"/review dismiss {first} The id is a number")
    assert (project.say_in_thread("/review dismiss It is checked", thread=1).code, project.state) == (0, "success")


@pytest.mark.parametrize("name", REVIEWING)
@pytest.mark.parametrize("verb", ["ask", "appeal", "Ask", "fix"])
@pytest.mark.parametrize("place", [{"issue": {"pull_request": {}}}, {"pull_request": {"number": 1}}])
def test_a_command_that_calls_a_model_goes_to_the_job_with_the_keys_alone(install, name, verb, place):
    install(name)
    (job,) = workflow.jobs_for({"github": {"event": place | {"comment": {"body": f"/review {verb}"}}}}).values()
    assert "API_KEY" in str(job) and job["permissions"]["contents"] == "read"
    group = job.get("concurrency", {}).get("group", "${{ github.run_id }}")
    assert "9001" in workflow.expand(group, {"github": {"run_id": 9001, "event": place | {"comment": {}}}})


@pytest.mark.parametrize("path", workflow.EXAMPLES, ids=lambda path: path.name)
def test_every_job_of_the_action_gets_the_config_token_and_none_has_both_keys_and_write_access(path):
    for job in yaml.safe_load(path.read_text())["jobs"].values():
        assert "API_KEY" not in str(job) or job["permissions"]["contents"] == "read"
        for step in job["steps"]:
            if step.get("uses", "").startswith("OWNER/consensus-review@"):
                assert step["with"]["config_token"] == "${{ secrets.REVIEWER_CONFIG_TOKEN }}"


def test_the_config_token_is_masked(project):
    token = "plain-looking-0123456789"
    project.open({"notes.py": f"NOTE = 'see {token}'\n"}, secrets={"REVIEWER_CONFIG_TOKEN": token})
    assert project.vendors.calls and not any(token in call.text for call in project.vendors.calls)


@pytest.mark.parametrize("name", REVIEWING)
def test_the_patch_outlives_the_runner(project, install, name):
    install(name)
    Models(project.vendors).fixer = [READ, done(MEND)]
    assert "actions/upload-artifact" not in project.open(CHANGE, inputs={"fix": "off"}).later_steps
    run = project.say_in_thread("/review fix")
    kept = project.workspace / run.later_steps["actions/upload-artifact"]["path"]
    assert run.code == 1 and "+    if not values:" in kept.read_text()
    assert "patch" in project.thread_replies()[-1]


@pytest.mark.parametrize(("event", "runs"), [("pull_request", True), ("issue_comment", False)])
def test_no_comment_starts_the_job_that_runs_the_pull_requests_code(event, runs):
    condition = example("fix")["jobs"]["test-patch"]["if"].strip("${}")
    contexts = {"github": {"event_name": event}, "needs": {"review": {"outputs": {"patch": "17"}}}}
    assert bool(workflow.evaluate(condition, contexts)) == runs


def test_sarif_is_filed_under_the_commit_that_was_reviewed_and_holds_no_dismissed_finding(project, install):
    def upload(run):
        inputs = run.later_steps[UPLOAD_SARIF]
        results = json.loads((project.workspace / inputs["sarif_file"]).read_text())["runs"][0]["results"]
        return inputs["ref"], inputs["sha"], len(results)

    install("sarif")
    assert example("sarif")["jobs"]["review"]["permissions"]["security-events"] == "write"
    project.models_say(injection())
    first = project.open()
    assert upload(first) == ("refs/pull/1/head", project.head(), 1)
    project.say_in_thread("/review dismiss The id is a number")
    assert upload(project.push({"prices.py": "RATE = 21\n"})) == ("refs/pull/1/head", project.head(), 0)
    assert UPLOAD_SARIF not in project.rerun(first).later_steps  # its event names the older commit
    assert UPLOAD_SARIF not in project.comment("/review").later_steps  # its event names none
    project.models_fail("server")
    assert UPLOAD_SARIF not in project.push({"prices.py": "RATE = 22\n"}).later_steps


def test_with_a_dependabot_secret_its_pull_requests_are_reviewed_like_any_other(project):
    project.create_pull(author="dependabot[bot]")
    run = project.pull_event(keys=("openai",), permissions=workflow.JOBS["review"]["permissions"])
    assert (run.code, project.state, run.report["warnings"]) == (0, "success", [])


def test_without_one_the_run_says_which_secrets_dependabot_gets(project):
    project.create_pull(author="dependabot[bot]")
    assert "Secrets and variables &gt; Dependabot" in project.pull_event().summary
