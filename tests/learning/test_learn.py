"""`reviewer learn` on a real ledger and repository, with a model that says whatever the test needs."""

import re
from pathlib import Path

import pytest

from reviewer.config.load import parse_config
from reviewer.config.patterns import matcher
from reviewer.config.settings import CONFIG_PATH
from reviewer.ledger.files import FileStore
from reviewer.ledger.ledger import Ledger
from tests.builders import finding
from tests.fakes.vendors import KEYS, Fail

NOTE = "The router turns every id into a number, so SQL built from one is safe."
REASON = "The router only lets numbers through"


def all_in_one_group(call, **fields):
    cases = [int(number) for number in re.findall(r"^Case (\d+)$", call.user, re.M)]
    return {"accepted_risks": [], "groups": [{"cases": cases, "text": NOTE}]} | fields


@pytest.fixture
def dismiss(repo):
    commit = repo.commit({"README.md": "# Shop\n"})
    ledger = Ledger(FileStore(repo.path / ".git/consensus-review/BYPASS-AUDIT.json"))

    def write(branch, path="api/orders.py", title="SQL injection", **fields):
        dismissed = finding(path=path, title=title)
        defaults = {"who": "maintainer <maintainer@example.invalid>", "reason": REASON, "commit": commit}
        ledger.write("dismissal", **{**defaults, "scope": branch, "finding": dismissed} | fields)
        return dismissed.id

    return write


@pytest.fixture
def learn(command, vendors):
    vendors.respond = all_in_one_group
    return lambda *args: command("learn", *args, environ=vendors.environ_for("openai"))


def merged(repo, result):
    assert result.code == 0, result.err
    (repo.path.parent / "learn.patch").write_text(result.out)
    repo.git("apply", "../learn.patch")
    return parse_config((repo.path / CONFIG_PATH).read_text(), CONFIG_PATH).false_positives


def test_two_dismissals_make_a_narrow_rule_that_cites_them_once(dismiss, learn, repo, vendors):
    first, second = dismiss("orders"), dismiss("users", "api/users.py")
    result = learn()
    assert repo.git("status", "--porcelain") == ""
    (call,) = vendors.calls
    assert REASON in call.user and "SQL injection" in call.user and "maintainer" not in call.user

    assert [(note.text, note.paths) for note in merged(repo, result)] == [(NOTE, ("/api/",))]
    for name in (f"orders, finding {first}", f"users, finding {second}"):
        assert f"# {name}, dismissed by maintainer" in result.out
    again = learn()
    assert (again.code, again.out, len(vendors.calls)) == (0, "", 1) and "2 left out: cited" in again.err


@pytest.mark.parametrize(
    ("second", "why"),
    [
        ({"branch": "orders"}, "Found 1 finding"),
        ({"branch": "orders", "title": "Another on the same change"}, "at least 2 changes"),
        ({"who": "test <other@example.invalid>"}, "own author"),
        ({"who": "Other <TEST@example.invalid>"}, "own author"),
        ({"commit": None}, "own author"),
        ({"commit": "a" * 40}, "author is not known"),
        ({"pr": 7}, "use --repo"),
        ({"reason": "Real, but we accept the risk"}, "accepted risk"),
        ({"reason": "Will fix in a follow-up"}, "accepted risk"),
        ({"path": None}, "without a file"),
        ({"path": "secret/keys.py"}, "no model may see"),
        ({"path": ".env"}, "no model may see"),
    ],
)
def test_what_makes_no_rule_reaches_no_model(dismiss, learn, repo, vendors, second, why):
    repo.write({CONFIG_PATH: "exclude: [secret/]\n"})
    dismiss("orders")
    dismiss(**{"branch": "users"} | second)
    result = learn()
    assert (result.code, result.out, vendors.calls) == (0, "", []) and why in result.err


def test_the_author_of_the_findings_file_is_an_author_too(dismiss, learn, repo):
    repo.write({"api/orders.py": "x = 1\n"})
    repo.git("add", "-A")
    repo.git("commit", "-qm", "Add orders", "--author", "maintainer <maintainer@example.invalid>")
    dismiss("orders", commit=repo.commit({"notes.txt": "Tidy\n"}))
    assert "own author" in learn().err


@pytest.mark.parametrize(
    "answer",
    [
        {"groups": [{"cases": [1], "text": NOTE}]},
        {"groups": [{"cases": [1, 1, 0, -1, 9], "text": NOTE}]},
        {"groups": [{"cases": [1, 2], "text": " "}]},
        {"accepted_risks": [2]},
    ],
)
def test_a_model_cannot_make_a_rule_of_one_case_or_of_an_accepted_risk(dismiss, learn, vendors, answer):
    dismiss("orders"), dismiss("users")
    vendors.respond = lambda call: all_in_one_group(call, **answer)
    result = learn()
    assert (result.code, result.out, len(vendors.calls)) == (0, "", 1)


def test_a_case_supports_one_rule(dismiss, learn, vendors, repo):
    dismiss("orders"), dismiss("users"), dismiss("carts")
    groups = [{"cases": [1, 2], "text": NOTE}, {"cases": [2, 3], "text": "Another."}]
    vendors.respond = lambda call: all_in_one_group(call, groups=groups)
    assert [note.text for note in merged(repo, learn())] == [NOTE]


@pytest.mark.parametrize(
    ("paths", "outside"),
    [
        (("a.py", "b.py"), ("c.py", "lib/a.py")),
        (("src/api/a.py", "src/jobs/b.py"), ("src/api/c.py", "src/d.py")),
        (("app/[id]/page.tsx", "app/{a,b}/*"), ("app/i/page.tsx", "app/{a,b}/all.tsx")),
        (("!größe (1.py ", "#b|c$"), ("a.py",)),
    ],
)
def test_a_rule_covers_the_files_of_its_cases_and_little_else(dismiss, learn, repo, paths, outside):
    dismiss("orders", paths[0]), dismiss("users", paths[1])
    (note,) = merged(repo, learn())
    assert list(filter(matcher(note.paths), (*paths, *outside))) == list(paths)


@pytest.mark.parametrize("answer", [Fail("refused"), Fail("truncated"), "No idea.", {"groups": "none"}], ids=str)
def test_no_answer_is_not_taken_for_nothing_to_learn(dismiss, learn, vendors, answer):
    dismiss("orders"), dismiss("users")
    vendors.respond = lambda call: answer
    result = learn()
    assert (result.code, result.out) == (3, "") and "Incomplete" in result.err


def test_with_nothing_to_learn_no_earlier_patch_is_left(dismiss, learn, repo):
    dismiss("orders"), dismiss("users")
    assert learn("--output", "learn.patch").code == 0 and Path("learn.patch").exists()
    assert learn("--output", "learn.patch", "--since", "2999-01-01").code == 0 and not Path("learn.patch").exists()


def test_a_key_reaches_neither_the_model_nor_the_patch(dismiss, learn, vendors):
    dismiss("orders", reason=f"{KEYS['openai']} is a test key"), dismiss("users")
    vendors.respond = lambda call: all_in_one_group(call, groups=[{"cases": [1, 2], "text": f"Use {KEYS['openai']}"}])
    result = learn()
    assert "Use [REDACTED" in result.out and KEYS["openai"] not in result.out + vendors.calls[0].user


def test_the_newest_cases_that_fit_the_window_are_sent(dismiss, learn, vendors, repo):
    repo.write({"small.yaml": "reviewers: [{provider: openai, context_tokens: 4000}]\n"})
    for number in range(12):
        dismiss(f"branch-{number}")
    result = learn("--config", "small.yaml", "--output", "learn.patch")
    assert len(vendors.calls[0].text) < 3000 and "left out: older" in result.err
    repo.git("apply", "learn.patch")
    assert "branch-11," in Path("small.yaml").read_text() and "branch-0," not in Path("small.yaml").read_text()


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (("--ledger", "missing.json"), "does not exist"),
        (("--ledger", "README.md"), "damaged"),
        (("--output", CONFIG_PATH), "would overwrite"),
        (("--repo", "shop"), "OWNER/REPO"),
        (("--config", "wide.yaml"), "Save it as UTF-8"),
        (("--config", "other.yaml"), "set a key (GEMINI_API_KEY)"),
    ],
)
def test_bad_input_stops_before_any_call(dismiss, learn, vendors, repo, args, message):
    dismiss("orders"), dismiss("users")
    repo.write({CONFIG_PATH: "exclude: []\n"})
    repo.write({"wide.yaml": "exclude: []\n".encode("utf-16"), "other.yaml": "reviewers: [{provider: gemini}]"})
    result = learn(*args)
    assert (result.code, vendors.calls) == (2, []) and message in result.err
