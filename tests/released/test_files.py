"""The files that the released command wrote or read."""

import json

import pytest

from tests.fakes.vendors import Fail
from tests.released import shop
from tests.released.internals import read_and_write_report, script_writer_and_fixer
from tests.released.pull_request import INJECTION_ID, NULL_ID
from tests.released.stored import SAMPLES, lost_fields, lost_values, sample, sample_json

OF_THE_MOMENT = {"at", "until", "trigger", "hash", "previous", "head"}


@pytest.fixture
def reviewer(command, repo, vendors):
    shop.build(repo)
    repo.git("switch", "-q", "feature")
    vendors.respond = shop.FIRST_REVIEW
    return lambda *args: command(*args, environ=vendors.environ_for("openai"))


@pytest.fixture
def kept(repo):
    (repo.path / ".git/consensus-review").mkdir()
    return repo.path / ".git/consensus-review"


def run(reviewer, *args):
    return reviewer("run", "--base", "main", "--head", "feature", "--format", "json", *args)


def test_a_review_writes_every_field_of_the_report_and_of_the_last_review(reviewer, kept):
    assert run(reviewer).code == 1
    last = (kept / "last-review.json").read_text()
    assert lost_fields(sample_json("last-review.json", last), json.loads(last)) == []

    reviewer("dismiss", INJECTION_ID, "--reason", "The id is a number")
    reviewer("bypass", "--reason", "Checkout is down")
    result = run(reviewer)
    assert (result.code, lost_fields(sample_json("report.json", result.out), result.json)) == (0, [])


def test_an_incomplete_review_writes_every_field_of_its_report(reviewer):
    result = run(reviewer, "--max-cost-usd", "0.0001")
    assert (result.code, lost_fields(sample_json("report-incomplete.json", result.out), result.json)) == (3, [])


@pytest.mark.parametrize("name", ["report.json", "report-incomplete.json"])
def test_a_report_opens_whole(name):
    assert lost_values(sample_json(name), json.loads(read_and_write_report(sample(name)))) == []


def test_a_finding_of_the_last_review_is_dismissed_under_its_branch_and_gate(reviewer, kept, repo):
    (kept / "last-review.json").write_text(sample("last-review.json"))
    repo.git("switch", "-q", "main")
    result = reviewer("dismiss", INJECTION_ID, "--reason", "The id is a number")
    assert result.code == 0 and f"Still blocking: {NULL_ID}" in result.out
    ledger = (kept / "BYPASS-AUDIT.json").read_text()
    assert lost_values(sample_json("ledger.json", ledger), json.loads(ledger), may_differ=OF_THE_MOMENT) == []


def test_a_local_dismissal_still_counts_after_another_commit(reviewer, kept, repo):
    (kept / "BYPASS-AUDIT.json").write_text(sample("ledger.json"))
    repo.git("merge", "-q", "unrelated")
    states = {finding["id"]: finding["status"] for finding in run(reviewer).json["findings"]}
    assert (states[INJECTION_ID], states[NULL_ID]) == ("dismissed", "standing")


def test_a_plan_has_every_field(reviewer):
    result = reviewer("plan", "--base", "main", "--head", "feature", "--format", "json")
    assert (result.code, lost_fields(sample_json("plan.json", result.out), result.json)) == (0, [])


def test_cases_open_whole_and_their_evaluation_has_every_field(reviewer, vendors, repo):
    def respond(call):
        if call.kind == "other":
            return {"reason": "The same defect.", "bug": 1}
        return Fail("refused") if "RATE = 20" in call.user else shop.panel_says(shop.NULL)(call)

    vendors.respond = respond
    repo.write({"one.yaml": "reviewers: [{provider: openai, price: {input: 1, output: 4}}]"})
    repo.write({f"cases/{path.name}": path.read_text() for path in (SAMPLES / "cases").iterdir()})
    result = reviewer("eval", "cases", "--compare", "one.yaml", "--judge", "one.yaml", "--format", "json")
    then = sample_json("evaluation.json", result.out)
    assert (result.code, lost_fields(then, result.json)) == (3, [])
    assert (
        lost_values(
            then, result.json, may_differ={"usage", "cost_per_case_usd", "seconds_per_case", "seconds", "problem"}
        )
        == []
    )

    judged = "\n".join(call.user for call in vendors.calls if call.kind == "other")
    assert "orders.py:5-6, orders.py:2, prices.py\nAn unknown id makes total raise AttributeError." in judged
    assert not any("SHOP_HOST" in call.user for call in vendors.calls)


def test_a_fix_has_every_field(command, repo, vendors):
    repo.commit({"spec.md": "Add mean(values). The mean of nothing is 0."})
    repo.git("switch", "-q", "-c", "feature")
    environ, verify = script_writer_and_fixer(vendors)
    flags = ("--spec", "spec.md", "--task-id", "T-1", "--verify", f"test ! -e test_stats.py || {verify}", "--apply")
    result = command("pipeline", *flags, "--format", "json", environ=environ)
    then = sample_json("fix.json", result.out.replace(str(repo.path), "/shop"))
    assert (result.code, lost_fields(then, result.json)) == (0, [])
