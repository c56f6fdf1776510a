"""`--verify`, with real processes."""

import os
import shlex
import signal
import subprocess
import sys
import threading
import time

import pytest

from tests.fakes.vendors import KEYS
from tests.fixer.agents import BUGGY, MEND, READ, act, done, state, step

PYTHON = shlex.quote(sys.executable)


def has_ended(pid_file):
    for _ in range(100):
        command = ["ps", "-o", "stat=", "-p", pid_file.read_text().strip()]
        if subprocess.run(command, capture_output=True, text=True).stdout.strip()[:1] in ("", "Z"):
            return True
        time.sleep(0.05)
    return False


def test_our_keys_are_withheld_and_other_secrets_are_masked(start, fix, models, tmp_path):
    start(base={".env": "DB_PASSWORD=correct-horse-battery\n", ".pgpass": "db:5432:shop:app:hunter2\n"})
    environ = {"GITHUB_TOKEN": "our-github-token", "COPY": f"key {KEYS['openai']}", "APP_SECRET": "the-apps-own-value"}
    command = f"env > {tmp_path}/env; echo $APP_SECRET; cut -d= -f2 .env .pgpass; false"
    result = fix("--verify", command, environ=environ | {"REVIEWER_CACHE_SECRET": "signing-secret"})
    given = (tmp_path / "env").read_text()
    assert "the-apps-own-value" in given
    assert not any(secret in given for secret in (KEYS["openai"], "our-github-token", "signing-secret"))
    assert result.json["verification"]["output"] == "[REDACTED:secret]\n" * 3
    assert "[REDACTED:secret]\n[REDACTED:secret]" in models.calls("fixer")[-1].last.partition("<output-")[2]


def test_what_the_command_leaves_counts_for_nothing(start, fix, models, repo, tmp_path):
    start()
    (tmp_path / "outside").mkdir()
    before = state(repo)
    command = f"test ! -e junk && touch junk && echo junk >> stats.py && rm -rf out && ln -s {tmp_path}/outside out"
    models.fixer = [READ, step(act("verify")), done(MEND, act("write", "out/new.py", text="x = 1\n"))]
    result = fix("--verify", command)
    assert (result.code, result.json["rounds"][0]["fixer"]["paths"]) == (0, ["out/new.py", "stats.py"])
    assert "junk" not in result.json["diff"] and state(repo) == before and not list((tmp_path / "outside").iterdir())


def test_code_that_changed_after_a_pass_is_verified_again(start, fix, models):
    start()
    models.fixer = [READ, done(act("verify"), MEND), done()]
    result = fix("--verify", "! grep -q 'if not' stats.py")
    assert [run["passed"] for run in result.json["rounds"][0]["fixer"]["verifications"]] == [True, False]
    assert result.code == 1


def test_the_time_limit_ends_the_whole_process_group(start, fix, tmp_path):
    start(config="pipeline: {verify_minutes: 0.01}")
    result = fix("--verify", f"trap '' TERM; sleep 300 & echo $! > {tmp_path}/pid; wait")
    assert (result.code, result.json["verification"]["status"]) == (1, "timed out after 0.6 s")
    assert has_ended(tmp_path / "pid")


def test_a_server_that_is_left_running_holds_nothing_up(start, fix, tmp_path):
    start()
    assert fix("--verify", f"sleep 300 & echo $! > {tmp_path}/pid").code == 0
    assert has_ended(tmp_path / "pid")


def test_an_interrupt_ends_the_command(start, fix, tmp_path):
    start()

    def interrupt():
        for _ in range(1000):
            if (tmp_path / "running").exists():
                return os.kill(os.getpid(), signal.SIGINT)
            time.sleep(0.05)
        return None

    threading.Thread(target=interrupt, daemon=True).start()
    result = fix("--verify", f"sleep 300 & echo $! > {tmp_path}/pid; touch {tmp_path}/running; wait")
    assert (result.code, result.json["patch_path"]) == (3, None) and has_ended(tmp_path / "pid")


def test_ignored_dependencies_are_linked_and_other_ignored_files_are_not(start, fix, repo):
    start(base={".gitignore": "node_modules/\n.env\n", "web/app.js": "", "run.sh": ""})
    repo.write({".venv/.gitignore": "*\n", ".venv/tool": "", "web/node_modules/left/index.js": "", ".env": "A=1\n"})
    (repo.path / "run.sh").chmod(0o755)
    before = state(repo)
    command = "test -f .venv/tool -a -f web/node_modules/left/index.js -a -x run.sh -a ! -e .env -a ! -e .git"
    assert fix("--verify", command).code == 0
    assert state(repo) == before


@pytest.mark.parametrize("folder", ["src/", ""])
def test_python_imports_the_copy_and_not_an_install_of_the_original(start, fix, models, repo, folder):
    start(base={"pyproject.toml": "", f"{folder}shop.py": "OK = False\n"}, change={"stats.py": BUGGY})
    models.fixer = [READ, done(MEND, act("edit", f"{folder}shop.py", "False", "True"))]
    command = f"{PYTHON} -P -c 'import shop; assert shop.OK'"
    assert fix("--verify", command, environ={"PYTHONPATH": str(repo.path / folder)}).code == 0


def test_a_linked_secret_file_is_masked_too(start, fix, models, repo):
    start(base={".gitignore": ".env\n"}, config="pipeline: {link: [.env]}")
    repo.write({".env": "DB_PASSWORD=correct-horse-battery\n"})
    assert fix("--verify", "cut -d= -f2 .env; false").json["verification"]["output"] == "[REDACTED:secret]\n"
    assert not any("correct-horse" in call.text for call in models.vendors.calls)


@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGQUIT, signal.SIGKILL])
def test_the_command_dies_with_us_whatever_the_signal(start, models, repo, tmp_path, number):
    start()
    command = f"sleep 300 & echo $! > {tmp_path}/pid; sleep 0.3; kill -{int(number)} $PPID; wait"
    environ = os.environ | models.environ | {"TMPDIR": str(tmp_path / "temporary")}
    arguments = [sys.executable, "-m", "reviewer", "fix", "--verify", command]
    assert subprocess.run(arguments, cwd=repo.path, env=environ, capture_output=True, timeout=120).returncode != 0
    assert has_ended(tmp_path / "pid")
