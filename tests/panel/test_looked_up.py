"""What was looked up counts, for findings and for rulings."""

import pytest

from reviewer.change.model import Change, FileChange, Hunk, Snapshot
from reviewer.config.settings import Config
from reviewer.panel.asking import Asker
from reviewer.panel.panel import Panel
from reviewer.panel.validator import rule_on
from reviewer.plan.planner import make_plan
from tests.fakes.scripted import ORDERS, UNSURE, MemoryTree, Scripted, added, by_name, reply, said, snapshot_of
from tests.fakes.vendors import KEYS, Use

GUARD = "raise NotFound(identifier)"
REFUTED = {"ruling": "refuted", "reason": "It raises first.", "quote": GUARD}
READ = Use("read_file", path="db.py")
WITH_GUARD = snapshot_of({"orders.py": ORDERS}, {"db.py": f"{GUARD}\n"})


def script_of(reviewer_uses=(), validator_uses=(), ruling=REFUTED, **finding):
    def respond(asked):
        uses = validator_uses if asked.is_ruling else reviewer_uses if asked.reviewer == "claude" else ()
        if uses and not asked.turn:
            return list(uses)
        return by_name(ruling, claude=reply(said(priority="P0", **finding)))(asked)

    return Scripted(respond)


def test_the_validator_gets_what_the_reviewer_read_but_not_who_it_was():
    script = script_of([READ])
    assert script.review(snapshot=WITH_GUARD).findings[0].status == "refuted"
    [call] = script.rulings
    assert GUARD in call.prompt.body and "claude" not in call.text and call.reviewer != "claude"


@pytest.mark.parametrize(
    ("uses", "outcome"), [([READ], "pass"), ([Use("search", pattern="NotFound")], "pass"), ([], "blocked")]
)
def test_it_may_quote_what_it_looked_up_itself(uses, outcome):
    assert script_of(validator_uses=uses).review(snapshot=WITH_GUARD).outcome == outcome


@pytest.mark.parametrize("kind", ["modified", "deleted"])
@pytest.mark.parametrize("path", ["orders.py", "db.py"])
def test_a_guard_that_the_change_removed_refutes_nothing(kind, path):
    removal = FileChange(path="db.py", kind=kind, hunks=(Hunk(1, 1, f"-{GUARD}"),), removed=1)
    head = MemoryTree({"orders.py": ORDERS} | ({"db.py": ""} if kind == "modified" else {}))
    snapshot = Snapshot(Change(files=(added("orders.py", ORDERS), removal)), head, MemoryTree(), WITH_GUARD.head)
    before = Use("read_file", path="db.py", version="before")
    script = script_of([before], [before], path=path, **({"line": 1, "quote": GUARD} if path == "db.py" else {}))
    report = script.review(snapshot=snapshot)
    assert GUARD in script.rulings[-1].results[0]
    assert (report.outcome, report.findings[0].ruling.ruling) == ("blocked", "unsure")


@pytest.mark.parametrize(("uses", "status"), [([READ], "standing"), ([], "outside_change")])
def test_a_finding_in_a_file_that_was_read_counts(uses, status):
    script = script_of(uses, ruling=UNSURE, path="db.py", line=1, quote=GUARD)
    assert script.review(snapshot=WITH_GUARD).findings[0].status == status


@pytest.mark.parametrize(("is_evidence", "ruling"), [(None, "unsure"), (GUARD.__eq__, "refuted")])
def test_a_caller_can_name_the_model_add_sections_and_judge_the_quote(vendors, is_evidence, ruling):
    [finding] = script_of(ruling=UNSURE).review().findings
    vendors.respond = lambda call: REFUTED
    panel = Panel(Config(), vendors.environ_for("openai"))
    asker = Asker(make_plan(WITH_GUARD, Config(), None, panel.reviewers, panel.secrets), panel)
    sections = [("agents/appeal", f"It cannot be None. {KEYS['openai']}"), ("agents/changed_since", "+ guard()")]
    result = panel.run(rule_on(finding, panel.reviewers, asker, sections=sections, is_evidence=is_evidence))
    [call] = vendors.calls
    assert (result.ruling, result.validator) == (ruling, "gpt")
    assert "It cannot be None. [REDACTED" in call.user and "+ guard()" in call.user
