"""One review after another of the same pull request."""

import pytest

from reviewer.verdict.overrides import Dismissal
from reviewer.verdict.prior import Prior
from tests.builders import waiver
from tests.fakes.scripted import CONFIRMED, ORDERS, Scripted, by_name, injection, reply, said

REFUTED = {"ruling": "refuted", "reason": "It is checked.", "quote": "def find_order(db, order_id):"}
UNRELATED_PUSH = {"orders.py": ORDERS, "notes.py": "x = 1\n"}
REWORDED = "A caller can inject any query, because the SQL statement is built by concatenating the identifier."


def after(first, respond=None, files=None, same_commit=False):
    return Scripted(respond).review(files, prior=Prior(findings=first.standing, same_commit=same_commit))


@pytest.fixture
def blocked():
    return Scripted(by_name(claude=reply(injection()))).review()


@pytest.mark.parametrize("ruling", [REFUTED, CONFIRMED])
def test_no_rerun_clears_a_block(blocked, ruling):
    again = after(blocked, by_name(ruling), same_commit=True)
    [finding] = again.findings
    assert (again.outcome, finding.id, finding.recurrence) == ("blocked", blocked.findings[0].id, "unrepeated")


def test_an_unrelated_push_keeps_the_block(blocked):
    assert after(blocked, files=UNRELATED_PUSH).outcome == "blocked"


def test_a_milder_retelling_does_not_clear_a_block(blocked):
    milder = injection(priority="P3", severity=1, description=REWORDED, preexisting=True)
    again = after(blocked, by_name(claude=reply(milder)), UNRELATED_PUSH)
    [finding] = again.findings
    assert (again.outcome, finding.priority, finding.recurrence) == ("blocked", "P0", "repeated")


@pytest.mark.parametrize(
    "first", [by_name(CONFIRMED, claude=reply(said())), by_name(claude=reply(said()), gpt=reply(said()))]
)
def test_a_p1_keeps_the_agreement_or_the_ruling_that_made_it_block(first):
    report = Scripted(first).review()
    for respond in (by_name(claude=reply(said())), by_name(), by_name(("server",))):
        report = after(report, respond, UNRELATED_PUSH)
        assert report.outcome == "blocked"


def test_a_static_block_yields_to_the_models():
    static = Scripted().review(environ={}, files={"a.py": "<<<<<<< ours\na = 1\n=======\na = 2\n>>>>>>> theirs\n"})
    assert static.outcome == "blocked"
    assert after(static, files={"a.py": "<<<<<<< ours\n"}, same_commit=True).outcome == "pass"


def test_renaming_the_file_does_not_clear_a_block(blocked):
    again = after(blocked, files={"sales.py": ORDERS})
    assert (again.outcome, again.findings[0].path) == ("blocked", "sales.py")


def test_a_finding_that_did_not_block_is_gone_once_its_file_was_read_again():
    first = Scripted(by_name(claude=reply(said()))).review()
    fixed = {"orders.py": ORDERS.replace(").total", ").get('total')")}
    again = after(first, files=fixed)
    assert (again.outcome, [finding.id for finding in again.gone]) == ("pass", [first.findings[0].id])
    outage = after(first, lambda asked: ("server",), fixed)
    assert (outage.outcome, outage.gone) == ("incomplete", ())


def test_a_finding_keeps_its_id_when_it_is_reworded_and_quoted_otherwise(blocked):
    retold = injection(description=REWORDED, quote='WHERE id = " + order_id')
    [finding] = after(blocked, by_name(gpt=reply(retold)), {"orders.py": "import db\n" * 5 + ORDERS}).findings
    assert (finding.id, finding.line, finding.recurrence) == (blocked.findings[0].id, 7, "repeated")


def dismissed(first, finding, files=None):
    dismissals = (Dismissal(first.findings[0], waiver()),)
    return Scripted(by_name(gpt=reply(finding))).review(files, dismissals=dismissals).findings[0]


def test_a_dismissal_follows_rewording_and_pushes(blocked):
    finding = dismissed(blocked, injection(description=REWORDED), {"orders.py": "import db\n" * 9 + ORDERS})
    assert (finding.status, finding.dismissal.who, finding.blocking) == ("dismissed", "maintainer", False)


def test_a_dismissal_ends_when_the_quoted_code_changes(blocked):
    code = ORDERS.replace("FROM orders", "FROM users")
    quote = injection()["quote"].replace("FROM orders", "FROM users")
    assert dismissed(blocked, injection(quote=quote), {"orders.py": code}).status == "standing"


def test_a_dismissal_covers_no_other_bug_on_its_line(blocked):
    other = injection(title="No ownership check", description="Any signed-in customer may read somebody else's order.")
    assert dismissed(blocked, other).status == "standing"


def test_a_dismissal_covers_no_copy_of_its_statement(blocked):
    code = ORDERS + "\n" * 40 + "def handler(db, order_id):\n" + ORDERS.split("\n")[1] + "\n"
    assert dismissed(blocked, injection(), {"orders.py": code}).status == "dismissed"
    assert dismissed(blocked, injection(line=54), {"orders.py": code}).status == "standing"


def test_a_dismissal_covers_no_other_secret_behind_the_same_marker():
    leak = injection(line=1, quote='token = "[REDACTED:github-token]"')
    dummy, real = ({"orders.py": f'token = "ghp_{letter * 36}"\n'} for letter in "ab")
    first = Scripted(by_name(claude=reply(leak))).review(dummy)
    assert [dismissed(first, leak, files).status for files in (dummy, real)] == ["dismissed", "standing"]


def test_a_dismissal_covers_no_graver_priority():
    first = Scripted(by_name(claude=reply(said()))).review()
    assert dismissed(first, said(priority="P2")).status == "dismissed"
    assert dismissed(first, said(priority="P0")).status == "standing"
