import re
from pathlib import Path

import pytest

from reviewer.config.load import parse_config
from reviewer.config.models import FAMILIES
from reviewer.config.reviewers import DEFAULT_MODELS
from reviewer.providers.keys import VENDORS

MANUAL = (Path(__file__).parents[2] / "docs" / "models.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("provider", VENDORS)
def test_the_table_of_providers_matches_the_code(provider):
    row = next(line for line in MANUAL.splitlines() if line.startswith(f"| `{provider}` |"))
    vendor = VENDORS[provider]
    names = [name for name in re.findall(r"`(.+?)`", row) if name != "generateContent"]
    assert names == [provider, *vendor.key_variables, DEFAULT_MODELS[provider], vendor.url_variable]


def test_every_window_is_listed():
    assert {f"{family.window:,}" for rows in FAMILIES.values() for family in rows} <= set(
        re.findall(r"[\d,]+\d", MANUAL)
    )


def test_the_example_is_a_valid_config():
    (example,) = re.findall(r"```yaml\n(.*?)```", MANUAL, re.DOTALL)
    assert [reviewer.name for reviewer in parse_config(example, "models.md").reviewers] == ["local", "azure"]
