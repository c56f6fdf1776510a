"""Who may give a command."""

import posixpath
from collections.abc import Sequence
from urllib.parse import quote

from reviewer.action.run import Run
from reviewer.change.encoding import decode_text
from reviewer.change.trees import GitTree
from reviewer.config.github import OverridesSettings
from reviewer.config.load import CONFIG_PATHS, find_config, parse_config
from reviewer.config.settings import Config
from reviewer.errors import InputError
from reviewer.github.client import GitHubError
from reviewer.github.fetch import open_remote
from reviewer.github.people import roles_of
from reviewer.github.pull import PullRequest


class Refused(InputError):
    """A command was not carried out."""


def require_write_access(run: Run) -> Sequence[str]:
    """The roles of whoever started this attempt."""
    if not (roles := roles_of(run.client, run.event.actor)):
        raise Refused("Only people with write access can give `/review` commands.")
    return roles


def require_authority(run: Run, pull: PullRequest) -> Config | None:
    """Returns the base branch's config, or None if it is not valid.

    The default branch's rules apply too. Otherwise an override could be had against a branch with laxer rules, and
    be taken along to another base.
    """
    roles = require_write_access(run)
    configs = {
        branch: _config_of(run, branch, is_admin="admin" in roles) for branch in {pull.base, pull.default_branch}
    }
    for branch, config in sorted(configs.items()):
        if config:
            _obey(config.github.overrides, run.event.actor.lower(), roles, pull)
        elif "admin" not in roles:
            raise Refused(f"The config on {branch} is invalid or unreadable, so only an admin may do this.")
    return configs[pull.base]


def _obey(rules: OverridesSettings, actor: str, roles: Sequence[str], pull: PullRequest) -> None:
    if rules.role not in roles:
        raise Refused(f"This takes {rules.role} access.")
    if rules.people and actor not in {login.lower() for login in rules.people}:
        raise Refused("Only the people named in `github.overrides.people` may do this.")
    if not rules.allow_author and actor == pull.author.lower():
        raise Refused("The author of a pull request may not do this. Ask someone else.")


def _config_of(run: Run, branch: str, *, is_admin: bool) -> Config | None:
    named = run.inputs.text("config") or None
    try:
        try:
            with open_remote(run.client) as remote:
                tip = remote.tip(branch)
                remote.fetch(tip)
                return find_config(GitTree(remote.git, tip), named)[0]
        except GitHubError:  # git is down, which is just when a bypass is needed
            return _config_by_api(run, branch, named)
    except InputError as error:
        if isinstance(error, GitHubError) and error.is_outage and not is_admin:
            raise
        run.warn(str(error))
        return None


def _config_by_api(run: Run, branch: str, named: str | None) -> Config:
    for path in (posixpath.normpath(named),) if named else CONFIG_PATHS:
        try:
            data = run.client.raw(f"contents/{quote(path)}", ref=f"refs/heads/{branch}", needs="contents: read")
        except GitHubError as error:
            if named or error.status != 404:
                raise
        else:
            if (text := decode_text(data)) is None:
                raise InputError(f"{path} is not a text file.")
            return parse_config(text, path)
    return Config()
