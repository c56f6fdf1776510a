"""Consensus Review, as the Action and as the command, against the tests' fakes."""

import json
import os
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.changes import Change
from benchmarks.process import Cost, measure
from benchmarks.runs import Run, require
from tests.fakes.github import FakeGitHub
from tests.fakes.github_ledger import add_ledger_routes
from tests.fakes.vendors import Call, FakeVendors, default_answer

ROOT = Path(__file__).parents[1]
THREE_VENDORS = ("anthropic", "openai", "gemini")
LIFTED_BUDGET = "100000"
PERMISSIONS = {"contents": "read", "pull-requests": "write", "statuses": "write"}
_ENVIRON = {"PATH": os.environ["PATH"], "PYTHONPATH": str(ROOT)}


@dataclass(frozen=True)
class Setting:
    vendors: Sequence[str] = ("openai",)
    respond: Callable[[Call], object] = default_answer
    findings: int = 0  # that the report must hold, each with a ruling
    lookups: int = 0  # that must be answered for each chunk
    as_command: bool = False


def review(change: Change, setting: Setting) -> Run:
    return reviews([change], setting)[0]


def reviews(changes: Sequence[Change], setting: Setting) -> list[Run]:
    """One after the other, with one reply cache that starts empty."""
    with FakeVendors() as vendors, tempfile.TemporaryDirectory() as workspace:
        vendors.respond = setting.respond
        start = _command if setting.as_command else _action
        return [_review(partial(start, change), setting, vendors, Path(workspace)) for change in changes]


def pull_request_life(pushes: Sequence[Change]) -> list[Run]:
    """The Action on one pull request, opened with the first change. No reply cache is kept between its runs."""
    runs = []
    with FakeVendors() as vendors, _pull_request(pushes[0]) as github:
        for number, change in enumerate(pushes):
            event = {"action": "synchronize", "before": github.pull(1)["head"]["sha"]} if number else {}
            github.move_head(1, change.repo.git("rev-parse", change.name))
            with tempfile.TemporaryDirectory() as workspace:
                runs.append(_review(partial(_run_action, github, event), Setting(), vendors, Path(workspace)))
    return runs


def show_help() -> Cost:
    cost, code, log = measure([sys.executable, "-m", "reviewer", "--help"], _ENVIRON, ROOT)
    require(code == 0 and "usage:" in log, "no help was shown", log)
    return cost


def _review(
    start: Callable[..., tuple[Cost, Any, str]], setting: Setting, vendors: FakeVendors, workspace: Path
) -> Run:
    vendors.calls.clear()
    environ = {**_ENVIRON, "HOME": str(workspace), **vendors.environ_for(*setting.vendors)}
    cost, report, log = start(environ, workspace)
    statuses = [reviewer["status"] for reviewer in report["reviewers"]]
    require(report["outcome"] == "pass" and statuses == ["ok"] * len(setting.vendors), "the review is not whole", log)
    rulings = [finding["ruling"] and finding["ruling"]["ruling"] for finding in report["findings"]]
    require(rulings == ["unsure"] * setting.findings, f"{len(rulings)} findings, not {setting.findings} ruled", log)
    lookups = [lookup for reviewer in report["reviewers"] for lookup in reviewer["lookups"]]
    wanted = setting.lookups * len(report["chunks"]) * len(setting.vendors)
    require(sum(not lookup["failed"] for lookup in lookups) == wanted, f"not {wanted} lookups were answered", log)
    prompts = {vendor: [call.user for call in vendors.calls if call.vendor == vendor] for vendor in setting.vendors}
    sent = sum(int(call.headers["content-length"]) for call in vendors.calls)
    return Run(cost, prompts, sent, frozenset(file["path"] for file in report["files"] if file["status"] == "skipped"))


def _command(change: Change, environ: dict[str, str], workspace: Path) -> tuple[Cost, Any, str]:
    report = workspace / "report.json"
    command = [sys.executable, "-m", "reviewer", "run", "--base", change.base, "--head", change.name]
    command += ["--max-cost-usd", LIFTED_BUDGET, "--format", "json", "--output", str(report)]
    cost, code, log = measure(command, environ, change.repo.path)
    require(code == 0, f"the command's exit code is {code}", log)
    return cost, json.loads(report.read_text()), log


@contextmanager
def _pull_request(change: Change) -> Iterator[FakeGitHub]:
    with FakeGitHub(change.repo.path) as github:
        add_ledger_routes(github)
        github.open_pull(change.name, base=change.base)
        yield github


def _action(change: Change, environ: dict[str, str], workspace: Path) -> tuple[Cost, Any, str]:
    with _pull_request(change) as github:
        return _run_action(github, {}, environ, workspace)


def _run_action(
    github: FakeGitHub, event: dict[str, str], environ: dict[str, str], workspace: Path
) -> tuple[Cost, Any, str]:
    pull = github.pull(1)
    files = {name: workspace / name for name in ("GITHUB_EVENT_PATH", "GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")}
    files["GITHUB_EVENT_PATH"].write_text(json.dumps({"action": "opened", "pull_request": pull, **event}))
    environ = {
        **environ,
        **{name: str(path) for name, path in files.items()},
        "INPUT_GITHUB_TOKEN": github.token(PERMISSIONS),
        "INPUT_MAX_COST_USD": LIFTED_BUDGET,
        "INPUT_CACHE_DIR": "cache",
        "GITHUB_EVENT_NAME": "pull_request",
        "GITHUB_WORKSPACE": str(workspace),
        "GITHUB_REPOSITORY": github.repository,
        "GITHUB_SERVER_URL": github.url,
        "GITHUB_API_URL": github.api_url,
        "GITHUB_GRAPHQL_URL": f"{github.url}/api/graphql",
        "GITHUB_RUN_ID": "1",
        "GITHUB_ACTOR": "developer",
    }
    cost, code, log = measure([sys.executable, ROOT / "entrypoint.py"], environ, workspace)
    require(code == 0, f"the Action's exit code is {code}", log)
    require(github.comments and github.statuses[pull["head"]["sha"]][-1]["state"] == "success", "nothing posted", log)
    report = files["GITHUB_OUTPUT"].read_text().rpartition("report_path<<")[2].split("\n")[1]
    return cost, json.loads((workspace / report).read_text()), log
