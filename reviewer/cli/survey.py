"""Turns `--repo`, `--since` and `--posted-by` into the histories of pull requests."""

import argparse
from collections.abc import Mapping
from time import sleep

from reviewer.cli import console
from reviewer.errors import InputError
from reviewer.github.client import Client
from reviewer.github.people import ACTIONS_BOT
from reviewer.github.survey.listing import PERMISSIONS
from reviewer.github.survey.reader import RepositoryHistory, survey

PATIENCE_SECONDS = 6 * 3600  # a limit resets within an hour, and a large organisation can reach it several times


def read_histories(args: argparse.Namespace, environ: Mapping[str, str]) -> list[RepositoryHistory]:
    names = {name.casefold(): name for name in args.repo}.values()
    clients = [Client.from_environ(name, environ, sleep=_wait) for name in names]
    if not clients[0].token:
        raise InputError(
            f"GitHub lists pull requests' statuses only to a token. Set GH_TOKEN to one that may read {PERMISSIONS}, "
            "as with `export GH_TOKEN=$(gh auth token)`."
        )
    for client in clients:
        client.wait_at_most(PATIENCE_SECONDS)
    with console.progress() as progress:
        return survey(clients, [ACTIONS_BOT, *args.posted_by], args.since, progress)


def _wait(seconds: float) -> None:
    if seconds >= 1:
        console.say(f"Waiting {seconds:,.0f} s: GitHub has reached a rate limit, or did not answer.")
    sleep(seconds)
