"""A month in three repositories, from the Action's runs to the figures and the manual's example."""

import contextlib
import re
from pathlib import Path

import pytest

from reviewer.agent import caller
from reviewer.github.ledger import REF
from reviewer.ledger import ledger
from reviewer.ledger.chain import FILE_NAME, Chain, decode
from tests.action import project
from tests.fakes import github, vendors
from tests.fakes.github_ledger import add_ledger_routes
from tests.fakes.github_survey import Survey, commits_of
from tests.fakes.vendor_formats.wire import Usage
from tests.released.pull_request import released, summary_state
from tests.report.rendering import Page
from tests.repos import GIT_ENVIRON
from tests.stats.month import REPOSITORIES, TOKENS, Clock, play
from tests.stats.stored import add_pull, sha

FLAGS = [*(word for name in REPOSITORIES for word in ("--repo", name)), "--since", "2026-11-01"]


@pytest.fixture(scope="module")
def month(tmp_path_factory):
    directory, clock = tmp_path_factory.mktemp("month"), Clock()
    with contextlib.ExitStack() as stack:
        fakes = [stack.enter_context(github.FakeGitHub(directory / f"{place}/origin")) for place in range(3)]
        shortcuts = ""
        for fake, name in zip(fakes, REPOSITORIES, strict=True):
            fake.repository = name
            shortcuts += f'[url "{fake.repo.path.as_uri()}"]\ninsteadOf = {fake.url}/{name}.git\n'
        (directory / "gitconfig").write_text(shortcuts)
        with pytest.MonkeyPatch.context() as patch, vendors.FakeVendors() as models:
            environ = {
                "GIT_CONFIG_GLOBAL": directory / "gitconfig",
                "no_proxy": "127.0.0.1",
                "XDG_CACHE_HOME": directory,
            }
            for name, value in (GIT_ENVIRON | environ).items():
                patch.setenv(name, str(value))
            patch.setattr(caller, "FIRST_BACKOFF_SECONDS", 0)
            patch.setattr(models, "_usage", lambda *_: Usage(TOKENS, TOKENS, 0, 0))
            patch.setattr(github, "now", clock.text)
            patch.setattr(project, "now", clock.text)
            patch.setattr(ledger, "current_time", lambda: clock.time)
            survey = play(fakes, models, directory, clock)
        yield survey, fakes


@pytest.fixture
def stats(month, command):
    return lambda *args: command("stats", *FLAGS, *args, environ=month[0].environ)


def counts(totals):
    return tuple(totals[name] for name in ("pull_requests", "reviewed", "blocked", "would_block", "incomplete"))


def test_each_pull_request_is_what_it_was(month, stats):
    pulls = {f"{p['repository'][5:]}#{p['number']}": p for p in stats("--format", "json").json["pull_requests"]}
    assert {
        name: (pull["result"], sorted(block["outcome"] for block in pull["blocks"]), pull["seconds_to_verdict"])
        for name, pull in pulls.items()
    } == {
        "shop#1": ("pass", [], [40]),
        "shop#2": ("pass", ["fixed"], [95, 50]),
        "shop#3": ("blocked", ["merged_regardless"], [80]),
        "shop#4": ("incomplete", [], []),
        "shop#5": ("blocked", ["open"], [110]),
        "shop#6": ("pass", ["dismissed"], [75]),
        "shop#7": ("pass", ["fixed"], [90, 55]),
        "payments#1": ("pass", [], [60]),
        "payments#2": ("skipped", [], []),
        "payments#3": ("blocked", ["bypassed"], [130]),
        "payments#4": ("pass", ["appealed"], [85]),
        "payments#5": ("pass", ["dismissed", "fixed"], [240, 65]),
        "payments#6": ("pass", [], [35]),
        "labs#1": ("pass", ["dismissed", "dismissed"], [0]),
        "labs#3": ("pass", [], [70]),
        "labs#4": ("pass", [], [45]),
        "labs#5": ("blocked", ["closed"], [100]),
    }
    # The schedule turned shop#5 red once the gate was enforced.
    assert [name for name, pull in pulls.items() if pull["would_block"]] == ["shop#2", "shop#3"]
    assert {name: pull["unknown"] for name, pull in pulls.items() if pull["unknown"]} == {
        "shop#7": ["force_push"],
        "labs#4": ["comment_missing"],
    }
    billed = {f"{fake.repository[5:]}#{n}": pull.get("billed") for fake in month[1] for n, pull in fake.pulls.items()}
    billed |= {"labs#1": summary_state(released("dismissed"))["spent_usd"], "labs#4": None, "payments#2": 0}
    assert {name: pull["cost_usd"] for name, pull in pulls.items()} == pytest.approx(
        {name: billed[name] for name in pulls}, abs=0.001
    )


def test_the_totals_are_the_true_ones(stats):
    figures = stats("--format", "json").json
    assert (counts(figures["totals"]), figures["totals"]["skipped"]) == ((17, 15, 8, 2, 1), 1)
    assert {name: counts(totals) for name, totals in figures["repositories"].items()} == {
        "acme/shop": (7, 6, 3, 2, 1),
        "acme/payments": (6, 5, 3, 0, 0),
        "acme/labs": (4, 4, 2, 0, 0),
    }
    assert {monday: counts(totals) for monday, totals in figures["weeks"].items()} == {
        "2026-11-02": (6, 6, 1, 2, 0),
        "2026-11-09": (3, 1, 1, 0, 1),
        "2026-11-16": (4, 4, 3, 0, 0),
        "2026-11-23": (4, 4, 3, 0, 0),
    }
    assert figures["totals"]["seconds_to_verdict"] == {"count": 18, "median": 72.5, "p90": 130, "max": 240}
    assert [each for each in figures["reviewers"] if each["name"] in ("quick", "thorough")] == [
        {
            "name": "quick",
            "findings": 12,
            "alone": 2,
            "blocked": 10,
            "fixed": 3,
            "dismissed": 2,
            "refuted": 1,
            "gone": 0,
        },
        {
            "name": "thorough",
            "findings": 10,
            "alone": 0,
            "blocked": 9,
            "fixed": 3,
            "dismissed": 1,
            "refuted": 1,
            "gone": 0,
        },
    ]


def test_markdown_has_the_same_figures_and_charts_them_by_week(stats):
    text = stats("--format", "markdown").out
    page = Page(text)
    assert (page.tags.count("table"), page.html.count('lang="mermaid"')) == (6, 2)
    assert "| All | 17 | 15 | 8 | 2 | 1 | at least $" in text
    assert '["11-02", "11-09", "11-16", "11-23"]' in text
    assert "bar [6, 1, 4, 4]\n  bar [3, 1, 3, 3]\n  line [0, 1, 0, 0]" in text
    assert "acme/labs#4" in page.unfolded and "acme/shop#1" in page.text


def test_the_manual_shows_what_the_command_prints(month, command):
    page = (Path(__file__).parents[2] / "docs/how-to/roll-out.md").read_text()
    flags, shown = re.search(r"^reviewer (stats .*?)\n```.*?```text\n(.*?)```", page, re.M | re.S).groups()
    assert command(*flags.split(), environ=month[0].environ).out == shown


def test_500_such_pull_requests_take_21_requests(month, command, tmp_path):
    shop = month[1][0]
    records = decode(shop.repo.git_bytes("cat-file", "blob", f"{REF}:{FILE_NAME}"), "shop").records
    with github.FakeGitHub(tmp_path / "large") as large:
        chain = Chain()
        for number in range(1, 501):
            pull = shop.pulls[(2, 3, 4, 5, 6)[number % 5]]
            statuses = {sha(number, commit): shop.statuses[commit] for commit in commits_of(shop, pull)}
            summary = next(c["body"] for c in shop.comments if c["pull"] == pull["number"])
            copy = add_pull(large, statuses, summary, merged=pull["state"] == "closed")
            for record in (each for each in records if each.pr == pull["number"]):
                chain = chain.with_record(record.model_copy(update={"pr": number, "commit": copy["head"]["sha"]}))
        add_ledger_routes(large).push(chain.encode())
        figures = command("stats", "--repo", "acme/shop", "--format", "json", environ=Survey(large).environ).json
        assert len(large.requests) == 21
    assert counts(figures["totals"]) == (500, 400, 200, 200, 100)
    outcomes = {name: number for name, number in figures["totals"]["blocks"].items() if number}
    assert outcomes == dict.fromkeys(("fixed", "merged_regardless", "open", "dismissed"), 100)
    assert figures["totals"]["seconds_to_verdict"]["count"] == 500
