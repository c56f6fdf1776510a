"""The names that scripts, configs and workflows written for the release rely on."""

import json
import re
from pathlib import Path

import pytest
import yaml

from tests.released.internals import EXIT_CODES
from tests.released.stored import SAMPLES, sample

ROOT = Path(__file__).parents[2]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())


def lost(name, today):
    return set(sample(name, "".join(f"{line}\n" for line in sorted(today))).splitlines()) - set(today)


def config_keys(schema, definitions, path=""):
    """Each key, and each value that it takes from a fixed set."""
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]]
    yield from (f"{path} = {value}" for value in schema.get("enum", ()))
    for name, inner in schema.get("properties", {}).items():
        yield (key := f"{path}.{name}".lstrip("."))
        yield from config_keys(inner, definitions, key)
    for inner in (*schema.get("anyOf", ()), *filter(None, [schema.get("items")])):
        yield from config_keys(inner, definitions, path)


def test_every_command_flag_and_choice_is_still_there(command):
    today = set()
    for name in ("", *re.findall(r"^    (\w+) ", command("--help").out, re.M)):
        today.add(f"reviewer {name}".strip())
        for flag, choices in re.findall(r"^  (--[\w-]+)(?: \{(.*?)\})?", command(*name.split(), "--help").out, re.M):
            today |= {" ".join(f"reviewer {name} {flag} {choice}".split()) for choice in ("", *choices.split(","))}
    assert lost("commands.txt", today) == set()


def test_every_exit_code_keeps_its_number():
    assert lost("exit-codes.txt", {f"{number} {name}" for name, number in EXIT_CODES.items()}) == set()


def test_every_config_key_is_still_in_the_schema():
    schema = json.loads((ROOT / "config.schema.json").read_text())
    assert lost("config-keys.txt", set(config_keys(schema, schema["$defs"]))) == set()


def test_a_config_with_every_key_is_still_taken(command):
    patch = b"--- /dev/null\n+++ b/a.py\n@@ -0,0 +1 @@\n+a = 1\n"
    result = command("plan", "--config", SAMPLES / "config.yaml", "--diff", "-", stdin=patch)
    assert result.code == 0, result.err


def test_every_input_default_and_output_of_the_action_is_still_there():
    today = {f"input {name} {details.get('default', '')}".strip() for name, details in ACTION["inputs"].items()}
    assert lost("action.txt", today | {f"output {name}" for name in ACTION["outputs"]}) == set()
    assert not any(details.get("required") for details in ACTION["inputs"].values())


@pytest.mark.parametrize("path", sorted((SAMPLES / "workflows").iterdir()), ids=lambda path: path.name)
def test_a_released_workflow_uses_only_inputs_and_outputs_that_exist(path):
    steps = [step for job in yaml.safe_load(path.read_text())["jobs"].values() for step in job["steps"]]
    ours = [step for step in steps if step.get("uses", "").startswith("OWNER/consensus-review@")]
    assert ours
    for step in ours:
        assert step.get("with", {}).keys() <= ACTION["inputs"].keys()
        assert set(re.findall(rf"steps\.{step.get('id')}\.outputs\.(\w+)", path.read_text())) <= set(ACTION["outputs"])
