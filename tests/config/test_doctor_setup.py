"""`doctor` finds a set-up that is half done."""

import re
from pathlib import Path

import pytest

from reviewer.config.settings import CONFIG_PATH

WORKFLOW = ".github/workflows/consensus-review.yml"
EXPIRY = ".github/workflows/consensus-review-expiry.yml"
EXAMPLES = sorted((Path(__file__).parents[2] / "examples/workflows").iterdir())


@pytest.fixture
def doctor(command, vendors):
    environ = vendors.environ_for("openai")
    command("init", "--action", "acme/gate@v1", environ=environ)

    def run(*args, **more):
        result = command("doctor", *args, environ=environ | more)
        faults = [line for line in result.out.splitlines() if line.startswith("FAIL")]
        assert result.code == (2 if faults else 0), result.err
        return "\n".join(faults), result.out

    return run


def test_what_init_writes_is_whole(doctor):
    faults, out = doctor()
    assert (faults, "ok    workflows" in out, "note" in out) == ("", True, False)


@pytest.mark.parametrize(
    ("path", "old", "new", "fault"),
    [
        (WORKFLOW, "acme/gate@v1", "OWNER/consensus-review@v0", "OWNER/consensus-review@v0 is a placeholder"),
        (EXPIRY, "acme/gate@v1", "OWNER/gate@v1", f"{EXPIRY}: OWNER/gate@v1 is a placeholder"),
        (WORKFLOW, "@v1", "", "names no version"),
        (WORKFLOW, "\n  pull_request:", "\n  push:", "add the trigger `pull_request`"),
        (WORKFLOW, "synchronize, ", "", "add `synchronize`"),
        (WORKFLOW, r"    types: \[opened.*\n", "", "add `edited`"),
        (WORKFLOW, "\n  pull_request:", "\n  pull_request:\n    paths: [src/**]", "some pull requests get no status"),
        (WORKFLOW, "\n  issue_comment:", "\n  issues:", "add the trigger `issue_comment`"),
        (EXPIRY, "(?s).*", "", "add the trigger `schedule`"),
        (WORKFLOW, "statuses: write", "statuses: read", "the job review lacks `statuses: write`"),
        (EXPIRY, " +pull-requests: write.*\n", "", "the job expire lacks `pull-requests: write`"),
        (WORKFLOW, "contents: write", "contents: read", "the job override lacks `contents: write`"),
        (EXPIRY, "    permissions:\n(      .*\n)+", "", "`contents: read` and `pull-requests: write` and"),
        (WORKFLOW, "\njobs:", "\njobs: [", "not valid YAML"),
    ],
)
def test_each_fault_of_a_workflow_is_named(doctor, repo, path, old, new, fault):
    repo.write({path: re.sub(old, new, (repo.path / path).read_text())})
    assert fault in doctor()[0]


@pytest.mark.parametrize(
    ("old", "new", "warning"),
    [
        (r"\n  pull_request_review_comment:.*\n.*", "", "add the trigger `pull_request_review_comment`"),
        ("\n  merge_group:", "", "add the trigger `merge_group`"),
        ("ready_for_review, ", "", "add `ready_for_review`"),
        ("pull-requests: write", "pull-requests: read", "or it posts no comments"),
        ("\n  review:", "\n  consensus-review:", "has the name of the status"),
    ],
)
def test_a_set_up_that_still_gates_gets_a_warning(doctor, repo, old, new, warning):
    repo.write({WORKFLOW: re.sub(old, new, (repo.path / WORKFLOW).read_text())})
    faults, out = doctor()
    assert faults == "" and re.search(f"^warn .*{warning}", out, re.M)


def test_a_workflow_that_only_reviews_passes(doctor, repo):
    job = "{permissions: write-all, steps: [uses: acme/consensus-review@v1]}"
    on = "{pull_request: {types: [opened, synchronize, reopened, edited]}}"
    repo.write({WORKFLOW: f"on: {on}\njobs: {{review: {job}}}", EXPIRY: None})
    faults, out = doctor()
    assert faults == "" and "warn  workflows: add the trigger `issue_comment`" in out


def test_a_trigger_that_the_set_up_depends_on_fails(doctor, repo, policy, signed_in):
    text = (repo.path / WORKFLOW).read_text().replace("\n  merge_group:", "").replace("ready_for_review, ", "")
    repo.write({WORKFLOW: text, CONFIG_PATH: "github: {drafts: wait}"})
    policy.has_queue = True
    faults, _ = doctor("--repo", "acme/policy", **signed_in)
    assert "`merge_group`" in faults and "`ready_for_review`" in faults


@pytest.mark.parametrize("permissions", ["write-all", "{contents: write, pull-requests: write, statuses: write}"])
def test_a_job_may_take_its_permissions_from_the_workflow(doctor, repo, permissions):
    text = re.sub("    permissions:\n(      .*\n)+", "", (repo.path / EXPIRY).read_text())
    repo.write({EXPIRY: text.replace("permissions: {}", f"permissions: {permissions}")})
    assert doctor()[0] == ""


@pytest.mark.parametrize(
    "example", [path for path in EXAMPLES if not path.name.startswith("consensus-review-")], ids=lambda path: path.name
)
def test_every_example_passes(doctor, repo, example):
    repo.write({WORKFLOW: example.read_text().replace("OWNER/", "acme/")})
    faults, out = doctor()
    assert faults == "" and "ok    workflows" in out


def test_what_a_reviewer_signs_in_with_must_reach_the_job(doctor, repo):
    reviewers = "[{provider: anthropic, auth: oidc}, {provider: openai, api_key_env: OURS, headers_env: {a: GATEWAY}}]"
    repo.write({CONFIG_PATH: f"reviewers: {reviewers}"})
    faults, out = doctor()
    assert re.findall(r"the job (\w+) lacks `id-token: write`", faults) == ["review"]
    assert re.findall(r"nothing passes (\w+)", out) == ["OURS", "GATEWAY"]


def test_other_workflows_are_not_judged(doctor, repo):
    steps = "steps: [{uses: OWNER/other@v1, with: {anthropic_api_key: x}}]"
    repo.write({".github/workflows/other.yml": f"on: push\njobs: {{a: {{{steps}}}}}", ".github/workflows/b.yml": "["})
    assert doctor()[0] == ""


@pytest.mark.parametrize(
    ("rulesets", "protection", "fault"),
    [
        ([("active", ["tests"]), ("active", ["consensus-review"])], None, ""),
        ([], ["consensus-review"], ""),
        ([], None, "main does not require `consensus-review`, so it stops no merge"),
        ([("evaluate", ["consensus-review"])], ["review"], "main does not require `consensus-review`, only review,"),
    ],
)
def test_whether_the_status_is_really_required(doctor, policy, signed_in, rulesets, protection, fault):
    policy.rulesets, policy.protection = rulesets, protection
    faults, out = doctor("--repo", "acme/policy", **signed_in)
    assert fault in faults if fault else "ok    acme/policy: main requires `consensus-review`" in out


def test_a_repository_that_cannot_be_read_is_not_taken_for_protected(doctor, signed_in):
    faults, _ = doctor("--repo", "acme/policy", **signed_in | {"GH_TOKEN": ""})
    assert "cannot tell" in faults and "GH_TOKEN" in faults


def test_a_required_check_that_is_advisory_is_pointed_out(doctor, repo, policy, signed_in):
    policy.protection = ["consensus-review"]
    repo.write({CONFIG_PATH: "gate: {enforce: false}"})
    assert "it is always green" in doctor("--repo", "acme/policy", **signed_in)[1]


@pytest.mark.parametrize(("ref", "advises"), [("", True), ("@main", True), ("@v1", False), ("@{commit}", False)])
def test_a_shared_policy_should_be_pinned(doctor, repo, policy, signed_in, ref, advises):
    commit = policy.commit({CONFIG_PATH: ""})
    policy.git("tag", "v1")
    repo.write({CONFIG_PATH: f"extends: acme/policy{ref.format(commit=commit)}"})
    faults, out = doctor(**signed_in)
    assert (faults, "Pin it with @REF" in out) == ("", advises)
    assert f"it extends acme/policy/{CONFIG_PATH}@{commit}" in out


def test_a_quorum_for_some_paths_needs_its_keys_too(doctor, repo):
    repo.write({CONFIG_PATH: "gate: {paths: [{paths: [payments/], quorum: 2}]}"})
    assert "gate.paths[0].quorum is 2" in doctor()[0]


def test_a_gemini_key_brings_a_warning(doctor, repo, vendors):
    assert "Google may train" not in doctor()[1]
    repo.write({CONFIG_PATH: ""})
    faults, out = doctor(**vendors.environ_for("gemini"))
    assert faults == "" and "Google may train" in out
