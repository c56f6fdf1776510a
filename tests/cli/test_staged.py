"""`--staged` and the hook for pre-commit."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[2]
[HOOK] = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text(encoding="utf-8"))
CALLER = "from prices import total\n\n\ndef checkout(cart):\n    return total(cart)  # {}\n"


@pytest.fixture
def hook(command, vendors):
    def run(**environ):
        arguments = shlex.split(HOOK["entry"])[1:]
        result = command(*arguments, "--format", "json", environ=vendors.environ_for("openai") | environ)
        result.sent = "".join(call.user for call in vendors.calls)
        result.paths = [file["path"] for file in result.json["files"]] if result.out else None
        return result

    return run


def test_only_the_index_is_read_surrounding_code_included(hook, repo):
    repo.commit({"prices.py": "def total(cart):\n    return 1\n", "shop.py": CALLER.format("committed")})
    repo.git("switch", "-c", "topic")
    repo.commit({"earlier.py": "earlier()\n"})
    repo.write({"prices.py": "def total(cart, tax):\n    return 1\n", "intended.py": "UNSTAGED\n"})
    repo.git("add", "prices.py")
    repo.git("add", "-N", "intended.py")
    repo.write({"prices.py": "UNSTAGED\n", "shop.py": CALLER.format("UNSTAGED"), "untracked.py": "UNSTAGED\n"})
    index = (repo.path / ".git/index").read_bytes()
    result = hook()
    assert (result.code, result.paths, (repo.path / ".git/index").read_bytes()) == (0, ["prices.py"], index)
    assert ("cart, tax" in result.sent, "# committed" in result.sent, "UNSTAGED" in result.sent) == (True, True, False)


def test_nothing_staged_passes_and_a_first_commit_is_reviewed(hook, repo):
    repo.write({"a.py": "first()\n"})
    assert (hook().code, hook().sent) == (0, "")
    repo.git("add", "a.py")
    assert "+first()" in hook().sent


@pytest.mark.parametrize(("how", "expected"), [(["-a"], ["a.py", "b.py"]), (["b.py"], ["b.py"]), ([], ["a.py"])])
def test_in_a_real_hook_it_sees_what_git_is_committing(repo, tmp_path, how, expected):
    repo.commit({"a.py": "a\n", "b.py": "b\n"})
    repo.write({"a.py": "staged\n", "b.py": "unstaged\n"})
    repo.git("add", "a.py")
    plan = f"{sys.executable} -m reviewer plan --staged --format json --output {tmp_path}/plan"
    repo.write({".git/hooks/pre-commit": f"#!/bin/sh\nPYTHONPATH={ROOT} XDG_CACHE_HOME={tmp_path} {plan}\n"})
    (repo.path / ".git/hooks/pre-commit").chmod(0o755)
    repo.git("commit", "-m", "change", *how)
    assert [file["path"] for file in json.loads((tmp_path / "plan").read_text())["files"]] == expected


def test_a_conflict_is_named(hook, repo):
    repo.commit({"a.py": "base\n"})
    repo.git("branch", "side")
    repo.commit({"a.py": "ours\n"})
    repo.git("switch", "side")
    repo.commit({"a.py": "theirs\n"})
    with pytest.raises(subprocess.CalledProcessError):
        repo.git("merge", "main")
    result = hook()
    assert (result.code, "a.py has a conflict" in result.err) == (2, True)


def test_in_a_push_the_hook_reviews_the_pushed_commits(hook, repo):
    assert (HOOK["id"], HOOK["stages"]) == ("consensus-review", ["pre-commit", "pre-push"])
    pushed, new = repo.commit({"old.py": "o\n"}), repo.commit({"new.py": "n\n"})
    repo.write({"staged.py": "s\n"})
    repo.git("add", "staged.py")
    branch = {"PRE_COMMIT_LOCAL_BRANCH": "refs/heads/main"}
    assert hook(PRE_COMMIT_FROM_REF=pushed, PRE_COMMIT_TO_REF=new, **branch).paths == ["new.py"]
    assert hook(**branch).paths == ["new.py", "old.py"]  # a first push has no range


@pytest.mark.parametrize("other", [("--base", "main"), ("--diff", "-"), ("--untracked",)])
def test_it_goes_with_no_other_source(command, other):
    assert command("run", "--staged", *other).code == 2
