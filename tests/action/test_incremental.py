"""A push pays for what it touched."""

import re

import pytest

from tests.fakes.scripted import ORDERS, UNSURE, injection, reply, said
from tests.fakes.vendors import Fail

FILES = {"orders.py": ORDERS, "tax.py": "VAT = 19\n", "cart.py": "ITEMS = []\n"}
EVERYTHING = sorted(FILES)
PUSH = {"tax.py": "VAT = 7\n"}


def read(project):
    """The files whose diffs reviewers were sent since this was last asked."""
    prompts = [call.user for call in project.vendors.calls if call.kind == "review"]
    project.vendors.calls.clear()
    return sorted({path for text in prompts for path in re.findall(r"^=== (\S+) \((?:added|modified)", text, re.M)})


@pytest.fixture
def reviewed(project):
    project.models_say(said(priority="P2"))
    run = project.open(FILES)
    assert read(project) == EVERYTHING
    project.models_say()
    return run


def test_only_the_changed_file_is_read_and_the_others_keep_their_findings(project, reviewed):
    first = project.head()
    run = project.push(PUSH)
    (call,) = project.vendors.calls
    assert "orders.py" in call.user and "cart.py" in call.user and "ITEMS" not in call.user
    assert (read(project), run.code, run.ids) == (["tax.py"], 0, reviewed.ids)
    assert {file["path"]: file["read_at"] for file in run.report["files"]} == {
        "cart.py": first,
        "orders.py": first,
        "tax.py": None,
    }
    assert f"read at {first[:7]}" in project.summary
    assert (project.push({"cart.py": "ITEMS = ()\n"}).ids, read(project)) == (reviewed.ids, ["cart.py"])


@pytest.mark.parametrize("finding", [None, injection()], ids=["pass", "blocked"])
def test_updating_the_branch_makes_no_call_and_sets_the_status(project, finding):
    project.models_say(*filter(None, [finding]))
    first = project.open(FILES)
    project.vendors.calls.clear()
    project.github.commit("main", {"prices.py": "RATE = 21\n"})
    project.github.repo.git("checkout", "-q", "feature")
    project.github.repo.git("merge", "-q", "--no-edit", "main")
    run = project.push({})
    assert (run.code, run.ids, project.vendors.calls) == (first.code, first.ids, [])
    assert project.states() == ["pending", "failure" if finding else "success"]


def test_moving_a_line_is_a_change(project):
    body = "def pay(order):\n" + "    log(order)\n" * 20
    project.github.commit("main", {"pay.py": body})
    lines = body.splitlines(keepends=True)
    project.open({"pay.py": "".join([*lines[:6], "    check(order)\n", *lines[6:]])})
    read(project)
    project.push({"pay.py": "".join([*lines[:14], "    check(order)\n", *lines[14:]])})
    assert read(project) == ["pay.py"]


def edit_summary(project):
    (comment,) = project.summaries
    project.github.edit_comment(comment, comment["body"].replace(":summary e", ":summary E"))


@pytest.mark.parametrize(
    ("before", "options"),
    [
        (lambda project: project.github.comments.clear(), {}),
        (edit_summary, {}),
        (lambda project: project.github.statuses.clear(), {}),
        (lambda project: project.configure("gate: {score: 8}"), {}),
        (lambda project: project.configure("github: {incremental: false}"), {}),
        (lambda project: project.github.commit("main", {"AGENTS.md": "Never use floats.\n"}), {}),
        (lambda project: project.github.commit("main", {".github/reviewer/lenses/security/PROMPT.md": "Look.\n"}), {}),
        (lambda project: None, {"inputs": {"spec": "README.md"}}),
        (lambda project: None, {"inputs": {"fresh": "true"}}),
        (lambda project: None, {"keys": ("openai", "gemini")}),
        (lambda project: None, {"permissions": {"contents": "read", "pull-requests": "write"}}),
    ],
    ids=[
        "deleted",
        "edited",
        "unsealed",
        "config",
        "off",
        "conventions",
        "prompt",
        "spec",
        "fresh",
        "panel",
        "unprovable",
    ],
)
def test_everything_is_read_again(project, reviewed, before, options):
    before(project)
    project.push(PUSH, **options)
    assert read(project) == EVERYTHING


def test_everything_is_read_again_on_request_and_for_another_base(project, reviewed):
    project.comment("/review")
    assert read(project) == EVERYTHING
    project.github.repo.git("branch", "release", "main")
    project.retarget("release")
    assert read(project) == EVERYTHING


def test_a_file_that_leaves_has_the_others_read_again_even_after_an_outage(project, reviewed):
    project.models_fail("server")
    project.push({"cart.py": None})
    project.models_say()
    read(project)
    project.push(PUSH)
    assert read(project) == ["orders.py", "tax.py"]


def test_a_file_that_too_few_reviewers_read_is_not_excused(project):
    project.configure("gate: {quorum: 2, on_incomplete: warn}")
    both = {"keys": ("openai", "gemini")}
    project.open(FILES, **both)
    project.vendors.respond = lambda call: Fail("server") if call.vendor == "gemini" else reply()
    assert project.push(PUSH, **both).outputs["outcome"] == "incomplete"
    project.models_say()
    read(project)
    assert (project.push({"cart.py": "ITEMS = ()\n"}, **both).code, read(project)) == (0, ["cart.py", "tax.py"])


def test_a_spec_is_judged_against_the_whole_change(project):
    spec = {"inputs": {"spec": "README.md"}}
    project.open(FILES, **spec)
    read(project)
    assert (project.push({}, **spec).code, read(project)) == (0, [])
    project.push(PUSH, **spec)
    assert read(project) == EVERYTHING


def test_a_refuted_and_a_dismissed_finding_stay_in_the_report(project):
    refuted = {"ruling": "refuted", "reason": "It is checked.", "quote": "def total(db, order_id):"}

    def respond(call):
        return reply(injection(), said()) if call.kind == "review" else refuted if "null check" in call.user else UNSURE

    project.vendors.respond = respond
    project.comment(f"/review dismiss {project.open(FILES).ids[0]} The id is a number")
    project.models_say()
    run = project.push(PUSH)
    assert (run.code, [finding["status"] for finding in run.report["findings"]]) == (0, ["dismissed", "refuted"])
