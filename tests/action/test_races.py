"""Two runs at once, and two pull requests on one commit. The second run happens inside a request of the first."""

import pytest

from tests.action.project import FIXED
from tests.fakes.scripted import injection

# The requests of a review, as a pattern and the number of matches to let pass.
BEFORE_THE_CALLS = ("GET issues/1/comments", 0)
AFTER_THE_CALLS = ("GET pulls/1", 1)
BEFORE_THE_VERDICT = ("POST statuses", 1)


@pytest.mark.parametrize("moment", [AFTER_THE_CALLS, BEFORE_THE_VERDICT])
def test_a_pass_does_not_overwrite_a_block_that_came_meanwhile(project, moment):
    def block():
        project.models_say(injection())
        project.dispatch()

    project.meanwhile(moment, block)
    assert (project.open().code, project.state) == (1, "failure")
    project.models_say()
    assert len(project.summaries) == 1
    assert project.push({"prices.py": "RATE = 21\n"}).code == 1


def test_an_incomplete_review_does_not_overwrite_a_pass_that_came_meanwhile(project):
    def succeed():
        project.models_say()
        project.dispatch()

    project.models_fail("refused")
    project.meanwhile(AFTER_THE_CALLS, succeed)
    assert (project.open().code, project.state) == (3, "success")
    assert "Pass" in project.summary


def test_a_failed_run_does_not_overwrite_a_pass_that_came_meanwhile(project):
    project.meanwhile(BEFORE_THE_CALLS, project.dispatch)
    assert (project.open(inputs={"fresh": "maybe"}).code, project.state) == (2, "success")


def test_a_run_whose_head_has_moved_on_leaves_the_comments_alone(project):
    project.models_say(injection())
    project.create_pull()
    reviewed = project.head()
    project.meanwhile(AFTER_THE_CALLS, lambda: project.github.commit("feature", {"orders.py": FIXED}))
    project.pull_event()
    assert (project.states(reviewed), project.states()) == (["pending", "failure"], [])
    assert not project.github.comments and not project.github.reviews


def test_a_verdict_for_the_old_base_is_not_posted(project):
    project.github.repo.git("branch", "release", "main")
    project.meanwhile(AFTER_THE_CALLS, lambda: project.github.pulls[1]["base"].update(ref="release"))
    assert (project.open().code, project.states(), project.github.comments) == (3, ["pending"], [])


def test_a_summary_that_was_deleted_during_the_review_is_posted_again(project):
    project.open()
    project.meanwhile(AFTER_THE_CALLS, project.github.comments.clear)
    project.dispatch()
    assert len(project.summaries) == 1


def test_a_second_pull_request_does_not_turn_a_blocked_commit_green(project):
    project.models_say(injection())
    project.open()
    project.github.repo.git("branch", "decoy", "feature")
    project.github.open_pull("feature", base="decoy")
    assert project.pull_event(pull=2).outputs["outcome"] == "pass"
    assert "success" not in project.states() and "#1" in project.description

    project.github.pulls[1]["state"] = "closed"
    assert (project.comment("/review", pull=2).code, project.state) == (0, "success")


def test_two_pull_requests_on_one_commit_are_green_once_both_have_passed(project):
    project.github.repo.git("branch", "release", "main")
    project.create_pull()
    project.github.open_pull("feature", base="release")
    project.meanwhile(AFTER_THE_CALLS, lambda: project.pull_event(pull=2))
    project.pull_event()
    assert project.states() == ["pending", "pending", "pending", "success"]


def test_opening_a_blocked_commit_again_as_a_new_pull_request_does_not_clear_it(project):
    project.models_say(injection())
    project.open()
    project.models_say()
    project.github.pulls[1]["state"] = "closed"
    assert (project.pull_event(pull=project.github.open_pull("feature")).code, project.state) == (1, "failure")
