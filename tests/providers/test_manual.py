import re
from pathlib import Path

import pytest

from reviewer.config.load import parse_config
from reviewer.config.models import FAMILIES
from reviewer.config.reviewers import DEFAULT_MODELS, PLATFORMS
from reviewer.providers.keys import VENDORS
from reviewer.providers.platforms import SERVICES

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


@pytest.mark.parametrize(("provider", "platform"), SERVICES)
def test_the_table_of_clouds_matches_the_code(provider, platform):
    rows = [line for line in MANUAL.splitlines() if line.startswith(f"| `{platform}` |") and f"`{provider}`" in line]
    service = SERVICES[provider, platform]
    assert platform in PLATFORMS[provider]
    assert all(name in rows[0] for name in (*service.key_variables, service.url_variable, service.token_variable))


def test_the_examples_are_valid_configs():
    examples = re.findall(r"```yaml\n(.*?)```", MANUAL, re.DOTALL)
    assert [parse_config(example, "models.md").reviewers[0].name for example in examples] == ["anthropic", "local"]
