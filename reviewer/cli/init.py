"""`reviewer init`: the workflows and a config for this repository, or a skill for its coding agents."""

import argparse
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from reviewer.change.git import Git, NotARepositoryError
from reviewer.change.trees import DirectoryTree
from reviewer.cli import console, shipped
from reviewer.cli.installed_from import installed_action
from reviewer.cli.shipped import PLACEHOLDER, template
from reviewer.config.misplaced import misplaced_configs
from reviewer.config.reviewers import Reviewer
from reviewer.config.settings import CONFIG_PATH, CONFIG_PATHS, Config
from reviewer.errors import Exit, InputError
from reviewer.github.memory.status_state import CONTEXT
from reviewer.panel.members import candidates, panel_of
from reviewer.providers.keys import key_variable
from reviewer.wording import printable

SKILL_FOLDERS = (".claude/skills", ".agents/skills")  # Claude Code reads the first, and other agents the second
ADVISORY = "\n# The status stays green and says what would block. Remove this to enforce it.\ngate:\n  enforce: false\n"
_OUR_STEP = re.compile(r"(?<=\buses: )(?!actions/)\S+")


def run(args: argparse.Namespace, environ: Mapping[str, str]) -> int:
    try:
        root = Git.discover(Path.cwd()).directory
    except NotARepositoryError:
        raise InputError("This folder is not in a git repository. Run `reviewer init` inside one.") from None
    if args.action or args.advisory or not args.agents:
        _set_up_reviews(root, args, environ)
    if args.agents:
        for folder in SKILL_FOLDERS:
            _create(root, [f"{folder}/consensus-review/SKILL.md"], template("skill.md"))
    return Exit.OK


def _set_up_reviews(root: Path, args: argparse.Namespace, environ: Mapping[str, str]) -> None:
    tree = DirectoryTree(root)
    meant = [path for path, is_certain in misplaced_configs(tree).items() if is_certain]
    if meant and not any(map(tree.exists, CONFIG_PATHS)):
        raise InputError(f"{printable(meant[0])} looks like a config. Move it to {CONFIG_PATH}, and run this again.")
    action = args.action or installed_action(environ)
    workflows = [_write_workflow(root, name, action, is_asked=bool(args.action)) for name in shipped.WORKFLOWS]
    reviewers = panel_of(Config(), environ) or candidates(Config())
    config = template("config.yaml").format(reviewers=_listed(reviewers), advisory=ADVISORY if args.advisory else "")
    is_new = _create(root, CONFIG_PATHS, config)

    steps = []
    if any(map(PLACEHOLDER.search, workflows)):
        steps.append(
            "In the workflows, replace OWNER/consensus-review@v0 with the repository and tag of this Action: "
            "`reviewer init --action OWNER/REPO@REF` does it."
        )
    if args.advisory and not is_new:
        steps.append("For advisory mode, add `enforce: false` under `gate:` in the config, which was not changed.")
    secrets = ", ".join(map(key_variable, reviewers)) if is_new else "the keys of the config's reviewers"
    require = f"require the status check `{CONTEXT}` under Settings > Rules"
    steps += [
        f"Add {secrets} under Settings > Secrets and variables > Actions.",
        "Open a pull request with these files. It gets the first review.",
        f"When `reviewer stats` has convinced you, remove `enforce: false` and {require}."
        if args.advisory
        else f"Once it is merged, {require}.",
        "Check the whole set-up with `reviewer doctor --repo OWNER/REPO`.",
    ]
    _show("\n".join(["\nNext:", *(f"{number}. {step}" for number, step in enumerate(steps, 1))]))
    _show(f"\nTo share one policy between repositories, name it in `extends`. {shipped.PIN_THE_POLICY}")
    if any(map(shipped.may_have_free_key, reviewers)):
        _show(f"Warning: {shipped.FREE_GEMINI_KEY}")


def _write_workflow(root: Path, name: str, action: str | None, *, is_asked: bool) -> str:
    """Returns the workflow's text. Of one that exists only the placeholder is ever changed, and only if asked."""
    paths = [f"{shipped.WORKFLOW_FOLDER}/{name}.{suffix}" for suffix in ("yml", "yaml")]
    tree = DirectoryTree(root)
    for path in paths:
        if action and is_asked and PLACEHOLDER.search(tree.read(path) or ""):
            _write(root, path, re.sub(PLACEHOLDER.pattern.encode(), action.encode(), (root / path).read_bytes()))
            _show(f"Filled in {action} in {path}.")
            break
    else:
        text = template(shipped.WORKFLOWS[name])
        _create(root, paths, _OUR_STEP.sub(lambda step: action or step[0], text))
    return "".join(DirectoryTree(root).read(path) or "" for path in paths)


def _show(text: str) -> None:
    console.emit(text, None)


def _listed(reviewers: Sequence[Reviewer]) -> str:
    return "\n".join(f"  - name: {r.name}\n    provider: {r.provider}\n    model: {r.model}" for r in reviewers)


def _create(root: Path, spellings: Sequence[str], text: str) -> bool:
    """Writes the first spelling unless any of them exists."""
    for name in spellings:
        if (root / name).is_symlink() or (root / name).exists():
            _show(f"Kept {name}, which already exists.")
            return False
    _write(root, spellings[0], text.encode())
    _show(f"Wrote {spellings[0]}.")
    return True


def _write(root: Path, name: str, data: bytes) -> None:
    try:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data)
    except OSError as error:
        raise InputError(f"{name} cannot be written: {error.strerror}.") from None
