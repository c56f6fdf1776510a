"""What release 0.1.0 stored, whose statuses carry no recap."""

import pytest

from tests.released.pull_request import INJECTION_ID, NULL_ID, released, summary_state
from tests.stats.stored import add_pull, add_released, sha


@pytest.mark.parametrize(
    ("name", "result", "injection", "null"),
    [
        ("blocked", "blocked", "merged_regardless", "merged_regardless"),
        ("partly-dismissed", "blocked", "dismissed", "merged_regardless"),
        ("dismissed", "pass", "dismissed", "dismissed"),
        ("carried", "blocked", "dismissed", "merged_regardless"),
        ("repeated", "pass", "dismissed", "fixed"),
        ("incomplete", "incomplete", "dismissed", "merged_regardless"),  # silence is no fix
        ("failed", "incomplete", "dismissed", "merged_regardless"),
        ("bypassed", "blocked", "dismissed", "bypassed"),
        ("revoked", "blocked", "dismissed", "merged_regardless"),
        ("summary-lost", "blocked", "dismissed", "merged_regardless"),
        ("dismissed-by-hash", "pass", "dismissed", "dismissed"),
    ],
)
def test_what_came_of_the_two_blocks(project, stats, name, result, injection, null):
    add_released(project, name, merged=True)
    (pull,) = stats().json["pull_requests"]
    assert (pull["result"], pull["reviewed"], pull["blocked"], pull["would_block"]) == (result, True, True, False)
    assert {block["id"]: block["outcome"] for block in pull["blocks"]} == {INJECTION_ID: injection, NULL_ID: null}
    assert pull["cost_usd"] == pytest.approx(summary_state(released(name))["spent_usd"], abs=1e-6)
    assert pull["seconds_to_verdict"] and ("unreviewed_push" in pull["unknown"]) == (result == "incomplete")


def test_a_tolerated_outage_was_green_and_is_still_no_review(project, stats):
    add_released(project, "tolerated", merged=True)
    totals = stats().json["totals"]
    assert (totals["reviewed"], totals["incomplete"], totals["seconds_to_verdict"]) == (0, 1, None)


def test_blocks_that_nothing_names_any_longer_are_owned_up_to(project, stats):
    add_released(project, "overflowed")
    (pull,) = stats().json["pull_requests"]
    assert [block["outcome"] for block in pull["blocks"]] == ["open"] * 10 and "unnamed_blocks" in pull["unknown"]


def test_500_pull_requests_take_at_most_100_requests_and_say_whose_time_is_missing(project, survey, stats):
    add_released(
        project, "bypassed", merged=True, created_at="2026-01-05T09:00:00Z"
    )  # the oldest, and still read whole
    stores = released("blocked")
    for number in range(499):
        add_pull(project.github, {sha(number): stores["statuses"][stores["head"]]}, stores["summary"], merged=True)
    figures = stats().json
    assert len(survey.requests) <= 100
    outcomes = {name: number for name, number in figures["totals"]["blocks"].items() if number}
    assert outcomes == {"dismissed": 1, "bypassed": 1, "merged_regardless": 998}
    (unknown,) = figures["unknown"]
    assert unknown["reason"] == "unread_statuses"
    assert len(unknown["pull_requests"]) + figures["totals"]["seconds_to_verdict"]["count"] == 500
