"""A status link and a summary comment with a standing block, a fixed one, a won appeal and files that were read."""

import pytest

from tests.fakes.scripted import UNSURE, injection, reply, said
from tests.released.pull_request import link_fields, summary_state
from tests.released.stored import lost_fields, lost_values, sample_json
from tests.repos import GIT_ENVIRON

QUERY = 'db.execute("SELECT * FROM orders WHERE id = " + order_id)\n'
GUARD = "order_id = str(int(order_id))\n"
KNOWN = "assert order_id in ORDER_IDS\n"
FILES = {
    "orders.py": QUERY,
    "total.py": "show(order.total)\n",
    "pages.py": "while True: next_page()\n",
    "ids.py": KNOWN,
}
FINDINGS = (
    injection(line=1),
    said(priority="P0", path="total.py", line=1, quote="show(order.total)"),
    said(priority="P0", path="pages.py", line=1, quote="while True", title="Endless", description="It never ends."),
)


def refuted(quote):
    return {"ruling": "refuted", "reason": "It is checked.", "quote": quote}


@pytest.fixture
def commits(project, monkeypatch):
    """The same in every run, since what is stored names them."""
    for name in ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):
        monkeypatch.setitem(GIT_ENVIRON, name, "2026-01-01T00:00:00Z")
    repo = project.github.repo
    repo.git("commit", "-q", "--amend", "--reset-author", "-m", "base")
    repo.git("checkout", "-q", "-b", "feature")
    first, second = repo.commit(FILES), repo.commit({"orders.py": GUARD + QUERY})
    project.github.open_pull("feature")
    return first, second


def test_today_stores_all_that_the_sample_holds(project, commits):
    project.github.move_head(1, commits[0])
    project.models_say(*FINDINGS)
    ids = {finding["path"]: finding["id"] for finding in project.pull_event().report["findings"]}
    project.vendors.respond = lambda call: (
        reply() if call.kind == "review" else refuted(GUARD) if "concatenated" in call.user else UNSURE
    )
    project.github.move_head(1, commits[1])
    project.pull_event("synchronize", extra={"before": commits[0]})
    project.vendors.respond = lambda _: refuted(KNOWN)
    project.comment(f"/review appeal {ids['total.py']} See ids.py")

    status = project.github.statuses[commits[1]][-1]
    now = {name: status[name] for name in ("context", "state", "description", "target_url")}
    now = {"status": now, "summary": project.summaries[0]["body"]}
    then = sample_json("pull-requests/fixed-and-appealed.json", now)
    assert {"blocking", "code", "fixed", "appeals"} <= link_fields(then["status"]).keys()
    loose = {"size", "seal", "basis", "recap"}
    assert lost_values(link_fields(then["status"]), link_fields(status), may_differ=loose) == []
    stored, today = summary_state(then), summary_state(now)
    assert lost_fields(stored, today) == []
    assert lost_values(stored["readings"], today["readings"], may_differ={"settings"}) == []
    for name in ("findings", "gone"):
        assert lost_values(stored["report"][name], today["report"][name], may_differ={"at"}) == []


@pytest.mark.parametrize("has_summary", [True, False])
def test_the_samples_blocks_stand_stay_away_and_return(project, commits, has_summary):
    then = sample_json("pull-requests/fixed-and-appealed.json")
    project.github.add_status(commits[1], "github-actions[bot]", **then["status"])
    if has_summary:
        project.github.add_comment(1, "github-actions[bot]", then["summary"])
    project.models_say()

    def standing_after(files):
        project.push(files)
        return len(link_fields(project.github.statuses[project.head()][-1]).get("blocking", "").split())

    pushes = ({"pages.py": None}, {"orders.py": QUERY}, {"ids.py": "pass\n"})
    assert [standing_after(files) for files in ({}, *pushes)] == [1, 0, 1, 2]
