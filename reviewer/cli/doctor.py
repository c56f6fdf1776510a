"""`reviewer doctor`: checks the config, the workflows, the sign-ins and the model ids, without spending anything."""

import argparse
import asyncio
from collections.abc import Iterator, Mapping

from reviewer.change.model import Tree
from reviewer.change.trees import DirectoryTree
from reviewer.cli import console, shipped
from reviewer.cli.diagnosis import Diagnosis
from reviewer.cli.inputs import project_root
from reviewer.cli.settings import read_config
from reviewer.cli.workflow_checks import check_workflows
from reviewer.config.problems import spell_key
from reviewer.config.reviewers import Reviewer
from reviewer.config.settings import Config
from reviewer.config.source import ConfigSource
from reviewer.errors import Exit
from reviewer.github.client import Client, GitHubError
from reviewer.github.memory.status_state import CONTEXT
from reviewer.github.required_checks import has_merge_queue, required_checks
from reviewer.panel.members import candidates, lacks_key, offer_of_commands
from reviewer.panel.panel import Panel
from reviewer.plan.planner import check_settings
from reviewer.providers.keys import key_variable
from reviewer.providers.protocol import CallError
from reviewer.report.escape import terminal_text
from reviewer.wording import some

CHECK_SECONDS = 30


def run(args: argparse.Namespace, environ: Mapping[str, str]) -> int:
    tree = DirectoryTree(project_root())
    config, source = read_config(args, tree, environ)
    panel = Panel(config, environ)
    rules, has_queue = _check_rules(Client.from_environ(args.repo, environ), config) if args.repo else (None, False)
    workflows = check_workflows(tree, config, extends_shared=bool(source.shared), has_queue=has_queue)
    found = [*_check_config(config, source, tree, panel), *_check_panel(config, panel, environ), *workflows]
    if rules:
        found.append(rules)
    console.emit("\n".join(f"{level:4}  {terminal_text(text)}" for level, text in found), None)
    if not workflows:
        console.say("No workflow here uses the Action. To review pull requests, run `reviewer init`.")
    return Exit.BAD_INPUT if any(diagnosis.level == "FAIL" for diagnosis in found) else Exit.OK


def _check_config(config: Config, source: ConfigSource, tree: Tree, panel: Panel) -> Iterator[Diagnosis]:
    if source.files:
        yield Diagnosis("ok", f"config: {source.files[0]} is valid")
    else:
        yield Diagnosis("ok", f"config: there is no {source.path}, so the defaults apply")
    for file in source.files[1:]:
        yield Diagnosis("ok", f"config: it extends {file}")
    for shared in dict.fromkeys(file.repository for file in source.files):
        if shared and not shared.is_pinned:
            follows = f"config: it follows {shared.ref or 'the default branch'} of {shared.name}."
            yield Diagnosis("note", f"{follows} {shipped.PIN_THE_POLICY} Today that is @{shared.commit}.")
    for warning in source.warnings:
        yield Diagnosis("warn", warning)
    for warning in check_settings(tree, config, panel.reviewers or candidates(config)):
        yield Diagnosis("FAIL", warning)


def _check_panel(config: Config, panel: Panel, environ: Mapping[str, str]) -> Iterator[Diagnosis]:
    reviewers = panel.reviewers or config.reviewers
    if not reviewers:
        variables = ", ".join(map(key_variable, candidates(config)))
        yield Diagnosis("FAIL", f"no key is set: set one or more of {variables}{offer_of_commands(environ)}")
        return
    for key, quorum in config.gate.quorums().items():
        if len(reviewers) < quorum:
            yield Diagnosis("FAIL", f"{spell_key(key)} is {quorum}: set more vendors' keys, or lower it")

    async def check_all() -> list[Diagnosis]:
        return await asyncio.gather(*(_check_reviewer(panel, reviewer) for reviewer in reviewers))

    for reviewer, (level, text) in zip(reviewers, panel.run(check_all()), strict=True):
        warns = shipped.may_have_free_key(reviewer) and not lacks_key(reviewer, environ)
        yield Diagnosis(level, f"{text.removesuffix('.')}. {shipped.FREE_GEMINI_KEY}" if warns else text)


async def _check_reviewer(panel: Panel, reviewer: Reviewer) -> Diagnosis:
    try:
        async with asyncio.timeout(CHECK_SECONDS):
            await panel.check(reviewer)
    except CallError as error:
        return Diagnosis("FAIL", f"{reviewer.name}: {error}")
    except TimeoutError:
        return Diagnosis("FAIL", f"{reviewer.name}: no answer in {CHECK_SECONDS} s; check the network and base_url")
    return Diagnosis("ok", f"{reviewer.name}: {reviewer.model} is available")


def _check_rules(client: Client, config: Config) -> tuple[Diagnosis, bool]:
    """Whether the default branch requires the status, and whether it has a merge queue."""
    client.wait_at_most(CHECK_SECONDS)
    why = "Check the name, and set GH_TOKEN to a token that may read the repository."
    try:
        branch = client.get("")["default_branch"]
        if (required := required_checks(client, branch)) is not None:
            return _check_required(f"{client.repository}: {branch}", required, config), has_merge_queue(client, branch)
    except GitHubError as error:
        why = str(error) if error.is_outage else why
    return Diagnosis("FAIL", f"{client.repository}: cannot tell whether `{CONTEXT}` is required. {why}"), False


def _check_required(where: str, required: set[str], config: Config) -> Diagnosis:
    if CONTEXT not in required:
        others = f", only {some(sorted(required))}" if required else ""
        fix = "Under Settings > Rules, add that status, and not the job, to an active ruleset."
        return Diagnosis("FAIL", f"{where} does not require `{CONTEXT}`{others}, so it stops no merge. {fix}")
    if not config.gate.enforce:
        return Diagnosis("note", f"{where} requires `{CONTEXT}`, but with `gate.enforce: false` it is always green")
    return Diagnosis("ok", f"{where} requires `{CONTEXT}`")
