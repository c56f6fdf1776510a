"""The checks that a branch requires, by its rulesets and by classic branch protection."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any
from urllib.parse import quote

from reviewer.github.client import Client, GitHubError


def required_checks(client: Client, branch: str) -> set[str] | None:
    """None if the token may read neither kind of rule."""
    path, answers = f"branches/{quote(branch)}", []
    sources: tuple[Callable[[], Iterator[str]], ...] = (
        partial(_by_rulesets, client, path),
        lambda: _classic(client.get(path).get("protection")),
        lambda: _classic(client.get(f"{path}/protection")),  # the fuller answer, for an admin
    )
    for source in sources:
        try:
            answers.append(set(source()))
        except GitHubError as error:
            if not error.is_unavailable:
                raise
    return set().union(*answers) if answers else None


def has_merge_queue(client: Client, branch: str) -> bool:
    """As far as its rulesets say."""
    try:
        return any(rule["type"] == "merge_queue" for rule in client.pages(f"rules/branches/{quote(branch)}"))
    except GitHubError as error:
        if not error.is_unavailable:
            raise
        return False


def _by_rulesets(client: Client, path: str) -> Iterator[str]:
    """GitHub lists only the rules of active rulesets here."""
    for rule in client.pages(f"rules/{path}"):
        if rule["type"] == "required_status_checks":
            yield from (check["context"] for check in rule["parameters"]["required_status_checks"])


def _classic(protection: Any) -> Iterator[str]:
    required = (protection or {}).get("required_status_checks") or {}
    if required.get("enforcement_level") != "off":
        yield from required.get("contexts", ())
        yield from (check["context"] for check in required.get("checks", ()))
