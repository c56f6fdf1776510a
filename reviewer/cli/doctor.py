"""`reviewer doctor`: checks the config, the keys and the model ids, without spending anything."""

import argparse
import asyncio
from collections.abc import Mapping

from reviewer.change.trees import DirectoryTree
from reviewer.cli import console
from reviewer.cli.inputs import project_root, read_config
from reviewer.config.reviewers import Reviewer
from reviewer.errors import Exit
from reviewer.panel.members import candidates
from reviewer.panel.panel import Panel
from reviewer.plan.planner import check_settings
from reviewer.providers.keys import key_variable
from reviewer.providers.protocol import CallError
from reviewer.report.escape import terminal_text

CHECK_SECONDS = 30


def run(args: argparse.Namespace, environ: Mapping[str, str]) -> int:
    tree = DirectoryTree(project_root())
    config, path = read_config(args, tree)
    panel = Panel(config, environ)
    reviewers = panel.reviewers or candidates(config)

    found = args.config or (path if tree.read(path) is not None else None)
    results = [(True, f"config: {found} is valid" if found else f"config: there is no {path}, so the defaults apply")]
    results += [(False, warning) for warning in check_settings(tree, config, reviewers)]
    if not panel.reviewers and not config.reviewers:
        results.append((False, f"no key is set: set one or more of {', '.join(map(key_variable, reviewers))}"))
        reviewers = ()
    elif len(reviewers) < config.gate.quorum:
        results.append((False, f"gate.quorum is {config.gate.quorum}: set more vendors' keys, or lower it"))

    async def check_all() -> list[tuple[bool, str]]:
        return await asyncio.gather(*(_check(panel, reviewer) for reviewer in reviewers))

    results += panel.run(check_all())
    console.emit("\n".join(f"{'ok  ' if well else 'FAIL'}  {terminal_text(text)}" for well, text in results), None)
    return Exit.OK if all(well for well, _ in results) else Exit.BAD_INPUT


async def _check(panel: Panel, reviewer: Reviewer) -> tuple[bool, str]:
    try:
        async with asyncio.timeout(CHECK_SECONDS):
            await panel.check(reviewer)
    except CallError as error:
        return False, f"{reviewer.name}: {error}"
    except TimeoutError:
        return False, f"{reviewer.name}: no answer in {CHECK_SECONDS} s; check the network and base_url"
    return True, f"{reviewer.name}: {reviewer.model} is available"
