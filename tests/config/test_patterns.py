import pytest

from reviewer.config.patterns import check_pattern, matcher


def test_patterns_follow_gitignore():
    matches = matcher(["**/*.snap", "/docs/", "!docs/api.md", "fixtures"])
    paths = ["a.snap", "x/y/a.snap", "docs/a.md", "docs/api.md", "src/docs/a.md", "t/fixtures/a", "a.py"]
    assert list(filter(matches, paths)) == ["a.snap", "x/y/a.snap", "docs/a.md", "t/fixtures/a"]


def test_no_patterns_match_nothing():
    assert not matcher([])("a.py")


@pytest.mark.parametrize(
    "pattern",
    ["", "!", "/", " a", "# a", "./docs", "*.{js,ts}", "(((", "^docs/", r".*\.js", "a|b", r"a\b", r"a\**", "[a", "a\\"],
)
def test_a_pattern_that_would_silently_match_nothing_is_refused(pattern):
    with pytest.raises(ValueError, match="pattern"):
        check_pattern(pattern)


@pytest.mark.parametrize(
    ("pattern", "path"),
    [
        ("app/(shop)/**", "app/(shop)/page.tsx"),
        (r"app/\[id\]/", "app/[id]/page.tsx"),
        ("{{cookiecutter.name}}/", "{{cookiecutter.name}}/a.py"),
        ("routes/$id.tsx", "routes/$id.tsx"),
        (r"\#notes", "#notes"),
        ("*.[ch]", "src/a.c"),
        (".*", ".editorconfig"),
    ],
)
def test_odd_but_real_patterns_are_accepted(pattern, path):
    assert matcher([check_pattern(pattern)])(path)
