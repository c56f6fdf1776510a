"""A slip that would leave an exclusion without effect is named."""

import json
import unicodedata

import pytest

from reviewer.change.trees import DirectoryTree
from reviewer.config.load import config_in_tree, parse_config
from reviewer.config.patterns import matcher
from reviewer.config.settings import CONFIG_PATH, Config
from reviewer.config.slips import check_near_misses
from reviewer.errors import InputError
from tests.fakes.scripted import Scripted

EXCLUDE = 'exclude: ["secrets/**"]\n'


def refusal(text):
    with pytest.raises(InputError) as caught:
        parse_config(text, "c.yaml")
    return str(caught.value)


def named(character):
    return f"U+{ord(character):04X} ({unicodedata.name(character).lower()})"


@pytest.mark.parametrize(
    "quotes",
    [
        "\u201c\u201d",
        "\u2018\u2019",
        "\u201e\u201c",
        "\u00ab\u00bb",
        '\u2033"',
        "\u00b4\u00b4",
        "\u02bc'",
        "\u300c\u300d",
        "\u201c",
    ],
)
def test_quotes_that_enclose_a_pattern_are_named(quotes):
    message = refusal(f"\nexclude: [{quotes[0]}secrets/**{quotes[1:]}]")
    assert message.startswith("c.yaml:2: exclude[0]: ") and named(quotes[0]) in message


@pytest.mark.parametrize("character", "\u200b\u200d\u200e\u2060\u00ad\ufe0f\u3164\u2800\ufffd", ids=named)
def test_an_invisible_character_is_named(character):
    message = refusal(f'\nexclude: ["s{character}crets/**"]')
    assert message.startswith("c.yaml:2: exclude[0]: ") and named(character) in message


@pytest.mark.parametrize(
    ("pattern", "path", "cause"),
    [
        *((f"top{dash}secret/", "top-secret/a.py", named(dash)) for dash in "\u2013\u2014\u2010\u2011\u2212"),
        *((f"top{space}secret/", "top secret/a.py", named(space)) for space in "\u00a0\u202f\u3000"),
        *((f"secrets/{star}", "secrets/a.py", named(star)) for star in "\u2217\uff0a"),
        *((f"secrets{slash}a.py", "secrets/a.py", named(slash)) for slash in "\u2215\uff0f"),
        ("\ufb01les/", "files/a.py", "U+FB01"),
        ("s\u0435crets/", "secrets/a.py", "U+0435"),
        ("bob\u2019s/", "bob's/a.py", "U+2019"),
        ("keys\uff0csecrets", "secrets/a.py", "U+FF0C"),
        ("keys/*,secrets/*", "secrets/a.py", "looks like several"),
        ("keys, secrets", "secrets/a.py", "looks like several"),
    ],
)
def test_a_pattern_that_misses_a_file_only_by_its_typing_sends_nothing(pattern, path, cause):
    models = Scripted()
    with pytest.raises(InputError) as caught:
        models.review({path: "KEY = 1\n"}, f'exclude: ["{pattern}"]')
    assert cause in str(caught.value) and path in str(caught.value) and not models.calls


def test_a_pattern_that_matches_a_real_file_is_no_slip(repo):
    names = ["\u201cdrafts\u201d", "\u300c機密\u300d", "a\u200bb", "old.txt, new", "a\u2013b"]
    files = {f"{name}/a.py": "A = 1\n" for name in (*names, "a-b")}
    config, _ = load(repo, files | {CONFIG_PATH: f"exclude: {json.dumps(names)}"})
    check_near_misses(config, files.keys)
    assert [path for path in files if not matcher(config.exclude)(path)] == ["a-b/a.py"]


@pytest.mark.parametrize(
    "text",
    [
        "exclude: [\u201csecrets/**\u201d]",
        "exclude:\n  \u2013 secrets/**",
        "exclude:\n- \u2022 secrets/**",
        "exclude\u200b: [secrets]",
        "exclude\uff1a [secrets]\ngate: {}",
        "gate:\n\u00a0\u00a0score: 5",
        "gate: {mode: \u2018score\u2019}",
        "gate: {paths: [{paths: [\u201cpayments/\u201d]}]}",
        "instructions: [{text: a, paths: [\u2013 b/]}]",
        "reviewers: [{provider: openai, model: gpt\u20115}]",
        "github: {overrides: {people: [\u201calice\u201d]}}",
        "extends: \u201c./base.yaml\u201d",
    ],
)
def test_in_any_key_or_value(text):
    assert "typographic or invisible character U+" in refusal(text)


def test_prose_and_comments_may_have_any_character():
    prose = "Say \u201cwhy\u201d \u2014 not\u00a0what \U0001f469\u200d\U0001f4bb"
    assert parse_config(f"# {prose}\ninstructions:\n- text: {prose}", "c.yaml").instructions[0].text == prose


@pytest.mark.parametrize(
    ("pattern", "path"),
    [
        ("données/", unicodedata.normalize("NFD", "données/a")),
        (unicodedata.normalize("NFD", "données/"), "données/a"),
        ("文档/データ/", "文档/データ/a"),
        ("docs/секреты/", "docs/секреты/a"),
        ("what?s new/", "what\u2019s new/a"),
        ("My Notes - old/", "My Notes - old/a"),
        ("* copy.txt", "a copy.txt"),
        ("it's/", "it's/a"),
        ("*,v", "a.c,v"),
        *(
            (f"{name}/", f"{name}/a")
            for name in (
                *(
                    "Bob\u2019s notes",
                    "2025\u20132026",
                    "v1.0 \u2013 old",
                    "資料\uff08旧\uff09",
                    "データ・一覧",
                    "\u300c機密\u300d",
                ),
                *("Smith, John", "\u0645\u06cc\u200c\u0634\u0648\u062f", "\U0001f469\u200d\U0001f4bb", "1.02\u202fPM"),
            )
        ),
        ("students\u2019", "students\u2019/a"),
    ],
)
def test_names_in_any_language_can_be_excluded(pattern, path):
    config = parse_config(f'exclude: ["{pattern}"]', "c.yaml")
    check_near_misses(config, lambda: ["other.py"])
    assert matcher(config.exclude)(path)


@pytest.mark.parametrize(
    ("item", "cause"),
    [
        ("\"'secrets/**'\"", "has a quote"),
        ('secrets/**"', "has a quote"),
        ('"`secrets/**`"', "has a quote"),
        ("secrets/**, keys/**", "looks like several"),
        ("secrets/**,", "looks like several"),
        ("secrets/;keys/", "looks like several"),
        ("secrets/**#private", "runs into a comment"),
        ("a.env\n  \u2013 b.env", "looks like several"),
        ('"*.pem *.key"', "looks like several"),
        ("secrets/\n  keys/", "looks like several"),
        ("a.env\n  - b.env", "looks like several"),
    ],
)
def test_plain_quotes_and_separators_inside_a_pattern(item, cause):
    assert cause in refusal(f"exclude:\n- {item}")


def test_a_bots_login_in_a_list_needs_quotes():
    assert '"dependabot[bot]"' in refusal("github: {skip: {authors: [dependabot[bot]]}}")


def load(repo, files):
    repo.write(files)
    return config_in_tree(DirectoryTree(repo.path))


@pytest.mark.parametrize(
    ("path", "text"),
    [
        *(
            (path, EXCLUDE)
            for path in (
                *(".github/reviewer.yaml", ".github/reviewer/Config.yaml", ".GitHub/reviewer/config.yaml"),
                *(".github/reviewers/config.yml", ".github/review/config.yaml", ".github/reviwer/confg.yaml"),
                *(".github/reviewer/config.yaml.txt", ".github/reviewer/config.yaml ", ".github/reviewer/config"),
                *(".github/reviewer/policy.yaml", ".github/config.yaml", ".github/consensus-review.yml"),
                *(".github/workflows/reviewer/config.yaml", "github/reviewer/config.yaml", "reviewer/config.yaml"),
                *(".reviewer.yaml", ".reviewerrc", f"app/{CONFIG_PATH}"),
            )
        ),
        (".github/reviewer.yml", "reviewers:\n  - provider: openai\n"),
        (".github/reviewer.yml", "reviewers: [{provider: openai}]\n"),
        (".github/reviewer.yml", "\ufeff  exclude: [unclosed\r\n"),
        (".github/reviewer/config.json", '{\n  "exclude": ["secrets/**"]\n}'),
        (".github/reviewer/config.toml", "[gate]\nscore = 5\n"),
    ],
)
def test_a_config_under_another_name_never_gives_the_defaults(repo, path, text):
    with pytest.raises(InputError) as caught:
        load(repo, {path: text})
    assert str(caught.value).startswith(f"{path} looks like a config, but the config is read from {CONFIG_PATH}.")


def test_other_tools_files_are_left_alone(repo):
    files = {
        ".github/reviewers.yml": "reviewers:\n  defaults: [alice]\nfiles:\n  '**': [bob]\n",
        ".github/config.yml": "newIssueWelcomeComment: Thanks\n",
        ".github/release.yml": EXCLUDE,
        ".github/workflows/review.yml": "on: push\njobs:\n  gate:\n    strategy:\n      matrix:\n        exclude: []\n",
        ".pre-commit-config.yaml": EXCLUDE,
        "config.yaml": EXCLUDE,
        "reviewer/config.py": "exclude = []\n",
        f"tests/fixtures/{CONFIG_PATH}": EXCLUDE,
    }
    config, source = load(repo, files)
    assert (config, source.warnings) == (Config(), ())


@pytest.mark.parametrize(
    "text", ["reviewers: [alice]\nexclude: [bot]", "numberOfReviewers: 2\nexclude: [bot]", "github: {}\nslack: {}"]
)
def test_a_file_with_our_keys_among_others_stops_nobody(repo, text):
    config, source = load(repo, {".github/reviewer.yaml": text})
    assert config == Config() and ".github/reviewer.yaml are not read" in source.warnings[0]
    assert load(repo, {CONFIG_PATH: ""})[1].warnings == ()


@pytest.mark.parametrize("stray", [".github/reviewer.yaml", ".github/reviewer/configs.yaml"])
def test_beside_a_real_config_a_stray_one_is_a_warning_unless_it_has_a_use(repo, stray):
    files = {
        CONFIG_PATH: "extends: ../review.yaml",
        ".github/review.yaml": EXCLUDE,
        ".github/reviewer/strict.yaml": EXCLUDE,
    }
    _, source = load(repo, files | {stray: EXCLUDE})
    assert source.warnings == (f"The settings in {stray} are not read. Move them into {CONFIG_PATH}.",)


def test_prose_that_is_not_utf8_is_named(repo):
    _, source = load(repo, {CONFIG_PATH: "instructions: [text: é]".encode("latin-1")})
    assert CONFIG_PATH in source.warnings[0] and "UTF-8" in source.warnings[0]
