"""Advisory mode, gates by path, skipped authors, and whose policy a stack is under."""

import pytest

from reviewer.change import limits
from reviewer.config.load import parse_config
from reviewer.config.settings import CONFIG_PATH
from tests.fakes.github import user
from tests.fakes.github_organisation import add_repository
from tests.fakes.scripted import ORDERS, injection

ADVISORY = "gate: {enforce: false}"
BOT = "renovate[bot]"
TRUSTED = {"keys": ("openai",), "permissions": {"contents": "read", "pull-requests": "write", "statuses": "write"}}


@pytest.fixture
def would_block(project):
    project.configure(ADVISORY)
    project.models_say(injection())
    return project.open()


def test_an_advisory_review_is_true_and_green(project, would_block):
    assert (would_block.code, would_block.outputs["outcome"], project.state) == (0, "blocked", "success")
    assert project.description == "Would block: P0 SQL injection"
    assert "Would block" in project.summary and "gate.enforce" in project.summary and len(project.github.threads) == 1
    run, status = project.enqueue()
    assert (run.code, status["state"], status["description"]) == (0, "success", "#1: Would block: P0 SQL injection")
    assert (project.schedule().code, project.states()) == (0, ["pending", "success"])


@pytest.mark.parametrize("fault", ["outage", "bad key", "too large", "no key"])
def test_an_advisory_run_that_could_not_review_says_so(project, monkeypatch, fault):
    project.configure(ADVISORY)
    project.models_fail("bad_key" if fault == "bad key" else "server")
    if fault == "too large":
        monkeypatch.setattr(limits, "MAX_FILES", 0)
    run = project.open({"tax.py": "VAT = 19\n"}, **{"keys": ()} if fault == "no key" else {})
    assert (run.code, run.outputs["outcome"], project.state) == (0, "incomplete", "success")
    assert project.description.startswith("Not reviewed: ")
    project.configure("")
    project.schedule()
    assert project.state == "error"


def test_an_outage_at_the_shared_policy_enforces_nothing(project, tmp_path):
    policy = add_repository(project.github, "acme/policy", tmp_path / "policy", is_public=True)
    policy.commit({CONFIG_PATH: ADVISORY})
    project.configure("extends: acme/policy")
    project.models_say(injection())
    project.open()
    policy.is_down = True
    assert (project.schedule().code, project.description) == (3, "Would block: P0 SQL injection")
    policy.is_down = False
    policy.commit({CONFIG_PATH: ""})
    assert (project.schedule().code, project.state) == (0, "failure")


def test_an_advisory_queue_is_not_held_up_by_an_outage(project, would_block):
    project.github.fail("GET commits/.*/statuses", 502)
    run, status = project.enqueue()
    assert (run.code, status["state"], status["description"].partition(":")[0]) == (0, "success", "Not reviewed")
    project.configure("")
    run, status = project.enqueue()
    assert (run.code, status["state"]) == (3, "error")


@pytest.mark.parametrize(
    ("config", "inputs"),
    [
        ("gate: {enforce: false, scor: 1}", {}),
        (ADVISORY, {"spec": "no.md"}),
        (f"{ADVISORY}\nreviewers: [{{provider: openai, context_tokens: 100}}]", {}),
    ],
)
def test_a_broken_config_is_an_error_in_advisory_mode_too(project, config, inputs):
    project.configure(config)
    assert (project.open(inputs=inputs).code, project.state) == (2, "error")


@pytest.mark.parametrize("config", ["gate: {enforce: true}", "gate: ["], ids=["enforced", "invalid"])
def test_enforcement_reaches_the_open_pull_requests(project, would_block, config):
    project.configure(config)
    run, status = project.enqueue()
    assert (run.code, status["state"]) == (1, "failure")
    project.schedule()
    assert (project.state, project.description.partition(":")[0]) == ("failure", "Blocked")
    assert "Consensus Review: Blocked" in project.summary and "gate.enforce" not in project.summary


def test_overrides_keep_an_advisory_status_green(project, would_block):
    project.comment("/review bypass The shop is down")
    project.comment("/review revoke")
    assert project.state == "success" and project.description.startswith("Would block")
    project.configure("")
    project.schedule()
    assert project.state == "failure"


def test_a_block_from_advisory_days_is_not_lost_to_silence(project, would_block):
    project.configure("")
    project.models_say()
    assert (project.comment("/review").code, project.state) == (1, "failure")


def test_a_file_that_moves_is_held_to_the_stricter_gate(project):
    project.configure("gate: {priority: none, paths: [{paths: [payments/], priority: P1}]}")
    project.github.commit("main", {"payments/orders.py": ORDERS})
    project.models_say(injection(path="labs/orders.py"))
    run = project.open({"payments/orders.py": None, "labs/orders.py": ORDERS + "LIMIT = 5\n"})
    assert run.code == 1 and "gate.paths[0] (payments/)" in run.report["gate"]["reason"]


@pytest.mark.parametrize(
    ("old", "new", "is_stricter"),
    [
        ("{priority: none}", "{priority: P0}", True),
        ("{}", "{priority: P2}", True),
        ("{}", "{score: 5}", True),
        ("{}", "{regressions: true}", True),
        ("{priority: P2}", "{priority: none, quorum: 2}", True),
        ("{priority: P2}", "{}", False),
        ("{}", "{priority: none, score: 1}", False),
        ("{}", "{}", False),
    ],
)
def test_which_moves_tighten_the_gate(old, new, is_stricter):
    entries = f"[{{paths: [a/], <<: {old}}}, {{paths: [b/], <<: {new}}}]"
    assert parse_config(f"gate: {{paths: {entries}}}", "c.yaml").gate.tightens("a/x.py", "b/x.py") == is_stricter


def test_a_fork_under_a_private_policy_is_told_how_its_review_starts(project, tmp_path):
    add_repository(project.github, "acme/policy", tmp_path / "policy").commit({CONFIG_PATH: ""})
    project.configure("extends: acme/policy")
    run = project.pull_event(pull=project.create_pull(fork=True, author="outsider"))
    assert run.code == 2 and "a maintainer starts the review by commenting `/review`" in run.summary


def open_as_bot(project, **commit):
    project.configure(f'github: {{skip: {{authors: ["{BOT.upper()}"]}}}}'.replace("[BOT]", "[bot]"))
    project.create_pull(author=BOT)
    usual = {"author": user(BOT), "committer": user("web-flow"), "commit": {"verification": {"verified": True}}}

    def commits(request, _):
        listed = [usual | {"sha": "0" * 40} | commit, usual | {"sha": project.head()} | commit.get("last", {})]
        return project.github.page(request, listed)

    project.github.route("GET", r"pulls/(\d+)/commits", "pull-requests: read", commits)
    return project.pull_event(**TRUSTED)


def test_a_listed_bot_is_skipped_in_the_open_until_someone_asks(project):
    run = open_as_bot(project)
    assert (run.code, run.outputs["outcome"], project.state, project.vendors.calls) == (0, "incomplete", "success", [])
    assert project.description.startswith("Not reviewed: ") and BOT in project.description
    assert project.enqueue()[1]["state"] == "success"
    project.models_say(injection())
    assert project.comment("/review").code == 1
    assert [project.pull_event(**TRUSTED).code, project.push({"prices.py": "RATE = 21\n"}, **TRUSTED).code] == [1, 1]


@pytest.mark.parametrize(
    "commit",
    [
        {"author": user("developer")},
        {"author": None},
        {"committer": user("developer")},
        {"commit": {"verification": {"verified": False}}},
        {"last": {"sha": "1" * 40}},
    ],
    ids=["another author", "unknown author", "signed by another", "unsigned", "another head"],
)
def test_one_commit_that_is_not_verified_as_the_bots_has_it_reviewed(project, commit):
    project.models_say(injection())
    assert (open_as_bot(project, **commit).code, project.state) == (1, "failure")


@pytest.fixture
def stack(project):
    """A pull request on top of one that excludes its file. Returns its number."""
    project.github.commit("lower", {CONFIG_PATH: "exclude: [orders.py]\ngithub: {overrides: {role: write}}"})
    project.models_say(injection())
    return project.create_pull(base="lower")


def test_the_policy_of_a_stack_is_its_final_targets(project, stack):
    project.github.pulls[stack]["stack"] = {"base": {"ref": "main", "sha": "0" * 40}}
    run = project.pull_event()
    assert (run.code, [file["path"] for file in run.report["files"]]) == (1, ["orders.py"])
    project.comment(f"/review dismiss {run.ids[0]} The id is a number")
    assert project.state == "success"


@pytest.mark.parametrize(("is_protected", "code"), [(False, 1), (True, 0)])
def test_a_stack_that_github_does_not_name_is_followed_as_far_as_a_protected_branch(project, stack, is_protected, code):
    project.github.route(
        "GET", "branches/(.+)", "contents: read", lambda _, name: {"protected": is_protected and name == "lower"}
    )
    project.github.commit("lowest", {CONFIG_PATH: "exclude: ['*.py']"})
    project.github.open_pull("lower", base="lowest")
    project.github.open_pull("lowest")
    assert project.pull_event().code == code
