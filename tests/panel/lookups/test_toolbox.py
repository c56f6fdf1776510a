import asyncio
import base64
import random
import re

import pytest

from reviewer.change.git import Git
from reviewer.change.sources import from_patch, from_refs, from_worktree
from reviewer.config.settings import Config
from reviewer.panel.lookups import search
from reviewer.panel.lookups.toolbox import Lookups
from reviewer.plan.planner import make_plan
from tests.surroundings import steps

TOKEN = "ghp_" + "aB3dE6gH9jK2" * 3
CART = "def total(items):\n    if not items:\n        return 0\n    return sum(items)\n"


class Tools:
    def __init__(self, snapshot, known=(), **config):
        self.lookups = Lookups(make_plan(snapshot, Config(**config), None, (), known))

    def __getattr__(self, name):
        def call(max_bytes=100_000, **arguments):
            output = self.lookups.look_up(name, arguments, max_bytes)
            assert len(output.text.encode()) <= max_bytes
            return output

        return call

    def everything(self, *paths):
        """All that the tools tell about the repository and these paths."""
        outputs = [self.list_files(), self.search(pattern=".")]
        for path in paths:
            outputs += [self.list_files(path=path), self.search(pattern=".", path=path)]
            outputs += [self.read_file(path=path, version=version) for version in ("before", "after")]
        return [output.text for output in outputs]


def tools_for(repo, before, after=None, **settings):
    base = repo.commit(before, message="a private message")
    return Tools(from_refs(Git(repo.path), base, repo.commit(after)), **settings)


def shown(output):
    return [(found.path, number) for found in output.excerpts for number, _ in enumerate(found.lines, found.start)]


def test_a_file_is_read_from_git_fenced_and_numbered(repo):
    tools = tools_for(repo, {"shop/cart.py": CART})
    repo.write({"shop/cart.py": "on disk\n"})

    output = asyncio.run(tools.lookups.run("read_file", {"path": "shop/cart.py", "start_line": 2, "end_line": 3}, 500))

    listing = "=== shop/cart.py (after the change, 4 lines)\n2      if not items:\n3          return 0\n"
    assert re.fullmatch(rf"<(code-\w+)>\n{re.escape(listing)}</\1>", output.text)
    assert (output.label, output.paths) == ("read_file shop/cart.py:2-3", ("shop/cart.py",))
    assert shown(output) == [("shop/cart.py", 2), ("shop/cart.py", 3)]


def test_the_version_before_follows_a_rename_and_cannot_be_quoted(repo):
    text = CART + steps(20)
    tools = tools_for(repo, {"old.py": text}, {"old.py": None, "new.py": text.replace("not items", "False")})

    for path in ("old.py", "new.py"):
        output = tools.read_file(path=path, version="before")
        assert "if not items" in output.text
        assert (output.paths, output.excerpts) == (("old.py",), ())
    assert tools.read_file(path="old.py").is_error
    assert not tools.search(pattern="not items").excerpts


@pytest.mark.parametrize("max_bytes", [500, 3_000, 100_000])
def test_a_cut_file_can_be_read_to_its_end(repo, max_bytes):
    tools = tools_for(repo, {"a.py": steps(1500, "é_{n} = 'ü' * {n}\n")})
    start, numbers = 1, []
    while start:
        output = tools.read_file(max_bytes, path="a.py", start_line=start)
        numbers += [number for _, number in shown(output)]
        start = (rest := re.search(r"start_line (\d+)", output.text)) and rest[1]

    assert numbers == list(range(1, 1501))


def test_a_long_line_is_cut_unless_it_is_read_alone(repo):
    tools = tools_for(repo, {"a.js": "first\n" + "x" * 3000 + "end\n"})

    assert "read this line alone" in tools.read_file(path="a.js").text
    assert "xend" in tools.read_file(path="a.js", start_line=2, end_line=2).text
    assert shown(tools.read_file(500, path="a.js", start_line=2)) == [("a.js", 2)]


@pytest.mark.parametrize(
    "arguments",
    [
        {"path": "./a.py"},
        {"path": "/a.py", "start_line": None, "end_line": None, "version": None},
        {"path": "a.py", "start_line": "0", "end_line": 999.0, "version": "", "reason": "to see"},
        {"path": "a.py", "end_line": -1},
    ],
)
def test_arguments_may_be_absent_null_or_loosely_written(repo, arguments):
    assert len(shown(tools_for(repo, {"a.py": CART}).read_file(**arguments))) == 4


def test_a_bad_call_gets_a_short_error_that_says_what_to_mend(repo):
    tools = tools_for(repo, {"shop/a.py": CART, "logo.png": b"\x89PNG\0\0\0\0\xff"})
    calls = [
        (tools.read_file(), "list_files"),
        (tools.read_file(path="shop"), "list_files"),
        (tools.read_file(path="logo.png"), "No text file"),
        (tools.read_file(path="a\0\ud800"), "path"),
        (tools.read_file(path=["shop/a.py"]), "path: Input should be a valid string"),
        (tools.read_file(path="shop/a.py", start_line=9), "4 lines"),
        (tools.read_file(path="shop/a.py", start_line=3, end_line=2), "end_line"),
        (tools.read_file(path="shop/a.py", version="HEAD~1"), "'after' or 'before'"),
        (tools.search(pattern=None), "pattern: Field required"),
        (tools.search(pattern="x" * 5000), "1000 characters"),
        (tools.search(pattern="(?<=a)b"), "lookaround"),
        (tools.search(pattern="[a-z]{1000}.{1000}"), "too complex"),
        (tools.search(pattern="total", path="nowhere"), "from the root"),
        (tools.list_files(path="nowhere"), "from the root"),
    ]

    for output, advice in calls:
        assert (output.is_error, advice in output.text, len(output.text) < 300) == (True, True, True), output


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("pattern", "numbers"),
    [
        ("items", [1, 2, 4]),
        ("total(", [1]),
        ("sum(items)", [4]),
        (r"^\s+return \d$", [3]),
        ("(?i)TOTAL|SUM", [1, 4]),
        (r"\bitem\b", []),
        (r"0\s+return", []),
    ],
)
def test_a_pattern_is_plain_text_or_a_regular_expression(repo, ending, pattern, numbers):
    output = tools_for(repo, {"a.py": CART.replace("\n", ending)}).search(pattern=pattern, context=0)

    assert (output.is_error, [number for _, number in shown(output)]) == (False, numbers)


def test_a_search_shows_context_once_and_keeps_to_its_path(repo):
    text = steps(30).replace("step_10 ", "needle ").replace("step_12 ", "needle ")
    tools = tools_for(repo, {"shop/a.py": text, "shop/b.md": "needle\n", "shopping.py": "needle\n"})

    assert shown(tools.search(pattern="needle", path="shop/a.py")) == [("shop/a.py", n) for n in range(9, 16)]
    assert tools.search(pattern="needle", path="shop/").paths == ("shop/a.py", "shop/b.md")
    assert tools.search(pattern="needle", path="**/*.py").paths == ("shop/a.py", "shopping.py")
    assert "narrow `path`" in tools.search(500, pattern="step").text


@pytest.mark.parametrize("kept", [0, 700, 10**6])
def test_how_the_text_is_divided_and_kept_changes_no_result(repo, monkeypatch, kept):
    for name, value in (("_BATCH_FILES", 3), ("_BLOCK_BYTES", 100), ("MAX_KEPT_BYTES", kept)):
        monkeypatch.setattr(search, name, value)
    chance = random.Random(0)
    files = {f"f{n:02}": "\n".join(chance.choices(["", "ab", "é b", "c"], k=chance.randint(0, 70))) for n in range(12)}
    tools = tools_for(repo, files)

    for pattern in ("^ab$", "é", "^$", "b", "^ab$"):
        lines = [(p, n, x) for p, text in files.items() for n, x in enumerate(text.splitlines(), 1)]
        assert shown(tools.search(pattern=pattern, context=0)) == [(p, n) for p, n, x in lines if re.search(pattern, x)]


def test_no_pattern_hangs_a_search(repo, monkeypatch):
    tools = tools_for(repo, {"a.txt": ("a" * 5000 + "!\n") * 20})

    assert tools.search(pattern="(a+)+$").text == "No line matches."
    monkeypatch.setattr(search, "MAX_SECONDS", -1)
    assert "took too long" in tools.search(pattern="b").text


def test_many_files_are_listed_by_folder_and_the_rest_by_glob(repo):
    files = {f"shop/{folder}/file_{n:03}.py": "" for folder in "ab" for n in range(60)} | {"shop/top.py": ""}
    tools = tools_for(repo, files)

    assert tools.list_files().text.split("\n")[1:-1] == sorted(files)
    assert tools.list_files(900, path="shop").text.split("\n")[1:4] == [
        "shop/a/ (60 files)",
        "shop/b/ (60 files)",
        "shop/top.py",
    ]
    assert "For the rest" in tools.list_files(900, path="shop/a").text
    assert "file_059" in tools.list_files(900, path="shop/a/file_05*").text


HIDDEN = (".env", "deploy/.ENV.local", "id_rsa", "private/plan.py", "node_modules/x/index.js")
SPELLINGS = (
    *("private", "PRIVATE/plan.py", "private\\plan.py", "shop/../private/plan.py", ":(glob)private/*", ":/.env"),
    *("*.env", "p*", "../outside.txt", ".git", ".git/COMMIT_EDITMSG", "HEAD:.env", "link", "linked/plan.py", "module"),
)


@pytest.mark.parametrize("source", ["commits", "uncommitted", "patch"])
def test_no_tool_tells_a_withheld_file_from_one_that_is_not_there(repo, source):
    def snapshot():
        if source == "patch":
            return from_patch(b"--- /dev/null\n+++ b/new.py\n@@ -0,0 +1 @@\n+x = 1\n", repo.path, "patch")
        return (
            from_worktree(Git(repo.path), "HEAD")
            if source == "uncommitted"
            else from_refs(Git(repo.path), "HEAD", "HEAD")
        )

    def told():
        return Tools(snapshot(), exclude=["private/"]).everything(*HIDDEN, *SPELLINGS, "notes.txt", "debug.log")

    repo.commit({"shop/cart.py": CART, ".gitignore": "*.log\n"})
    without = told()
    (repo.path.parent / "outside.txt").write_text("withheld\n")
    (repo.path / "link").symlink_to("../outside.txt")
    (repo.path / "linked").symlink_to("private")
    commit = repo.commit(dict.fromkeys(HIDDEN, "withheld\n"))
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{commit},module")
    repo.git("commit", "-m", "withheld")
    repo.write({"notes.txt": "withheld\n", "debug.log": "withheld\n", "module/inner.py": "withheld\n"})

    assert told() == without
    assert "def total" in without[1]


@pytest.mark.parametrize(("old", "new"), [(".env", "settings.txt"), ("settings.txt", ".env")])
def test_a_rename_does_not_unmask_a_secret_file(repo, old, new):
    text = "PASSWORD=hunter2\n" + steps(9)

    assert "hunter2" not in "".join(tools_for(repo, {old: text}, {old: None, new: text}).everything(old, new))


def test_a_rename_does_not_open_the_excluded_version(repo):
    before = {"private/a.py": steps(20) + "withheld\n"}
    tools = tools_for(repo, before, {"private/a.py": None, "a.py": steps(20)}, exclude=["private/"])

    assert "withheld" not in "".join(tools.everything("a.py", "private/a.py"))


def test_no_range_cuts_a_key_out_of_its_mask(repo):
    body = base64.encodebytes(random.Random(1).randbytes(600)).decode().split()
    text = "\n".join(["-----BEGIN " + "PRIVATE KEY-----", *body, "-----END " + "PRIVATE KEY-----", "our-own-key"])
    tools = tools_for(repo, {"a.yaml": text}, known=["our-own-key"])

    for number, secret in [*enumerate(body, 2), (len(body) + 3, "our-own-key")]:
        assert secret not in tools.read_file(path="a.yaml", start_line=number, end_line=number).text
        assert tools.search(pattern=re.escape(secret[4:14])).text == "No line matches."
    assert "our-own-key" not in tools.search(pattern="our-own-key").label


@pytest.mark.parametrize("always", ["", "REDACTED|", r"=\B|", r"\Aimport|", r"os\C*REDACTED|", "=.{23}$|", "KEY|"])
def test_a_search_tells_nothing_of_a_masked_secret(repo, always):
    tools = tools_for(repo, {"a.py": "first\n", "b.py": f"import os\nKEY={TOKEN}\n"})

    right, wrong = (tools.search(pattern=always + guess).text for guess in ("ghp_aB3", "ghp_zzz"))

    assert right == wrong
    assert ("KEY=[REDACTED:github-token]" in right) == (always == "KEY|")
