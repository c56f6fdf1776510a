"""The scheduled job finds the greens that can run out with the same GraphQL as the statistics."""

import pytest

from tests.fakes.scripted import injection
from tests.released.pull_request import released
from tests.stats.stored import add_pull, sha

pytestmark = pytest.mark.usefixtures("survey")


def add_quiet_pulls(github, number):
    stores = released("dismissed")
    for each in range(number):
        statuses = stores["statuses"][stores["head"]] if each % 2 else []
        add_pull(github, {sha(each): statuses})


def listed(run):
    return {request.split("/")[1] for request in run.requests if request.endswith("/statuses")}


@pytest.mark.parametrize("has_graphql", [True, False])
def test_of_many_open_pull_requests_only_the_advisory_green_is_read(project, github, has_graphql):
    add_quiet_pulls(github, 120 if has_graphql else 12)
    project.configure("gate: {enforce: false}")
    project.models_say(injection())
    head = project.head(number := project.create_pull())
    project.pull_event(pull=number)
    project.configure("")
    if not has_graphql:
        github.fail("POST graphql", 404)
    run = project.schedule()
    assert (run.code, project.states(head)[-2:]) == (0, ["success", "failure"])
    assert len(listed(run)) == (1 if has_graphql else 13)


def test_among_many_a_bypass_still_ends_when_its_ledger_is_damaged(project, github):
    project.models_say(injection())
    project.open()
    project.comment("/review bypass The shop is down")
    add_quiet_pulls(github, 12)
    project.branch.push(b"{}")
    assert (listed(project.schedule()), project.state) == ({project.head()}, "failure")
