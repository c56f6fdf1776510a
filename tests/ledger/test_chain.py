import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewer.chairman.placement import Places
from reviewer.ledger.chain import DamagedLedger, LedgerError, decode, plainly_extends
from reviewer.ledger.files import FileStore
from reviewer.ledger.ledger import Ledger
from reviewer.verdict.overrides import dismiss
from tests.builders import finding
from tests.ledgers import SAMPLE, tampered, write

V1 = SAMPLE.read_bytes()


def test_a_version_1_ledger_opens_whole():
    chain = decode(V1, "sample")
    assert [record.kind for record in chain.records] == ["bypass", "revocation", "dismissal", "dismissal", "bypass"]
    assert (chain.records[0].score, chain.records[0].tier, chain.records[1].score) == (8.65, "important", None)
    assert chain.records[4].who.startswith("Zoë")
    assert chain.encode() == V1
    assert (
        dismiss([finding()], Ledger(FileStore(SAMPLE)).overrides(7, None).dismissals, Places(()))[0].status
        == "dismissed"
    )


def test_the_documented_hash_is_ours_and_layout_does_not_matter():
    resealed = tampered(V1, lambda _: None, reseal=True)
    assert decode(resealed, "x").head == decode(V1.replace(b"\n", b"\r\n"), "x").head == json.loads(V1)["head"]


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        (lambda records: records[1].update(who="colleague"), "record 2 was edited"),
        (lambda records: records[0].update(note="added"), "record 1 was edited"),
        (lambda records: records[2]["finding"].update(priority="P0"), "record 3 was edited"),
        (lambda records: records.reverse(), "record 1 is out of place"),
        (lambda records: records.pop(0), "record 1 is out of place"),
        (lambda records: records.pop(1), "record 2 is out of place"),
        (lambda records: records.append(records[0]), "record 6 is out of place"),
        (lambda records: records.append(7), "record 6 was edited"),
        (lambda records: records.pop(), "the last ones were removed"),
        (lambda records: records.clear(), "the last ones were removed"),
    ],
)
def test_tampering_is_named(change, problem):
    with pytest.raises(DamagedLedger, match=problem):
        decode(tampered(V1, change), "x")


@pytest.mark.parametrize(
    "fields", [{"until": None}, {"at": "soon"}, {"at": "0001-01-01T00:00:00+09:00"}, {"kind": "dismissal"}]
)
def test_a_sound_chain_of_unsound_records_is_damaged(fields):
    with pytest.raises(DamagedLedger, match="record 1 is not valid"):
        decode(tampered(V1, lambda records: records[0].update(fields), reseal=True), "x")


@pytest.mark.parametrize(
    "data",
    [b"", b"[]", b"{}", b"\xff\x00\x01", b"[" * 100_000, V1[:-40], V1.replace(b'"who"', b'"who": "owner", "who"', 1)],
    ids=["empty", "list", "object", "binary", "deep", "cut", "repeated key"],
)
def test_what_is_no_ledger_is_damaged(data):
    with pytest.raises(DamagedLedger):
        decode(data, "x")


@given(st.integers(0, len(V1) - 1), st.integers(0, 255))
def test_no_changed_byte_changes_a_record_unnoticed(position, byte):
    try:
        chain = decode(V1[:position] + bytes([byte]) + V1[position + 1 :], "x")
    except LedgerError:
        return
    assert chain.stored == decode(V1, "x").stored


def test_a_newer_version_asks_for_an_upgrade():
    with pytest.raises(LedgerError, match=r"version 2.*Upgrade") as raised:
        decode(b'{"version": 2}', "x")
    assert not isinstance(raised.value, DamagedLedger)


def test_fields_of_a_later_release_verify_and_survive_an_append(tmp_path):
    later = json.loads(tampered(V1, lambda records: records[0].update(ticket={"id": 9}), reseal=True)) | {"site": "eu"}
    (path := tmp_path / "ledger.json").write_text(json.dumps(later))
    write(Ledger(FileStore(path)))
    after = json.loads(path.read_text())
    assert (after["records"][:5], after["site"]) == (later["records"], "eu")
    assert len(decode(path.read_bytes(), "x").records) == 6


def test_only_an_append_plainly_extends():
    chain = decode(V1, "x")
    longer = chain.with_record(chain.records[0]).encode()
    assert plainly_extends(V1, longer)
    assert not plainly_extends(longer, V1)
    assert not plainly_extends(V1, longer.replace(b"Hotfix", b"Hotfax"))
    assert not plainly_extends(b'{"x": [\n  ], "records": [1]}', b'{"x": [\n  ], "records": []}')
