"""How one line uses a name."""

import re
from typing import Literal, NamedTuple

from reviewer.change.model import Match
from reviewer.plan.context.evidence import is_distinctive, is_import
from reviewer.plan.context.languages import Language
from reviewer.plan.context.statements import code_of, occurrences, qualifier_before

_CALL = re.compile(r"[?!]?\s?(?:<[^(]*>)?\(")
_ASSIGNED = re.compile(r"\s*=[^=]|:(?!:|$)")
_PROSE = re.compile(r"[ ,.]+[a-z]+ [a-z]+ [a-z]")

Verb = Literal["calls", "uses", "imports", "also declares"]


class Mention(NamedTuple):
    match: Match
    verb: Verb
    qualifier: str | None = None  # as in `names.Use`
    code: str = ""  # the line without strings and comments


def read_mention(match: Match, name: str, language: Language) -> Mention | None:
    """None where the name stands in a comment, a string or prose, or is a variable that only shares it."""
    if language.declared(match.text) == name:
        return Mention(match, "also declares")
    if is_import(match.text):
        return Mention(match, "imports")
    code = code_of(match.text, language)
    found = []
    for start in occurrences(code, name):
        qualifier = qualifier_before(code, start)
        if verb := _verb(code[:start], name, code[start + len(name) :], qualifier is not None, language):
            found.append(Mention(match, verb, qualifier, code))
    return min(found, key=lambda mention: mention.verb != "calls", default=None)


def _verb(before: str, name: str, after: str, dotted: bool, language: Language) -> Verb | None:
    if _CALL.match(after) or (language.family == "javascript" and before.endswith("<") and before[-2:-1] in " (>"):
        return "calls"
    if _PROSE.match(after) and language.family != "ruby":
        return None
    if not dotted and _ASSIGNED.match(after):
        return None
    if not dotted and name.islower() and not is_distinctive(name) and not before.endswith("@"):
        return None
    return "calls" if language.family == "ruby" and name.islower() else "uses"
