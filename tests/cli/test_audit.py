import json
import re

import pytest

from reviewer.github.ledger import BranchStore
from reviewer.ledger.chain import decode
from reviewer.ledger.files import FileStore
from reviewer.ledger.ledger import Ledger
from reviewer.verdict.prior import BlockRef
from tests.builders import finding
from tests.fakes.github import FakeGitHub
from tests.fakes.github_ledger import add_ledger_routes
from tests.ledgers import NOON, SAMPLE, tampered, write
from tests.report.rendering import assert_safe_in_a_log

V1 = SAMPLE.read_bytes()
JSON = ("--format", "json")


@pytest.fixture
def github(tmp_path):
    with FakeGitHub(tmp_path / "origin") as fake:
        yield fake


@pytest.fixture
def branch(github):
    branch = add_ledger_routes(github)
    for pr in (1, 2, 3):
        write(Ledger(BranchStore(github.client({"contents": "write"}))), pr=pr)
    return branch


@pytest.fixture
def audit(command, github):
    environ = {"GITHUB_SERVER_URL": github.url, "GITHUB_TOKEN": github.token({"contents": "read"})}
    return lambda *args, repository="acme/shop": command("audit", "--repo", repository, *args, environ=environ)


def test_it_lists_every_record_and_the_head(command):
    result = command("audit", "--ledger", SAMPLE)
    assert result.code == 0
    for text in ("1. Bypass by maintainer", "#7", "score 8.65 (important)", "Rolled back", "Missing null check"):
        assert text in result.out
    assert f"Verified 5 records: {SAMPLE}\nHead: {json.loads(V1)['head']}" in result.out
    assert command("audit", "--ledger", SAMPLE, *JSON).json["records"] == json.loads(V1)["records"]


@pytest.mark.parametrize(
    ("filters", "reasons"),
    [
        (("--kind", "bypass"), ["Checkout is down", "Hotfix"]),
        (("--kind", "bypass", "--pr", "7"), ["Checkout is down"]),
        (("--who", "ZOË"), ["Hotfix"]),
        (("--since", "2026-12-25T12:30"), ["Test data", "Hotfix"]),
        (("--pr", "8"), []),
    ],
)
def test_filters(command, filters, reasons):
    result = command("audit", "--ledger", SAMPLE, *filters, *JSON).json
    assert ([record["reason"] for record in result["records"]], result["count"]) == (reasons, 5)


def test_active_lists_what_is_in_force_and_text_stays_text(command, tmp_path):
    ledger = Ledger(FileStore(path := tmp_path / "ledger.json"))
    write(ledger, pr=1, reason="expired", now=NOON.replace(year=2020))
    write(ledger, pr=2, reason="revoked")
    write(ledger, "revocation", pr=2)
    write(ledger, pr=3, reason="down\x1b[2J\n::error::x\nVerified")
    out = command("audit", "--ledger", path, "--active").out
    assert out.startswith("4. Bypass")
    assert "(1 listed)" in out
    assert not any(text in out for text in ("\x1b", "\n::", "\nVerified\n"))


def test_no_stored_text_is_a_workflow_command(command, tmp_path):
    ledger, text = Ledger(FileStore(path := tmp_path / "##[error]ledger.json")), "see ##[error]boom"
    write(ledger, "dismissal", who=text, reason=text, scope=text, finding=finding(title=text, path=text))
    for result in (command("audit", "--ledger", path), command("audit", "--ledger", path, *JSON)):
        assert result.out.count("boom") >= 5
        assert_safe_in_a_log(result.out)


def test_it_says_what_became_of_each_bypass(command, tmp_path):
    ledger = Ledger(FileStore(path := tmp_path / "ledger.json"))
    write(ledger, pr=1, now=NOON.replace(year=2020))
    write(ledger, pr=1)
    write(ledger, pr=1, who="second")
    write(ledger, pr=1, commit="b" * 40)
    write(ledger, commit="c" * 40)
    write(ledger, "revocation", who="elsewhere", commit="d" * 40)
    write(ledger, "revocation", pr=1, who="third", commit="e" * 40)
    terms = re.findall(r"· (ended|in force|\w+ by \w+)", command("audit", "--ledger", path).out)
    assert terms == ["ended", "renewed by second", "revoked by third", "revoked by third", "in force"]


@pytest.mark.parametrize("change", [lambda r: r[1].update(who="x"), list.reverse, list.pop, lambda r: r.pop(1)])
def test_tampering_fails_whatever_the_filter(command, tmp_path, change):
    (path := tmp_path / "ledger.json").write_bytes(tampered(V1, change))
    result = command("audit", "--ledger", path, "--pr", "8", *JSON)
    assert (result.code, result.json["verified"]) == (1, False)
    assert "Not verified" in result.err


def test_no_ledger_is_fine_unless_it_was_named(command):
    assert command("audit").code == 0
    named = command("audit", "--ledger", "gone.json")
    assert (named.code, "gone.json does not exist" in named.err) == (2, True)


def test_a_branch_that_only_appended_verifies(audit, branch):
    branch.push(tampered(branch.content, lambda _: None))  # another layout of the same records
    result = audit()
    assert result.code == 0
    assert "Verified 3 records, and a history that only appended" in result.out


@pytest.mark.parametrize(
    ("change", "harm"),
    [
        (list.pop, "removed record 3"),
        (list.reverse, "changed record 1"),
        (lambda records: records[1].update(who="colleague"), "changed record 2"),
    ],
)
def test_history_exposes_a_chain_that_was_computed_anew(audit, branch, change, harm):
    commit = branch.push(tampered(branch.content, change, reseal=True))
    decode(branch.content, "the file alone is sound")
    result = audit(*JSON)
    assert (result.code, result.json["problems"]) == (1, [f"Commit {commit[:12]} {harm}."])


def test_history_exposes_a_plain_revert(audit, branch, github):
    branch.push(github.repo.git_bytes("show", f"{branch.tip}~:BYPASS-AUDIT.json"))
    assert "removed record 3" in audit().out


@pytest.mark.parametrize(("content", "harm"), [(None, "deleted the ledger"), (b"{", "damaged the ledger")])
def test_harm_shows_also_after_the_file_is_restored(audit, branch, content, harm):
    whole = branch.content
    commit = branch.push(content)
    assert audit().code == 1
    branch.push(whole)
    result = audit()
    assert (result.code, f"{commit[:12]} {harm}" in result.out, "3. Bypass" in result.out) == (1, True, True)


def test_a_merge_cannot_swap_the_history(audit, branch):
    real = branch.tip
    branch.push(V1, [branch.push(V1, []), real])
    result = audit()
    assert (result.code, "is a merge" in result.out) == (1, True)


def test_a_force_push_and_a_deletion_are_reported(audit, branch):
    branch.force_push(f"{branch.tip}~", "colleague")
    result = audit()
    assert (result.code, "force-pushed by colleague" in result.out) == (1, True)
    branch.delete("developer")
    result = audit()
    assert (result.code, "deleted by developer" in result.out) == (1, True)


def test_a_server_without_an_activity_log_is_said_to_be_one(audit, branch, github):
    github.fail("GET activity", 404, "Not Found")
    result = audit()
    assert (result.code, "a force-push would not show" in result.err) == (0, True)


def test_no_branch_is_no_records_but_an_unseen_repository_is_an_error(audit, github):
    add_ledger_routes(github)
    assert (audit().code, audit().out.startswith("No records")) == (0, True)
    unseen = audit(repository="acme/other")
    assert (unseen.code, "acme/other was not found" in unseen.err) == (2, True)
    assert "OWNER/REPO" in audit(repository="shop").err


def test_it_says_what_became_of_a_bypass_and_what_a_local_dismissal_belongs_to(command, tmp_path):
    ledger = Ledger(FileStore(path := tmp_path / "ledger.json"))
    write(ledger, pr=1, now=NOON.replace(year=2020))
    write(ledger, pr=2)
    write(ledger, "revocation", pr=2, who="owner")
    write(ledger, "revocation", pr=1)
    write(ledger, "dismissal", pr=None, finding=BlockRef("40284b05"), scope="refunds")
    expired, revoked, _, _, dismissal, _ = command("audit", "--ledger", path).out.split("\n\n")
    assert "ended; granted until" in expired and "branch refunds" in dismissal
    assert "revoked by owner" in revoked and "granted" not in revoked
