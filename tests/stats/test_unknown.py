"""Only what is ours is believed, and what is missing is said."""

import base64
import json
import zlib

import pytest

from reviewer.github.memory.recap import Recap
from reviewer.github.memory.status_state import StatusState
from tests.fakes.github import user
from tests.fakes.github_server import Refusal
from tests.fakes.scripted import ORDERS, injection, said
from tests.released.pull_request import released, summary_state
from tests.report.rendering import Page, assert_safe_in_a_log
from tests.stats.stored import add_pull, add_released


def only_pull(result):
    (pull,) = result.json["pull_requests"]
    assert [each["reason"] for each in result.json["unknown"] if each["pull_requests"]] == pull["unknown"]
    return pull


def outcomes(pull):
    return [block["outcome"] for block in pull["blocks"]]


@pytest.mark.parametrize("login", ["developer", "github-actions"])
def test_a_persons_status_and_comment_count_for_nothing(project, github, stats, login):
    github.add_comment(1, login, released("dismissed")["summary"])
    head = add_released(project, "blocked", merged=True)["head"]["sha"]
    github.add_status(head, login, **released("dismissed")["statuses"][head][-1])
    result = stats()
    pull = only_pull(result)
    assert (pull["result"], outcomes(pull), pull["unknown"]) == (
        "blocked",
        ["merged_regardless"] * 2,
        ["foreign_status"],
    )
    assert pull["cost_is_whole"] and f"Statuses that {login} posted" in result.out


@pytest.mark.parametrize("login", ["acme-review[bot]", "Acme-Robot"])
def test_a_team_with_a_token_of_its_own_names_its_login(project, github, stats, login):
    add_released(project, "dismissed")
    for status in github.statuses[project.head()]:
        status["creator"] = user(login)
    github.comments[0]["user"] = user(login)
    assert stats().json["totals"]["reviewed"] == 0 and "--posted-by" in stats(form="terminal").out
    pull = only_pull(stats("--posted-by", login))
    assert (outcomes(pull), pull["cost_is_whole"], pull["unknown"]) == (["dismissed"] * 2, True, [])


def test_an_edited_state_gives_no_findings_and_no_cost(project, github, stats):
    add_released(project, "blocked")
    state = summary_state(released("blocked")) | {"spent_usd": 999.0}
    packed = base64.b64encode(zlib.compress(json.dumps(state).encode())).decode()
    github.edit_comment(github.comments[0], f"<!-- consensus-review:summary {packed} -->\n")
    result = stats()
    pull = only_pull(result)
    assert (outcomes(pull), pull["findings"], pull["unknown"]) == (["open"] * 2, [], ["comment_unverified"])
    assert pull["cost_usd"] is result.json["totals"]["cost_usd"] is None
    assert "$" not in stats(form="terminal").out


def test_statuses_past_retention_are_not_taken_for_a_pass(project, github, stats):
    add_released(project, "blocked", merged=True)
    github.statuses.clear()
    pull = only_pull(stats())
    assert (pull["result"], pull["reviewed"], pull["unknown"]) == ("none", False, ["no_status", "comment_unverified"])
    assert stats().json["totals"]["cost_usd"] is None


def test_a_comment_that_was_written_anew_lacks_the_cost_before_it(project, github, stats):
    add_released(project, "carried")
    for status in next(iter(github.statuses.values())):
        status["created_at"] = "2026-01-05T09:00:00Z"
    pull = only_pull(stats())
    assert "earlier_cost" in pull["unknown"] and not pull["cost_is_whole"]
    assert "at least $" in stats(form="terminal").out


def test_a_damaged_ledger_dismisses_nothing_and_no_block_passes_for_fixed(project, stats):
    add_released(project, "dismissed", merged=True)
    project.branch.push(project.branch.content.replace(b"maintainer", b"somebody"))
    result = stats()
    assert (result.code, outcomes(only_pull(result))) == (0, ["other"] * 2)
    assert "ledger" in only_pull(result)["unknown"] and "record 1 was edited" in result.json["unknown"][0]["text"]


def test_a_force_pushed_commit_that_is_gone(project, github, stats):
    add_released(project, "carried", replaced=[None])["commits"].pop(0)
    github.fail("GET commits/", 422, "No commit found for SHA")
    pull = only_pull(stats())
    assert {"force_push", "unread_statuses"} <= set(pull["unknown"]) and pull["blocked"]


def test_another_pull_requests_verdict_on_a_shared_commit_is_not_counted(project, github, stats):
    head = add_released(project, "blocked")["head"]["sha"]
    add_pull(github, {head: [], "f" * 40: []})
    assert [pull["blocked"] for pull in stats().json["pull_requests"]] == [True, False]


def test_an_unknown_price_is_never_free_even_after_a_push_that_made_no_call(project, vendors, stats):
    project.configure(f"reviewers: [{{provider: openai-compatible, model: ours, base_url: '{vendors.base_url()}'}}]")
    project.open()
    for _ in range(2):
        result = stats()
        assert (only_pull(result)["cost_usd"], only_pull(result)["unknown"]) == (None, ["unknown_price"])
        assert result.json["totals"]["cost_usd_per_pull_request"] is None
        project.push({})
    assert len(vendors.calls) == 1 and "over all pushes" not in project.summary


def test_a_reviewers_findings_are_counted_after_a_push_has_ended_them(project, stats):
    project.models_say(injection(), said(priority="P2"))
    project.comment(f"/review dismiss {project.open().ids[0]} The id is a number")
    project.models_say()
    project.push({"orders.py": "ORDERS = []\n"})
    (reviewer,) = stats().json["reviewers"]
    assert [reviewer[name] for name in ("findings", "blocked", "fixed", "dismissed", "gone")] == [2, 1, 0, 1, 1]
    project.push({"orders.py": "ORDERS = ()\n"})
    assert only_pull(stats())["unknown"] == ["earlier_findings"]


def test_a_broken_config_is_a_block_that_a_push_can_fix(project, stats):
    project.open({".github/reviewer/config.yaml": "gaet: {}\n", "orders.py": ORDERS})
    assert outcomes(only_pull(stats())) == ["open"]
    project.push({".github/reviewer/config.yaml": "gate: {}\n"})
    assert outcomes(only_pull(stats())) == ["fixed"]


def test_the_comment_names_the_blocks_that_the_status_has_no_room_for(project, stats):
    lines = [f"v{n} = eval(a{n})" for n in range(12)]
    found = [
        injection(path="a.py", line=n + 1, quote=line, title=f"t{n}", description=f"k{n}a k{n}b k{n}c")
        for n, line in enumerate(lines)
    ]
    project.models_say(*found)
    project.open({"a.py": "\n".join(lines) + "\n"})
    pull = only_pull(stats())
    assert (outcomes(pull), pull["unknown"]) == (["open"] * 12, [])


def test_a_models_words_stay_text(project, github, stats):
    words = "\x1b[2J ##[error] @all |\n```mermaid\n<img src=x> [a](//b)"
    project.models_say(injection(title=words), said(priority="P3"))
    project.open()
    github.pulls[1].update(state="closed", merged=True)
    terminal, markdown = stats(form="terminal").out, stats(form="markdown").out
    assert "@all" in terminal and "<img" in terminal
    assert_safe_in_a_log(terminal)
    assert_safe_in_a_log(stats().out)
    page = Page(markdown)
    assert "@all" in page.text and page.html.count('lang="mermaid"') == 2
    assert "@all" not in "".join(page.prose) and "img" not in page.tags
    assert set(page.links) == {f"{github.url}/acme/shop/pull/1"}


def test_each_status_recaps_those_before_it_and_gives_that_up_first_when_a_link_is_too_long(project, github):
    def last_state():
        return StatusState.decode(github.statuses[project.head()][-1]["target_url"].partition("#")[2])

    project.models_say(injection())
    (name,) = project.open().ids
    blocked = last_state()
    project.comment("/review bypass The shop is down")
    recap = Recap.decode(last_state().recap)
    assert (recap.result, recap.blocks, recap.seal) == ("blocked", {name: "standing"}, blocked.seal)

    def refuse_a_recap(request):
        if "recap=" in request.body["target_url"]:
            raise Refusal(422, "Validation Failed")

    github.before("POST statuses", refuse_a_recap, times=100)
    run = project.comment("/review")
    assert (last_state().blocking, last_state().recap) == (blocked.blocking, "")
    assert "whole link" not in run.log


def test_the_first_format_of_a_recap():
    text = "blocked.0123456789abcdef.1.2.3.1793610000.95.aa~bb.cc.dd"
    blocks = {"aa": "standing", "bb": "standing", "cc": "fixed", "dd": "ended"}
    recap = Recap.decode(text)
    assert (recap.blocks, recap.blocked.name, recap.records, recap.seconds) == (blocks, "FOR_REAL", 3, 95)
    assert recap.encode() == text and Recap.decode(f"{text}.later") == recap
    assert Recap.decode("") is Recap.decode("pass.x.1.9.0.0....") is None
