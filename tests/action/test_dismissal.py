import pytest

from reviewer.github.memory import comment_state, status_state
from tests.action.project import FIXED
from tests.fakes.scripted import ORDERS, injection, said

UNRELATED = {"prices.py": "RATE = 21\n"}


@pytest.fixture
def blocked(project):
    project.models_say(injection())
    return project.open()


def dismiss(project, name, **options):
    return project.comment(f"/review dismiss {name} The id is always a number", **options)


def test_a_dismissal_decides_again_with_no_model_and_lasts_across_pushes(project, blocked):
    project.vendors.calls.clear()
    run = dismiss(project, f"`{blocked.ids[0]}`")
    assert (run.code, run.outputs["outcome"], project.state, project.vendors.calls) == (0, "pass", "success", [])
    assert "Dismissed (1)" in project.summary and "always a number" in project.summary
    assert project.github.threads[0]["resolved"]
    (record,) = project.records
    assert (record.kind, record.finding_id, record.who) == ("dismissal", blocked.ids[0], "maintainer")

    words = "A caller can inject any query, since the identifier is concatenated into the SQL."
    project.models_say(injection(line=3, description=words))
    assert (project.push({"orders.py": "# Orders.\n" + ORDERS}).code, project.state) == (0, "success")
    assert project.enqueue()[1]["state"] == "success"


def test_the_other_blocks_stand(project):
    project.models_say(injection(), said(priority="P0"))
    first, second = project.open().ids
    assert (dismiss(project, first).outputs["outcome"], project.state) == ("blocked", "failure")
    assert (dismiss(project, second).outputs["outcome"], project.state) == ("pass", "success")


def test_a_dismissal_does_not_complete_an_incomplete_review(project, blocked):
    project.models_fail("server")
    project.push(UNRELATED)
    assert (dismiss(project, blocked.ids[0]).outputs["outcome"], project.state) == ("incomplete", "error")


def test_a_dismissal_does_not_pass_a_commit_that_was_never_reviewed(project, blocked):
    project.github.commit("feature", UNRELATED)
    dismiss(project, blocked.ids[0])
    assert project.state == "error" and "`/review`" in project.reply


def test_a_dismissal_under_another_config_waits_for_a_review(project, blocked):
    project.configure("gate: {quorum: 2}")
    dismiss(project, blocked.ids[0])
    assert project.state == "failure" and "`/review`" in project.reply


@pytest.mark.parametrize("moment", [("GET pulls/1", 1), ("POST statuses", 1)], ids=str)
def test_a_running_review_takes_a_dismissal_in(project, blocked, moment):
    project.meanwhile(moment, lambda: dismiss(project, blocked.ids[0]))
    assert (project.push(UNRELATED).code, project.state) == (0, "success")


def test_a_graver_priority_is_not_covered_even_when_the_summary_is_lost(project):
    project.models_say(injection(priority="P1", severity=8.9, confidence=10))
    dismiss(project, project.open().ids[0])
    project.models_say(injection())
    assert project.dispatch().code == 1
    project.github.comments.clear()
    project.models_say()
    assert (project.dispatch().code, project.state) == (1, "failure")


@pytest.mark.parametrize("repeated", [(injection(),), ()])
def test_without_the_summary_comment_a_dismissal_takes_effect_with_the_next_review(project, repeated):
    project.configure("github: {comments: {summary: false}}")
    project.models_say(injection())
    dismiss(project, project.open().ids[0])
    assert project.state == "failure" and "Comment `/review`" in project.reply
    project.models_say(*repeated)
    assert (project.comment("/review").code, project.state) == (0, "success")


def test_a_block_that_only_the_history_remembers_can_be_dismissed(project, blocked):
    project.github.comments.clear()
    project.models_say()
    project.dispatch()
    assert (dismiss(project, blocked.ids[0]).outputs["outcome"], project.state) == ("pass", "success")
    assert "dismissed the earlier block" in project.summary


def test_blocks_beyond_the_room_in_a_status_hold_until_they_are_dismissed_too(project, monkeypatch):
    monkeypatch.setattr(status_state, "MAX_NAMED_BLOCKS", 2)
    project.configure("github: {comments: {summary: false}}")
    project.models_say(
        injection(),
        said(priority="P0"),
        said(priority="P0", line=11, quote="while True:", title="Endless", description="The loop never ends."),
    )
    dismiss(project, project.open().ids[0])
    project.models_say()
    run = project.dispatch()
    assert run.code == 1 and "`overflow`" in run.summary
    dismiss(project, "overflow")
    assert project.dispatch().code == 0


@pytest.mark.parametrize("way_out", ["fix", "dismiss"])
def test_blocks_beyond_the_room_in_the_comment_hold_while_their_file_is_unchanged(project, monkeypatch, way_out):
    with monkeypatch.context() as patch:
        patch.setattr(comment_state, "MAX_PACKED", 300)
        project.models_say(injection())
        project.open()
    project.models_say()
    for rate in (21, 22):
        run = project.push({"prices.py": f"RATE = {rate}\n"})
        assert run.code == 1 and "`overflow`" in run.summary
    if way_out == "fix":
        project.push({"orders.py": FIXED})
    else:
        dismiss(project, "overflow")
    assert (project.state, project.push({"prices.py": "RATE = 23\n"}).code) == ("success", 0)


def test_a_dismissed_overflow_does_not_cover_a_later_one(project, monkeypatch):
    monkeypatch.setattr(comment_state, "MAX_PACKED", 300)
    project.models_say(injection())
    project.open()
    dismiss(project, "overflow")
    project.models_say(said(priority="P0"))
    project.push({"orders.py": ORDERS + "# More.\n"})
    project.models_say()
    assert project.push(UNRELATED).code == 1


@pytest.mark.parametrize(
    ("body", "by", "answer"),
    [
        ("/review dismiss 00000000 It is fine", "maintainer", "No standing finding"),
        ("/review dismiss", "maintainer", "ID REASON"),
        ("/review dismiss {id}", "maintainer", "reason is required"),
        ("/review dismiss {id} It is fine", "stranger", "write access"),
    ],
)
def test_a_dismissal_that_is_refused_changes_nothing(project, blocked, body, by, answer):
    assert project.comment(body.format(id=blocked.ids[0]), by=by).code == 2
    assert (project.states(), project.records) == (["pending", "failure"], ()) and answer in project.reply


def test_one_comment_dismisses_several_findings_or_none(project):
    project.models_say(injection(), said(priority="P0"))
    first, second = project.open().ids
    for rest in (f"dismiss {second}", "dismiss 00000000 Fine", "bypass Hurry"):
        assert (project.comment(f"/review dismiss {first} Fine\n/review {rest}").code, project.records) == (2, ())
    project.comment(f"/review dismiss {first} Fine,\r\nreally\r\n/review dismiss {second} Fine too")
    assert [(r.finding_id, r.reason) for r in project.records] == [(first, "Fine,\r\nreally"), (second, "Fine too")]
    assert project.state == "success"


def test_a_second_dismissal_is_told_of_the_first(project):
    project.models_say(injection())
    project.open()
    project.say_in_thread("/review dismiss The id is an integer", by="colleague")
    assert project.say_in_thread("/review dismiss It is safe").code == 2
    assert "is dismissed already, by colleague" in project.thread_replies()[-1] and len(project.records) == 1
