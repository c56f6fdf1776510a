"""The evidence that two claims are one issue: how alike their words are, against how alike their places ask them to be.

The figures were chosen on recorded reviews; docs/quality.md has the method.
"""

import math
from functools import cached_property
from typing import Protocol

from reviewer.chairman.findings import Claim, Finding
from reviewer.chairman.placement import squeeze
from reviewer.chairman.words import likeness, names, terms

NEAR_LINES = 5

# The likeness of words that each kind of place asks for.
SAME_FINGERPRINT = 0.20
NEAR_OR_UNKNOWN = 0.27
SAME_FILE = 0.38
OTHER_FILE = 0.48
# A wrong match with an earlier review hides a bug, so there the place alone never decides, and helps less.
EARLIER_IN_PLACE = 0.32
EARLIER = 0.40

# A text with fewer terms says too little to overrule its place.
TERSE = 12
_APART = -math.inf


class LineRange(Protocol):
    @property
    def line(self) -> int | None: ...

    @property
    def end_line(self) -> int | None: ...


class Profile:
    """A claim or a finding, read once for all its comparisons."""

    def __init__(self, said: Claim | Finding) -> None:
        self.said = said
        self.terms = terms(f"{said.title} {said.description} {said.remediation}")
        self.terse = len(self.terms) < TERSE

    @cached_property
    def names(self) -> frozenset[str]:
        return names(f"{self.said.title} {self.said.description}")

    @cached_property
    def quote(self) -> str:
        return squeeze(self.said.quote)


def fingerprint_parts(said: Claim | Finding) -> tuple[str, int, str]:
    return said.path or "", (said.line or 0) // 3, said.category


def lines_between(a: LineRange, b: LineRange) -> int | None:
    """0 where their ranges overlap, and None where either has no line."""
    if a.line is None or b.line is None:
        return None
    return max(0, a.line - max(b.line, b.end_line or 0), b.line - max(a.line, a.end_line or 0))


def margin(a: Profile, b: Profile, alike: float) -> float:
    """By how much two claims of one review, whose words are so `alike`, pass for one issue. Below 0 they do not."""
    if a.said.path != b.said.path:
        if a.said.path is None or b.said.path is None:
            return alike - SAME_FILE
        if alike < OTHER_FILE or a.terse or b.terse or _made_twice(a, b) or _name_other_code(a, b):
            return _APART
        return alike - OTHER_FILE
    gap = lines_between(a.said, b.said)
    if gap is None or a.said.path is None:
        return alike - NEAR_OR_UNKNOWN
    if fingerprint_parts(a.said) == fingerprint_parts(b.said):
        return alike if a.terse or b.terse else alike - SAME_FINGERPRINT
    if gap <= NEAR_LINES:
        return alike - NEAR_OR_UNKNOWN
    return _APART if alike < SAME_FILE or _name_other_code(a, b) else alike - SAME_FILE


def margin_across_reviews(earlier: Profile, now: Profile) -> float:
    """The same for two reviews of one file, between which its lines may have moved."""
    gap = lines_between(earlier.said, now.said)
    near = gap is None or gap <= NEAR_LINES
    quoted = bool(earlier.quote and now.quote)
    same_code = quoted and (earlier.quote in now.quote or now.quote in earlier.quote)
    if quoted and not same_code and not near:
        return _APART
    in_place = same_code if quoted else near
    if not in_place and _name_other_code(earlier, now):
        return _APART
    asked = EARLIER_IN_PLACE if in_place and earlier.said.category == now.said.category else EARLIER
    return likeness(earlier.terms, now.terms) - asked


def _made_twice(a: Profile, b: Profile) -> bool:
    """One mistake in two files needs two fixes, and neither reviewer has confirmed the other's."""
    return a.said.description == b.said.description or (a.quote != "" and a.quote == b.quote)


def _name_other_code(a: Profile, b: Profile) -> bool:
    return bool(a.names and b.names) and a.names.isdisjoint(b.names)
