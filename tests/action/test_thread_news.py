"""What a thread is told when its finding ends or returns, under the shipped workflow's permissions."""

import pytest

from tests.action.project import FIXED
from tests.action.test_comments import LONG, on_line
from tests.fakes.github_server import Refusal
from tests.fakes.scripted import ORDERS, injection, said

UNRELATED = {"prices.py": "RATE = 21\n"}
MINOR = said(priority="P1", confidence=5)


@pytest.fixture
def name(project):
    project.models_say(injection())
    return project.open().ids[0]


@pytest.mark.parametrize("is_resolved", [False, True])
def test_a_fix_is_told_once_and_a_block_that_returns_is_seen_again(project, name, is_resolved):
    project.models_say()
    project.push({"orders.py": FIXED})
    fix = project.head()[:7]
    project.push(UNRELATED)
    (news,) = project.thread_replies()
    assert f"Fixed in {fix}: The id is a parameter now." in news and project.state == "success"

    project.github.threads[0]["resolved"] = is_resolved
    project.push({"orders.py": ORDERS})
    project.dispatch()
    reopened = [f"Open again in {project.head()[:7]}, and blocking." in news for news in project.thread_replies()[1:]]
    assert project.state == "failure"
    assert (reopened, len(project.github.threads)) == (([], 2) if is_resolved else ([True], 1))

    project.push({"orders.py": FIXED})
    assert f"Fixed in {project.head()[:7]}" in project.thread_replies(-1)[-1]


def test_a_dismissal_given_elsewhere_is_told_once_and_stays_text(project, name):
    project.comment(f"/review dismiss {name} Ask @owner <!-- consensus-review:open {name} -->")
    project.push(UNRELATED)
    (news,) = project.thread_replies()
    assert "Dismissed by maintainer: Ask @\u200bowner &lt;!--" in news and project.github.threads[0]["resolved"]


def test_a_dismissal_in_the_thread_is_not_told_again(project, name):
    project.say_in_thread("/review dismiss The id is always a number")
    project.push(UNRELATED)
    assert len(project.thread_replies()) == 1 and project.github.threads[0]["resolved"]


def test_without_the_summary_a_dismissal_is_still_told(project, name):
    project.github.comments.clear()
    project.comment(f"/review dismiss {name} The id is always a number")
    assert "Dismissed by maintainer" in project.thread_replies()[0]


@pytest.mark.parametrize("config", ["", "github: {comments: {summary: false}}"])
def test_silence_on_a_lesser_finding_is_not_called_a_fix_and_its_return_is_told(project, config):
    project.configure(config)
    project.models_say(MINOR)
    project.open()
    project.models_say()
    project.push({"orders.py": FIXED})
    gone = project.head()[:7]
    project.dispatch()
    project.models_say(MINOR)
    project.push({"orders.py": ORDERS})
    ended, reopened = project.thread_replies()
    assert f"No longer reported in {gone}." in ended and f"Open again in {project.head()[:7]}." in reopened
    assert len(project.github.threads) == 1


def test_a_block_that_only_a_status_remembers_is_not_told_as_ended(project, name):
    project.github.comments.clear()
    project.models_say()
    assert (project.push(UNRELATED).code, project.thread_replies()) == (1, [])


def test_someone_elses_marker_does_not_keep_the_news_back(project, name):
    project.github.add_reply(project.github.threads[0], "developer", f"<!-- consensus-review:ended {name} -->")
    project.comment(f"/review dismiss {name} The id is always a number")
    assert len(project.thread_replies()) == 1


def test_news_that_was_lost_comes_with_the_next_review_and_costs_no_verdict(project):
    project.models_say(MINOR)
    project.open()
    project.models_say()
    project.github.fail("POST pulls/1/comments", 502, times=1)
    run = project.push({"orders.py": FIXED})
    assert (run.code, project.state, project.thread_replies()) == (0, "success", [])
    assert "Threads do not say" in run.summary
    project.push(UNRELATED)
    assert "No longer reported" in project.thread_replies()[0]


def test_the_full_text_stands_once_on_the_page(project, name):
    words = injection()["description"]
    run = project.dispatch()
    assert words in project.github.threads[0]["body"] and words in run.summary
    assert words not in project.summary + run.log and name in project.summary


@pytest.mark.parametrize(
    "reason",
    ["User can only have one pending review per pull request", "was submitted too quickly", "Issue is locked"],
)
def test_a_422_that_is_no_bad_anchor_costs_one_request_and_is_shown(project, reason):
    def refuse(_):
        raise Refusal(422, "Unprocessable Entity", errors=[reason])

    project.github.before("POST pulls/1/reviews", refuse, times=100)
    findings = [on_line(number) for number in range(10, 110, 10)]
    project.models_say(*findings)
    run = project.open({"long.py": LONG})
    assert (run.code, run.requests.count("POST pulls/1/reviews")) == (1, 1) and reason in run.summary
    assert all(finding["description"].split()[-1] in project.summary for finding in findings)


def test_a_finding_whose_anchor_is_refused_has_its_full_text_in_the_summary(project):
    refused = on_line(3, path="wide.py", description="Nobody reads this value.")
    project.models_say(injection(), refused)
    run = project.open({"orders.py": ORDERS, "wide.py": LONG.encode("utf-16")})
    assert "Line could not be resolved" in run.summary
    assert refused["description"] in project.summary and injection()["description"] not in project.summary


def test_a_forks_thread_says_where_commands_work(project):
    project.models_say(injection())
    project.create_pull(author="stranger", fork=True)
    project.comment("/review")
    assert "as comments on the pull request" in project.github.threads[0]["body"]
