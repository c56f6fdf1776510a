"""The manual says what the code does."""

import argparse
import os
import re
import shlex
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
import yaml

from reviewer.agent.answers import MAX_REPLY_CHARACTERS
from reviewer.change.limits import MAX_DIFF_BYTES, MAX_FILE_BYTES, MAX_FILES
from reviewer.cli.arguments import build_parser
from reviewer.config.load import parse_config
from reviewer.config.settings import Config

ROOT = Path(__file__).parents[1]
PAGES = {path: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]}


def blocks(language):
    found = re.findall(rf"```{language}\n(.*?)```", "\n".join(PAGES.values()), re.DOTALL)
    return [textwrap.dedent(block) for block in found]  # a block in a list is indented


def section(page, heading):
    return PAGES[ROOT / "docs" / page].split(f"\n## {heading}\n")[1].split("\n## ")[0]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", PAGES[page]):
        path = (page.parent / target).resolve() if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", PAGES[path], re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings}, anchor


def test_the_readme_lists_every_page_from_first_steps_to_reference():
    listed = re.findall(r"^\| \[.*?\]\((docs/.*?)\)", PAGES[ROOT / "README.md"], re.MULTILINE)
    assert sorted(ROOT / path for path in listed) == sorted(PAGES.keys() - {ROOT / "README.md"})
    assert listed == sorted(listed, key=lambda path: (path != "docs/get-started.md", "how-to/" not in path))


def test_the_first_review_prints_what_get_started_shows(tmp_path):
    page = PAGES[ROOT / "docs/get-started.md"]
    command, shown = re.search(r"^reviewer (run .*?)\n```.*?```text\n(.*?)```", page, re.MULTILINE | re.DOTALL).groups()
    without_keys = {"PATH": os.environ["PATH"], "HOME": str(tmp_path)}
    run = subprocess.run(
        [sys.executable, "-m", "reviewer", *shlex.split(command)],
        cwd=ROOT,
        env=without_keys,
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    assert run.returncode == 1
    assert run.stdout.startswith(shown)


def test_every_command_in_an_example_parses():
    script = "\n".join(blocks("sh")).replace("scripts/review ", "reviewer run ")
    commands = re.findall(r"(?:^|\| )reviewer ((?:.*\\\n)*.*)", script, re.MULTILINE)
    assert len(commands) > 10
    for command in commands:
        build_parser().parse_args(shlex.split(re.split(r"\s[#|>]\s", command.replace("\\\n", ""))[0]))


def test_the_table_of_commands_has_every_flag():
    [commands] = [
        action.choices for action in build_parser()._actions if isinstance(action, argparse._SubParsersAction)
    ]
    shared = set(re.findall(r"--[a-z-]+\b", section("cli.md", "Shared flags")))
    rows = dict(re.findall(r"^\| `([a-z]+)` \|.*\|(.*)\|$", section("cli.md", "Commands"), re.MULTILINE))
    flags = {name: set(parser._option_string_actions) - {"-h", "--help"} for name, parser in commands.items()}
    assert {name: set(re.findall("--[a-z-]+", row)) for name, row in rows.items()} == {
        name: own - shared for name, own in flags.items()
    }
    assert shared <= flags["run"]


def test_every_config_in_an_example_is_valid():
    configs = [block for block in blocks("yaml") if set(yaml.safe_load(block) or ()) & set(Config.model_fields)]
    assert len(configs) > 3
    for config in configs:
        parse_config(config, "example")


def test_the_workflow_in_the_readme_is_the_minimal_example():
    assert (ROOT / "examples/workflows/minimal.yml").read_text(encoding="utf-8") in blocks("yaml")


def test_the_python_example_runs():
    [example] = [block for block in blocks("python") if "reviewer.merge" in block]
    scope = {}
    exec(example, scope)
    assert len(scope["groups"]) == 1


def test_the_limits():
    table = section("security.md", "Limits")
    for limit in (f"{MAX_DIFF_BYTES // 10**6} MB", f"{MAX_FILES:,}", f"{MAX_FILE_BYTES // 10**6} MB"):
        assert f"| {limit} |" in table
    assert f"| {MAX_REPLY_CHARACTERS:,} characters |" in table


def test_the_map_has_every_package():
    listed = set(re.findall(r"`([a-z]+)/`", section("architecture.md", "Where things are"))) - {"reviewer"}
    assert listed == {path.name for path in (ROOT / "reviewer").iterdir() if path.is_dir()} - {"__pycache__"}
