from pathlib import Path

import pytest

from reviewer.errors import InputError
from reviewer.evaluation.cases import case_files, parse_case
from reviewer.evaluation.snapshots import open_case

CASE = """\
version: 1
bugs:
  - at: cart.py:2
    description: It subtracts.
patch: |
  --- a/cart.py
  +++ b/cart.py
  @@ -1,2 +1,2 @@
   def total(a, b):
  -    return a + b
  +    return a - b
files:
  empty.py:
  cart.py: |
    def total(a, b):
        return a + b
"""


def opened(text):
    return open_case(parse_case(text, "case.yaml"), "case.yaml")


@pytest.mark.parametrize("text", [CASE, CASE.replace("\n", "\r\n")])
def test_a_patch_is_applied_to_its_files(text):
    with opened(text) as snapshot:
        assert [file.path for file in snapshot.change.files] == ["cart.py"]
        assert snapshot.head.read("cart.py").endswith("a - b\n")
        assert snapshot.trusted.read("cart.py").endswith("a + b\n")
        assert snapshot.head.read("empty.py") == ""


def test_the_manuals_example_is_a_case():
    manual = (Path(__file__).parents[2] / "docs/quality.md").read_text(encoding="utf-8")
    with opened(manual.partition("```yaml\n")[2].partition("```")[0]) as snapshot:
        assert snapshot.head.read("cart.py").endswith("price + discount\n")


def test_a_place_is_a_file_a_line_or_a_range():
    (bug,) = parse_case(CASE.replace("cart.py:2", "[a.py, 'a:b.py:3', a.py:4-6]"), "case.yaml").bugs
    assert [(p.path, p.line, p.end_line) for p in bug.at] == [("a.py", None, None), ("a:b.py", 3, None), ("a.py", 4, 6)]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("version: 1\n", "", "lacks `version: 1`"),
        ("version: 1", "version: 2", "Upgrade"),
        (CASE, "", "is not a case"),
        (CASE, "- a list", "is not a case"),
        ("bugs:", "bugs: [", r"case.yaml:\d+: not valid YAML"),
        ("bugs:", "bug:", "case.yaml:2: bug: unknown key; the keys here are: .*bugs"),
        ("  - at: cart.py:2\n    description: It subtracts.\n", "", r"bugs: this key is required; .* `bugs: \[\]`"),
        ("description:", "text:", r"case.yaml:4: bugs\[0\].text: unknown key; the keys here are: at, description"),
        ("cart.py:2", "{path: cart.py}", "write a place as path:line"),
        ("cart.py:2", "cart.py:2-1", "ends before it starts"),
        ("cart.py:2", "cart.py:3", "past the end of the file"),
        ("cart.py:2", "card.py:2", "no such file"),
        ("files:", "base: main\nfiles:", "either patch"),
        ("files:", "paths: [other.py]\nfiles:", "does not touch it"),
        ("        return a + b", "        return a * b", "does not fit cart.py"),
        ("  +    return a - b\n", "", "^case.yaml: "),
        ("empty.py", "../outside.py", "cannot be among the files"),
        ("empty.py", ".git/config", "cannot be among the files"),
        ("empty.py", "HEAD", "cannot be among the files"),
        ("empty.py", "cart.py/inner.py", "cannot be written"),
    ],
)
def test_a_wrong_case_is_refused_with_its_cause(old, new, message):
    with pytest.raises(InputError, match=message), opened(CASE.replace(old, new)):
        pass


def test_an_absolute_path_writes_nothing(tmp_path):
    target = tmp_path / "written.py"
    with pytest.raises(InputError, match="cannot be among"), opened(CASE.replace("empty.py", str(target))):
        pass
    assert not target.exists()


def test_commits_give_the_change_since_they_parted(repo, monkeypatch):
    repo.commit({"a.py": "a = 1\n"})
    repo.git("switch", "-qc", "feature")
    repo.commit({"a.py": "a = 2\n"})
    repo.git("switch", "-q", "main")
    repo.commit({"b.py": "b = 1\n"})
    monkeypatch.chdir(repo.path)
    with opened("version: 1\nbugs: []\nbase: main\nhead: feature") as snapshot:
        assert [file.path for file in snapshot.change.files] == ["a.py"]
    with pytest.raises(InputError, match="repository that the case comes from"):
        opened("version: 1\nbugs: []\nbase: main\nhead: 0123456789ab").__enter__()
    with pytest.raises(InputError, match="the change is empty"):
        opened("version: 1\nbugs: []\nbase: main\nhead: main").__enter__()


def test_folders_are_searched_and_no_case_counts_twice(tmp_path):
    (tmp_path / "deep").mkdir()
    with pytest.raises(InputError, match="--from-history"):
        case_files([tmp_path])
    for name in ("b.yaml", "deep/a.yml", "README.md"):
        (tmp_path / name).touch()
    assert case_files([tmp_path, tmp_path / "deep/../b.yaml"]) == [tmp_path / "b.yaml", tmp_path / "deep/a.yml"]
