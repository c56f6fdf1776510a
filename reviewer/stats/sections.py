"""What the terminal and Markdown both show, as plain text that each of them escapes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from reviewer.report.wording import clip, dollars
from reviewer.stats.model import BlockOutcome, PullStats, Stats, Totals
from reviewer.wording import count, some

TITLE_LENGTH = 60
MAX_WEEKS = 26

_OUTCOMES: dict[BlockOutcome, str] = {
    "fixed": "Fixed",
    "dismissed": "Dismissed",
    "appealed": "Appealed and refuted",
    "bypassed": "Bypassed",
    "merged_regardless": "Merged regardless",
    "open": "Still open",
    "closed": "Closed unmerged",
    "other": "Ended otherwise",
}


@dataclass(frozen=True, slots=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: int = 1  # the others hold figures
    left_out: int = 0

    @property
    def footnote(self) -> str:
        return f"{self.left_out:,} more in the JSON output." if self.left_out else ""


def heading(stats: Stats) -> str:
    since = f" opened since {stats.since[:10]}" if stats.since else ""
    return f"Consensus Review: {count(stats.totals.pull_requests, 'pull request')}{since}"


def headlines(totals: Totals) -> list[str]:
    lines = [
        f"{totals.reviewed:,} reviewed, {totals.blocked:,} blocked, {totals.would_block:,} would have been blocked, "
        f"{totals.incomplete:,} incomplete, {totals.skipped:,} skipped."
    ]
    if cost := totals.cost_usd_per_pull_request:
        lines.append(
            f"Cost of a pull request: median {dollars(cost.median)}, 9 in 10 at most {dollars(cost.p90)}, "
            f"highest {dollars(cost.max)} ({count(cost.count, 'pull request')})."
        )
    if time := totals.seconds_to_verdict:
        lines.append(
            f"Time to a verdict: median {_duration(time.median)}, 9 in 10 within {_duration(time.p90)}, "
            f"longest {_duration(time.max)} ({count(time.count, 'commit')})."
        )
    return lines


def repositories(stats: Stats) -> Table:
    in_all = {"All": stats.totals} if len(stats.repositories) > 1 else {}
    return _counts("By repository", "Repository", {**stats.repositories, **in_all})


def recent_weeks(stats: Stats) -> dict[str, Totals]:
    return dict(list(stats.weeks.items())[-MAX_WEEKS:])


def weeks(stats: Stats) -> Table:
    return _counts("By week", "Opened in week of", recent_weeks(stats), max(len(stats.weeks) - MAX_WEEKS, 0))


def blocks(stats: Stats) -> Table:
    outcomes = stats.totals.blocks
    total = sum(outcomes.values())
    rows = [(_OUTCOMES[name], f"{n:,}", f"{n / total:.0%}") for name, n in outcomes.items() if total]
    return Table(f"What came of {count(total, 'block')}", ("Outcome", "Blocks", "Share"), rows)


def reviewers(stats: Stats) -> Table:
    header = ("Reviewer", "Findings", "Alone", "Blocked", "Fixed", "Dismissed", "Refuted", "Gone")
    rows = [(each.name, *_figures(getattr(each, column.lower()) for column in header[1:])) for each in stats.reviewers]
    return Table("By reviewer", header, rows)


def merged_blocks(stats: Stats, most: int) -> Table:
    """These are in the code now, so a person should look at them."""
    rows = [
        (
            pull.name,
            _OUTCOMES[block.outcome],
            clip(f"{block.priority} {block.title}", TITLE_LENGTH) if block.title else block.id,
        )
        for pull in sorted(stats.pull_requests, key=lambda pull: pull.opened_at, reverse=True)
        for block in pull.blocks
        if pull.state == "merged" and block.outcome in ("bypassed", "merged_regardless")
    ]
    header = ("Pull request", "Outcome", "Finding")
    return Table("Blocks that were merged", header, rows[:most], 3, max(len(rows) - most, 0))


def costliest(stats: Stats, most: int) -> Table:
    pulls = sorted((pull for pull in stats.pull_requests if pull.cost_usd), key=lambda pull: -(pull.cost_usd or 0))
    rows = [(pull.name, _cost(pull)) for pull in pulls[:most]]
    return Table("Cost by pull request", ("Pull request", "Cost"), rows, 1, len(pulls) - len(rows))


def unknown(stats: Stats) -> list[str]:
    return [
        f"{count(len(each.pull_requests), 'pull request')} ({some(each.pull_requests)}): {each.text}"
        if each.pull_requests
        else each.text
        for each in stats.unknown
    ]


def _counts(title: str, label: str, groups: Mapping[str, Totals], left_out: int = 0) -> Table:
    header = (label, "Opened", "Reviewed", "Blocked", "Would block", "Incomplete", "Cost")
    rows = [
        (name, *_figures((t.pull_requests, t.reviewed, t.blocked, t.would_block, t.incomplete)), _cost(t))
        for name, t in groups.items()
    ]
    return Table(title, header, rows, 1, left_out)


def _figures(numbers: Iterable[int]) -> list[str]:
    return [f"{number:,}" for number in numbers]


def _cost(of: Totals | PullStats) -> str:
    return dollars(of.cost_usd) if of.cost_is_whole or of.cost_usd is None else f"at least ${of.cost_usd:,.2f}"


def _duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes:,} min {rest} s" if minutes else f"{rest} s"
