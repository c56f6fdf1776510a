from dataclasses import replace
from datetime import timedelta

import pytest

from reviewer.chairman.placement import Places
from reviewer.config.settings import Gate
from reviewer.errors import InputError
from reviewer.ledger.chain import LedgerError
from reviewer.ledger.files import FileStore
from reviewer.ledger.ledger import Ledger
from reviewer.report.model import Report
from reviewer.verdict.overrides import dismiss
from reviewer.verdict.prior import BlockRef
from tests.builders import claim, finding, report, waiver
from tests.ledgers import HEAD, NOON, SAMPLE, tampered, write

DAY, SECOND = timedelta(hours=24), timedelta(seconds=1)
OTHER = "b" * 40


@pytest.fixture
def path(tmp_path):
    return tmp_path / "ledger.json"


@pytest.fixture
def ledger(path):
    return Ledger(FileStore(path), ["our-own-key-value"])


def test_a_bypass_covers_one_pull_request_at_one_commit_for_24_hours(ledger):
    record, _ = write(ledger, pr=7, now=NOON)
    assert ledger.bypass(7, HEAD, NOON + DAY - SECOND) == record
    assert record.waiver.until == "2026-12-26T12:00:00Z"
    for asked in [(7, HEAD, NOON + DAY), (7, OTHER, NOON), (8, HEAD, NOON), (None, HEAD, NOON), (7, None, NOON)]:
        assert ledger.bypass(*asked) is None


def test_clocks_may_differ_a_little_but_a_record_cannot_outlast_the_lifetime(ledger, path):
    write(ledger, now=NOON)
    assert ledger.bypass(None, HEAD, NOON - 60 * SECOND)
    assert not ledger.bypass(None, HEAD, NOON - DAY)
    path.write_bytes(tampered(path.read_bytes(), lambda r: r[0].update(until="9999-12-31T23:59:59Z"), reseal=True))
    ledger.refresh()
    assert ledger.bypass(None, HEAD, NOON).until.year == 9999
    assert not ledger.bypass(None, HEAD, NOON + DAY)


def test_a_revocation_ends_all_bypasses_of_its_pull_request_and_no_others(ledger):
    for pr in (7, 8):
        write(ledger, pr=pr, now=NOON)
    write(ledger, "revocation", pr=7, commit=OTHER, now=NOON)
    assert not ledger.bypass(7, HEAD, NOON)
    assert ledger.bypass(8, HEAD, NOON)
    write(ledger, pr=7, now=NOON)
    assert ledger.bypass(7, HEAD, NOON)


def test_a_local_revocation_ends_only_its_commit(ledger):
    write(ledger)
    write(ledger, commit=OTHER)
    write(ledger, "revocation")
    assert not ledger.bypass(None, HEAD)
    assert ledger.bypass(None, OTHER)


def test_a_bypass_can_be_asked_for_again(ledger):
    write(ledger, pr=7, now=NOON)
    write(ledger, pr=7, now=NOON + DAY)
    assert ledger.bypass(7, HEAD, NOON + DAY)


@pytest.mark.parametrize("rerun", [{"now": NOON}, {"now": NOON + DAY}, {"now": NOON, "commit": OTHER}])
def test_a_rerun_neither_renews_nor_moves_a_bypass(ledger, rerun):
    first = write(ledger, pr=7, trigger="run:1", now=NOON)
    assert first.is_new
    assert write(ledger, pr=7, trigger="run:1", **rerun) == (first.record, False)
    assert ledger.records == (first.record,)


@pytest.mark.parametrize("reason", ["", " \n", "\u200b", "...", "REASON", "x" * 2001])
def test_a_reason_is_required(ledger, path, reason):
    with pytest.raises(InputError, match="reason"):
        write(ledger, reason=reason)
    assert not path.exists()


def test_no_secret_is_stored(ledger, path):
    token = "ghp_" + "Zq7Lm2Xv9Rt4" * 3
    text = f"uses our-own-key-value and {token}"
    sources = (claim(description=text, quote=text, title=text), claim("gpt", description="Also " + text))
    write(ledger, "dismissal", reason=text + "\udcff", finding=finding(sources=sources))
    assert "uses [REDACTED" in path.read_text()
    assert token not in path.read_text()
    assert "our-own-key-value" not in path.read_text()


@pytest.mark.parametrize("content", [b"", b'{"version": 2}', SAMPLE.read_bytes().replace(b"Hotfix", b"Other")])
def test_an_unusable_ledger_grants_nothing_and_is_left_alone(ledger, path, content):
    path.write_bytes(content)
    for use in (lambda: ledger.bypass(None, HEAD), lambda: ledger.overrides(7, HEAD), lambda: write(ledger)):
        with pytest.raises(LedgerError, match="grants nothing"):
            use()
    assert path.read_bytes() == content


def test_a_stored_dismissal_knows_its_finding_in_another_reviewers_words(ledger):
    other = "Reading total raises AttributeError whenever the lookup misses, crashing the checkout handler."
    before = finding(sources=(claim(), claim("gpt", title="Crash in checkout", description=other)), file_digest="1")
    write(ledger, "dismissal", pr=7, finding=before)
    write(ledger, "dismissal", pr=7, finding=BlockRef("only-an-id"))
    ledger.refresh()

    def status(**fields):
        return dismiss([finding(file_digest="2", line=90, **fields)], ledger.overrides(7, None).dismissals, Places(()))[
            0
        ].status

    assert status(title="Checkout crashes", description=other + " Guard it.") == "dismissed"
    assert status(priority="P0") == "standing"
    assert status(quote="return load(order_id).total") == "standing"
    assert status(title="Slow scan", description="Every request walks the whole table without an index.") == "standing"
    whole = [each for each in ledger.overrides(7, HEAD).dismissals if not isinstance(each.finding, BlockRef)]
    assert (len(whole), len(ledger.of(7)), ledger.overrides(8, HEAD).dismissals) == (1, 2, ())


def test_a_quote_too_long_to_keep_holds_only_while_the_file_is_unchanged(ledger, path):
    large = finding(quote="total += 1\n" * 5000, suggestion="x" * 50_000, file_digest="1")
    write(ledger, "dismissal", finding=large)
    assert path.stat().st_size < 1500
    assert dismiss([large], ledger.overrides(None, None).dismissals, Places(()))[0].status == "dismissed"
    assert (
        dismiss([replace(large, file_digest="2")], ledger.overrides(None, None).dismissals, Places(()))[0].status
        == "standing"
    )


def test_a_bypass_keeps_the_findings_and_can_be_taken_off_again():
    blocked = report(finding(blocking=True))
    bypassed = blocked.with_bypass(waiver())
    assert (bypassed.outcome, bypassed.exit_code, bypassed.findings) == ("bypassed", 0, blocked.findings)
    assert bypassed.with_bypass(None) == blocked
    assert Report.unreviewed("All is down.", HEAD).outcome == "incomplete"


def test_dismissals_decide_again_but_never_complete_a_review(ledger):
    grave = finding(priority="P0", blocking=True)
    write(ledger, "dismissal", finding=grave)
    for before, outcome in [
        (report(grave), "pass"),
        (report(grave, gaps=["A file was not read."]), "incomplete"),
        (report(grave, finding(priority="P0", path="other.py")), "blocked"),
        (report(grave, bypass=waiver()), "bypassed"),
    ]:
        overrides = replace(ledger.overrides(None, None), bypass=before.bypass)
        assert before.settled(overrides, Gate()).outcome == outcome
