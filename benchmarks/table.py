"""Prints results as Markdown, row by row as they are measured."""


def heading(title: str, *columns: str) -> None:
    print(f"\n## {title}\n")
    row(*columns)
    print("|---" * len(columns) + "|")


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def verdict(met: bool) -> str:
    return "met" if met else "**missed**"


def ratio_heading(title: str, theirs: str) -> None:
    heading(title, "Measure", "Ours", theirs, "Ratio", "At most", "")


def ratio(name: str, ours: float, theirs: float, unit: str, most: float) -> None:
    digits = 0 if min(ours, theirs) >= 50 else 2
    amounts = (f"{amount:.{digits}f} {unit}" for amount in (ours, theirs))
    row(name, *amounts, f"{ours / theirs:.3f}", f"{most:g}", verdict(ours <= most * theirs))
