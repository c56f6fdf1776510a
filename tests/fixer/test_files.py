"""What an agent can and cannot do to its scratch copy, and the patch that results."""

import pytest

from reviewer.change.git import Git
from reviewer.change.sources import from_worktree
from reviewer.fixer.checkout import Checkout
from reviewer.fixer.files import GuardedFiles, Masks
from reviewer.fixer.guard import Guard, Outside, Refusal, normalise
from reviewer.fixer.workspace import Workspace
from reviewer.plan.selection import Selector
from reviewer.redaction.redactor import Redactor
from tests.repos import Repo

TOKEN = "ghp_" + "a1B2c3D4e5" * 4


def open_files(repo):
    checkout = Checkout(Git(repo.path))
    snapshot = from_worktree(checkout.git, "HEAD")
    workspace = Workspace(snapshot, checkout)
    guard = Guard(Selector(["private/"], snapshot.trusted), hidden=["our.yaml"], read_only=["spec.md"])
    return GuardedFiles(
        workspace, guard, Redactor(), Masks(workspace, ()), {".task/spec.md": f"Use {TOKEN}"}
    ), workspace


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guarded")
    repo = Repo(folder / "repo")
    (folder / "outside.txt").write_text("needle")
    (repo.path / "link.txt").symlink_to(folder / "outside.txt")
    (repo.path / "linked").symlink_to(folder)
    unreadable = ("private/a.py", ".env", "keys/id_rsa", "vendor/a.go", "our.yaml", ".github/reviewer/config.yaml")
    repo.commit({**dict.fromkeys(unreadable, "needle\n"), ".gitignore": "build/\n", "src/app.py": f"t = '{TOKEN}'\n"})
    (repo.path / "loose").symlink_to(folder)
    repo.write({"build/out.txt": "needle\n", "new.py": "needle = 1\n", "logo.png": b"\0\1\2needle"})
    return open_files(repo)


@pytest.mark.parametrize(
    "path",
    [
        *("../outside.txt", "src/../../x", "..\\x", "/x", "C:/x", "~/x", "link.txt", "linked/x", "loose/x", "loose"),
        *(".git/config", ".GIT/hooks/x", "src/.git/x", ".git./x", "GIT~1/x"),
    ],
)
def test_no_path_leads_outside(guarded, path):
    files, _ = guarded
    with pytest.raises(Outside):
        files.write(normalise(path), "x")
    with pytest.raises(Outside):
        files.read(normalise(path))


@pytest.mark.parametrize(
    "path",
    [
        *(".github/workflows/ci.yml", ".GitHub/Workflows/ci.yml", ".github/reviewer/lenses/security/PROMPT.md"),
        *(".gitattributes", "src/.GITATTRIBUTES", "AGENTS.md", "src/claude.md", "REVIEW.md", ".gitlab-ci.yml"),
        *("our.yaml", "OUR.yaml", "spec.md", ".task/spec.md", ".g\u200cit/config", ".github./workflows/ci.yml"),
        *("private/b.py", "PRIVATE/b.py", ".env", ".ENV.local", "vendor/b.go", "yarn.lock", "build/out.txt"),
        *("SRC/other.py", "src/App.py", "src", "src/app.py/x", "", "a\nb", "x" * 300, "logo.png"),
    ],
)
def test_guarded_paths_cannot_be_written(guarded, path):
    files, workspace = guarded
    with pytest.raises(Refusal):
        files.write(normalise(path), "x")
    assert not workspace.edits


def test_only_what_may_be_read_is_listed_searched_read_or_deleted(guarded):
    files, _ = guarded
    assert files.listing("").split("\n") == [".gitignore", "logo.png", "new.py", "src/app.py"]
    assert files.search("", "NEEDLE") == "new.py:1: needle = 1"
    for path in ("private/a.py", ".env", "keys/id_rsa", "our.yaml", ".github/reviewer/config.yaml", "build/out.txt"):
        for action in (files.read, files.delete):
            with pytest.raises(Refusal):
                action(path)


def test_a_secret_is_masked_and_a_right_guess_fares_as_a_wrong_one(guarded):
    files, _ = guarded
    assert files.read("src/app.py").text == "t = '[REDACTED:github-token]'\n"
    assert TOKEN not in files.read(".task/spec.md").text + files.search("src", "t = ")
    for guess in ("ghp_a1", "ghp_zz"):
        assert files.search("", guess) == "No line holds that text."
        with pytest.raises(Refusal, match="not in the file"):
            files.edit("src/app.py", guess, "x")


def test_a_large_folder_is_listed_by_its_parts(repo):
    repo.commit({f"src/{part}/{n}.py": "" for part in "ab" for n in range(101)} | {"src/main.py": ""})
    assert open_files(repo)[0].listing("src") == "src/a/ (101 files)\nsrc/b/ (101 files)\nsrc/main.py"


FORMS = {
    "crlf.py": lambda text: text.replace("\n", "\r\n").encode(),
    "bare.py": lambda text: text.rstrip().encode(),
    "bom.py": lambda text: text.encode("utf-8-sig"),
    "wide.ps1": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "legacy.py": lambda text: text.encode("cp1252"),
    'sp ace "é".sh': lambda text: text.encode(),
}


@pytest.mark.parametrize("autocrlf", ["false", "input"])
def test_the_patch_keeps_endings_encodings_and_modes(repo, autocrlf):
    text = "café = 1\nb = 2\n"
    repo.write({name: form(text) for name, form in FORMS.items()} | {"old.py": "gone\n"})
    (repo.path / 'sp ace "é".sh').chmod(0o755)
    repo.commit()
    repo.git("config", "core.autocrlf", autocrlf)
    repo.git("config", "apply.whitespace", "error")
    files, workspace = open_files(repo)
    new = dict.fromkeys(FORMS, "ñ") | {"legacy.py": "n"}  # an encoding that is not known takes only ASCII
    for name in FORMS:
        files.edit(name, "1\nb = 2\n", f"1\nb = 3\n{new[name]} = 4\n")
    files.delete("old.py")
    files.write("pkg/__init__.py", "")
    Checkout(Git(repo.path)).apply(workspace.patch())
    for name, form in FORMS.items():
        assert (repo.path / name).read_bytes() == form(f"café = 1\nb = 3\n{new[name]} = 4\n"), name
    assert (repo.path / 'sp ace "é".sh').stat().st_mode & 0o100
    assert (repo.path / "pkg/__init__.py").exists() and not (repo.path / "old.py").exists()
    assert workspace.snapshot().change == workspace.snapshot().change


def test_a_checkout_that_git_converts_to_crlf_takes_the_patch(repo):
    repo.commit({".gitattributes": "*.py text eol=crlf\n", "a.py": "a = 1\r\nb = 2\r\n"})
    files, workspace = open_files(repo)
    files.edit("a.py", "2", "3")
    Checkout(Git(repo.path)).apply(workspace.patch())
    assert (repo.path / "a.py").read_bytes() == b"a = 1\r\nb = 3\r\n"


def test_an_edit_that_is_undone_leaves_no_patch(repo):
    repo.commit({"a.py": "a = 1\n"})
    files, workspace = open_files(repo)
    files.edit("a.py", "1", "2")
    files.write("a.py", "a = 1\n")
    files.write("b.py", "b")
    files.delete("b.py")
    assert (workspace.patch(), workspace.paths()) == (b"", ["a.py"])
