"""The config and the spec, both from the base branch."""

import posixpath

from reviewer.action.run import Run
from reviewer.change.model import Snapshot
from reviewer.config.load import find_config
from reviewer.config.settings import Config
from reviewer.errors import InputError
from reviewer.github.client import GitHubError
from reviewer.github.issues import closing_issues


def read_config(run: Run, snapshot: Snapshot) -> tuple[Config, str]:
    named = run.inputs.text("config")
    if named and _is_being_added(snapshot, named):
        config, path = Config(), posixpath.normpath(named)
    else:
        config, path = find_config(snapshot.trusted, named or None)
    return config.with_max_cost(run.inputs.dollars("max_cost_usd")), path


def read_spec(run: Run, snapshot: Snapshot, config: Config, number: int) -> str | None:
    if named := run.inputs.text("spec"):
        if _is_being_added(snapshot, named):
            run.warn(f"This change adds the spec {named}, which is used once it is merged.")
            return None
        if (text := snapshot.trusted.read(posixpath.normpath(named))) is None:
            raise InputError(f"The spec {named} is not a text file on the base branch. Check the input spec.")
        return text
    if not config.github.spec_from_issue:
        return None
    try:
        return closing_issues(run.client, number)
    except GitHubError as error:
        if error.is_outage:
            raise
        run.warn(f"The issue could not be read, so the review had no spec. {error}")
        return None


def _is_being_added(snapshot: Snapshot, path: str) -> bool:
    """The pull request that sets the Action up must work too."""
    path = posixpath.normpath(path)
    return path not in snapshot.trusted.paths() and path in snapshot.head.paths()
