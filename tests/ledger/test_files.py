import errno
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from reviewer.ledger.chain import LedgerError
from reviewer.ledger.files import FileStore
from reviewer.ledger.ledger import Ledger
from tests.ledgers import write

PRELUDE = """
import os, pathlib, signal, sys
from reviewer.ledger.files import FileStore
from reviewer.ledger.ledger import Ledger
from tests.ledgers import write
ledger = Ledger(FileStore(pathlib.Path(sys.argv[1])))
"""
TWENTY_WRITERS = """
wait, go = os.pipe()
for number in range(20):
    if os.fork() == 0:
        os.close(go)
        os.read(wait, 1)
        for turn in range(3):
            write(ledger, reason=f"{number} {turn}")
        os._exit(0)
os.close(go)
sys.exit(any([os.wait()[1] for _ in range(20)]))
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "new/ledger.json"


def process(code, path):
    return subprocess.run([sys.executable, "-c", PRELUDE + code, path], cwd=Path(__file__).parents[2]).returncode


def reasons(path):
    return [record.reason for record in Ledger(FileStore(path)).records]


def test_twenty_processes_at_once_lose_no_record(path):
    assert process(TWENTY_WRITERS, path) == 0
    assert sorted(reasons(path)) == sorted(f"{number} {turn}" for number in range(20) for turn in range(3))


@pytest.mark.parametrize(
    ("death", "killer"),
    [
        ("os.fsync = lambda _: os.kill(os.getpid(), signal.SIGKILL)", signal.SIGKILL),
        (
            "import resource; signal.signal(signal.SIGXFSZ, signal.SIG_DFL); "
            "resource.setrlimit(resource.RLIMIT_CORE, (0, 0)); resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))",
            signal.SIGXFSZ,
        ),
    ],
    ids=["before the rename", "after 100 bytes"],
)
def test_a_writer_that_is_killed_leaves_a_whole_ledger_and_no_lock(path, death, killer):
    write(Ledger(FileStore(path)), reason="first")
    assert process(f"{death}\nwrite(ledger, reason='killed')", path) == -killer
    write(Ledger(FileStore(path)), reason="next")
    assert reasons(path) == ["first", "next"]


def test_a_full_disk_grants_nothing_and_leaves_no_draft(path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    ledger = Ledger(FileStore(path))
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(LedgerError, match="No space left"):
        write(ledger)
    assert ledger.records == ()
    assert [each.name for each in path.parent.iterdir()] == ["ledger.json.lock"]


def test_a_symlink_and_the_permissions_survive(path, tmp_path):
    write(Ledger(FileStore(path)), reason="first")
    path.chmod(0o640)
    (link := tmp_path / "link.json").symlink_to(path)
    write(Ledger(FileStore(link)), reason="second")
    assert (link.is_symlink(), reasons(path), path.stat().st_mode & 0o777) == (True, ["first", "second"], 0o640)


@pytest.mark.parametrize("make", [os.mkdir, os.mkfifo, lambda path: path.symlink_to(path)])
def test_what_is_not_a_file_is_refused(tmp_path, make):
    make(tmp_path / "ledger")
    with pytest.raises(LedgerError, match="ledger"):
        write(Ledger(FileStore(tmp_path / "ledger")))
    assert len(list(tmp_path.iterdir())) == 1
