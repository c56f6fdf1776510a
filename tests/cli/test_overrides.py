"""`reviewer bypass` and `reviewer dismiss`, and what they mean for `reviewer run`."""

import json
import os
import shlex
import signal
from datetime import timedelta

import pytest

from reviewer.ledger import ledger as ledger_module
from reviewer.ledger.clone import Clone
from reviewer.ledger.records import current_time
from tests.fakes.scripted import ORDERS, injection, reply
from tests.fakes.vendors import Fail, default_answer

CONFIG = ".github/reviewer/config.yaml"
LEDGER = ".git/consensus-review/BYPASS-AUDIT.json"
JSON = ("--format", "json")
WHY = ("--reason", "Checkout is down")


@pytest.fixture
def branch(repo):
    repo.commit({"README.md": "A shop.\n"})
    repo.git("checkout", "-q", "-b", "feature")
    repo.commit({"orders.py": ORDERS})
    return repo


@pytest.fixture
def run(command, vendors, branch):
    """A review by one model, which finds a P0."""
    vendors.respond = finds(injection())
    return lambda *args: command("run", "--fresh", *args, environ=vendors.environ_for("openai"))


def finds(*findings):
    return lambda call: reply(*findings) if call.kind == "review" else default_answer(call)


def records(repo):
    return json.loads((repo.path / LEDGER).read_text())["records"]


def first_id(result):
    return result.json["findings"][0]["id"]


def test_a_bypass_turns_a_block_into_bypassed_until_it_is_revoked(command, run, branch):
    blocked = run(*JSON)
    assert (blocked.code, command("bypass", *WHY).code) == (1, 0)
    [record] = records(branch)
    assert (record["who"], record["commit"]) == ("test <test@example.invalid>", branch.git("rev-parse", "HEAD"))
    assert (record["score"], record["tier"]) == (blocked.json["score"]["value"], blocked.json["score"]["tier"])
    assert branch.git("status", "--porcelain") == ""

    result = run(*JSON)
    assert (result.code, result.json["outcome"], result.json["bypass"]["until"]) == (0, "bypassed", record["until"])
    assert result.json["findings"] == blocked.json["findings"]
    assert command("bypass", "--revoke", *WHY).code == 0
    assert run().code == 1
    assert "no bypass in force" in command("bypass", "--revoke", *WHY).err


def test_a_bypass_runs_out(command, run, monkeypatch):
    command("bypass", *WHY)
    monkeypatch.setattr(ledger_module, "current_time", lambda: current_time() + timedelta(hours=24))
    assert run().code == 1


def test_a_bypass_covers_that_commit_and_nothing_else(command, run, branch, tmp_path):
    command("bypass", *WHY)
    (patch := tmp_path / "same.patch").write_bytes(branch.git_bytes("diff", "main"))
    assert run("--diff", patch).code == 1
    branch.write({"orders.py": ORDERS + "x = 1\n"})
    uncommitted = run()
    assert (uncommitted.code, "neither uncommitted work nor a patch" in uncommitted.out) == (1, True)
    branch.commit()
    assert run().code == 1
    assert run("--base", "main", "--head", "HEAD~").code == 0


def test_a_bypass_needs_no_key_and_no_valid_config(command, repo):
    repo.commit({CONFIG: "gate: [\n"})
    repo.git("checkout", "-q", "-b", "feature")
    repo.commit({"orders.py": ORDERS})
    assert command("run").code == 2
    assert command("bypass", *WHY).code == 0
    assert (records(repo)[0]["score"], records(repo)[0]["tier"]) == (None, None)
    result = command("run", *JSON)
    assert (result.code, result.json["outcome"], result.json["gate"]["outcome"]) == (0, "bypassed", "incomplete")
    assert CONFIG in result.json["gate"]["reason"]


def test_interrupting_a_bypassed_review_is_no_success(command, run, vendors):
    def interrupt(_):
        os.kill(os.getpid(), signal.SIGINT)
        return Fail("hang")

    command("bypass", *WHY)
    vendors.respond = interrupt
    result = run(*JSON)
    assert (result.code, result.json["outcome"]) == (3, "incomplete")
    assert "interrupted run" in result.json["warnings"][-1]


def test_a_ledger_that_changes_during_the_review_counts_as_it_is_afterwards(command, run, vendors, branch):
    command("bypass", *WHY)
    bypassed = (branch.path / LEDGER).read_bytes()
    command("bypass", "--revoke", *WHY)
    revoked = (branch.path / LEDGER).read_bytes()
    branch.write({LEDGER: bypassed})
    vendors.respond = lambda call: branch.write({LEDGER: revoked}) or finds(injection())(call)
    assert run().code == 1


def test_the_score_of_another_commit_is_not_recorded(command, run, branch):
    run()
    branch.commit({"more.py": "x = 1\n"})
    command("bypass", *WHY)
    assert records(branch)[0]["score"] is None


def test_a_report_names_the_commit_to_bypass(command, run, branch, tmp_path):
    report = tmp_path / "report.json"
    branch.git("checkout", "-q", "main")
    run("--base", "main", "--head", "feature", *JSON, "--output", report)
    command("bypass", *WHY, "--report", report)
    assert (records(branch)[0]["commit"], records(branch)[0]["tier"]) == (
        branch.git("rev-parse", "feature"),
        "important",
    )
    branch.write({"README.md": "Changed.\n"})
    run(*JSON, "--output", report)
    assert "Commit the work" in command("bypass", *WHY, "--report", report).err


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (("bypass",), "--reason"),
        (("bypass", "--reason", " "), "A reason is required"),
        (("dismiss", "abc", "--reason", ""), "A reason is required"),
        (("bypass", *WHY), "no commit yet"),
        (("bypass", *WHY, "--report", "gone.json"), "Cannot read gone.json"),
        (("dismiss", "abc", *WHY), "Run `reviewer run`"),
    ],
)
def test_bad_input_records_nothing(command, repo, args, message):
    result = command(*args)
    assert (result.code, message in result.err) == (2, True)
    assert not (repo.path / LEDGER).exists()


@pytest.mark.parametrize("name", ["audit/ledger.json", "link.json", "folder/ledger.json"])
def test_a_ledger_that_the_change_adds_grants_nothing(command, run, branch, name):
    ledger = ("--ledger", name)
    (branch.path / "audit").mkdir()
    (branch.path / "link.json").symlink_to("audit/ledger.json")
    (branch.path / "folder").symlink_to("audit")
    command("dismiss", first_id(run(*JSON)), *WHY, *ledger)
    assert run(*ledger).code == 0  # untracked, it is the user's own
    branch.git("add", "audit/ledger.json")
    result = run(*ledger)
    assert (result.code, "adds or edits the ledger" in result.out) == (1, True)
    assert "Git tracks that file" in command("bypass", *WHY, *ledger).out


def test_a_ledger_in_the_work_tree_is_not_read_by_default(command, run, branch):
    command("bypass", *WHY, "--ledger", "BYPASS-AUDIT.json")
    assert (run().code, run("--ledger", "BYPASS-AUDIT.json").code) == (1, 0)


def test_a_damaged_ledger_is_reported_once_and_grants_nothing(command, run, branch):
    command("bypass", *WHY)
    branch.write({LEDGER: (damaged := (branch.path / LEDGER).read_text().replace("down", "fine"))})
    result = run(*JSON)
    assert (result.code, sum("is damaged" in warning for warning in result.json["warnings"])) == (1, 1)
    assert (command("bypass", *WHY).code, command("dismiss", first_id(result), *WHY).code) == (2, 2)
    assert (branch.path / LEDGER).read_text() == damaged


def test_the_command_that_a_review_shows_dismisses_at_once(command, run, vendors, tmp_path):
    ledger = ("--ledger", tmp_path / "team ledger.json")
    shown = run(*ledger).out.split("If this is wrong: reviewer ")[1].splitlines()[0]
    calls = len(vendors.calls)
    arguments = shlex.split(shown.replace("REASON", "'It is an integer'"))
    result = command(*arguments)
    assert (result.code, "The verdict now: Pass" in result.out, len(vendors.calls)) == (0, True, calls)
    assert "dismissed already" in command(*arguments).out
    assert command("audit", *ledger, *JSON).json["count"] == 1
    [finding] = run(*ledger, *JSON).json["findings"]
    assert (finding["status"], finding["dismissal"]["reason"]) == ("dismissed", "It is an integer")


def test_dismiss_says_what_still_blocks_and_which_ids_there_are(command, run, vendors):
    loop = injection(line=11, quote="while True:", title="Endless loop", description="Paging never stops.")
    vendors.respond = finds(injection(), loop)
    one, other = (finding["id"] for finding in run(*JSON).json["findings"])
    assert f"Still blocking: {other}" in command("dismiss", one, *WHY).out
    unknown = command("dismiss", "nothing", *WHY)
    assert (unknown.code, f"that stand: {other}." in unknown.err) == (2, True)
    assert "The verdict now: Pass" in command("dismiss", other, *WHY).out


def test_a_dismissal_lasts_through_commits_and_rewordings_on_its_branch_only(command, run, branch, vendors):
    command("dismiss", first_id(run(*JSON)), *WHY)
    branch.commit({"orders.py": "import os\n\n" + ORDERS})
    reworded = "A caller can inject any SQL, since the identifier is concatenated into the statement."
    vendors.respond = finds(injection(line=4, description=reworded))
    assert run().code == 0
    branch.git("checkout", "-q", "-b", "another")
    assert run().code == 1
    branch.git("checkout", "-q", "feature")
    branch.commit({"orders.py": ORDERS.replace("+ order_id", "+ request.id")})
    vendors.respond = finds(injection(quote='db.execute("SELECT * FROM orders WHERE id = " + request.id)'))
    assert run().code == 1


def test_dismiss_decides_by_the_gate_of_the_review(command, run, vendors, tmp_path):
    (config := tmp_path / "config.yaml").write_text("gate: {mode: score, score: 2}\n")
    minor = injection(line=11, quote="while True:", priority="P2", severity=5, title="Loop", description="Never stops.")
    vendors.respond = finds(injection(), minor)
    result = run("--config", config, *JSON)
    (report := tmp_path / "report.json").write_text(result.out)
    dismissing = ("dismiss", first_id(result), *WHY)
    assert "The verdict now: Blocked" in command(*dismissing).out
    assert "other gate settings" in command(*dismissing, "--report", report).out
    assert "The verdict now: Blocked" in command(*dismissing, "--report", report, "--config", config).out


def test_outside_a_repository_the_report_and_the_ledger_are_named(command, run, branch, tmp_path, monkeypatch):
    (tmp_path / "fix.patch").write_bytes(branch.git_bytes("diff", "main"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))
    assert "--report REPORT.json --ledger LEDGER.json" in run("--diff", "fix.patch").out
    result = run("--diff", "fix.patch", *JSON)
    (tmp_path / "report.json").write_text(result.out)
    dismissing = ("dismiss", first_id(result), *WHY, "--report", "report.json")
    assert "Name the ledger with --ledger" in command(*dismissing).err
    assert command(*dismissing, "--ledger", "ledger.json").code == 0
    assert run("--diff", "fix.patch", "--ledger", "ledger.json").code == 0


@pytest.mark.parametrize("content", ["", "[]", '{"version": 2}', '{"version": 1, "scope": null, "report": 3}'])
def test_an_unreadable_last_review_is_as_none(command, branch, content):
    branch.write({".git/consensus-review/last-review.json": content})
    assert "Run `reviewer run`" in command("dismiss", "abc", *WHY).err
    assert command("bypass", *WHY).code == 0


def test_what_a_change_belongs_to(branch):
    def scope(commit, label=""):
        return Clone(branch.path).scope(label, commit)

    reviewed = branch.git("rev-parse", "HEAD")
    branch.git("update-ref", "refs/remotes/origin/feature", reviewed)
    head = branch.commit()
    assert [scope(None), scope(head), scope(reviewed)] == ["feature"] * 3
    assert (scope(head, "acme/shop#7 against main"), scope("f" * 40)) == ("acme/shop#7", "f" * 40)
    branch.git("checkout", "-q", "main")
    assert (scope(head), scope(reviewed)) == ("feature", "origin/feature")
    branch.git("checkout", "-q", "--detach", head)
    detached = branch.commit()
    assert scope(None) == detached


def test_work_trees_share_the_ledger(command, branch, tmp_path, monkeypatch):
    command("bypass", *WHY)
    branch.git("worktree", "add", "-q", "--detach", str(tmp_path / "second"))
    monkeypatch.chdir(tmp_path / "second")
    assert command("run", *JSON).json["outcome"] == "bypassed"
