"""The manual, the schema and the examples agree with the code."""

import re
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft202012Validator

from reviewer.config.load import parse_config
from reviewer.config.schema import config_schema
from reviewer.config.settings import CONFIG_PATH
from reviewer.errors import InputError
from scripts.config_reference import generated_files

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/config.md").read_text(encoding="utf-8")
EXAMPLES = {path.name: path.read_text() for path in sorted((ROOT / "examples/configs").iterdir())}
EXAMPLES["config.md"] = re.search(r"```yaml\n(.*?)```", PAGE, re.DOTALL)[1]


def test_generated_files_are_current():
    for path, text in generated_files().items():
        assert path.read_text(encoding="utf-8") == text, "run .venv/bin/python scripts/config_reference.py"


def test_every_setting_is_described():
    schema = config_schema()
    for section in (schema, *schema["$defs"].values()):
        for name, setting in section["properties"].items():
            assert "description" in setting or "$ref" in setting, name


@pytest.mark.parametrize("name", EXAMPLES)
def test_examples_are_valid(name):
    assert parse_config(EXAMPLES[name], name).reviewers
    Draft202012Validator(config_schema()).validate(yaml.safe_load(EXAMPLES[name]))


def test_the_schema_asks_only_for_a_provider_and_refuses_unknown_keys():
    Draft202012Validator.check_schema(config_schema())
    is_valid = Draft202012Validator(config_schema()).is_valid
    assert is_valid({"reviewers": [{"provider": "openai"}]})
    assert not is_valid({"reviewers": [{"name": "a"}]})
    assert not is_valid({"gate": {"scroe": 5}})


def test_the_manual_shows_a_real_error():
    with pytest.raises(InputError) as caught:
        parse_config("gate:\n  scroe: 5", CONFIG_PATH)
    assert f"\n{caught.value}\n" in PAGE
