"""The figures as Markdown with Mermaid charts, small enough for a job summary."""

from collections.abc import Iterable, Mapping, Sequence

from reviewer.report.escape import code_block, markdown_text
from reviewer.report.layout import fold
from reviewer.stats import sections
from reviewer.stats.model import Stats, Totals

MERGED_BLOCKS = 100
PULL_REQUESTS = 2_000  # GitHub drops a summary of more than 1 MiB

# Mermaid draws no legend, so the colours are fixed and the title names them.
_PALETTE = '%%{init: {"themeVariables": {"xyChart": {"plotColorPalette": "#0969da, #cf222e, #9a6700"}}}}%%'


def render_markdown(stats: Stats, *, server_url: str) -> str:
    links = {pull.name: f"{server_url}/{pull.repository}/pull/{pull.number}" for pull in stats.pull_requests}

    def section(table: sections.Table, *between: str) -> list[str]:
        return [f"### {table.title}", *between, _table(table, links)] if table.rows else []

    parts = [f"## {sections.heading(stats)}", _bullets(sections.headlines(stats.totals))]
    parts += section(sections.repositories(stats))
    parts += section(sections.weeks(stats), *_charts(sections.recent_weeks(stats)))
    parts += section(sections.blocks(stats))
    parts += section(sections.merged_blocks(stats, MERGED_BLOCKS))
    parts += section(sections.reviewers(stats))
    if (costs := sections.costliest(stats, PULL_REQUESTS)).rows:
        parts.append(_table(costs, links).join(fold(costs.title)))
    if sentences := sections.unknown(stats):
        parts += ["### What could not be known", _bullets(sentences)]
    return "\n\n".join(parts)


def _bullets(sentences: Iterable[str]) -> str:
    return "\n".join(f"- {markdown_text(sentence)}" for sentence in sentences)


def _table(table: sections.Table, links: Mapping[str, str]) -> str:
    def cells(row: Sequence[str]) -> list[str]:
        first, *others = map(markdown_text, row)
        return [f"[{first}]({links[row[0]]})" if table.header[0] == "Pull request" else first, *others]

    rule = ["---" if index < table.text_columns else "--:" for index in range(len(table.header))]
    lines = [f"| {' | '.join(row)} |" for row in (table.header, rule, *map(cells, table.rows))]
    return "\n".join([*lines, "", table.footnote]).strip()


def _charts(weeks: Mapping[str, Totals]) -> list[str]:
    """They hold only our own words, dates and numbers."""
    each = weeks.values()
    charts = [
        _chart(
            "Reviewed (blue), blocked or would block (red), incomplete (line)",
            "Pull requests",
            weeks,
            ("bar", [week.reviewed for week in each]),
            ("bar", [week.blocked + week.would_block for week in each]),
            ("line", [week.incomplete for week in each]),
        )
    ]
    if any(week.cost_usd for week in each):
        charts.append(_chart("Known cost", "US dollars", weeks, ("bar", [week.cost_usd or 0 for week in each])))
    return charts


def _chart(title: str, unit: str, mondays: Iterable[str], *series: tuple[str, Sequence[float]]) -> str:
    def number(value: float) -> str:
        return f"{value:.4f}".rstrip("0").rstrip(".")  # Mermaid reads no exponent

    top = max((value for _, values in series for value in values), default=0)
    labels = ", ".join(f'"{monday[5:]}"' for monday in mondays)
    lines = [f'title "{title}"', f'x-axis "Week of" [{labels}]', f'y-axis "{unit}" 0 --> {number(max(top, 1))}']
    lines += [f"{shape} [{', '.join(map(number, values))}]" for shape, values in series]
    return code_block("\n".join([_PALETTE, "xychart-beta", *(f"  {line}" for line in lines)]), "mermaid")
