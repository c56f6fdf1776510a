"""The shipped workflows that store no key. Their sign-in steps are played here, and the Action is then run."""

import os
import shutil
import subprocess

import pytest
import yaml

from tests.action import workflow
from tests.action.project import Project
from tests.fakes.github import FakeGitHub
from tests.fakes.scripted import injection
from tests.fakes.vendor_clouds import AWS_SESSION, PROJECT, REGION, WORKFLOW
from tests.providers.test_clouds import AZURE, FEDERATED, FEDERATION, PLATFORMS

VARS = {"AWS_REGION": REGION, "GOOGLE_CLOUD_PROJECT": PROJECT, **AZURE, **FEDERATION}
WAYS = {way: [p for p, its in PLATFORMS + FEDERATED if its == way] for way in ("bedrock", "vertex", "azure", "oidc")}


@pytest.fixture
def project(clouds, tmp_path):
    with FakeGitHub(tmp_path / "origin") as github:
        project = Project(github, clouds, tmp_path)
        project.create_pull()
        project.models_say(injection())
        yield project


def sign_in(step, contexts, clouds, workspace):
    """What each official Action leaves for later steps: variables, and Google's a file too."""
    given = {name: workflow.expand(str(value), contexts) for name, value in step["with"].items()}
    match step["uses"].partition("@")[0]:
        case "aws-actions/configure-aws-credentials":
            return AWS_SESSION | dict.fromkeys(("AWS_REGION", "AWS_DEFAULT_REGION"), given["aws-region"])
        case "google-github-actions/auth":
            file = clouds.google_credentials(workspace)
            return {"GOOGLE_APPLICATION_CREDENTIALS": file, "GOOGLE_CLOUD_PROJECT": given["project_id"]}
        case "azure/login":  # only the runner has `az`
            wanted = "account get-access-token --resource https://ai.azure.com --query accessToken --output tsv"
            (clouds.folder / "az").write_text(f'#!/bin/sh\n[ "$*" = "{wanted}" ] && echo {clouds.issue("entra")}\n')
            (clouds.folder / "az").chmod(0o755)
            return {}


def shell(step, folder):
    output = folder / "step-output"
    output.write_text("")
    environ = {"PATH": str(folder), "GITHUB_OUTPUT": str(output)}
    run = subprocess.run([shutil.which("bash"), "-ec", step["run"]], env=environ, capture_output=True, text=True)
    outputs = dict(line.split("=", 1) for line in output.read_text().splitlines())
    assert all(f"::add-mask::{value}\n" in run.stdout for value in outputs.values())
    return {"outputs": outputs}


def run_workflow(project, monkeypatch, way, *, signs_in=True, environ=None, settings="", **options):
    key = "auth" if way == "oidc" else "platform"
    project.configure("reviewers:\n" + "".join(f"  - {{provider: {p}, {key}: {way}}}\n" for p in WAYS[way]) + settings)
    job = yaml.safe_load((workflow.ROOT / f"examples/workflows/{way}.yml").read_text())["jobs"]["review"]
    exported = dict(WORKFLOW) if signs_in and job["permissions"]["id-token"] == "write" else {}
    contexts = {"vars": VARS, "steps": {}}
    for step in job["steps"]:
        if step.get("id") == "review":
            break
        assert step["continue-on-error"]
        if "run" in step:
            contexts["steps"][step["id"]] = shell(step, project.vendors.folder)
        elif signs_in:
            exported |= sign_in(step, contexts, project.vendors, project.workspace)
    exported |= {name: workflow.expand(value, contexts) for name, value in step.get("env", {}).items()}
    for name, value in (exported | (environ or {})).items():
        monkeypatch.setenv(name, value)
    real_addresses = dict.fromkeys(project.vendors.environ_for(), "")
    variables = {name: value for name, value in os.environ.items() if name != "PATH"} | real_addresses
    return project.pull_event(keys=(), permissions=job["permissions"], environ=variables, **options)


@pytest.mark.parametrize("way", WAYS)
def test_the_workflow_reviews_with_every_provider_that_it_serves(project, clouds, monkeypatch, way):
    run = run_workflow(project, monkeypatch, way)
    assert (run.code, project.states()) == (1, ["pending", "failure"]), run.log
    assert run.report["findings"][0]["agreement"] == len(WAYS[way])
    assert clouds.rejected == []
    assert not any(secret in run.log + run.summary for secret in (*clouds.tokens, AWS_SESSION["AWS_SESSION_TOKEN"]))


@pytest.mark.parametrize("way", WAYS)
def test_a_failed_sign_in_is_not_green_even_where_outages_are(project, clouds, monkeypatch, way):
    run = run_workflow(project, monkeypatch, way, signs_in=False, settings="gate: {on_incomplete: warn}")
    assert (run.outputs["outcome"], clouds.calls) == ("incomplete", []), run.log
    assert project.states()[-1] != "success"
    causes = {"bedrock": "AWS_REGION", "vertex": "GOOGLE_CLOUD_PROJECT", "azure": "Entra", "oidc": "static"}
    assert causes[way] in run.summary


@pytest.mark.parametrize(("secret", "is_cached"), [("", False), ("a-secret-0123456789", True)])
def test_without_a_key_replies_are_cached_only_with_a_secret(project, clouds, monkeypatch, secret, is_cached):
    environ = {"REVIEWER_CACHE_SECRET": secret}
    run_workflow(project, monkeypatch, "azure", environ=environ, inputs={"cache_dir": "cache"})
    assert clouds.calls
    assert any(project.workspace.glob("cache/*")) == is_cached


def test_credentials_that_lie_around_add_no_reviewer(project, clouds):
    lying_around = AWS_SESSION | WORKFLOW | VARS | {"AZURE_OPENAI_API_KEY": "k", "AWS_BEARER_TOKEN_BEDROCK": "k"}
    run = project.pull_event(keys=(), environ=lying_around)
    assert (clouds.received, [reviewer["name"] for reviewer in run.report["reviewers"]]) == ([], ["static"])
