"""Commands in the thread of a finding."""

import pytest

from tests.fakes.scripted import injection, said

REASON = "The id is always a number"


@pytest.fixture
def name(project):
    """The id of the one finding, which blocks and has a thread."""
    project.models_say(injection())
    (name,) = project.open().ids
    project.vendors.calls.clear()
    return name


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        (REASON, REASON),
        (f"{{id}} {REASON}", REASON),  # as the inline comment shows it
        (f"`{{id}}`: {REASON}\r\n", REASON),
        ("overflow cannot happen here", "overflow cannot happen here"),
        ("\r\nIntended", "Intended"),
    ],
)
def test_a_dismissal_needs_no_id_and_is_answered_in_the_thread(project, name, words, reason):
    run = project.say_in_thread(f"/review dismiss {words.format(id=name)}")
    assert (run.code, project.state, project.vendors.calls) == (0, "success", [])
    assert [(record.finding_id, record.reason) for record in project.records] == [(name, reason)]
    (answer,) = project.thread_replies()
    assert "maintainer dismissed" in answer and project.github.comments == project.summaries


def test_each_thread_means_its_own_finding_unless_another_is_named(project):
    project.models_say(injection(), said(priority="P0"))
    first, second = project.open().ids
    project.say_in_thread(f"/review dismiss {REASON}", thread=1)
    assert project.state == "failure"
    project.say_in_thread(f"/review dismiss {first} {REASON}", thread=1)
    assert ([record.finding_id for record in project.records], project.state) == ([second, first], "success")


def test_a_reply_to_a_reply_finds_the_finding(project, name):
    parent = project.github.add_reply(project.github.threads[0], "developer", "Is this real?")
    project.say_in_thread(f"/review dismiss {REASON}", extra={"in_reply_to_id": parent["id"]})
    assert (project.state, len(project.thread_replies())) == ("success", 1)


@pytest.mark.parametrize(
    ("body", "by", "advice"),
    [
        ("/review dismiss", "maintainer", "reason is required"),
        ("/review dismiss 0badf00d A slip in the id", "maintainer", "0badf00d"),
        ("/review dismis It is fine", "maintainer", "The commands are"),
        ("/review ask", "maintainer", "/review ask QUESTION"),
        ("/review appeal ARGUMENT", "maintainer", "/review appeal ARGUMENT"),
        ("/review ask " + "Why? " * 1000, "maintainer", "over 4,000 characters"),
        ("/review ask Why?\n/review dismiss It is fine", "maintainer", "Only dismissals can share"),
        (f"/review dismiss {REASON}", "stranger", "write access"),
        ("/review", "triager", "write access"),
    ],
    ids=lambda value: value[:24],
)
def test_a_refusal_is_given_in_the_thread_and_spends_nothing(project, name, body, by, advice):
    states = project.states()
    assert (project.say_in_thread(body, by=by).code, project.states(), project.vendors.calls) == (2, states, [])
    assert advice in project.thread_replies()[0] and project.branch.content is None


def test_the_marker_in_someone_elses_thread_names_no_finding(project, name):
    project.github.threads[0]["author"] = "developer"
    assert (project.say_in_thread(f"/review dismiss {REASON}").code, project.state) == (2, "failure")
    assert "/review dismiss ID REASON" in project.thread_replies()[0]
    assert (project.say_in_thread(f"/review dismiss {name} {REASON}").code, project.state) == (0, "success")


def test_the_answer_goes_to_the_conversation_when_the_thread_is_gone(project, name):
    project.meanwhile(("POST statuses", 0), project.github.threads.clear)
    assert project.say_in_thread(f"/review dismiss {REASON}").code == 0
    assert "maintainer dismissed" in project.reply


def test_the_other_commands_work_in_a_thread(project, name):
    assert project.say_in_thread("/review").code == 1 and project.vendors.calls
    assert (project.say_in_thread("/review bypass Checkout is down").code, project.state) == (0, "success")
    assert "on record" in project.thread_replies()[-1]


def test_what_is_no_command_starts_no_job_or_does_nothing(project, name):
    assert project.say_in_thread("I would /review dismiss this") is None
    for options in ({"action": "edited"}, {"by": "helper[bot]"}):
        assert project.say_in_thread(f"/review dismiss {REASON}", **options).requests == []


def test_a_forks_thread_points_to_the_conversation_where_the_command_works(project):
    project.models_say(injection())
    project.create_pull(author="stranger", fork=True)
    (name,) = project.comment("/review").ids
    run = project.say_in_thread(f"/review dismiss {REASON}")
    assert "as a comment on the pull request" in run.log and (run.requests, project.state) == ([], "failure")
    assert (project.comment(f"/review dismiss {name} {REASON}").code, project.state) == (0, "success")
