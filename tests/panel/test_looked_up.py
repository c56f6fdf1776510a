"""What was looked up counts, for findings and for rulings."""

import pytest

from reviewer.change.git import Git
from reviewer.change.model import Change, FileChange, Hunk, Snapshot
from reviewer.change.sources import from_refs
from reviewer.config.settings import Config
from reviewer.panel.asking import Asker
from reviewer.panel.panel import Panel
from reviewer.panel.validator import rule_on
from reviewer.plan.planner import make_plan
from reviewer.providers.protocol import Tokens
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


def test_the_validator_is_told_what_a_fruitless_search_was_for():
    script = script_of([Use("search", pattern="check_quota")])
    script.review()
    assert "search check_quota" in script.rulings[0].prompt.body


@pytest.mark.parametrize(("dollars", "is_given"), [(7, False), (100, True)])
def test_what_the_reviewer_read_is_passed_on_only_if_the_rulings_are_funded(dollars, is_given):
    claims = [said(line=n, quote=f"v{n} = 1", title=f"t{n}", description=f"d{n}") for n in range(1, 60, 12)]
    script = Scripted(
        lambda asked: UNSURE if asked.is_ruling else reply(*claims) if asked.turn else [READ],
        tokens=lambda prompt: Tokens(0, 1000),
    )
    snapshot = snapshot_of({"orders.py": "".join(f"v{n} = 1\n" for n in range(1, 60))}, {"db.py": f"{GUARD}\n"})
    model = "reviewers: [{provider: openai, price: {input: 0, output: 1000}, max_output_tokens: 1000}]\n"
    report = script.review(config=f"{model}budget: {{max_cost_usd: {dollars}}}", snapshot=snapshot)
    assert len(report.reviewers[0].lookups) == 1
    assert [GUARD in call.prompt.body for call in script.rulings] == [is_given] * 5


def test_a_finding_on_a_deleted_file_is_refuted_by_where_its_code_went():
    removal = FileChange(path="old.py", kind="deleted", hunks=(Hunk(1, 1, "-raise Missing(key)"),), removed=1)
    snapshot = Snapshot(Change(files=(added("db.py", GUARD), removal)), MemoryTree({"db.py": GUARD}), MemoryTree())
    script = script_of(path="old.py", line=1, quote="raise Missing(key)")
    assert script.review(snapshot=snapshot).findings[0].status == "refuted"


def test_the_validator_sees_the_caller_that_the_reviewer_was_shown(repo):
    caller = "from orders import total\n\n\ndef invoice(db):\n    return total(db)\n"
    base = repo.commit({"orders.py": ORDERS.replace("total(db, order_id)", "total(db)"), "billing.py": caller})
    snapshot = from_refs(Git(repo.path), base, repo.commit({"orders.py": ORDERS}))
    script = script_of(ruling=UNSURE)
    script.review(snapshot=snapshot)
    assert all("return total(db)" in call.prompt.body for call in (script.reviews[0], script.rulings[0]))
