"""A shared policy and a misplaced config, on pull requests."""

import pytest

from reviewer.config.settings import CONFIG_PATH
from tests.fakes.scripted import ORDERS

EXTENDS_LOCAL = {CONFIG_PATH: "extends: ../../ci/base.yaml\n", "ci/base.yaml": "exclude: [secrets/]\n"}


@pytest.fixture
def with_token(policy):
    return {"inputs": {"config_token": policy.token}}


def sent(vendors):
    return str([call.body for call in vendors.calls])


def test_the_shared_policy_applies_its_commit_is_named_and_its_token_goes_nowhere(project, policy, vendors, with_token):
    commit = policy.commit({CONFIG_PATH: "exclude: [secrets/]"})
    project.configure("extends: acme/policy")
    result = project.open({"a.py": f"NOTE = 'see {policy.token}'\n", "secrets/b.py": "HIDDEN = 1\n"}, **with_token)
    assert (result.code, result.report["extends"]) == (0, [f"acme/policy/{CONFIG_PATH}@{commit}"])
    assert commit[:7] in project.summary
    assert "NOTE" in sent(vendors) and "HIDDEN" not in sent(vendors)
    shown = result.log.replace(f"::add-mask::{policy.token}\n", "") + result.summary + str(project.github.comments)
    assert policy.token not in sent(vendors) + shown
    assert all(request.token.login != "policy-reader" for request in project.github.requests)


@pytest.mark.parametrize(("is_down", "code", "advice"), [(False, 2, "config_token"), (True, 3, "503")])
def test_while_it_cannot_be_read_nothing_is_reviewed_and_only_an_admin_may_bypass(
    project, policy, vendors, is_down, code, advice
):
    policy.commit({CONFIG_PATH: ""})
    policy.is_down = is_down
    project.configure("extends: acme/policy")
    result = project.open()
    assert (result.code, project.state, vendors.calls) == (code, "error", [])
    assert "acme/policy" in result.summary and advice in result.summary
    project.comment("/review bypass the policy is unreadable", by="maintainer")
    assert project.state == "error"
    project.comment("/review bypass the policy is unreadable", by="owner")
    assert project.state == "success"


def test_the_shared_policy_says_who_may_bypass(project, policy, with_token):
    policy.commit({CONFIG_PATH: "github: {overrides: {people: [colleague]}}"})
    project.configure("extends: acme/policy")
    project.open(keys=(), **with_token)
    project.comment("/review bypass production is down", by="maintainer", **with_token)
    assert project.state != "success"
    project.comment("/review bypass production is down", by="colleague", **with_token)
    assert project.state == "success"


def test_a_pull_request_cannot_pick_the_policy(project, policy, vendors, with_token):
    policy.commit({"lax.yaml": "exclude: ['*']"})
    project.github.commit("main", EXTENDS_LOCAL)
    result = project.open({"ci/base.yaml": "extends: acme/policy/lax.yaml", "orders.py": ORDERS}, **with_token)
    assert "order_id" in sent(vendors) and result.report["extends"] == []
    assert "own settings (ci/base.yaml)" in result.summary


@pytest.mark.parametrize(
    ("content", "why"),
    [
        ("gate: {scroe: 5}", "ci/base.yaml:1: gate.scroe"),
        (None, "ci/base.yaml does not exist"),
        (f"extends: ../{CONFIG_PATH}", "cycle"),
        ("extends: acme/policy@v9", "acme/policy@v9 cannot be read"),
        ("extends: acme/policy/salaries.yaml", "acme/policy/salaries.yaml@"),
    ],
)
def test_a_change_that_breaks_an_extended_file_is_blocked_and_quotes_no_other_repository(
    project, policy, with_token, content, why
):
    policy.commit({"salaries.yaml": "confidential: 1"})
    project.github.commit("main", EXTENDS_LOCAL)
    result = project.open({"ci/base.yaml": content}, **with_token)
    assert (result.code, project.state) == (1, "failure")
    assert why in result.report["gate"]["reason"] and "confidential" not in result.log + result.summary


def test_the_change_is_checked_as_it_will_be_once_merged(project):
    project.github.commit("main", {"ci/base.yaml": "exclude: [secrets/]\n"})
    project.create_pull({"ci/base.yaml": "gate: {scroe: 5}"})
    project.configure(EXTENDS_LOCAL[CONFIG_PATH])
    assert "gate.scroe" in project.pull_event().report["gate"]["reason"]


def test_an_outage_while_checking_a_change_is_no_verdict_on_it(project, policy, vendors, with_token):
    policy.is_down = True
    result = project.open({CONFIG_PATH: "extends: acme/policy"}, **with_token)
    assert (result.code, project.state, vendors.calls) == (3, "error", [])


def test_a_misplaced_config_stops_the_review_before_any_call(project, vendors):
    project.github.commit("main", {".github/reviewer.yaml": "exclude: [orders.py]"})
    result = project.open()
    assert (result.code, project.state, vendors.calls) == (2, "error", [])
    assert ".github/reviewer.yaml looks like a config" in project.description


def test_a_change_that_misplaces_the_config_is_blocked(project):
    result = project.open({".github/reviewer/Config.yaml": "exclude: [secrets/]"})
    assert result.code == 1 and "Config.yaml looks like a config" in result.report["gate"]["reason"]
