"""A block outlives a push through the statuses alone, whatever became of the summary comment."""

import pytest

from reviewer.github.memory.comment_state import pack, unpack
from tests.action.project import FIXED
from tests.fakes.github_server import Refusal
from tests.fakes.scripted import ORDERS, UNSURE, injection, reply, said

NO_SUMMARY = "github: {comments: {summary: false}}"
REFUTED = {"ruling": "refuted", "reason": "The caller casts it", "quote": injection()["quote"]}
AFTER_THE_CALLS = ("GET pulls/1", 1)


def unrelated(project, **options):
    """A push that leaves the blocked file alone, which no model objects to."""
    project.models_say()
    return project.push({"prices.py": f"RATE = '{project.head()}'\n"}, **options)


@pytest.fixture
def blocked(project):
    project.models_say(injection())
    run = project.open()
    project.models_say()
    return run


def test_a_review_that_a_push_overtook_still_blocks_and_says_where_to_look(project):
    project.models_say(injection())
    project.create_pull()
    first = project.head()
    project.meanwhile(AFTER_THE_CALLS, lambda: project.github.commit("feature", {"prices.py": "RATE = 21\n"}))
    (name,) = project.pull_event().ids
    project.models_say()
    run = project.pull_event("synchronize", extra={"before": first})
    assert (run.code, project.state) == (1, "failure") and len(run.requests) <= 15
    assert unrelated(project).code == 1
    assert f"`{name}`" in project.summary and f"status of `{first[:7]}`" in project.summary


def test_a_block_that_lands_on_the_last_head_during_the_review_counts(project):
    project.models_say(injection())
    project.create_pull()
    first = project.head()
    project.pull_event()
    project.github.comments.clear()
    verdict = project.github.statuses[first].pop()

    def answer(_):
        project.github.statuses[first].append(verdict)
        return reply()

    project.vendors.respond = answer
    assert project.push({"prices.py": "RATE = 21\n"}).code == 1


@pytest.mark.parametrize("way", ["force-push", "retarget", "new pull request", "deleted comment"])
def test_no_detour_shakes_a_block_off(project, blocked, way):
    github, first, pull = project.github, project.head(), 1
    if way == "force-push":
        project.push({"orders.py": FIXED})
        github.repo.git("reset", "--hard", first)
        github.move_head(1, first)
        project.pull_event("synchronize")
    elif way == "retarget":
        github.repo.git("branch", "other", "feature")
        assert project.retarget("other").code == 0
        github.commit("feature", {})
        project.pull_event("synchronize", extra={"before": first})
        project.retarget("main")
    elif way == "new pull request":
        github.pulls[1]["state"] = "closed"
        project.pull_event(pull=(pull := github.open_pull("feature")))
    else:
        github.comments.clear()
    assert project.push({}, pull=pull).code == 1
    assert project.push({"orders.py": FIXED}, pull=pull).code == 0


@pytest.mark.parametrize(
    ("request_", "skip", "summaries"),
    [("POST issues/1/comments", 0, 0), ("GET commits", 1, 1), ("GET commits", 2, 1), ("GET pulls/1", 1, 1)],
)
def test_an_outage_after_the_calls_loses_no_block(project, request_, skip, summaries):
    project.models_say(injection())
    project.github.fail(request_, 502, skip=skip)
    assert (project.open().code, project.state, len(project.summaries)) == (1, "failure", summaries)
    project.github.mend()
    assert unrelated(project).code == 1


def test_a_block_whose_status_was_lost_is_held_by_the_summary(project):
    project.models_say(injection())
    project.github.fail("POST statuses", 502, skip=1)
    project.open()
    project.github.mend()
    assert (unrelated(project).code, project.state) == (1, "failure")


def test_a_pass_is_not_posted_while_the_base_cannot_be_checked(project):
    project.github.fail("GET pulls/1", 502, skip=1)
    assert (project.open().code, project.states()) == (3, ["pending", "error"])


@pytest.mark.parametrize("lacking", ["pull-requests", "statuses"])
def test_either_memory_serves_alone(project, lacking):
    permissions = {"contents": "read", "pull-requests": "write", "statuses": "write", lacking: "read"}
    project.models_say(injection())
    project.open(permissions=permissions)
    assert [unrelated(project, permissions=permissions).code for _ in range(2)] == [1, 1]


def test_runs_that_reach_no_verdict_do_not_break_the_chain(project, blocked):
    project.github.comments.clear()
    for _ in range(2):
        assert unrelated(project, inputs={"fresh": "maybe"}).code == 2
    project.github.statuses[project.head()].pop()  # as if it had been killed
    assert (project.dispatch().code, project.state) == (1, "failure")


def test_a_finding_about_the_whole_change_is_held_until_it_is_fixed(project):
    project.configure(NO_SUMMARY)
    project.models_say(injection(path=None, line=None, quote=""))
    project.open()
    project.models_say()
    assert (project.push({}).code, unrelated(project).code, project.push({"orders.py": FIXED}).code) == (1, 1, 0)


def test_a_file_that_is_excluded_since_holds_nothing(project, blocked):
    project.configure("exclude: [orders.py]")
    assert unrelated(project).code == 0


def test_a_held_id_is_dismissed_for_good(project, blocked):
    project.github.comments.clear()
    unrelated(project)
    project.comment(f"/review dismiss {blocked.ids[0]} The id is always a number")
    assert (project.state, unrelated(project).code) == ("success", 0)


def test_a_refutation_after_a_push_clears_the_block_and_its_thread(project, blocked):
    permissions = {"contents": "write", "pull-requests": "write", "statuses": "write"}
    assert project.push({"orders.py": FIXED}, permissions=permissions).code == 0
    assert project.github.threads[0]["resolved"] and unrelated(project).code == 0


def test_an_edited_state_cannot_have_its_finding_refuted(project, blocked):
    (comment,) = project.summaries
    packed = comment["body"].split()[2]
    state = unpack(packed)
    forged = pack(type(state)(head=state.head, base=state.base, report=None, others=state.standing))
    project.github.edit_comment(comment, comment["body"].replace(packed, forged))
    project.vendors.respond = lambda call: reply() if call.kind == "review" else REFUTED
    assert [project.push({"prices.py": f"RATE = {rate}\n"}).code for rate in (21, 22)] == [1, 1]


@pytest.mark.parametrize(
    "other", [{"priority": "P0"}, {"title": "No ownership check", "description": "Anyone can read another's order."}]
)
def test_a_dismissal_by_id_covers_no_other_finding_with_that_id(project, other):
    project.configure(NO_SUMMARY)
    lesser = {"priority": "P1", "severity": 8.9, "confidence": 10}
    project.models_say(injection(**lesser))
    (name,) = project.open().ids
    project.comment(f"/review dismiss {name} It is a number")
    project.models_say(injection(**lesser | other))
    run = project.dispatch()
    assert (run.code, run.ids) == (1, [name])
    project.models_say(injection(**lesser))
    assert project.dispatch().code == 1


def test_a_static_block_yields_to_the_models_but_not_to_their_outage(project):
    project.configure("gate: {on_incomplete: warn}")
    assert project.open({"notes.py": "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> x\n"}, keys=()).code == 1
    project.models_fail("server")
    assert (project.dispatch().code, project.state) == (1, "failure")
    project.models_say()
    assert (project.dispatch().code, project.state) == (0, "success")


def limit_links(project, longest):
    def refuse(request):
        if len(request.body.get("target_url", "")) > longest:
            raise Refusal(422, "Validation Failed")

    project.github.before("POST statuses", refuse, times=1000)


def test_a_held_id_outlives_a_link_with_no_room_for_it(project, blocked):
    project.github.comments.clear()
    limit_links(project, len(project.github.statuses[project.head()][-1]["target_url"]) - 10)
    assert [unrelated(project).code for _ in range(2)] == [1, 1]


@pytest.mark.parametrize(("longest", "has_mark"), [(230, True), (100, False)])
def test_a_block_gets_out_and_holds_when_its_link_is_too_long(project, longest, has_mark):
    limit_links(project, longest)
    project.models_say(injection(), said(priority="P0"))
    assert (project.open({"orders.py": ORDERS}).code, project.state) == (1, "failure")
    assert ("blocking=overflow" in project.github.statuses[project.head()][-1]["target_url"]) == has_mark
    assert unrelated(project).code == 1
    assert project.push({"orders.py": FIXED}).code == 0


@pytest.mark.parametrize("longest", [100, 150, 200, 240, 280])
def test_a_link_that_github_cuts_short_loses_no_block(project, longest):
    def cut(request):
        request.body["target_url"] = request.body.get("target_url", "")[:longest]

    project.github.before("POST statuses", cut, times=1000)
    project.models_say(injection(), said(priority="P0"))
    run = project.open()
    assert (run.code, project.state) == (1, "failure") and "whole link" in run.summary
    project.github.comments.clear()
    project.models_say()
    assert (project.dispatch().code, project.enqueue()[1]["state"] == "success") == (1, False)
    assert unrelated(project).code == 1


def test_a_force_push_back_to_a_green_head_keeps_a_later_block(project):
    project.open()
    green = project.head()
    project.models_say(injection())
    assert project.push({"orders.py": ORDERS + "LIMIT = 5\n"}).code == 1
    project.models_say()
    before = project.head()
    project.github.comments.clear()
    project.github.repo.git("reset", "--hard", green)
    project.github.move_head(1, green)
    assert (project.pull_event("synchronize", extra={"before": before}).code, project.state) == (1, "failure")


def test_an_old_pass_that_outlasts_an_outage_forgets_no_block_that_can_return(project):
    project.open({"prices.py": "RATE = 21\n"})
    green = project.head()
    project.models_say(injection())
    project.push({"orders.py": ORDERS})
    before = project.head()
    project.github.comments.clear()
    project.github.repo.git("reset", "--hard", green)
    project.github.move_head(1, green)
    project.models_fail("server")
    project.pull_event("synchronize", extra={"before": before})
    project.models_say()
    assert (project.state, project.push({"orders.py": ORDERS}).code) == ("success", 1)


def test_a_milder_finding_with_a_held_id_neither_ends_the_block_nor_opens_it_to_appeal(project, blocked):
    project.github.comments.clear()
    project.models_say(injection(priority="P3"))
    assert project.dispatch().code == 1
    project.vendors.respond = lambda _: REFUTED
    assert project.comment(f"/review appeal {blocked.ids[0]} It is cast").code == 2 and "text is lost" in project.reply
    assert [unrelated(project).code for _ in range(2)] == [1, 1]


def test_an_old_summary_in_which_the_block_was_fixed_does_not_end_it(project, blocked):
    assert project.push({"orders.py": FIXED + ORDERS}).code == 0
    old = project.summaries[0]["body"]
    project.github.comments.clear()
    project.models_say(injection())
    assert project.dispatch().code == 1
    project.github.edit_comment(project.summaries[0], old)
    assert [unrelated(project).code for _ in range(2)] == [1, 1]


def test_an_old_summary_buys_no_second_ruling_on_the_same_diff(project, blocked):
    old = project.summaries[0]["body"]
    project.vendors.respond = lambda call: reply() if call.kind == "review" else UNSURE
    assert project.push({"orders.py": FIXED}).code == 1
    project.github.edit_comment(project.summaries[0], old)
    project.models_say()
    assert project.push({}).code == 1


def test_blocks_beyond_the_room_in_the_status_end_on_evidence_too(project):
    project.configure(NO_SUMMARY)
    lines = [f"eval(setting_{n})" for n in range(12)]
    findings = (
        said(priority="P0", line=n + 1, quote=q, title=q, description=f"a{n} b{n} c{n}") for n, q in enumerate(lines)
    )
    project.models_say(*findings)
    for name in project.open({"orders.py": "\n".join(lines)}).ids[:9]:
        project.comment(f"/review dismiss {name} It is a constant")
    project.models_say()
    run = project.push({"orders.py": "\n\n".join(lines)})
    assert run.code == 1 and "`overflow`" in run.summary
    assert (project.push({"orders.py": FIXED}).code, unrelated(project).code) == (0, 0)


def test_an_advisory_twin_does_not_turn_a_blocked_commit_green(project, blocked):
    project.configure("gate: {enforce: false}", branch="lax")
    project.models_say(injection())
    project.pull_event(pull=project.github.open_pull("feature", base="lax"))
    assert project.state == "failure" and "#1" in project.description


def test_two_advisory_pull_requests_on_one_commit_stay_green(project):
    project.configure("gate: {enforce: false}")
    project.models_say(injection())
    project.open()
    project.pull_event(pull=project.github.open_pull("feature"))
    assert project.state == "success" and "Would block" in project.description
