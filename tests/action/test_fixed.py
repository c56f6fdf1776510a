"""A block ends on evidence, and on nothing else."""

import pytest

from tests.action.project import FIXED
from tests.fakes.scripted import CONFIRMED, ORDERS, UNSURE, injection, reply, said
from tests.fakes.vendors import Fail

ALL = ("anthropic", "openai", "gemini")
PARAMETERS = 'id = ?", (order_id,))'
GUARD = "    order_id = str(int(order_id))\n"
GUARDED = ORDERS.replace("    return db.execute", GUARD + "    return db.execute")


def refuted(quote):
    return {"ruling": "refuted", "reason": "The id is no longer concatenated.", "quote": quote}


def validator_says(project, ruling, **by_vendor):
    """Reviewers are silent. Returns the list that the validator's calls go into."""
    asked = []

    def respond(call):
        if call.kind == "review":
            return reply()
        asked.append(call)
        return by_vendor.get(call.vendor, ruling)

    project.vendors.respond = respond
    return asked


@pytest.fixture(params=["with the comment", "without"])
def blocked(request, project):
    """The same rule holds when all that is left of the finding is its reference in the status."""
    if request.param == "without":
        project.configure("github: {comments: {summary: false}}")
    project.models_say(injection())
    return project.open()


def test_a_fix_ends_the_block_and_its_loss_brings_the_block_back(project, blocked):
    asked = validator_says(project, refuted(GUARD))
    assert (project.push({"orders.py": GUARDED}).code, project.state) == (0, "success")
    assert GUARD.strip() in asked[0].user.partition("What changed since")[2]
    validator_says(project, UNSURE)
    assert project.push({"orders.py": GUARDED + "LIMIT = 5\n"}).code == 0
    commented_out = GUARDED.replace(GUARD, f"    # {GUARD.lstrip()}")
    assert (project.push({"orders.py": commented_out}).code, project.state) == (1, "failure")


@pytest.mark.parametrize(
    ("pushed", "quote"),
    [
        ("\n" + ORDERS, injection()["quote"]),
        (ORDERS.replace(".first()", ".first()  # the id is a number"), ".first()  # the id is a number"),
        (ORDERS.replace(".first()", ".first()  "), injection()["quote"]),
        ("# Every id is checked upstream.\n" + ORDERS, "# Every id is checked upstream."),
        ('"""\nEvery id is checked upstream.\n"""\n' + ORDERS, "Every id is checked upstream."),
        (ORDERS + "LIMIT = 5\n", "def find_order(db, order_id):"),
        (ORDERS + "LIMIT = 5\n", "order_id = int(order_id)"),
    ],
    ids=["blank line", "trailing comment", "trailing space", "comment", "docstring", "old code", "invented code"],
)
def test_a_refutation_must_quote_code_that_changed(project, blocked, pushed, quote):
    validator_says(project, refuted(quote))
    assert (project.push({"orders.py": pushed}).code, project.state) == (1, "failure")


@pytest.mark.parametrize("ruling", [UNSURE, CONFIRMED], ids=["unsure", "confirmed"])
def test_any_other_ruling_keeps_the_block_and_no_rerun_asks_again(project, blocked, ruling):
    validator_says(project, ruling)
    assert project.push({"orders.py": FIXED}).code == 1
    asked = validator_says(project, refuted(PARAMETERS))
    assert (project.comment("/review").code, asked) == (1, [])


def test_a_ruling_that_an_outage_withheld_is_given_on_the_next_run(project, blocked):
    validator_says(project, Fail("server"))
    assert project.push({"orders.py": FIXED}).code == 1
    validator_says(project, refuted(PARAMETERS))
    assert (project.comment("/review").code, project.state) == (0, "success")


def test_a_block_ends_when_its_file_leaves_the_change_and_returns_with_it(project, blocked):
    asked = validator_says(project, UNSURE)
    assert (project.push({"orders.py": None, "prices.py": "RATE = 21\n"}).code, asked) == (0, [])
    assert project.push({"orders.py": ORDERS}).code == 1


@pytest.mark.parametrize("text", [ORDERS, ORDERS.replace("* FROM orders", "id FROM orders")], ids=["same", "edited"])
def test_a_block_follows_its_file_to_another_name(project, blocked, text):
    validator_says(project, UNSURE)
    assert project.push({"orders.py": None, "sales.py": text}).code == 1
    assert project.push({"prices.py": "RATE = 21\n"}).code == 1


@pytest.mark.parametrize("summary", ["true", "false"])
def test_without_the_validator_a_block_stands_while_its_code_does(project, summary):
    project.configure(f"validator: {{enabled: false}}\ngithub: {{comments: {{summary: {summary}}}}}")
    project.models_say(injection())
    project.open()
    project.models_say()
    rewrapped = ORDERS.replace('execute("SELECT', 'execute(\n        "SELECT')
    codes = [project.push({"orders.py": text}).code for text in ("\n" + ORDERS, rewrapped, FIXED, ORDERS)]
    assert codes == [1, 1, 0, 1]


def test_the_summary_and_the_thread_say_where_it_was_fixed(project):
    project.models_say(injection())
    project.open()
    validator_says(project, refuted(PARAMETERS))
    run = project.push({"orders.py": FIXED})
    words = f"Fixed in {project.head()[:7]}: The id is no longer concatenated."
    assert run.report["gone"][0]["fix"]["commit"] == project.head()
    project.push({"prices.py": "RATE = 21\n"})
    assert words in project.summary
    assert [words in text for text in project.thread_replies()] == [True]


def test_the_fix_may_be_in_another_file_but_not_in_prose(project):
    project.models_say(injection())
    project.open()
    validator_says(project, refuted("Every id is a number."))
    assert project.push({"README.md": "# Shop\nEvery id is a number.\n"}).code == 1
    validator_says(project, refuted("ID = int"))
    assert project.push({"prices.py": "RATE = 20\nID = int\n"}).code == 0


def test_removing_code_can_be_the_fix(project):
    project.models_say(said(priority="P0", line=11, quote="while True:"))
    project.open()
    validator_says(project, refuted("while True:"))
    assert project.push({"orders.py": ORDERS.partition("def fetch_all")[0]}).code == 0
    validator_says(project, UNSURE)
    assert project.push({"orders.py": ORDERS}).code == 1


@pytest.mark.parametrize(
    ("finding", "reporters", "dissent", "code", "calls"),
    [
        (injection(), ["openai"], {}, 0, 2),
        (injection(), ["openai"], {"gemini": UNSURE}, 1, 2),
        (injection(), ["openai"], {"gemini": Fail("refused")}, 0, 3),
        (injection(), ["openai"], {"gemini": Fail("refused"), "openai": Fail("refused")}, 1, 3),
        (injection(category="correctness"), ["openai"], {"gemini": UNSURE}, 0, 1),
        (injection(category="correctness", priority="P1"), ["openai", "gemini"], {"gemini": UNSURE}, 1, 2),
    ],
)
def test_a_shared_finding_or_a_security_p0_takes_two_models(project, finding, reporters, dissent, code, calls):
    project.vendors.respond = lambda call: (
        reply(*[finding] * (call.vendor in reporters)) if call.kind == "review" else UNSURE
    )
    assert project.open(keys=ALL).code == 1
    asked = validator_says(project, refuted(PARAMETERS), **dissent)
    assert (project.push({"orders.py": FIXED}, keys=ALL).code, len(asked)) == (code, calls)


def test_a_block_that_a_reviewer_repeats_is_not_put_to_the_validator(project):
    project.models_say(injection())
    project.open()
    project.vendors.respond = lambda call: reply(injection()) if call.kind == "review" else refuted(GUARD)
    assert project.push({"orders.py": GUARDED}).code == 1


def test_a_milder_retelling_of_a_fixed_block_stands_on_its_own(project):
    project.models_say(injection())
    project.open()
    project.vendors.respond = lambda call: reply(injection(priority="P3")) if call.kind == "review" else refuted(GUARD)
    run = project.push({"orders.py": GUARDED})
    assert (run.code, [f["priority"] for f in (*run.report["findings"], *run.report["gone"])]) == (0, ["P3", "P0"])


def test_when_the_old_head_is_gone_the_whole_change_may_be_quoted(project):
    project.models_say(injection())
    project.open()
    repo, before = project.github.repo, project.head()
    repo.git("reset", "--hard", "main")
    project.github.commit("feature", {"orders.py": ORDERS + "LIMIT = 5\n"})
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "--quiet", "--prune=now")
    validator_says(project, refuted("def total(db, order_id):"))
    assert project.pull_event("synchronize", extra={"before": before}).code == 0


def test_a_fix_in_another_file_counts_after_an_outage_and_a_later_push(project, blocked):
    validator_says(project, Fail("server"))
    assert project.push({"prices.py": "RATE = 20\nID = int\n"}).code == 1
    validator_says(project, refuted("ID = int"))
    assert project.push({"tax.py": "VAT = 7\n"}).code == 0


def test_code_that_was_taken_out_and_put_back_is_no_fix(project, blocked):
    validator_says(project, UNSURE)
    project.push({"orders.py": FIXED})
    validator_says(project, refuted(injection()["quote"]))
    assert project.push({"orders.py": ORDERS + "LIMIT = 5\n"}).code == 1


def test_a_block_follows_a_second_rename_after_its_code_has_changed(project, blocked):
    validator_says(project, UNSURE)
    project.push({"orders.py": None, "sales.py": ORDERS})
    assert project.push({"sales.py": None, "shop.py": ORDERS.replace("* FROM orders", "id FROM orders")}).code == 1


def test_without_the_validator_a_block_stands_while_its_code_does_in_another_file(project, blocked):
    project.configure("validator: {enabled: false}")
    project.models_say()
    query, _, rest = ORDERS.partition("\n\n\n")
    assert project.push({"orders.py": rest, "queries.py": query}).code == 1
    assert project.push({"queries.py": FIXED.partition("\n\n\n")[0]}).code == 0


@pytest.mark.parametrize("where", [{"quote": ""}, {"path": "report.py", "line": 2, "quote": "find_order(db, text)"}])
@pytest.mark.parametrize("summary", ["true", "false"])
def test_a_finding_with_no_quote_or_in_a_caller_ends_by_the_same_rule(project, where, summary):
    project.configure(f"github: {{comments: {{summary: {summary}}}}}")
    caller = "from orders import find_order\nshow(find_order(db, text))\n"
    project.github.commit("main", {"report.py": caller, "orders.py": "def find_order(order_id):\n    pass\n"})
    project.models_say(injection(**where))
    assert project.open().code == 1
    validator_says(project, refuted(PARAMETERS))
    assert [project.push({"orders.py": text}).code for text in ("\n" + ORDERS, FIXED, ORDERS)] == [1, 0, 1]


def test_two_findings_with_one_id_end_one_by_one(project):
    other = injection(title="No ownership check", description="Any signed-in customer may read somebody else's order.")
    project.models_say(injection(), other)
    first, second = sorted(project.open().ids)
    assert second == f"{first}-2"
    project.vendors.respond = lambda call: (
        reply() if call.kind == "review" else UNSURE if "somebody else" in call.user else refuted(PARAMETERS)
    )
    run = project.push({"orders.py": FIXED})
    assert (run.code, [finding["title"] for finding in run.report["findings"]]) == (1, ["No ownership check"])
