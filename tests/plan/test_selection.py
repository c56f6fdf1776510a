import pytest

from reviewer.change.git import Git
from reviewer.change.model import SUBMODULE_MODE, SYMLINK_MODE, FileChange, Hunk
from reviewer.change.sources import from_refs
from reviewer.change.trees import DirectoryTree
from reviewer.plan.files import select_files
from reviewer.plan.selection import Selector

CODE = "".join(f"line {number}\n" for number in range(30))


def edit(path, **fields):
    return FileChange(path=path, **{"hunks": (Hunk(1, 1, "+x"),)} | fields)


@pytest.fixture
def selector(repo):
    def make(*exclude, files=None):
        repo.write(files or {})
        return Selector(exclude, DirectoryTree(repo.path))

    return make


@pytest.mark.parametrize(
    ("reason", "paths"),
    [
        ("lock file", "package-lock.json web/yarn.lock uv.lock go.sum Cargo.lock pylock.dev.toml"),
        ("minified", "static/app.min.js a.min.css"),
        ("vendored", "vendor/a/b.go web/node_modules/a/index.js third_party/z.c api/vendor/a.go pip/_vendor/a.py"),
        ("generated", "a/b.pb.go a_pb2.py app.js.map a/__generated__/q.ts dist/index.js web/dist/a.css"),
        (None, "build/deploy.py bin/run gen/main.go generated/a.py dist/install.sh src/dist/normal.js go.mod"),
        (None, "shop/vendor/models.py vendor.py vendors/a.py src/lock.py file.lock not-yarn.lock admin.js a.map"),
        (None, ".github/workflows/ci.yml .github/actions/a/node_modules/b.js .github/a.min.js .env .gitattributes"),
    ],
)
def test_paths(selector, reason, paths):
    select = selector(files={"api/go.mod": "", "web/package.json": ""})
    assert {path: select.skip_reason(edit(path)) for path in paths.split()} == dict.fromkeys(paths.split(), reason)


def test_exclude_skips_and_a_negation_brings_back(selector):
    select = selector(
        "docs/**", "!docs/conf.py", "!vendor/ours/", "!gen.py", files={".gitattributes": "gen.py linguist-generated"}
    )
    assert select.skip_reason(edit("docs/a.md")) == "excluded by the config"
    assert select.skip_reason(edit("vendor/theirs/a.go")) == "vendored"
    assert not any(select.skip_reason(edit(path)) for path in ("docs/conf.py", "vendor/ours/a.go", "gen.py"))


def test_gitattributes_agree_with_git(selector, repo):
    rules = [
        *("*.g.py linguist-generated", "/top.py linguist-generated=true", "api/** text linguist-generated"),
        *("api/keep.py -linguist-generated", "api/reset.py !linguist-generated", "api/no.py linguist-generated=false"),
        *("folder linguist-generated", "slash/ linguist-generated", "one/* linguist-generated"),
        *("# note.py linguist-generated", '"a b.py" linguist-generated', "**/deep/*.py\tlinguist-generated\r"),
    ]
    nested = "/local.py linguist-generated\nhand.g.py -linguist-generated\n"
    select = selector(files={".gitattributes": "\n".join(rules), "sub/.gitattributes": nested})
    paths = [
        *("a.g.py", "x/y/a.g.py", "top.py", "x/top.py", "api/v1/a.py", "api/keep.py", "api/reset.py", "api/no.py"),
        *("folder/a.py", "x/folder", "slash/a.py", "one/a.py", "one/two/a.py", "note.py", "a b.py", "x/deep/a.py"),
        *("local.py", "sub/local.py", "sub/x/local.py", "sub/hand.g.py", "sub/other.g.py"),
    ]
    answers = repo.git("check-attr", "linguist-generated", "--", *paths).split("\n")
    marked = [path for path, answer in zip(paths, answers, strict=True) if answer.endswith((": set", ": true"))]
    assert len(marked) == 10
    assert [path for path in paths if select.skip_reason(edit(path)) == "generated, by .gitattributes"] == marked


def test_gitattributes_mark_and_unmark_vendored_code(selector):
    select = selector(files={".gitattributes": "lib/** linguist-vendored\nvendor/** -linguist-vendored\n"})
    assert select.skip_reason(edit("lib/a.c")) == "vendored, by .gitattributes"
    assert select.skip_reason(edit("vendor/a.c")) is None


@pytest.mark.parametrize("mode", [SYMLINK_MODE, SUBMODULE_MODE])
def test_symlinks_and_submodules_are_reviewed_unless_excluded(selector, mode):
    file = edit("third_party/lib", new_mode=mode)
    assert selector().skip_reason(file) is None
    assert selector("third_party/").skip_reason(file) == "excluded by the config"


def test_a_real_change(repo):
    moved = ("same.py", "vendor/in.py", "vendor/edited.py", "out.py", "vendor/stay.py", "notes.png")
    before = {path: CODE.replace("line", path) for path in moved}
    base = repo.commit(before | {"gone.py": "x\n", "run.sh": "y\n"})
    (repo.path / "run.sh").chmod(0o755)
    head = repo.commit(
        dict.fromkeys([*moved, "gone.py"])
        | {"moved.py": before["same.py"], "in.py": before["vendor/in.py"], "notes.py": before["notes.png"]}
        | {"edited.py": before["vendor/edited.py"] + "x\n", "vendor/out.py": before["out.py"] + "x\n"}
        | {"vendor/stayed.py": before["vendor/stay.py"] + "x\n", "empty.py": ""}
        | {"logo.png": bytes(range(256)), "blob.py": bytes(range(255)), "vendor/blob.py": bytes(range(254))}
        | {".gitattributes": "* linguist-generated\n", "header.go": "// Code generated. DO NOT EDIT.\n"}
        | {"new/go.mod": "module a\n", "new/vendor/a.go": "package a\n"}
    )
    snapshot = from_refs(Git(repo.path), base, head)
    selection = select_files(snapshot, Selector([], snapshot.trusted))
    reviewed = (".gitattributes", "header.go", "new/go.mod", "new/vendor/a.go", "gone.py", "vendor/out.py")
    assert {file.path: (file.status, file.reason) for file in selection.listed} == {
        **dict.fromkeys((*reviewed, "in.py", "notes.py", "edited.py"), ("planned", None)),
        "moved.py": ("skipped", "renamed without changes"),
        "vendor/stayed.py": ("skipped", "vendored"),
        "run.sh": ("skipped", "only the mode changed, from 100644 to 100755"),
        "empty.py": ("skipped", "empty file"),
        "logo.png": ("skipped", "binary"),
        "blob.py": ("failed", "binary, encrypted, or kept outside git"),
        "vendor/blob.py": ("skipped", "vendored"),
    }
    shown = {file.path: {line.sign for line in file.lines()} for file in selection.files}
    assert shown["in.py"] == shown["notes.py"] == shown["edited.py"] == {"+"}


def test_what_may_be_read_as_surrounding_code(selector):
    select = selector("private/", "!.env")
    hidden = [".env", "api/.env.local", "prod.env", "tls/a.KEY", "id_rsa", ".npmrc", "private/a.py", "vendor/a.go"]
    shown = ["a.py", ".env.example", "src/env.ts", "config.env.js", "secrets.py", "id_rsa.pub"]
    assert list(filter(select.may_read, hidden + shown)) == shown
