"""The figures for a terminal."""

import textwrap
from collections.abc import Iterator

from reviewer.report.escape import one_line, terminal_text
from reviewer.stats import sections
from reviewer.stats.model import Stats

LISTED = 5


def render_terminal(stats: Stats, *, width: int) -> str:
    tables = (
        sections.repositories(stats),
        sections.weeks(stats),
        sections.blocks(stats),
        sections.merged_blocks(stats, LISTED),
        sections.reviewers(stats),
        sections.costliest(stats, LISTED),
    )
    parts = [[sections.heading(stats), *sections.headlines(stats.totals)]]
    parts += [list(_table(table)) for table in tables if table.rows]
    if sentences := sections.unknown(stats):
        bullet = textwrap.TextWrapper(max(width, 40), "  - ", "    ", break_long_words=False, break_on_hyphens=False)
        parts.append(["What could not be known", *(bullet.fill(one_line(sentence)) for sentence in sentences)])
    return terminal_text("\n\n".join("\n".join(lines) for lines in parts))


def _table(table: sections.Table) -> Iterator[str]:
    rows = [[one_line(cell) for cell in row] for row in (table.header, *table.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    yield table.title
    for row in rows:
        cells = (
            cell.ljust(widths[i]) if i < table.text_columns else cell.rjust(widths[i]) for i, cell in enumerate(row)
        )
        yield f"  {'  '.join(cells)}".rstrip()
    if table.footnote:
        yield f"  {table.footnote}"
