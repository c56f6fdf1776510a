"""The names that lines of code use, and whose definitions may be worth a look."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from reviewer.plan.context.languages import LONGEST_LINE, Language
from reviewer.plan.context.statements import code_of, qualifier_before

# Keywords, and what standard libraries offer: a match in the repository is far more often a namesake than the thing.
COMMON = frozenset(
    """and assert async await case catch class def defer elif else except for foreach func function not pub return
    sizeof super switch this throw try typeof unless using while with yield self cls None True False NULL Self Some
    Err abs add all any append apply args bool bytes call cast char clear clone close collect concat contains copy
    count decode describe dict each encode endswith enumerate equals error exists expect extend filter find first
    float forEach format from get getattr group hasattr includes index insert int into isEmpty isinstance is_empty
    items iter join keys last len length list log lower make map match max min new next open pop print printf
    println push put range read reduce remove replace repr require set setattr size slice sort sorted split
    startswith str string strip sub sum test then toString trim tuple type unwrap update upper values write zip Add
    Any Array Boolean Box Callable Close Context Date Dict Error Errorf Exception Get Integer Iterable Iterator JSON
    List Map Math Number Object Option Optional Override Path Promise Record Result Sequence Set Sprintf String Task
    ToString TypeError ValueError Vec""".split()  # noqa: SIM905
)
_NAME = re.compile(r"\b(?:([A-Za-z_]\w{2,80}+)(?=[?!]?(?:<[\w, ]*>)?\()|_?[A-Z]\w{2,80}+)", re.ASCII)
_BARE_CALL = re.compile(
    r"(?<=\.)[a-z]+_\w+|\b[A-Z]\w{2,}|\b[a-z_]\w{2,}(?=[?!]?\()|^\s*+[a-z]+_\w+(?! ?[|+-]*=)\b", re.M
)
_DOCSTRING = re.compile(r'""".*?"""', re.DOTALL)


class Use(NamedTuple):
    name: str
    qualifier: str | None  # what stands before the dot: None without a dot, empty after an expression


def used_names(lines: Sequence[str], language: Language) -> list[Use]:
    """Calls first, then types and constants, each in the order of the code. What the lines declare is left out."""
    text = "\n".join(line for line in lines if len(line) <= LONGEST_LINE)
    code = code_of(_DOCSTRING.sub('""', text), language)
    calls: dict[Use, None] = {}
    others: dict[Use, None] = {}
    for found in (_BARE_CALL if language.family == "ruby" else _NAME).finditer(code):
        name = found[0].lstrip()
        if name in COMMON or name.startswith("__") or not name.isascii():
            continue
        use = Use(name, qualifier_before(code, found.end() - len(name)))
        (calls if found.lastindex or name.islower() else others)[use] = None
    left_out: set[str | None] = {name for name, _ in language.declared_in(lines)}
    # Of `Prices.round(x)`, the method says more than its class.
    left_out.update(use.qualifier for use in calls)
    return [use for use in calls | others if use.name not in left_out]
