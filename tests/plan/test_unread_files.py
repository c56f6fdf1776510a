"""Code that no model was shown never passes: pointers, binaries, moves, untracked files and huge ones."""

import random

import pytest

from reviewer.change import limits
from reviewer.plan import files
from tests.fakes.scripted import injection, reply
from tests.fakes.vendors import default_answer

CONFIG = ".github/reviewer/config.yaml"
CODE = "".join(f"step_{n}()\n" for n in range(20))
NOISE = random.Random(1).randbytes(3000)
POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'a' * 64}\nsize 12\n"
SOURCES = {
    "commits": ("--base", "HEAD^", "--head", "HEAD"),
    "working tree": ("--base", "HEAD^"),
    "patch": ("--diff", "-"),
}


@pytest.fixture
def review(command, repo, vendors):
    def run(*args, patch=None):
        stdin = patch or (repo.git_bytes("diff", "HEAD^") if "--diff" in args else b"")
        result = command("run", *args, "--format", "json", environ=vendors.environ_for("openai"), stdin=stdin)
        result.sent = "".join(call.user for call in vendors.calls)
        result.statuses = {file["path"]: file["status"] for file in result.json["files"]} if result.out else None
        return result

    return run


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("content", [POINTER, NOISE], ids=["pointer", "binary"])
def test_a_program_fails_data_is_named_and_only_an_asset_is_quiet(review, repo, source, content):
    programs = ["m.py", "n.ipynb", "bin/deploy", "Dockerfile.prod", "a.nim", "lib.so", ".github/workflows/a.yml"]
    repo.commit()
    repo.commit(dict.fromkeys([*programs, "rows.csv", "model.bin", "logo.png", "font.woff2"], content))
    result = review(*SOURCES[source])
    assert (result.code, result.sent) == (3, "")
    assert [path for path, status in result.statuses.items() if status == "failed"] == sorted(programs)
    [warning] = result.json["warnings"]
    assert ("rows.csv" in warning, "model.bin" in warning, "2 files" in warning) == (True, True, True)


@pytest.mark.parametrize(
    ("before", "after", "flags"),
    [
        (CODE, POINTER, ()),
        (POINTER, POINTER.replace("a" * 64, "b" * 64), ("-U0",)),
        (None, POINTER.replace("\n", "\r\n"), ()),
        (None, POINTER.replace("oid", f"ext-0-zip sha256:{'c' * 64}\noid").rstrip(), ()),
        (None, f"/annex/objects/SHA256E-s12--{'a' * 64}.py\n", ()),
        (None, NOISE, ("--text",)),
        (None, NOISE.replace(b"\0", b"\1"), ()),
    ],
    ids=["code to pointer", "no context", "crlf", "extension", "annex", "forced text", "no NUL"],
)
def test_other_ways_to_hide_a_program(review, repo, before, after, flags):
    repo.commit({"m.py": before} if before else {})
    repo.commit({"m.py": after})
    assert review("--base", "HEAD^").code == 3
    assert review("--diff", "-", patch=repo.git_bytes("diff", *flags, "HEAD^")).code == 3


def test_fixtures_and_weights_pass_but_not_what_a_build_runs(review, repo):
    quiet = ["i18n/de.qm", "tests/login.pcap", "geo/city.mmdb", "results.mat", "intro.lottie"]
    named = ["pkg/testdata/fuzz/4f9a", "tests/fixtures/sample", "model.keras", "survey.rds"]
    programs = ["package.json", "docker-compose.yml", "tests/fixtures/load.py", "tests/run", "__pycache__/a.pyc"]
    repo.commit()
    repo.commit(dict.fromkeys([*quiet, *named, *programs], NOISE))
    result = review("--base", "HEAD^")
    assert {path for path, status in result.statuses.items() if status == "failed"} == {*programs}
    [warning] = result.json["warnings"]
    assert ("4 files" in warning, warning.count("binary")) == (True, 1)


def test_a_pointer_that_is_only_renamed_to_a_program(review, repo):
    repo.commit({"m.bin": POINTER})
    repo.commit({"m.bin": None, "m.py": POINTER})
    assert review("--base", "HEAD^").code == 3


def test_executable_data_is_a_program_and_a_deleted_binary_is_none(review, repo):
    repo.commit({"tool.exe": NOISE})
    repo.commit({"tool.exe": None})
    assert review("--base", "HEAD^").code == 0
    repo.write({"run.dat": NOISE})
    (repo.path / "run.dat").chmod(0o755)
    repo.commit()
    assert review("--base", "HEAD^").code == 3


MOVES = {
    (".github/workflows/tests.yml", "vendor/tests.yml"): "-",
    ("auth.py", "private/auth.py"): "-",
    ("guard.js", "guard.min.js"): "-",
    ("checks.py", "checks_pb2.py"): "-",
    ("private/tool.py", "tool.py"): "+",
    (".github/workflows/lint.yml", "docs/lint.yml"): "+",
    (".github/workflows/scan.yml", ".github/workflows/off/scan.yml"): "+",
    ("examples/deploy.yml", ".github/workflows/deploy.yml"): "+",
    ("docs/notes.txt", "docs/notes.py"): "+",
    ("src/a.py", "src/a.py.off"): "+",
    ("src/helper.py", "src/conftest.py"): "+",
    ("tests/test_auth.py", "tests/old_auth.py"): "+",
    ("CODEOWNERS", "old/CODEOWNERS"): "+",
    ("scripts/pre-push", ".husky/pre-push"): "+",
    ("codecov.yml", "old/codecov.yml"): "+",
    ("db/migrations/001.sql", "db/old/001.sql"): "+",
    ("src/keys.js", "public/keys.js"): "+",
    ("pages/admin.tsx", "components/admin.tsx"): "+",
    (".github/workflows/a.yml", ".github/workflows/a.yml.off"): "+",
    (".github/workflows/ci.yml", ".github/workflows/test.yaml"): None,
    ("shop/migrations/0002.py", "src/shop/migrations/0002.py"): None,
    ("src/cart.js", "src/cart.ts"): None,
    ("src/cart.test.jsx", "src/cart.test.tsx"): None,
    ("deploy/values.yml", "deploy/values.yaml"): None,
    ("rows.csv", "data/rows.csv"): None,
    ("src/old.py", "lib/new.py"): None,
    ("README.txt", "docs/intro.md"): None,
    ("vendor/a.go", "private/a.go"): None,
    ("logo.png", "vendor/logo.png"): None,
}


@pytest.mark.parametrize("source", SOURCES)
def test_a_move_that_changes_what_a_file_does_is_read_whole(review, repo, source):
    content = {old: CODE.replace("step", f"file{number}") for number, (old, _) in enumerate(MOVES)}
    repo.commit(content | {CONFIG: "exclude: [private/]\n"})
    repo.commit(dict.fromkeys(content) | {new: content[old] for old, new in MOVES})
    result = review(*SOURCES[source])
    assert result.code == 0
    for number, ((old, new), sign) in enumerate(MOVES.items()):
        assert result.statuses[new] == ("reviewed" if sign else "skipped"), new
        assert (f"{sign or ''}file{number}_19()" in result.sent, f"from {old};" in result.sent) == (bool(sign),) * 2, (
            new
        )


@pytest.mark.parametrize("new", ["vendor/tests.yml", "tests.png", "tests.dat"])
def test_turning_binary_on_the_way_does_not_hide_the_deletion(review, repo, new):
    repo.commit({".github/workflows/tests.yml": CODE})
    repo.commit({".github/workflows/tests.yml": None, new: CODE + "\0" * 60})
    result = review("--base", "HEAD^")
    assert (result.statuses, "-step_19()" in result.sent) == ({new: "reviewed"}, True)


@pytest.mark.parametrize(("old", "new", "code"), [("labs", "shop", 1), ("labs", "payments", 1), ("shop", "labs", 0)])
def test_a_move_under_a_stricter_gate_is_read_whole(review, repo, vendors, old, new, code):
    gate = "gate: {paths: [{paths: [payments/], priority: P2}, {paths: [labs/], priority: none}]}\n"
    repo.commit({CONFIG: gate, f"{old}/o.py": CODE})
    repo.commit({f"{old}/o.py": None, f"{new}/o.py": CODE})
    found = injection(path=f"{new}/o.py", quote="step_3()")
    vendors.respond = lambda call: reply(found) if call.kind == "review" else default_answer(call)
    result = review("--base", "HEAD^")
    assert (result.code, "+step_19()" in result.sent) == (code, bool(code))


def test_a_move_that_also_sets_the_executable_bit(review, repo):
    repo.commit({"samples/tool": CODE})
    repo.write({"samples/tool": None, "bin/tool": CODE})
    (repo.path / "bin/tool").chmod(0o755)
    repo.commit()
    assert "+step_19()" in review("--base", "HEAD^").sent


@pytest.mark.parametrize("path", [".github/workflows/tests.yml", "vendor/tests.yml"])
def test_a_finding_on_a_move_blocks_under_either_name(review, repo, vendors, path):
    repo.commit({".github/workflows/tests.yml": CODE})
    repo.commit({".github/workflows/tests.yml": None, "vendor/tests.yml": CODE})
    found = injection(path=path, quote="step_3()")
    vendors.respond = lambda call: reply(found) if call.kind == "review" else default_answer(call)
    result = review("--base", "HEAD^")
    assert (result.code, "counts as deleted" in result.sent) == (1, True)


def test_edits_on_the_way_are_shown_but_not_what_an_excluded_file_lost(review, repo):
    repo.commit(
        {CONFIG: "exclude: [private/]\n", "private/a.py": CODE + "hidden()\n", "b.txt": CODE.upper() + "lost()\n"}
    )
    repo.commit({"private/a.py": None, "a.py": CODE, "b.txt": None, "b.py": CODE.upper()})
    sent = review("--base", "HEAD^").sent
    assert ("hidden()" in sent, "-lost()" in sent) == (False, True)


def test_a_patch_that_lacks_the_moved_content_is_incomplete(review):
    old, new = b".github/workflows/t.yml", b"vendor/t.yml"
    patch = b"diff --git a/%b b/%b\nsimilarity index 100%%\nrename from %b\nrename to %b\n" % (old, new, old, new)
    assert review("--diff", "-", patch=patch).code == 3


def test_a_moved_file_of_secrets_is_not_sent(review, repo):
    repo.commit({".env": "ODD_NAME=hunter2\n"})
    repo.commit({".env": None, "vendor/settings.txt": "ODD_NAME=hunter2\n"})
    sent = review("--base", "HEAD^").sent
    assert ("renamed from .env" in sent, "hunter2" in sent) == (True, False)


@pytest.mark.parametrize(
    "path", ["new.py", "bin/deploy", "Dockerfile", "n.ipynb", ".github/workflows/a.yml", "q.sql", "compose.yaml"]
)
def test_only_an_untracked_program_is_incomplete_until_it_is_asked_for(review, repo, path):
    repo.commit({"uv.lock": "a\n"})
    repo.write({path: CODE, "uv.lock": "b\n"})
    result = review()
    assert (result.code, result.statuses[path], "--untracked" in result.json["gate"]["reason"]) == (3, "failed", True)
    result = review("--untracked")
    assert (result.code, result.statuses[path], "+step_19()" in result.sent) == (0, "reviewed", True)
    assert repo.git("status", "--porcelain", "--untracked-files=no") == "M uv.lock"


def test_stray_files_are_no_programs(review, repo):
    repo.commit({CONFIG: "exclude: [scratch/]\n"})
    strays = ["report.json", "review.sarif", "notes.md", "a.patch", "nohup.out", ".env", ".DS_Store", "a.py.orig"]
    strays += ["__pycache__/a.pyc", ".idea/shop.iml", ".venv/bin/activate", ".python-version", "CLAUDE.md", "a.lcov"]
    repo.write(dict.fromkeys([*strays, "scratch/a.py", "node_modules/a/b.js"], "x\n"))
    repo.write({"__pycache__/a.pyc": NOISE})
    assert (review().code, review("--untracked").code) == (0, 0)


def test_untracked_files_beside_reviewed_work_are_counted_in_the_headline(command, repo, vendors):
    repo.commit({"a.py": "a\n"})
    repo.write({"a.py": "b\n", "new.py": "n\n", "other.py": "o\n", "node_modules/a.js": "x\n"})
    result = command("run", "--format", "json", environ=vendors.environ_for("openai"))
    assert (result.code, result.json["untracked"]) == (0, 2)
    assert "2 untracked files" in result.err.splitlines()[-1]


def test_untracked_sends_no_ignored_secret_or_decrypted_file(review, repo):
    repo.git("config", "filter.git-crypt.clean", "tr a-z b-za")
    repo.commit({".gitignore": "local.py\n", ".gitattributes": "vault.py filter=git-crypt\n"})
    repo.write({"new.py": "n\n"} | dict.fromkeys(["local.py", ".env", "vault.py"], "hunter2\n"))
    result = review("--untracked")
    assert result.statuses == {"new.py": "reviewed", ".env": "skipped", "vault.py": "failed"}
    assert "hunter2" not in result.sent


@pytest.fixture
def small_limit(monkeypatch):
    for module in (limits, files):
        monkeypatch.setattr(module, "MAX_DIFF_BYTES", 10_000)


@pytest.mark.usefixtures("small_limit")
@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({}, {"data/a.csv": "1,2\n" * 5000}),
        ({"data/a.csv": "1,2\n" * 5000}, {"data/a.csv": None}),
        ({}, {f"data/{n}.csv": f"{n},2\n" * 500 for n in range(10)}),
        ({}, {"vendor/a.js": "x" * 20_000, "package-lock.json": "{}\n" * 5000}),
        ({}, {"data/wide.csv": ("1,2\n" * 5000).encode("utf-16")}),
    ],
    ids=["added", "deleted", "many", "vendored", "utf-16"],
)
def test_the_limit_counts_only_what_is_reviewed(review, repo, source, before, after):
    repo.commit(before | {CONFIG: "exclude: [data/]\n"})
    repo.commit(after | {"z.py": "one_line()\n"})
    result = review(*SOURCES[source])
    assert (result.code, result.statuses) == (0, dict.fromkeys(after, "skipped") | {"z.py": "reviewed"})


@pytest.mark.usefixtures("small_limit")
@pytest.mark.parametrize("source", SOURCES)
def test_a_huge_file_that_is_not_excluded_is_refused_by_name(review, repo, source):
    repo.commit()
    repo.commit({"a.csv": "1,2\n" * 5000, "z.py": "one_line()\n"})
    result = review(*SOURCES[source])
    assert (result.code, result.sent, "If a.csv needs no review" in result.err) == (2, "", True)
