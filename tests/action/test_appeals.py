import pytest

from tests.action.test_holds import limit_links
from tests.fakes.scripted import ORDERS, UNSURE, injection, reply, said
from tests.fakes.vendors import Fail

TWO = {"keys": ("openai", "gemini")}
GUARD = "def known(order_id):\n    return order_id in ORDER_IDS\n"
REFUTED = {"ruling": "refuted", "reason": "Unknown ids are refused.", "quote": "return order_id in ORDER_IDS"}
BUG = said(priority="P0")


@pytest.fixture
def name(project):
    project.github.commit("main", {"guards.py": GUARD})
    project.models_say(BUG)
    (name,) = project.open(**TWO).ids
    project.vendors.calls.clear()
    return name


def appeal(project, name, ruling=REFUTED, *, gemini=None, **options):
    project.vendors.respond = lambda call: gemini if gemini and call.vendor == "gemini" else ruling
    return project.comment(f"/review appeal {name} See known() in guards.py", **TWO | options)


def test_an_appeal_that_every_model_grants_clears_the_block_in_the_open(project, name):
    run = appeal(project, name, by="developer")
    assert (run.code, project.state, project.records) == (0, "success", ())
    assert sorted(call.vendor for call in project.vendors.calls) == ["gemini", "openai"]
    assert all("See known()" in call.user and call.tools for call in project.vendors.calls)
    assert project.reply.count("Unknown ids are refused.") == 2
    assert "1 appeal won by developer (the author)" in project.description
    assert "developer (the author) won an appeal" in project.summary.partition("<details>")[0]
    assert run.report["findings"][0]["status"] == "refuted"


def test_a_won_appeal_lasts_while_the_code_that_refuted_it_does(project, name):
    appeal(project, name)
    project.models_say(BUG)
    assert project.push({"orders.py": "import db\n" + ORDERS}, **TWO).code == 0
    assert "appeal won by maintainer" in project.description
    assert not any("See known()" in call.user for call in project.vendors.calls if call.kind == "review")
    project.models_say()
    assert project.comment("/review", **TWO).code == 0
    assert project.push({"guards.py": "def known(order_id):\n    return True\n"}, **TWO).code == 1


def test_a_won_appeal_outlives_the_summary_comment(project, name):
    appeal(project, name)
    project.github.comments.clear()
    project.models_say(BUG)
    assert project.push({"prices.py": "RATE = 21\n"}, **TWO).code == 0


@pytest.mark.parametrize(
    "gemini",
    [UNSURE, REFUTED | {"quote": "if order is None: return 0"}, REFUTED | {"quote": "See known() in guards.py"}],
    ids=["unsure", "invented quote", "quotes the argument"],
)
def test_one_model_that_does_not_refute_keeps_the_block_and_there_is_no_second_appeal(project, name, gemini):
    assert (appeal(project, name, gemini=gemini).code, project.state) == (0, "failure")
    assert "was lost" in project.reply and "gemini: unsure" in project.reply
    project.models_say(BUG)
    project.github.comments.clear()
    project.push({"orders.py": "\n" + ORDERS}, **TWO)
    project.vendors.calls.clear()
    assert (appeal(project, name).code, project.state, project.vendors.calls) == (2, "failure", [])
    assert "one appeal" in project.reply


def test_an_outage_does_not_use_the_appeal_up(project, name):
    assert (appeal(project, name, gemini=Fail("server")).code, project.state) == (3, "failure")
    assert (appeal(project, name).code, project.state) == (0, "success")


def test_the_appeal_is_in_a_status_before_any_call(project, name):
    links = []
    project.vendors.respond = lambda _: (
        links.append(project.github.statuses[project.head()][-1]["target_url"]) or UNSURE
    )
    project.comment(f"/review appeal {name} It is checked", **TWO)
    assert [f"appeals={name}.open" in link for link in links] == [True, True]


@pytest.mark.parametrize("fault", ["outage", "no permission", "no room"])
def test_an_appeal_that_cannot_be_recorded_is_refused(project, name, fault):
    options = {"permissions": {"contents": "read", "pull-requests": "write", "statuses": "read"}}
    if fault == "outage":
        project.github.fail("POST statuses", 502)
    elif fault == "no room":
        limit_links(project, 100)
    assert appeal(project, name, **options if fault == "no permission" else {}).code in (2, 3)
    assert (project.state, project.vendors.calls) == ("failure", [])


def test_a_security_p0_cannot_be_appealed(project):
    project.models_say(injection())
    (name,) = project.open(**TWO).ids
    project.vendors.calls.clear()
    assert (appeal(project, name).code, project.vendors.calls) == (2, []) and "security P0" in project.reply


@pytest.mark.parametrize(
    ("settings", "by", "allowed"),
    [
        ("overrides: {role: maintain}", "developer", False),
        ("overrides: {allow_author: false}", "developer", False),
        ("overrides: {role: maintain}", "maintainer", True),
        ("overrides: {role: admin}, appeals: writers", "developer", True),
        ("appeals: writers", "stranger", False),
        ("appeals: off", "owner", False),
    ],
)
def test_who_may_appeal(project, name, settings, by, allowed):
    project.configure(f"github: {{{settings}}}")
    appeal(project, name, by=by)
    assert (project.state, bool(project.vendors.calls)) == ("success" if allowed else "failure", allowed)


def test_an_appeal_in_a_thread_needs_no_id(project, name):
    project.vendors.respond = lambda _: REFUTED
    project.say_in_thread("/review appeal See known()", **TWO)
    assert project.state == "success" and "was won" in project.thread_replies()[0]


def test_a_push_during_an_appeal_is_not_passed_unread(project, name):
    def respond(_):
        project.vendors.respond = lambda call: reply(BUG) if call.kind == "review" else REFUTED
        project.github.commit("feature", {"prices.py": "RATE = 21\n"})
        return REFUTED

    project.vendors.respond = lambda call: respond(call) if call.vendor == "openai" else REFUTED
    project.comment(f"/review appeal {name} See known()", **TWO)
    assert project.state == "error"
    assert project.comment("/review", **TWO).code == 0


def test_without_the_summary_comment_the_block_still_returns_when_the_refuting_code_goes(project, name):
    appeal(project, name)
    project.github.comments.clear()
    project.models_say()
    assert project.push({"prices.py": "RATE = 21\n"}, **TWO).code == 0
    assert "appeal won by maintainer" in project.description
    assert project.push({"guards.py": "def known(order_id):\n    return True\n"}, **TWO).code == 1


def test_a_bypass_still_names_a_won_appeal(project, name):
    appeal(project, name)
    project.comment("/review bypass Down")
    assert "Bypassed" in project.description and "appeal won by maintainer" in project.description


def during_the_appeal(project, name, action):
    pending = [action]

    def respond(call):
        if call.vendor == "openai" and pending:
            pending.pop()()
        return reply(BUG) if call.kind == "review" else REFUTED

    project.vendors.respond = respond
    project.comment(f"/review appeal {name} See known()", **TWO)


def in_a_process(launch):
    return launch.finish(launch.start())


def test_of_two_appeals_at_once_only_the_first_is_heard(project, name):
    second = project.comment(f"/review appeal {name} Me too", launch=True, **TWO)
    during_the_appeal(project, name, lambda: in_a_process(second))
    assert project.state == "success" and not any("Me too" in call.user for call in project.vendors.calls)


def test_an_appeal_that_is_won_while_a_push_is_reviewed_counts_from_the_next_review(project, name):
    edited = {"orders.py": ORDERS + "LIMIT = 5\n"}
    during_the_appeal(project, name, lambda: in_a_process(project.push(edited, launch=True, **TWO)))
    assert project.state == "failure" and "comment `/review`" in project.reply.replace("\\", "")
    project.models_say(BUG)
    assert project.comment("/review", **TWO).code == 0
