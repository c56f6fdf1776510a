"""Runs from which GitHub may withhold secrets and write access: a fork's, and Dependabot's."""

from dataclasses import replace

from reviewer.action.check import Check
from reviewer.action.events import Review
from reviewer.action.run import Run
from reviewer.github.pull import PullRequest
from reviewer.verdict.decision import Gap
from reviewer.verdict.this_review import ThisReview

DEPENDABOT = "dependabot[bot]"
_HOW_TO_START = "a maintainer starts the review by commenting `/review`."
_FORKS_KEYS = f"This run gets no keys, so only static checks ran: {_HOW_TO_START}"
_DEPENDABOTS_KEYS = (
    "Dependabot's runs get Dependabot's secrets only, so only static checks ran: add the key under Settings > Secrets "
    f"and variables > Dependabot, or {_HOW_TO_START}"
)
NO_CONFIG_TOKEN = f"This run gets none of the repository's secrets. If a shared config is private, {_HOW_TO_START}"


def is_restricted(task: Review, pull: PullRequest) -> bool:
    return task.as_pushed is not None and (pull.is_fork or pull.author == DEPENDABOT)


def as_restricted(run: Run, check: Check, review: ThisReview, *, lacks_keys: bool) -> ThisReview:
    if lacks_keys and review.grounds.gaps:  # the usual advice, to set a key, is of no use here
        review = review.with_gaps(Gap(_FORKS_KEYS if check.pull.is_fork else _DEPENDABOTS_KEYS))
    elif check.statuses.denial:
        run.warn("This run may not set the status. A maintainer can, by commenting `/review`.")
    return replace(review, restricted=lacks_keys or check.statuses.denial is not None)
