"""What the figures leave out, in words."""

from collections.abc import Iterator, Sequence

from reviewer.github.survey.reader import RepositoryHistory
from reviewer.stats.model import PullStats, Unknown, UnknownReason
from reviewer.wording import some

_TEXTS: dict[UnknownReason, str] = {
    "no_status": (
        "No status of ours was found, so they count as not reviewed. Either the Action did not run, or GitHub has "
        "deleted the statuses, which it does after 90 days by default."
    ),
    "foreign_status": (
        "Statuses that {strangers} posted under our name were not believed. If your workflow's token has that login, "
        "name it with --posted-by."
    ),
    "unread_statuses": (
        "Of some commits only the last status was read, so the time to a verdict, or a run before it, may be missing."
    ),
    "force_push": "After a force-push, only the last of the replaced commits can be found, so blocks may be missing.",
    "unreviewed_push": "The last push got no complete review, so it may have fixed blocks that count as standing.",
    "ledger": "The ledger lacks records that the statuses knew of, so dismissals may be missing.",
    "unnamed_blocks": "There were more blocks than a status can name, and the rest count as one.",
    "comment_missing": "The summary comment was deleted or is turned off, so findings and cost are left out.",
    "comment_unverified": (
        "The summary comment was edited, or no status vouches for it, so findings and cost are left out."
    ),
    "earlier_findings": "The summary comment no longer holds every earlier finding, so the reviewers' counts are low.",
    "earlier_cost": "The summary comment is younger than the first review, whose cost is therefore missing.",
    "unknown_price": "A model's price is unknown, so its cost is missing. Set `price` for that reviewer.",
}


def unknowns(repositories: Sequence[RepositoryHistory], pulls: Sequence[PullStats]) -> Iterator[Unknown]:
    for repository in repositories:
        if repository.ledger_problem:
            yield Unknown(reason="ledger", text=repository.ledger_problem, pull_requests=())
    strangers = sorted({login for each in repositories for pull in each.pulls for login in pull.strangers})
    for reason, text in _TEXTS.items():
        if names := tuple(pull.name for pull in pulls if reason in pull.unknown):
            yield Unknown(reason=reason, text=text.format(strangers=some(strangers)), pull_requests=names)
