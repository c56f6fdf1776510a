"""Inline comments and escalation."""

import hashlib

import pytest

from tests.action.project import FIXED
from tests.fakes.scripted import CONFIRMED, ORDERS, UNSURE, injection, reply, said

LONG = "".join(f"value_{number} = {number}\n" for number in range(1, 201))


def on_line(number, **fields):
    """A P0 whose words are like no other's."""
    words = " ".join(hashlib.sha256(f"{number} {n}".encode()).hexdigest()[:9] for n in range(8))
    defaults = {"path": "long.py", "line": number, "title": words[:19], "description": words}
    return injection(**defaults | {"quote": f"value_{number} = "} | fields)


def test_a_finding_outside_the_diff_goes_to_the_summary_and_costs_the_others_nothing(project):
    project.github.commit("main", {"long.py": LONG})
    project.models_say(
        on_line(10, end_line=30, quote=""), on_line(108, title="Far away"), on_line(1, path="invented.py")
    )
    project.open({"long.py": LONG.replace("= 10\n", "= 0\n").replace("= 30\n", "= 0\n")})
    (review,) = project.github.reviews
    assert [(c["start_line"], c["line"]) for c in review["comments"]] == [(10, 13)]
    assert "Far away" in project.summary and "invented.py" in project.summary


def test_an_anchor_that_github_refuses_costs_the_others_nothing(project):
    """We decode UTF-16, which GitHub shows as binary."""
    project.models_say(injection(), on_line(3, path="wide.py"), on_line(50))
    run = project.open({"orders.py": ORDERS, "wide.py": LONG.encode("utf-16"), "long.py": LONG})
    assert sorted(thread["path"] for thread in project.github.threads) == ["long.py", "orders.py"]
    assert "refused an inline comment" in run.summary


def test_many_findings_make_one_capped_review_and_fit_every_limit(project):
    minor = {"priority": "P2", "severity": 6, "category": "correctness", "remediation": "Mend it. " * 60}
    project.models_say(*(on_line(n, **minor) for n in range(1, 143)), on_line(200))
    project.configure("validator: {enabled: false}")
    run = project.open({"long.py": LONG})
    project.dispatch()

    (review,) = project.github.reviews
    assert len(review["comments"]) == 10 and review["comments"][0]["line"] == 200
    assert len(run.report["findings"]) == 143 and all(name in run.summary for name in run.ids)
    commands = [line for line in run.log.split("\n") if line.startswith("::")]
    assert commands[0].startswith("::error file=long.py,line=200") and len(commands) == 11
    assert len(project.summaries[0]["body"].encode()) <= 60_000 < len(run.summary)
    assert "JSON" in project.summary


def test_a_comment_says_who_agreed_and_offers_the_replacement(project):
    line = ORDERS.split("\n")[1]
    project.models_say(injection(quote=line, suggestion="    return db.get(order_id)"))
    run = project.open()
    (thread,) = project.github.threads
    assert "start_line" not in thread and "gpt" in thread["body"]
    assert f"/review dismiss {run.ids[0]} REASON" in thread["body"]
    assert thread["body"].endswith("```suggestion\n    return db.get(order_id)\n```")


def test_a_finding_in_a_deleted_file_is_anchored_on_the_left(project):
    project.models_say(injection(path="prices.py", line=1, quote="RATE = 20"))
    project.open({"prices.py": None})
    assert [(thread["side"], thread["line"]) for thread in project.github.threads] == [("LEFT", 1)]


@pytest.mark.parametrize(
    ("finding", "tier", "comments"),
    [
        (said(priority="P2", severity=4, confidence=5), "informational", 0),
        (said(priority="P2", severity=6, confidence=9), "moderate", 1),
        (injection(confidence=2), "informational", 1),
    ],
)
def test_with_one_reviewer_and_no_validator_comments_start_at_the_moderate_tier_or_with_a_block(
    project, finding, tier, comments
):
    project.configure("validator: {enabled: false}")
    project.models_say(finding)
    assert (project.open().outputs["tier"], len(project.github.threads)) == (tier, comments)
    assert finding["title"] in project.summary


@pytest.mark.parametrize(("ruling", "comments"), [(UNSURE, 0), (CONFIRMED, 1)])
def test_with_a_validator_a_p2_gets_a_comment_once_it_is_confirmed(project, ruling, comments):
    finding = said(priority="P2", severity=6, confidence=9)
    project.vendors.respond = lambda call: reply(finding) if call.kind == "review" else ruling
    project.open()
    assert len(project.github.threads) == comments and finding["title"] in project.summary


@pytest.mark.parametrize(("switch", "summaries", "threads"), [("inline", 1, 0), ("summary", 0, 1)])
def test_either_kind_of_comment_can_be_switched_off(project, switch, summaries, threads):
    project.configure(f"github: {{comments: {{{switch}: false}}}}")
    project.models_say(injection())
    project.open()
    project.push({"prices.py": "RATE = 21\n"})
    assert (len(project.github.comments), len(project.github.threads)) == (summaries, threads)


def test_someone_elses_thread_with_our_marker_suppresses_nothing(project):
    project.models_say(injection())
    project.open()
    project.github.threads[0]["author"] = "developer"
    project.dispatch()
    assert len(project.github.threads) == 2


def test_without_graphql_new_findings_are_still_posted_once(project):
    project.github.fail("POST graphql", 404, "Not Found")
    project.models_say(injection())
    project.open()
    project.dispatch()
    assert len(project.github.threads) == 1


def test_a_critical_block_asks_the_named_people_once(project):
    project.configure("github: {escalate_to: ['@owner', acme/security, developer, stranger]}")
    project.models_say(injection(severity=10, confidence=10))
    run = project.open()
    project.push({"prices.py": "RATE = 21\n"})
    asked = [event.get("requested_team") or event["requested_reviewer"]["login"] for event in project.github.events]
    assert (run.outputs["escalate"], asked) == ("true", ["owner", {"slug": "security"}])
    assert "stranger could not be asked" in run.summary


def test_a_lesser_block_asks_nobody(project):
    project.configure("github: {escalate_to: [owner]}")
    project.models_say(injection())
    assert (project.open().outputs["escalate"], project.github.events) == ("false", [])


def test_a_block_that_comes_back_gets_a_new_thread_and_one_that_stayed_does_not(project):
    project.models_say(injection())
    project.open()
    project.github.threads[0]["resolved"] = True
    project.dispatch()
    project.models_say()
    project.push({"orders.py": FIXED})
    project.models_say(injection())
    project.push({"orders.py": ORDERS})
    assert [thread["resolved"] for thread in project.github.threads] == [True, False]


def test_after_a_failed_run_the_summary_does_not_show_the_last_heads_verdict_but_remembers_it(project):
    project.models_say(injection())
    name = project.open().ids
    project.push({}, inputs={"fresh": "maybe"})
    assert "Incomplete" in project.summary.partition("\n")[0] and "fresh must be" in project.summary
    project.models_say()
    assert project.dispatch().ids == name
