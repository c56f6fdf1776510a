"""`reviewer init`: the workflows and a config for this repository."""

import argparse
from collections.abc import Mapping, Sequence
from importlib.resources import files
from pathlib import Path

from reviewer.change.git import Git, NotARepositoryError
from reviewer.config.load import CONFIG_PATHS
from reviewer.config.reviewers import Reviewer
from reviewer.config.settings import Config
from reviewer.errors import Exit, InputError
from reviewer.github.memory.status_state import CONTEXT
from reviewer.panel.members import candidates, panel_of
from reviewer.providers.keys import key_variable

WORKFLOWS = {"consensus-review": "workflow.yml", "consensus-review-expiry": "expiry.yml"}
PLACEHOLDER = "OWNER/consensus-review"  # a release puts its own address in the templates


def run(args: argparse.Namespace, environ: Mapping[str, str]) -> int:
    try:
        root = Git.discover(Path.cwd()).directory
    except NotARepositoryError:
        raise InputError("This folder is not in a git repository. Run `reviewer init` inside one.") from None
    reviewers = panel_of(Config(), environ) or candidates(Config())
    has_placeholder = False
    for name, template in WORKFLOWS.items():
        paths, text = [f".github/workflows/{name}.{suffix}" for suffix in ("yml", "yaml")], _template(template)
        has_placeholder |= _create(root, paths, text) and PLACEHOLDER in text
    is_new = _create(root, CONFIG_PATHS, _template("config.yaml").format(reviewers=_listed(reviewers)))
    secrets = ", ".join(map(key_variable, reviewers)) if is_new else "the keys of the config's reviewers"
    steps = [
        f"Add {secrets} under Settings > Secrets and variables > Actions.",
        "Open a pull request with these files. It gets the first review.",
        f"Once it is merged, require the status check `{CONTEXT}` under Settings > Rules.",
    ]
    if has_placeholder:
        steps.insert(0, f"In the workflows, replace {PLACEHOLDER}@v0 with the repository and tag of this Action.")
    print("\nNext:", *(f"{number}. {step}" for number, step in enumerate(steps, 1)), sep="\n")
    return Exit.OK


def _template(name: str) -> str:
    return (files("reviewer.cli") / "templates" / name).read_text(encoding="utf-8")


def _listed(reviewers: Sequence[Reviewer]) -> str:
    return "\n".join(f"  - name: {r.name}\n    provider: {r.provider}\n    model: {r.model}" for r in reviewers)


def _create(root: Path, spellings: Sequence[str], text: str) -> bool:
    """Writes the first spelling unless any of them exists."""
    for name in spellings:
        if (root / name).is_symlink() or (root / name).exists():
            print(f"Kept {name}, which already exists.")
            return False
    path = root / spellings[0]
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8", newline="\n") as file:
            file.write(text)
    except OSError as error:
        raise InputError(f"{spellings[0]} cannot be written: {error.strerror}.") from None
    print(f"Wrote {spellings[0]}.")
    return True
