"""Text that is not UTF-8 is reviewed and named, from every source."""

import pytest

from reviewer.change.git import Git
from reviewer.change.parser import parse_diff
from reviewer.change.sources import from_refs

WORDS = {"shift_jis": "日本語", "gbk": "中文字", "cp1251": "Привет", "latin-1": "café"}


@pytest.mark.parametrize("source", [("--base", "HEAD^"), ("--diff", "-")])
def test_each_file_is_reviewed_and_named(command, repo, vendors, source):
    repo.commit()
    legacy = {f"{codec}.py": f'run("{word}")\n'.encode(codec) for codec, word in WORDS.items()}
    repo.commit(legacy | {"clean.py": 'mark = "\ufffd日本"\n'})
    patch = repo.git_bytes("diff", "HEAD^")
    result = command("run", *source, "--format", "json", environ=vendors.environ_for("openai"), stdin=patch)
    assert (result.code, {file["status"] for file in result.json["files"]}) == (0, {"reviewed"})
    [warning] = result.json["warnings"]
    assert [path for path in (*legacy, "clean.py") if path in warning] == list(legacy)
    assert 'run("caf\ufffd")' in vendors.calls[0].user


@pytest.mark.parametrize("rest", [b"", b"# a stray NUL makes git say binary: \0, though all the rest of it is text\n"])
def test_changes_that_read_alike_have_different_digests(repo, rest):
    base = repo.commit({"a.py": b'x = "\xe0"\n' + rest})
    heads = [repo.commit({"a.py": b'x = "%c"\n' % byte + rest}) for byte in (0xE8, 0xE9)]
    [first], [second] = (from_refs(Git(repo.path), base, head).change.files for head in heads)
    assert first.hunks == second.hunks != ()
    assert first.digest() != second.digest()


def test_the_digest_still_ignores_where_the_lines_stand():
    patch = b"--- a/f\n+++ b/f\n@@ -%d +%d,2 @@\n %c\n+\xe9\n"
    [here], [there] = parse_diff(patch % (1, 1, 0xE0)), parse_diff(patch % (9, 9, 0xE1))
    assert here.digest() == there.digest()


@pytest.mark.parametrize("flag", ["--config", "--spec"])
def test_a_file_that_a_flag_names_is_named(command, tmp_path, flag):
    (tmp_path / "legacy").write_bytes("# Привет\n".encode("cp1251"))
    result = command("run", "--diff", "-", flag, tmp_path / "legacy")
    assert result.code == 0
    said = " ".join((result.out + result.err).split())
    assert f"not UTF-8 was read as \ufffd in {tmp_path / 'legacy'}" in said


@pytest.mark.parametrize(
    "path", ["AGENTS.md", ".github/reviewer/lenses/security/PROMPT.md", ".github/reviewer/config.yaml"]
)
def test_a_file_of_the_base_that_guides_the_review_is_named(command, repo, path):
    repo.commit({path: "# Привет\n".encode("cp1251")})
    repo.commit({"a.py": "a\n"})
    warnings = command("run", "--base", "HEAD^", "--format", "json").json["warnings"]
    assert [warning for warning in warnings if path in warning and "not UTF-8" in warning]
