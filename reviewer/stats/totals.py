"""Adds pull requests up: in all, by repository, by week and by reviewer."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime, timedelta

from reviewer.github.survey.reader import RepositoryHistory
from reviewer.stats.model import (
    BLOCK_OUTCOMES,
    HIDES_COST,
    FindingStats,
    PullStats,
    ReviewerStats,
    Spread,
    Stats,
    Totals,
)
from reviewer.stats.pull import pull_stats
from reviewer.stats.unknown import unknowns

WEEK = timedelta(weeks=1)


def add_up(repositories: Sequence[RepositoryHistory], since: datetime | None) -> Stats:
    by_repository = {each.name: [pull_stats(each.name, pull) for pull in each.pulls] for each in repositories}
    pulls = [pull for own in by_repository.values() for pull in own]
    return Stats(
        since=since.isoformat() if since else None,
        totals=_totals(pulls),
        repositories={name: _totals(own) for name, own in by_repository.items()},
        weeks={monday.isoformat(): _totals(own) for monday, own in _by_week(pulls)},
        reviewers=tuple(_reviewers(finding for pull in pulls for finding in pull.findings)),
        unknown=tuple(unknowns(repositories, pulls)),
        pull_requests=tuple(pulls),
    )


def _totals(pulls: Sequence[PullStats]) -> Totals:
    outcomes = Counter(block.outcome for pull in pulls for block in pull.blocks)
    costs = [pull.cost_usd for pull in pulls if pull.cost_usd is not None]
    reviewed = [pull for pull in pulls if pull.reviewed]
    is_whole = all(pull.cost_is_whole for pull in pulls if pull.reviewed or HIDES_COST.intersection(pull.unknown))
    return Totals(
        pull_requests=len(pulls),
        reviewed=len(reviewed),
        blocked=sum(pull.blocked for pull in pulls),
        would_block=sum(pull.would_block for pull in pulls),
        incomplete=sum(pull.result == "incomplete" for pull in pulls),
        skipped=sum(pull.result == "skipped" for pull in pulls),
        bypassed=sum(pull.bypassed for pull in pulls),
        blocks={outcome: outcomes[outcome] for outcome in BLOCK_OUTCOMES},
        cost_usd=round(math.fsum(costs), 6) if costs or is_whole else None,
        cost_is_whole=is_whole,
        cost_usd_per_pull_request=_spread(pull.cost_usd or 0.0 for pull in reviewed if pull.cost_is_whole),
        seconds_to_verdict=_spread(seconds for pull in pulls for seconds in pull.seconds_to_verdict),
    )


def _spread(values: Iterable[float]) -> Spread | None:
    if not (ordered := sorted(values)):
        return None
    p90 = ordered[math.ceil(len(ordered) * 9 / 10) - 1]
    return Spread(count=len(ordered), median=round(statistics.median(ordered), 6), p90=p90, max=ordered[-1])


def _by_week(pulls: Sequence[PullStats]) -> Iterator[tuple[date, list[PullStats]]]:
    """Also the weeks in between in which nothing was opened."""
    weeks = defaultdict(list)
    for pull in pulls:
        day = datetime.fromisoformat(pull.opened_at).date()
        weeks[day - timedelta(days=day.weekday())].append(pull)
    if weeks:
        first, last = min(weeks), max(weeks)
        for number in range((last - first) // WEEK + 1):
            yield first + number * WEEK, weeks[first + number * WEEK]


def _reviewers(findings: Iterable[FindingStats]) -> Iterator[ReviewerStats]:
    """A shared finding counts for each of its reviewers."""
    by_name = defaultdict(list)
    for finding in findings:
        for name in finding.reviewers:
            by_name[name].append(finding)
    for name, own in sorted(by_name.items()):
        outcomes = Counter(finding.outcome for finding in own)
        yield ReviewerStats(
            name=name,
            findings=len(own),
            alone=sum(len(finding.reviewers) == 1 for finding in own),
            blocked=sum(finding.blocked for finding in own),
            fixed=outcomes["fixed"],
            dismissed=outcomes["dismissed"],
            refuted=outcomes["refuted"],
            gone=outcomes["gone"],
        )
