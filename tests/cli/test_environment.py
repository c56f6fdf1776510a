"""git's variables, streams that are closed or full, and results of earlier runs."""

import errno
import os
import signal
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import pytest

from reviewer.cli import run
from tests.fakes.vendors import Fail

ROOT = Path(__file__).parents[2]
JSON = ("--format", "json")
needs_full_device = pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full")


@pytest.fixture
def edited(repo):
    repo.commit({"a.py": "a\n", "src/b.py": "b\n"})
    repo.write({"a.py": "edited\n"})
    return repo


def paths(result):
    assert result.code == 0, result.err
    return [file["path"] for file in result.json["files"]]


@pytest.mark.parametrize("inside", [".", "src", ".."])
def test_a_repository_that_is_kept_apart_from_its_work_tree(command, edited, tmp_path, monkeypatch, inside):
    (edited.path / ".git").rename(tmp_path / "apart.git")
    monkeypatch.chdir(edited.path / inside)
    environ = {"GIT_DIR": os.path.relpath(tmp_path / "apart.git"), "GIT_WORK_TREE": os.path.relpath(edited.path)}
    assert paths(command("plan", *JSON, environ=environ)) == ["a.py"]
    assert command("bypass", "--reason", "the vendor is down", environ=environ).code == 0
    assert (tmp_path / "apart.git/consensus-review").is_dir()


def test_git_dir_alone(command, edited, tmp_path, monkeypatch):
    monkeypatch.chdir(edited.path / "src")
    assert paths(command("plan", *JSON, environ={"GIT_DIR": str(edited.path / ".git")})) == ["a.py"]
    monkeypatch.chdir(edited.path)
    (edited.path / ".git").rename(tmp_path / "apart.git")
    assert paths(command("plan", *JSON, environ={"GIT_DIR": str(tmp_path / "apart.git")})) == ["a.py"]
    result = command("plan", environ={"GIT_DIR": "absent", "GIT_WORK_TREE": "."})
    assert (result.code, "GIT_DIR names" in result.err) == (2, True)


def test_objects_in_quarantine_as_a_server_hook_has_them(command, edited, tmp_path):
    (objects := edited.path / ".git/objects").rename(tmp_path / "old")
    objects.mkdir()
    (tmp_path / "new").mkdir()
    environ = {"GIT_OBJECT_DIRECTORY": str(tmp_path / "new"), "GIT_ALTERNATE_OBJECT_DIRECTORIES": str(tmp_path / "old")}
    assert paths(command("plan", *JSON, environ=environ)) == ["a.py"]


def shell(repo, line):
    environ = os.environ | {"PYTHONPATH": str(ROOT)}
    line = f"exec {sys.executable} -m reviewer {line}"
    return subprocess.run(["sh", "-c", line], cwd=repo.path, env=environ, capture_output=True, text=True)


@pytest.mark.parametrize("streams", ["2>&-", "<&- >&- 2>&-", pytest.param("2>/dev/full", marks=needs_full_device)])
def test_a_stream_that_takes_nothing_leaves_the_exit_code_alone(repo, streams):
    repo.commit()
    assert shell(repo, f"run {streams}").returncode == 0
    assert shell(repo, f"run --no-such-flag {streams}").returncode == 2


@needs_full_device
@pytest.mark.parametrize("target", [">/dev/full", "--output /dev/full"])
def test_a_result_that_cannot_be_written_is_an_error(repo, target):
    repo.commit()
    result = shell(repo, f"run {target}")
    assert (result.returncode, "No space left" in result.stderr, "Traceback" in result.stderr) == (2, True, False)


@pytest.mark.usefixtures("edited")
def test_a_full_temporary_folder(command, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device", "/tmp/x")

    monkeypatch.setattr(tempfile, "mkdtemp", full)
    result = command("run")
    assert (result.code, "No space left on device (/tmp/x)" in result.err, "Traceback" in result.err) == (
        2,
        True,
        False,
    )


@pytest.mark.usefixtures("edited")
@pytest.mark.parametrize(
    "args",
    [("run", "--base", "nowhere"), ("run", "--max-cost-usd", "0"), ("run", "--typo"), ("fix", "--diff", "x"), ("run",)],
)
def test_an_earlier_result_does_not_survive_a_failure(command, tmp_path, monkeypatch, args):
    monkeypatch.setattr(run, "review", None)
    (old := tmp_path / "report.json").write_text('{"outcome": "pass"}')
    assert command(*args, f"--output={old}").code in (2, 4)
    assert not old.exists()


def test_a_linked_result_is_emptied_and_neither_help_nor_an_input_is_touched(command, tmp_path):
    (old := tmp_path / "report.json").write_text("pass")
    (link := tmp_path / "link").symlink_to(old)
    os.link(old, tmp_path / "same")
    assert command("run", "--output", old, "--help").code == 0
    assert command("run", "--output", old, "--spec", tmp_path / "same", "--typo").code == 2
    assert command("learn", "--output", old, "--typo").code == 2
    assert old.read_text() == "pass"
    assert command("run", "--output", link, "--typo").code == 2
    assert (link.is_symlink(), old.read_text()) == (True, "")


def test_the_patch_on_standard_input_is_not_overwritten(repo):
    repo.write({"p": "the patch"})
    assert shell(repo, "run --diff - --output p <p").returncode == 2
    assert (repo.path / "p").read_text() == "the patch"


@pytest.mark.parametrize(("number", "code"), [(signal.SIGKILL, -signal.SIGKILL), (signal.SIGHUP, 3)])
def test_after_a_kill_or_a_hangup_no_file_says_pass(edited, vendors, tmp_path, number, code):
    (old := tmp_path / "report.json").write_text('{"outcome": "pass"}')
    called = threading.Event()
    vendors.respond = lambda call: called.set() or Fail("hang")
    environ = os.environ | vendors.environ_for("openai") | {"PYTHONPATH": str(ROOT)}
    arguments = [sys.executable, "-m", "reviewer", "run", *JSON, "--output", old]
    running = subprocess.Popen(
        arguments, cwd=edited.path, env=environ, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL)
    )
    try:
        assert called.wait(120)
        running.send_signal(number)
        assert running.wait(120) == code
    finally:
        running.kill()
    assert '"outcome": "incomplete"' in old.read_text() if code == 3 else not old.exists()
