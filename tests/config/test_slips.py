"""A slip that would leave an exclusion without effect is named."""

import unicodedata

import pytest

from reviewer.change.trees import DirectoryTree
from reviewer.config.load import config_in_tree, parse_config
from reviewer.config.patterns import matcher
from reviewer.config.settings import CONFIG_PATH, Config
from reviewer.errors import InputError

EXCLUDE = 'exclude: ["secrets/**"]\n'


def refusal(text):
    with pytest.raises(InputError) as caught:
        parse_config(text, "c.yaml")
    return str(caught.value)


@pytest.mark.parametrize(
    "character",
    "\u201c\u201d\u2018\u2019\u201e\u00ab\u2033\u00b4\u02bc\u300c"  # quotes
    "\u2013\u2014\u2010\u2011\u2212\u2026\u2217\u2215\uff0a\uff0f\uff0c\ufb01"  # dashes, signs and a ligature
    "\u00a0\u202f\u3000\u200b\u200d\u200e\u2060\u00ad\ufe0f\u3164\u2800"  # spaces, and nothing at all
    "\u0435\ufffd",  # a Cyrillic e, and a byte that was not UTF-8
    ids=lambda character: f"{ord(character):04X}",
)
def test_a_character_that_passes_for_a_plain_one_is_named(character):
    message = refusal(f'\nexclude: ["s{character}crets/**"]')
    assert message.startswith("c.yaml:2: exclude[0]: ")
    assert f"U+{ord(character):04X} ({unicodedata.name(character).lower()})" in message


@pytest.mark.parametrize(
    "text",
    [
        "exclude: [\u201csecrets/**\u201d]",
        "exclude:\n  \u2013 secrets/**",
        "exclude\u200b: [secrets]",
        "exclude\uff1a [secrets]\ngate: {}",
        "gate:\n\u00a0\u00a0score: 5",
        "gate: {mode: \u2018score\u2019}",
        "gate: {paths: [{paths: [\u201cpayments/\u201d]}]}",
        "instructions: [{text: a, paths: [a\u2013b/]}]",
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
    ],
)
def test_names_in_any_language_can_be_excluded(pattern, path):
    assert matcher(parse_config(f'exclude: ["{pattern}"]', "c.yaml").exclude)(path)


@pytest.mark.parametrize(
    ("item", "cause"),
    [
        ("\"'secrets/**'\"", "has a quote"),
        ('secrets/**"', "has a quote"),
        ('"`secrets/**`"', "has a quote"),
        ("secrets/**, keys/**", "looks like several"),
        ("secrets/**,", "looks like several"),
        ("secrets/;keys/", "looks like several"),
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
