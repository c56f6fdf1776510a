"""What a run is set up with: the config and the spec, both from the base branch, and the panel."""

import posixpath
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial

from reviewer.action.run import Run
from reviewer.agent.cache import ReplyCache
from reviewer.change.model import Snapshot
from reviewer.change.trees import GitTree
from reviewer.config.load import config_in_tree, load_config
from reviewer.config.settings import Config, Gate
from reviewer.config.source import ConfigError, ConfigSource, OpenRepository
from reviewer.errors import InputError
from reviewer.github.client import GitHubError
from reviewer.github.fetch import open_remote
from reviewer.github.issues import closing_issues
from reviewer.github.shared_config import open_shared, read_file
from reviewer.panel.members import secrets_of
from reviewer.panel.panel import Panel


@contextmanager
def reading_settings() -> Iterator[None]:
    """Whatever is wrong with an input, the spec or a prompt is a fault of the config too."""
    try:
        yield
    except InputError as error:
        if isinstance(error, ConfigError) or is_outage(error):
            raise
        raise ConfigError(str(error)) from None


def read_config(run: Run, snapshot: Snapshot) -> tuple[Config, ConfigSource]:
    named, shared = run.inputs.text("config"), _shared_repositories(run)
    if named and _is_being_added(snapshot, named):
        config, source = Config(), ConfigSource(path=posixpath.normpath(named), open_repository=shared)
    else:
        config, source = config_in_tree(snapshot.trusted, named or None, shared)
    run.runner.mask(secrets_of(config, run.environ))  # the config can name more of them
    return config.with_max_cost(run.inputs.dollars("max_cost_usd")), source


def config_on_branch(run: Run, branch: str) -> Config:
    named, shared = run.inputs.text("config") or None, _shared_repositories(run)
    with open_remote(run.client) as remote:
        try:
            tip = remote.tip(branch)
            remote.fetch(tip)
        except GitHubError:  # git is down, which is just when a bypass is needed
            return load_config(partial(read_file, run.client, f"refs/heads/{branch}"), named, shared)[0]
        return config_in_tree(GitTree(remote.git, tip), named, shared)[0]


def gate_on_branch(run: Run, branch: str) -> Gate | None:
    """None in an outage, which says nothing about the gate. A config that is broken enforces it."""
    try:
        return config_on_branch(run, branch).gate
    except InputError as error:
        run.runner.note(f"The config on {branch} could not be read. {error}")
        return None if is_outage(error) else Gate()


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


@contextmanager
def open_panel(run: Run, config: Config) -> Iterator[Panel]:
    folder = run.inputs.text("cache_dir") and run.runner.folder(run.inputs.text("cache_dir"))
    fresh = run.inputs.flag("fresh")
    replies = ReplyCache(folder, run.environ, fresh) if folder else None
    try:
        yield Panel(config, run.environ, cache=replies, progress=run.runner)
    finally:
        if folder:
            run.runner.hand_over(folder)


def is_outage(error: InputError) -> bool:
    return isinstance(error, GitHubError) and error.is_outage


def _is_being_added(snapshot: Snapshot, path: str) -> bool:
    """The pull request that sets the Action up must work too."""
    path = posixpath.normpath(path)
    return path not in snapshot.trusted.paths() and path in snapshot.head.paths()


def _shared_repositories(run: Run) -> OpenRepository:
    token = run.inputs.text("config_token") or run.client.token
    return cache(partial(open_shared, environ=run.environ, token=token, token_name="the input config_token"))
