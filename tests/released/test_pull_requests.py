"""Statuses, summary comments, threads and ledgers of the release, under the workflows that it shipped."""

import json
import re

import pytest
import yaml

from tests.action import workflow
from tests.released import shop
from tests.released.internals import read_and_write_report
from tests.released.pull_request import NULL_ID, STEPS, PullRequest, link_fields, released, summary_state
from tests.released.stored import lost_fields, lost_values, sample


@pytest.fixture(autouse=True)
def released_workflows(monkeypatch):
    review, expiry = (yaml.safe_load(sample(f"workflows/consensus-review{end}.yml")) for end in ("", "-expiry"))
    monkeypatch.setattr(workflow, "WORKFLOW", review)
    monkeypatch.setattr(workflow, "JOBS", review["jobs"] | expiry["jobs"])


def statuses(stores):
    return [link_fields(s) | {"state": s["state"], "context": s["context"]} for s in stores["statuses"][stores["head"]]]


def records(stores):
    return json.loads(stores["ledger"] or "{}")


def threads(stores):
    marker = re.compile(r"<!-- consensus-review:finding (\w+) -->")
    return sorted((marker.match(thread["body"])[1], thread["resolved"]) for thread in stores["threads"])


def findings(state):
    report = state["report"]
    listed = {"findings": report["findings"], "gone": report["gone"], "others": state["others"]}
    return {name: {f["id"]: (f["status"], f["blocking"]) for f in found} for name, found in listed.items()}


# The release let a block go when a comment was added to its file.
CORRECTED = ("repeated", "incomplete")


@pytest.mark.parametrize("name", CORRECTED)
def test_a_released_block_outlasts_a_push_that_only_adds_a_comment(project, name):
    before, event = STEPS[name]
    run = event(PullRequest(project, before))
    assert (project.state, [f["id"] for f in run.report["findings"] if f["blocking"]]) == ("failure", [NULL_ID])


@pytest.mark.parametrize("name", [name for name in STEPS if name not in CORRECTED])
def test_an_event_on_what_the_release_stored_leaves_all_that_the_release_left(project, name):
    before, event = STEPS[name]
    pull = PullRequest(project, before)
    event(pull)
    now = pull.stores
    then = released(name, now)

    assert lost_values(statuses(then), statuses(now), may_differ={"seal", "until"}) == []
    assert lost_values(records(then), records(now), may_differ={"at", "until", "hash", "previous", "head"}) == []
    # The release left a thread open when it knew the dismissed finding by its id alone.
    assert threads(now) == [(finding, resolved or name == "dismissed-by-hash") for finding, resolved in threads(then)]
    assert lost_fields(summary_state(then), summary_state(now)) == []
    assert lost_values(summary_state(then), summary_state(now), may_differ={"report", "others", "spent_usd"}) == []
    assert findings(summary_state(now)) == findings(summary_state(then))


def test_the_samples_hold_every_kind_of_status_and_record():
    links = [status for name in STEPS for status in statuses(released(name))]
    kinds = {"pass", "blocked", "incomplete", "tolerated", "pending", "failed", "restated"}
    assert {link["kind"] for link in links} == kinds
    assert {"score", "blocking", "basis", "records", "until", "seal", "before"} <= set().union(*links)
    ledger = records(released("dismissed-by-hash"))["records"]
    assert [(r["kind"], "finding" in r, bool(r["finding_hash"])) for r in ledger] == [
        ("dismissal", True, False),
        ("bypass", False, False),
        ("revocation", False, False),
        ("dismissal", False, True),
    ]


def test_a_partly_dismissed_block_outlasts_a_push_and_silence_until_it_is_dismissed(project):
    pull = PullRequest(project, "partly-dismissed")
    run = pull.push("unrelated")
    assert (run.code, project.state) == (1, "failure") and project.vendors.calls
    assert [(f["id"], f["carried"]) for f in run.report["findings"] if f["blocking"]] == [(NULL_ID, True)]
    assert len(project.summaries) == 1 and "was edited" not in project.summary
    assert threads(pull.stores) == threads(released("partly-dismissed"))

    project.vendors.calls.clear()
    run = pull.say(f"/review dismiss {NULL_ID} The route checks the id")
    assert (run.code, project.state, project.vendors.calls) == (0, "success", [])
    assert [resolved for _, resolved in threads(pull.stores)] == [True, True]
    first, second = records(pull.stores)["records"]
    assert [first] == records(released("partly-dismissed"))["records"] and second["previous"] == first["hash"]


def test_with_no_push_the_last_dismissal_turns_it_green_with_no_model_and_loses_nothing(project):
    pull = PullRequest(project, "partly-dismissed")
    run = pull.say(f"/review dismiss {NULL_ID} The route checks the id")
    assert (run.code, run.outputs["outcome"], project.state, project.vendors.calls) == (0, "pass", "success", [])
    then, now = summary_state(released("dismissed")), summary_state(pull.stores)
    assert lost_values(then, now, may_differ={"at", "gate"}) == []
    assert lost_values(then["report"]["gate"], now["report"]["gate"], may_differ={"reason", "notes"}) == []


@pytest.mark.parametrize("name", STEPS)
def test_the_report_in_a_summary_comment_opens_whole(name):
    report = summary_state(released(name))["report"]
    assert lost_values(report, json.loads(read_and_write_report(json.dumps(report)))) == []


@pytest.mark.parametrize(
    ("name", "state"),
    [
        ("dismissed", "success"),
        ("tolerated", "success"),
        ("revoked", "failure"),
        ("incomplete", "error"),
        ("failed", "error"),
    ],
)
def test_the_merge_queue_takes_the_verdict_of_a_released_status(project, name, state):
    PullRequest(project, name)
    assert project.enqueue()[1]["state"] == state


@pytest.mark.parametrize(("name", "commit"), [("failed", "unrelated-again"), ("overflowed", "unrelated")])
def test_a_block_that_only_statuses_remember_holds(project, name, commit):
    assert (PullRequest(project, name, summary=None).push(commit).code, project.state) == (1, "failure")


def test_a_block_that_only_the_summary_comment_remembers_holds(project):
    assert (PullRequest(project, "overflowed", statuses={}).push("unrelated").code, project.state) == (1, "failure")


def test_what_an_incomplete_review_could_not_read_is_known_to_the_next(project):
    run = PullRequest(project, "incomplete").say("/review")
    assert NULL_ID in [finding["id"] for finding in run.report["findings"] if finding["blocking"]]


def test_a_dismissal_by_hash_covers_its_finding_when_it_is_reported_again(project):
    run = PullRequest(project, "dismissed-by-hash").push("unrelated", shop.FIRST_REVIEW)
    assert (run.code, {f["id"]: f["status"] for f in run.report["findings"]}[NULL_ID]) == (0, "dismissed")


def test_the_schedule_ends_a_released_bypass(project):
    PullRequest(project, "bypassed", ledger=released("revoked")["ledger"])
    assert project.state == "success"
    assert (project.schedule().code, project.state) == (0, "failure")


def test_the_ledger_opens_whole(command, tmp_path):
    stores = released("dismissed-by-hash")
    (tmp_path / "ledger.json").write_text(stores["ledger"])
    audit = command("audit", "--ledger", tmp_path / "ledger.json", "--format", "json")
    assert (audit.code, audit.json["verified"], audit.json["records"]) == (0, True, records(stores)["records"])
    assert {"schema_version", "problems", "count", "head"} <= audit.json.keys()

    entries = command("audit", "--ledger", tmp_path / "ledger.json").out.split("\n\n")
    for record, entry in zip(records(stores)["records"], entries, strict=False):
        facts = [record["who"], record["reason"], "#1", record["commit"][:12], record.get("finding_id", "")]
        facts += [f"{record['score']:g} ({record['tier']})"] if record["score"] is not None else []
        assert [fact for fact in facts if fact not in entry] == []
    assert "P0 SQL injection orders.py:1-2" in entries[0] and "revoked by maintainer" in entries[1]
