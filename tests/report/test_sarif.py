import json
from dataclasses import replace

from hypothesis import given

from reviewer.report.sarif import render_sarif
from tests.builders import finding, report
from tests.report import samples
from tests.report.rendering import assert_safe_in_a_log, hostile


def run_of(review):
    log = json.loads(render_sarif(review))
    assert log["version"] == "2.1.0"
    [run] = log["runs"]
    return run


def location(result):
    physical = result["locations"][0]["physicalLocation"]
    return physical["artifactLocation"]["uri"], physical["region"]


def test_every_open_finding_is_a_result_of_its_rule():
    run = run_of(samples.blocked())
    assert [result["level"] for result in run["results"]] == ["error", *["warning"] * 2, "note"]
    assert location(run["results"][0]) == ("shop/orders.py", {"startLine": 42, "endLine": 44})
    for result in run["results"]:
        assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"]


def test_refuted_and_dismissed_findings_open_no_alert():
    results = run_of(samples.blocked())["results"]
    assert [result["properties"]["status"] for result in results] == [*["standing"] * 3, "outside_change"]
    assert not any("suppressions" in result for result in results)


def test_the_fingerprint_survives_a_move_and_a_rewording():
    moved = replace(samples.RACE, line=90, title="Other words")
    prints = [result["partialFingerprints"] for result in run_of(report(samples.RACE, moved))["results"]]
    assert prints == [{"consensusReviewId/v1": samples.RACE.id}] * 2


def test_a_review_with_gaps_is_not_successful():
    reviews = (samples.blocked(), samples.unanswered(green=True), report(samples.INJECTION, gaps=["Half timed out."]))
    invocations = [run_of(review)["invocations"][0] for review in reviews]
    assert [invocation["executionSuccessful"] for invocation in invocations] == [True, False, False]
    assert invocations[2]["toolExecutionNotifications"] == [{"level": "error", "message": {"text": "Half timed out."}}]


def test_every_result_has_a_place_in_the_repository():
    findings = (finding(path="a b/é#.py", line=None), finding(path=None), finding(path="../x"))
    places = [location(result) for result in run_of(report(*findings))["results"]]
    assert places == [(uri, {"startLine": 1}) for uri in ("a%20b/%C3%A9%23.py", "shop/orders.py", "shop/orders.py")]


def test_a_message_holds_no_link_or_placeholder():
    [result] = run_of(report(finding(description=r"[x](y) {0} \[")))["results"]
    assert r"\[x\](y) {{0}} \\\[" in result["message"]["text"]


@given(hostile)
def test_it_is_safe_to_print(text):
    assert_safe_in_a_log(render_sarif(samples.saying(text)))
