"""Pull requests that are put on the fake GitHub as they were stored, with no run and no git."""

import hashlib
import re

from tests.fakes import github as fake_github
from tests.fakes.github_server import ACTIONS_BOT
from tests.released.pull_request import released


def sha(*seed):
    return hashlib.sha1(repr(seed).encode()).hexdigest()


def add_pull(github, statuses=None, summary=None, *, author="developer", merged=False, **fields):
    """`statuses` has a list for each commit, and the last commit is the head."""
    number = len(github.pulls) + 1
    statuses = statuses or {sha(number): []}
    github.pulls[number] = {
        "number": number,
        "state": "closed" if merged else "open",
        "merged": merged,
        "created_at": fake_github.now(),
        "user": fake_github.user(author),
        "commits": list(statuses),
        "head": {"ref": f"stored-{number}", "sha": list(statuses)[-1]},
        **fields,
    }
    for commit, own in statuses.items():
        for status in own:
            copied = {name: value for name, value in status.items() if name != "id"}
            github.add_status(commit, ACTIONS_BOT, **copied | {"target_url": _renumbered(status["target_url"], number)})
    if summary:
        github.add_comment(number, ACTIONS_BOT, summary)
    return github.pulls[number]


def _renumbered(link, number):
    link = re.sub(r"&pull=\d+", f"&pull={number}", link)
    return re.sub(r"&size=\d+&(.*)", lambda match: f"&size={len(match[1])}&{match[1]}", link)


def add_released(project, name, **fields):
    """As pull request 1, which its ledger is about."""
    stores = released(name)
    if stores["ledger"]:
        project.branch.push(stores["ledger"].encode())
    return add_pull(project.github, stores["statuses"], stores["summary"], **fields)
