"""Who may give a command."""

from collections.abc import Sequence

from reviewer.action.run import Run
from reviewer.action.settings import config_on_branch, is_outage
from reviewer.config.github import OverridesSettings
from reviewer.config.settings import Config
from reviewer.errors import InputError
from reviewer.github.people import roles_of
from reviewer.github.pull import PullRequest, final_target


class Refused(InputError):
    """A command was not carried out."""


def require_write_access(run: Run) -> Sequence[str]:
    """The roles of whoever started this attempt."""
    if not (roles := roles_of(run.client, run.event.actor)):
        raise Refused("Only people with write access can give `/review` commands.")
    return roles


def require_authority(run: Run, pull: PullRequest) -> Config | None:
    """Returns the final target's config, or None if it is not valid.

    The default branch's rules apply too. Otherwise an override could be had against a branch with laxer rules, and
    be taken along to another base.
    """
    roles = require_write_access(run)
    target = final_target(run.client, pull)
    configs = {branch: _config_of(run, branch, is_admin="admin" in roles) for branch in {target, pull.default_branch}}
    for branch, config in sorted(configs.items()):
        if config:
            _obey(config.github.overrides, run.event.actor.lower(), roles, pull)
        elif "admin" not in roles:
            raise Refused(f"The config on {branch} is invalid or unreadable, so only an admin may do this.")
    return configs[target]


def _obey(rules: OverridesSettings, actor: str, roles: Sequence[str], pull: PullRequest) -> None:
    if rules.role not in roles:
        raise Refused(f"This takes {rules.role} access.")
    if rules.people and actor not in {login.lower() for login in rules.people}:
        raise Refused("Only the people named in `github.overrides.people` may do this.")
    if not rules.allow_author and actor == pull.author.lower():
        raise Refused("The author of a pull request may not do this. Ask someone else.")


def _config_of(run: Run, branch: str, *, is_admin: bool) -> Config | None:
    try:
        return config_on_branch(run, branch)
    except InputError as error:
        if is_outage(error) and not is_admin:
            raise
        run.warn(str(error))
        return None
