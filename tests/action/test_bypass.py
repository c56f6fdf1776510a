from datetime import UTC, datetime, timedelta

import pytest

from reviewer.ledger import ledger
from tests.action.project import FIXED
from tests.fakes.scripted import injection

BYPASS = "/review bypass Checkout is down"


@pytest.fixture
def blocked(project):
    project.models_say(injection())
    return project.open()


@pytest.fixture
def a_day_passes(monkeypatch):
    return lambda: monkeypatch.setattr(ledger, "current_time", lambda: datetime.now(UTC) + timedelta(hours=24))


@pytest.mark.parametrize("way", ["comment", "dispatch"])
def test_a_bypass_is_recorded_and_then_turns_the_status_green(project, blocked, way):
    project.vendors.calls.clear()
    run = project.comment(BYPASS) if way == "comment" else project.dispatch(form={"bypass_reason": "Checkout is down"})

    assert (run.code, run.outputs["outcome"], project.state, project.vendors.calls) == (0, "bypassed", "success", [])
    (record,) = project.records
    assert (record.who, record.reason, record.pr, record.commit) == (
        "maintainer",
        "Checkout is down",
        1,
        project.head(),
    )
    assert (f"{record.score:g}", record.tier) == (blocked.outputs["score"], blocked.outputs["tier"])
    assert project.description.startswith(f"Bypassed by maintainer until {record.until:%Y-%m-%d %H:%M}")
    assert run.requests.index("POST git/refs") < run.requests.index(f"POST statuses/{project.head()}")
    assert "Bypassed" in project.summary and "SQL injection" in project.summary


def test_a_bypass_covers_one_commit_of_one_pull_request(project, blocked):
    project.comment(BYPASS)
    assert (project.dispatch().outputs["outcome"], project.state) == ("bypassed", "success")
    assert project.states().count("pending") == 1
    assert (project.push({"prices.py": "RATE = 21\n"}).code, project.state) == (1, "failure")


def test_a_bypass_does_not_let_another_pull_request_on_the_commit_merge(project, blocked):
    project.pull_event(pull=project.github.open_pull("feature"))
    project.comment(BYPASS)
    assert project.state == "failure" and "#2" in project.description and "same commit" in project.reply
    project.comment(BYPASS, pull=2)
    assert project.state == "success"


@pytest.mark.parametrize("body", ["/review bypass", "/review bypass \n", "/review bypass REASON"])
def test_the_reason_is_mandatory(project, body):
    project.create_pull()
    assert (project.comment(body).code, project.states(), project.records) == (2, [], ())
    assert "reason is required" in project.reply


def test_a_blank_reason_on_a_dispatch_starts_no_review(project):
    project.create_pull()
    assert (project.dispatch(form={"bypass_reason": " "}).code, project.states()) == (2, [])


def test_a_reason_fixed_in_the_workflow_bypasses_no_push(project):
    project.models_say(injection())
    assert (project.open(inputs={"bypass_reason": "Always"}).code, project.records) == (1, ())


@pytest.mark.parametrize(
    ("rules", "refused", "allowed"),
    [
        ("", "triager", "developer"),
        ("role: maintain", "developer", "maintainer"),
        ("role: admin", "maintainer", "owner"),
        ("people: ['@Colleague', triager]", "triager", "colleague"),
        ("people: [colleague]", "owner", "colleague"),
        ("allow_author: false", "developer", "colleague"),
        ("rol: broken", "maintainer", "owner"),
    ],
)
def test_who_may(project, rules, refused, allowed):
    project.configure(f"github: {{overrides: {{{rules}}}}}")
    project.create_pull()
    assert (project.comment(BYPASS, by=refused).code, project.states(), project.records) == (2, [], ())
    assert len(project.github.comments) == 2 and len(project.reply) < 140
    assert (project.comment(BYPASS, by=allowed).code, project.state) == (0, "success")
    assert (project.records[0].who, project.records[0].score) == (allowed, None)


def test_the_rules_cannot_be_dodged_through_a_base_with_laxer_ones(project):
    project.configure("github: {overrides: {role: admin}}")
    project.configure("", branch="lax")
    project.create_pull(base="lax")
    assert (project.comment(BYPASS, by="developer").code, project.records) == (2, ())


def test_a_bypass_outlives_a_review_that_fails(project):
    project.configure("gate: broken")
    project.open()
    project.comment(BYPASS, by="owner")
    assert (project.dispatch().outputs["outcome"], project.states()[2:]) == ("bypassed", ["success"] * 3)


@pytest.mark.parametrize("fork", [False, True])
def test_a_bypass_does_not_cover_what_was_pushed_after_the_command(project, fork):
    project.create_pull(fork=fork)
    assert (project.comment(BYPASS, at="2026-01-01T00:00:00Z").code, project.records) == (2, ())
    assert "push after this command" in project.reply


def test_without_a_record_there_is_no_bypass(project, blocked):
    run = project.comment(BYPASS, permissions={"contents": "read", "pull-requests": "write", "statuses": "write"})
    assert (run.code, project.state) == (2, "failure")
    assert "Add `contents: write`" in project.reply


@pytest.mark.parametrize(
    "moment", [("POST statuses", 0), ("GET compare", 0), ("GET pulls/1", 1), ("POST statuses", 1)], ids=str
)
def test_a_running_review_does_not_overwrite_a_bypass(project, moment):
    project.models_say(injection())
    project.meanwhile(moment, lambda: project.comment(BYPASS))
    run = project.open()
    assert (run.code, run.outputs["outcome"], project.state) == (0, "bypassed", "success")
    assert "Bypassed" in project.summary
    project.comment("/review revoke")
    assert project.state == "failure"


def test_a_bypass_that_lands_just_before_pending_is_green_again_before_any_model_is_asked(project):
    seen = []
    project.meanwhile(("POST statuses", 0), lambda: project.comment(BYPASS))
    project.meanwhile(("GET compare", 0), lambda: seen.append(project.state))
    project.open()
    assert seen == ["success"]


@pytest.mark.parametrize("moment", [("GET compare", 0), ("POST statuses", 1)], ids=str)
def test_a_running_review_does_not_bring_a_revoked_bypass_back(project, blocked, moment):
    project.comment(BYPASS)
    project.meanwhile(moment, lambda: project.comment("/review revoke"))
    assert (project.dispatch().code, project.state) == (1, "failure")


def test_revoking_puts_the_verdict_back(project, blocked):
    assert project.comment("/review revoke").code == 2
    project.comment(BYPASS)
    run = project.comment("/review revoke The shop is up again")
    assert (run.outputs["outcome"], project.description) == ("blocked", "Blocked: P0 SQL injection")
    assert [record.kind for record in project.records] == ["bypass", "revocation"]
    assert "Bypassed" not in project.summary


def test_a_rerun_renews_no_bypass(project, blocked, a_day_passes):
    first = project.comment(BYPASS)
    a_day_passes()
    assert (project.rerun(first, by="owner").code, project.state, len(project.records)) == (2, "failure", 1)


def test_a_rerun_carries_no_bypass_to_another_head(project, blocked):
    refused = project.comment(BYPASS, by="stranger")
    project.github.commit("feature", {"orders.py": FIXED})
    assert (project.rerun(refused, by="owner").code, project.state, project.records) == (2, "error", ())


def test_a_rerun_sets_a_status_that_the_first_attempt_could_not(project, blocked):
    project.github.fail("POST statuses", 502)
    first = project.comment(BYPASS)
    project.github.mend()
    assert (first.code, project.state) == (3, "failure")
    project.rerun(first, by="triager")
    assert project.state == "failure"
    project.rerun(first, by="maintainer")
    assert project.state == "success"


@pytest.mark.parametrize(("findings", "state"), [((injection(),), "failure"), ((), "success"), (None, "error")])
def test_the_schedule_puts_the_true_verdict_back_once(project, a_day_passes, findings, state):
    project.create_pull()
    project.comment(BYPASS)
    if findings is not None:
        project.models_say(*findings)
        project.dispatch()
    project.schedule()
    assert project.description.startswith("Bypassed")

    a_day_passes()
    posted = len(project.states())
    assert [project.schedule().code for _ in range(2)] == [0, 0]
    assert project.states()[posted:] == [state] and "Bypassed" not in project.description
    assert not any("Bypassed" in comment["body"] for comment in project.summaries)


def test_with_no_open_pull_request_the_schedule_takes_two_requests(project):
    assert project.schedule().requests == ["GET contents/BYPASS-AUDIT.json", "GET pulls"]


def test_the_queue_inherits_a_bypass_only_while_it_lasts(project, blocked, a_day_passes):
    project.comment(BYPASS)
    assert project.enqueue()[1]["state"] == "success"
    a_day_passes()
    assert (project.state, project.enqueue()[1]["state"]) == ("success", "failure")


@pytest.mark.parametrize("event", ["schedule", "dispatch", "revoke"])
def test_a_damaged_ledger_grants_nothing_and_is_not_overwritten(project, blocked, event):
    project.comment(BYPASS)
    damaged = project.branch.content.replace(b"Checkout", b"Nothing")
    project.branch.push(damaged)
    run = project.comment("/review revoke") if event == "revoke" else getattr(project, event)()
    assert run.code != 0 and project.state == "failure" and "damaged" in run.log
    assert (project.comment(BYPASS).code, project.state, project.branch.content) == (2, "failure", damaged)


def test_a_ledger_in_the_pull_request_counts_for_nothing(project, blocked):
    project.comment(BYPASS)
    content = project.branch.content
    project.branch.delete("owner")
    project.push({"BYPASS-AUDIT.json": content})
    assert project.state == "failure"


def test_a_reason_stays_text(project):
    project.create_pull()
    project.comment("/review bypass @everyone \U0001f525 <!-- consensus-review:summary x -->\n::error::" + "x" * 300)
    assert project.state == "success" and "@everyone" not in project.reply and "<!--" not in project.reply


def test_an_outage_of_the_ledger_leaves_a_bypass_in_force(project, blocked):
    project.comment(BYPASS)
    project.github.fail("GET contents", 502)
    assert (project.dispatch().code, project.state) == (3, "success")


def test_the_schedule_puts_back_a_bypass_that_an_outage_overwrote(project, blocked):
    project.comment(BYPASS)
    project.github.fail("GET (contents|commits)", 502)
    project.dispatch()
    project.github.mend()
    project.schedule()
    project.schedule()
    assert project.states()[-3:] == ["success", "error", "success"]
