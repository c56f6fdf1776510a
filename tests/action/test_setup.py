"""What a team installs: `reviewer init`, the workflows, `action.yml` and its page in the manual."""

import re
import shutil
import subprocess

import pytest
import yaml

from reviewer.cli.main import main
from reviewer.config.load import parse_config
from reviewer.config.settings import CONFIG_PATH
from tests.action.workflow import EXAMPLES, ROOT, WORKFLOW, expand

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
WORKFLOW_PATH = ".github/workflows/consensus-review.yml"
EXPIRY_PATH = ".github/workflows/consensus-review-expiry.yml"


@pytest.fixture
def here(repo, monkeypatch):
    repo.commit({"src/a.py": ""})
    monkeypatch.chdir(repo.path / "src")
    monkeypatch.setattr("reviewer.cli.init.installed_action", lambda _: None)
    return repo.path


def pinned(root):
    return [reviewer.provider for reviewer in parse_config((root / CONFIG_PATH).read_text(), CONFIG_PATH).reviewers]


def test_init_writes_the_example_workflow_and_pins_all_vendors(here, capsys):
    assert main(["init"]) == 0
    assert (here / WORKFLOW_PATH).read_text() == (ROOT / "examples/workflows/consensus-review.yml").read_text()
    assert pinned(here) == ["anthropic", "openai", "gemini"]
    assert "ANTHROPIC_API_KEY, OPENAI_API_KEY, GEMINI_API_KEY" in capsys.readouterr().out


def test_init_keeps_the_schedule_apart_and_says_to_replace_the_placeholder(here, capsys):
    main(["init"])
    assert (here / EXPIRY_PATH).read_text() == (ROOT / "examples/workflows/consensus-review-expiry.yml").read_text()
    assert "schedule" not in (here / WORKFLOW_PATH).read_text()
    assert "replace OWNER/consensus-review@v0" in capsys.readouterr().out


def test_the_release_puts_its_own_address_in_the_templates(tmp_path):
    (command,) = re.findall(r"sed -i .*", (ROOT / ".github/workflows/release.yml").read_text())
    folder = shutil.copytree(ROOT / "reviewer/cli/templates", tmp_path / "reviewer/cli/templates")
    subprocess.run(["bash", "-c", f"version=2.1.0 GITHUB_REPOSITORY=acme/gate; {command}"], cwd=tmp_path, check=True)
    text = "".join(path.read_text() for path in folder.iterdir())
    assert text.count("uses: acme/gate@v2\n") == 3 and "OWNER/" not in text


@pytest.mark.parametrize("name", ["consensus-review", "minimal", "fix"])
def test_a_waiting_draft_is_reviewed_once_it_is_ready(name):
    triggers = yaml.safe_load((ROOT / f"examples/workflows/{name}.yml").read_text())[True]  # YAML's `on`
    assert "ready_for_review" in triggers["pull_request"]["types"]


def test_init_pins_only_the_vendors_whose_keys_are_set(here, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "a-key")
    main(["init"])
    assert pinned(here) == ["openai"]


def test_init_overwrites_nothing(here, repo, capsys):
    repo.write({".github/reviewer/config.yml": "# ours\n", WORKFLOW_PATH: "# ours\n", EXPIRY_PATH: "# ours\n"})
    assert main(["init"]) == 0
    assert [path.read_text() for path in (here / ".github").rglob("*.y*ml")] == ["# ours\n"] * 3
    assert capsys.readouterr().out.count("already exists") == 3


def test_init_outside_a_repository_says_so(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["init"]) == 2
    assert "not in a git repository" in capsys.readouterr().err and not list(tmp_path.iterdir())


@pytest.mark.parametrize("section", ["inputs", "outputs"])
def test_the_manual_has_the_actions_tables(section):
    page = (ROOT / "docs/action.md").read_text().split(f"## {section.capitalize()}\n")[1].split("\n## ")[0]
    rows = dict(re.findall(r"^\| `(\w+)` \| (.*?) \|", page, re.M))
    assert rows == {name: entry["description"] for name, entry in ACTION[section].items()}


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.name)
def test_the_examples_use_real_inputs_and_no_job_has_the_name_of_the_status(path):
    jobs = yaml.safe_load(path.read_text())["jobs"]
    steps = [step for job in jobs.values() for step in job["steps"] if step.get("uses", "").startswith("OWNER/")]
    assert steps and all(set(step["with"]) <= set(ACTION["inputs"]) for step in steps)
    assert "consensus-review" not in jobs


def test_only_the_job_without_keys_can_write_to_the_repository_and_it_never_queues():
    review, override = WORKFLOW["jobs"]["review"], WORKFLOW["jobs"]["override"]
    assert (review["permissions"]["contents"], override["permissions"]["contents"]) == ("read", "write")
    assert re.findall(r"secrets\.(\w+)", str(override)) == ["REVIEWER_CONFIG_TOKEN"]
    assert "concurrency" not in {*override, *WORKFLOW}


def test_only_a_push_to_the_same_pull_request_cancels_a_review():
    def group(run, **event):
        return expand(WORKFLOW["jobs"]["review"]["concurrency"]["group"], {"github": {"run_id": run, "event": event}})

    first, second = (group(run, pull_request={"number": 7}) for run in (9001, 9002))
    assert first == second != group(9003, pull_request={"number": 8})
    assert first != group(9004, issue={"number": 7}, comment={"body": "/review"})
    in_thread = [group(run, pull_request={"number": 7}, comment={"body": "/review ask Why?"}) for run in (9005, 9006)]
    assert len({first, *in_thread}) == 3
