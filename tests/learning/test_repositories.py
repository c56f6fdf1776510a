"""`reviewer learn --repo`, on what the Action stored when people dismissed and appealed."""

import pytest

from tests.action.conftest import github, project  # noqa: F401 - fixtures
from tests.fakes.github_survey import Survey
from tests.fakes.scripted import ORDERS, said
from tests.learning.test_learn import NOTE, all_in_one_group, merged

GUARD = "def known(order_id):\n    return order_id in ORDER_IDS\n"
REFUTED = {"ruling": "refuted", "reason": "Unknown ids are refused.", "quote": "return order_id in ORDER_IDS"}
UNSURE = {"ruling": "unsure", "reason": "Who knows.", "quote": ""}


@pytest.fixture
def set_aside(project):  # noqa: F811
    project.github.commit("main", {"guards.py": GUARD})

    def on_a_new_pull_request(verb, *, by="maintainer", ruling=REFUTED):
        number = len(project.github.pulls) + 1
        path = f"api/orders_{number}.py"
        project.models_say(said(priority="P0", path=path))
        (name,) = project.pull_event(pull=project.create_pull({path: ORDERS}, branch=f"branch-{number}")).ids
        project.vendors.respond = lambda call: ruling
        assert project.comment(f"/review {verb} {name} Words of the {verb} command", by=by, pull=number).code == 0
        return f"acme/shop#{number}, finding {name}"

    return on_a_new_pull_request


@pytest.fixture
def learn(command, project):  # noqa: F811
    def run(*args):
        project.vendors.calls.clear()
        project.vendors.respond = all_in_one_group
        environ = Survey(project.github).environ | project.vendors.environ_for("openai")
        return command("learn", "--repo", "acme/shop", *args, environ=environ)

    return run


def test_a_dismissal_and_a_won_appeal_make_a_rule_and_nothing_else_counts(set_aside, learn, repo, vendors):
    dismissed, won = set_aside("dismiss"), set_aside("appeal", by="developer")
    own, lost = set_aside("dismiss", by="developer"), set_aside("appeal", ruling=UNSURE)
    result = learn("--repo", "acme/shop")
    assert [(note.text, note.paths) for note in merged(repo, result)] == [(NOTE, ("/api/",))]
    assert f"# {dismissed}, dismissed by maintainer" in result.out and f"# {won}, appeal won by developer" in result.out
    assert (
        own not in result.out and lost not in result.out and "1 left out: dismissed by the change's own" in result.err
    )
    (call,) = vendors.calls
    assert "Words of the dismiss" in call.user and REFUTED["reason"] in call.user
    assert "Words of the appeal" not in call.user


@pytest.mark.parametrize("tampered", ["summary", "ledger"])
def test_a_store_that_was_edited_teaches_nothing(set_aside, learn, project, tampered):  # noqa: F811
    set_aside("dismiss"), set_aside("appeal")
    if tampered == "summary":
        comment = project.summaries[1]
        project.github.edit_comment(comment, comment["body"].replace(" -->", "== -->", 1))
    else:
        project.branch.push(project.branch.content.replace(b"Words", b"Other words"))
    result = learn()
    assert (result.code, result.out, project.vendors.calls) == (0, "", []) and "Found 1 finding" in result.err
    assert ("is damaged" in result.err) == (tampered == "ledger")


def test_an_outage_is_not_taken_for_nothing_to_learn(set_aside, learn, project):  # noqa: F811
    set_aside("dismiss")
    project.github.fail("GET contents/", 503)
    result = learn()
    assert (result.code, result.out) == (3, "") and "Incomplete" in result.err


def test_a_repository_that_cannot_be_read_is_an_error(learn):
    result = learn("--repo", "acme/missing")
    assert (result.code, result.out) == (2, "") and "acme/missing" in result.err
