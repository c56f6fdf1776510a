import base64
import random
import zlib
from pathlib import Path

import pytest

from reviewer.chairman.replies import FileAnalysis
from reviewer.github.memory.comment_state import MAX_PACKED, SHORTENED, CommentState, pack, unpack
from reviewer.github.memory.status_state import StatusState
from reviewer.plan.model import FileResult
from reviewer.verdict.prior import ANY_FILE, BlockRef
from tests.builders import finding, report

noise = random.Random(1)


def words(length):
    return noise.randbytes(length // 2).hex()


def state(*findings, **fields):
    return CommentState(head="a" * 40, base="main", report=report(*findings, **fields))


def many(count, files, **fields):
    return [
        finding(path=f"f{n % files}.py", line=n, description=words(300), file_digest=f"{n % files:016x}", **fields)
        for n in range(count)
    ]


def test_a_usual_state_comes_back_whole():
    usual = state(finding(blocking=True, title="naïve --> \U0001f600"))
    assert unpack(pack(usual)) == usual


def test_the_first_version_can_be_read():
    old = unpack((Path(__file__).parent / "state-v1.txt").read_text())
    assert [(f.title, f.blocking) for f in old.standing] == [("SQL injection", True), ("Missing null check", False)]
    assert (old.base, old.overflow, old.spent_usd, old.report.outcome) == ("main", ("00ff",), 0.25, "blocked")


def test_the_first_version_of_a_statuss_mark_can_be_read():
    text = (
        "consensus-review=1&pull=7&base=ab&kind=blocked&score=8.5&blocking=c1-2.d2.e3.f4+overflow.*&basis=ef&records=2"
        "&until=2026-12-26&seal=a5&before=b6"
    )
    fields = {"score": 8.5, "basis": "ef", "records": 2, "until": "2026-12-26", "seal": "a5", "before": "b6"}
    fields["blocking"] = (
        BlockRef(id="c1-2", digest="d2", finding_hash="e3", source="f4"),
        BlockRef("overflow", ANY_FILE),
    )
    assert StatusState.decode(text) == StatusState(pull=7, base="ab", kind="blocked", **fields)
    assert StatusState.decode(StatusState.decode(text).encode()) == StatusState.decode(text)


@pytest.mark.parametrize("data", [b"", b"[]", b'{"version": 2, "head": "", "base": "", "report": null}', b"null"])
def test_what_is_damaged_or_of_a_later_version_is_no_state(data):
    assert unpack(base64.b64encode(zlib.compress(data)).decode()) is None


def test_detail_gives_way_before_findings():
    analyses = tuple(FileAnalysis(path="a.py", reviewer="gpt", role=words(1000)) for _ in range(100))
    files = tuple(FileResult(path=words(40), status="reviewed") for _ in range(3000))
    kept = unpack(pack(state(*many(20, 20, blocking=True), file_analyses=analyses, files=files)))
    assert len(kept.report.standing) == 20 and SHORTENED in kept.report.warnings


def test_a_block_among_5000_findings_is_kept():
    grave = finding(priority="P0", blocking=True)
    packed = pack(state(*many(4999, 500, priority="P3"), grave))
    kept = unpack(packed)
    assert len(packed) <= MAX_PACKED and (kept.standing[0].id, kept.standing[0].blocking) == (grave.id, True)
    assert (kept.report, kept.overflow) == (None, ())


@pytest.mark.parametrize("files", [900, 5000])
def test_none_of_5000_blocks_is_forgotten(files):
    findings = many(5000, files, blocking=True)
    kept = unpack(pack(state(*findings)))
    known = {f.id for f in kept.standing}
    assert all(f.id in known or {f.file_digest, ANY_FILE} & set(kept.overflow) for f in findings)
    assert (ANY_FILE in kept.overflow) == (files == 5000)
