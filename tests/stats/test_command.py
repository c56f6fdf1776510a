"""Flags, pages, limits and refusals, and the workflow that runs the command."""

import os
import subprocess
import sys
import time
from datetime import UTC, datetime, timedelta

import pytest
import yaml

from reviewer.cli import survey as survey_command
from reviewer.github.survey import listing
from tests.action.workflow import ROOT, expand
from tests.fakes.github_server import Refusal
from tests.fakes.github_survey import READ
from tests.released.pull_request import released
from tests.stats.stored import add_pull, add_released, sha


@pytest.fixture
def waits(monkeypatch):
    waited = []
    monkeypatch.setattr(survey_command, "sleep", waited.append)
    return waited


def days_ago(days):
    return f"{datetime.now(UTC) - timedelta(days):%Y-%m-%dT%H:%M:%SZ}"


@pytest.mark.parametrize("form", ["terminal", "markdown", "json"])
def test_a_repository_without_pull_requests(stats, form):
    result = stats(form=form)
    assert result.code == 0 and "acme/shop" in result.out and "mermaid" not in result.out


def test_since_stops_the_paging_and_a_repeated_name_counts_once(github, survey, stats):
    for days in range(200):
        add_pull(github, created_at=days_ago(days))
    assert stats("--since", "29d", "--repo", "acme/shop", repo="ACME/Shop").json["totals"]["pull_requests"] == 30
    assert [str(request) for request in survey.requests].count("POST graphql") == 2
    assert stats("--since", "2026-01-01T00:00+02:00").json["since"] == "2026-01-01T00:00:00+02:00"
    everything = stats()
    assert everything.json["totals"]["pull_requests"] == 200 and "175 pull requests so far" in everything.err
    assert sum(week["pull_requests"] for week in everything.json["weeks"].values()) == 200
    assert "more in the JSON output" in stats(form="markdown").out


@pytest.mark.parametrize("earlier_commits", [230, 300])  # GitHub lists only 250
def test_every_list_on_a_pull_request_is_read_to_its_end(project, github, stats, earlier_commits):
    for number in range(160):
        github.add_comment(1, "colleague", f"Comment {number}")
    pull = add_released(project, "carried")
    first, head = pull["commits"]
    pull["replaced"] = [*(sha("replaced", number) for number in range(120)), first]
    pull["commits"] = [*map(sha, range(earlier_commits)), head]
    (figures,) = stats().json["pull_requests"]
    assert (figures["result"], len(figures["seconds_to_verdict"]), figures["cost_is_whole"]) == ("blocked", 2, True)


def test_rate_limits_are_waited_out_aloud(project, github, stats, waits):
    def out_of_points(_):
        refusal = Refusal(200, "", {"x-ratelimit-remaining": "0", "x-ratelimit-reset": str(int(time.time()) + 3000)})
        refusal.response.body = {
            "data": None,
            "errors": [{"type": "RATE_LIMITED", "message": "API rate limit exceeded"}],
        }
        raise refusal

    add_released(project, "dismissed")
    expected = stats().out
    github.before("POST graphql", out_of_points)
    github.fail("GET commits/", 403, "You have exceeded a secondary rate limit", headers={"retry-after": "45"}, times=1)
    result = stats()
    assert (result.code, result.out) == (0, expected)
    assert 2900 < waits[0] <= 3001 and waits[1:] == [45] and "Waiting 45 s" in result.err


def test_a_page_that_times_out_is_asked_for_in_smaller_ones(github, survey, stats, waits):
    for _ in range(12):
        add_pull(github)
    survey.slow_above = 10
    assert stats().json["totals"]["pull_requests"] == 12


def test_an_outage_gives_no_figures(project, github, stats, waits):
    add_released(project, "dismissed")
    github.fail("GET contents/", 503)
    result = stats()
    assert (result.code, result.out) == (3, "") and "503" in result.err


@pytest.mark.parametrize(
    ("arguments", "fields", "said"),
    [
        ("first: 100", "commit { oid statusHistory }", "statusHistory"),
        ("first: 101", "commit { oid }", "1 to 100"),
    ],
)
def test_a_query_that_the_server_refuses(github, stats, monkeypatch, arguments, fields, said):
    add_pull(github)
    monkeypatch.setitem(listing._LISTS, "commits", (arguments, fields))
    result = stats()
    assert (result.code, result.out) == (2, "") and "refused our GraphQL query" in result.err and said in result.err


def test_mistakes_name_their_cause(github, stats):
    for result, said in (
        (stats("--repo", "acme/shpo"), "acme/shpo could not be read"),
        (stats(repo="https://github.com/acme/shop"), "Write it as OWNER/REPO"),
        (stats("--since", "last month"), "is not a date"),
        (stats(GH_TOKEN=""), "Set GH_TOKEN"),
        (stats(GH_TOKEN="expired"), "Check the GitHub token"),
        (stats(GH_TOKEN=github.token(READ | {"statuses": None})), "commit statuses"),
        (stats(GITHUB_GRAPHQL_URL=f"{github.url}/nothing"), "offers GraphQL"),
        (stats("--output", "no/such/folder"), "Cannot write"),
    ):
        assert (result.code, result.out) == (2, "") and said in result.err and "Traceback" not in result.err


def test_the_shipped_workflow_writes_the_job_summary(project, github, survey, tmp_path):
    workflow = yaml.safe_load((ROOT / "examples/workflows/consensus-review-stats.yml").read_text())
    (job,) = workflow["jobs"].values()
    _, install, write = job["steps"]
    assert "schedule" in workflow[True] and os.access(ROOT / install["run"], os.X_OK)  # True is YAML's `on`
    installed = tmp_path / ".venv/bin/reviewer"
    installed.parent.mkdir(parents=True)
    installed.write_text(f'#!/bin/sh\nPYTHONPATH="{ROOT}" exec "{sys.executable}" -m reviewer "$@"\n')
    installed.chmod(0o755)
    add_released(project, "dismissed")
    add_pull(github, released("tolerated")["statuses"], created_at=days_ago(40))

    contexts = {"github": {"token": github.token(job["permissions"]), "repository": github.repository}}
    environ = survey.environ | {name: expand(value, contexts) for name, value in write["env"].items()}
    environ |= {"PATH": os.environ["PATH"], "GITHUB_STEP_SUMMARY": str(tmp_path / "summary")}
    subprocess.run(["bash", "-ec", write["run"]], cwd=tmp_path, env=environ, check=True)
    summary = (tmp_path / "summary").read_text()
    assert summary.startswith("## Consensus Review: 1 pull request opened since") and "```mermaid" in summary
    assert {request.method for request in survey.requests if request.path != "graphql"} == {"GET"}
