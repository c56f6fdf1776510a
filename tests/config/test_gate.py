import pytest
import yaml
from jsonschema import Draft202012Validator

from reviewer.config.load import parse_config
from reviewer.config.schema import config_schema
from reviewer.config.settings import Config
from reviewer.errors import InputError

BY_PATH = """
gate:
  score: 8
  regressions: true
  paths:
    - {paths: [payments/, "!payments/docs/"], priority: p2, quorum: 2}
    - {paths: ["*_test.py"], priority: None, regressions: false}
"""


def parse(text):
    return parse_config(text, "c.yaml")


@pytest.mark.parametrize(
    ("path", "index"), [("payments/a.py", 0), ("payments/a_test.py", 1), ("payments/docs/a.py", None), ("a.py", None)]
)
def test_the_last_entry_that_matches_applies(path, index):
    gate = parse(BY_PATH).gate
    assert gate.entry_for(path) == (None if index is None else (index, gate.paths[index]))


def test_what_an_entry_leaves_unset_is_the_gates_own():
    gate = parse(BY_PATH).gate
    assert [gate.under(entry) for entry in gate.paths] == [
        parse("gate: {score: 8, regressions: true, priority: P2, quorum: 2}").gate,
        parse("gate: {score: 8, priority: none}").gate,
    ]


@pytest.mark.parametrize("word", ["off", "Off", "'off'", "false"])
def test_appeals_are_off_however_yaml_tools_write_it(word):
    text = f"github: {{appeals: {word}}}"
    assert parse(text).github.appeals == "off"
    Draft202012Validator(config_schema()).validate(yaml.safe_load(text))


def test_a_setting_at_its_default_is_not_in_what_statuses_hash():
    text = """
    gate: {score: 5, regressions: false, enforce: true, paths: []}
    lookups: {max_rounds: 5, max_bytes: 100000}
    github: {incremental: true, appeals: dismissers, skip: {authors: []}}
    """
    assert parse(text).model_dump_json(exclude_defaults=True) == '{"gate":{"score":5.0}}'
    assert Config().model_dump_json(exclude_defaults=True) == "{}"


@pytest.mark.parametrize(
    ("text", "start"),
    [
        ("gate: {paths: [{priority: P0}]}", "gate.paths[0].paths: this key is required"),
        ("gate: {paths: [{paths: []}]}", "gate.paths[0].paths: must not be empty"),
        ("gate: {paths: [{paths: ['!labs/']}]}", "gate.paths[0].paths: a !pattern only takes files back"),
        ("gate: {paths: [{paths: [./a]}]}", "gate.paths[0].paths[0]: the pattern './a' starts with ./"),
        ("gate: {paths: [{paths: [a], priority: P3}]}", "gate.paths[0].priority: must be one of: P0, P1, P2, none"),
        ("gate: {paths: [{paths: [a], score: 11}]}", "gate.paths[0].score: must be less than or equal to 10"),
        ("gate: {paths: [{paths: [a], mode: score}]}", "gate.paths[0].mode: unknown key; did you mean gate.mode?"),
        (
            "{reviewers: [provider: openai], gate: {paths: [{paths: [a], quorum: 2}]}}",
            "gate.paths[0].quorum: can",
        ),
        ("github: {appeals: true}", "github.appeals: must be one of: dismissers, writers, off"),
        ("github: {skip: {authors: ['*[bot]']}}", "github.skip.authors[0]: must be one login in full"),
        ("lookups: {max_rounds: -1}", "lookups.max_rounds: must be greater than or equal to 0"),
    ],
)
def test_a_setting_that_cannot_work_is_refused(text, start):
    with pytest.raises(InputError) as caught:
        parse(text)
    assert str(caught.value).startswith(f"c.yaml:1: {start}")
