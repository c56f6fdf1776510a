"""The vocabulary that every stage shares."""

from typing import Literal, get_args

Lens = Literal["security", "correctness", "performance", "maintainability", "reliability"]
LENSES: tuple[Lens, ...] = get_args(Lens)

# The gravest sorts first, so min() picks it.
Priority = Literal["P0", "P1", "P2", "P3"]
PRIORITIES: tuple[Priority, ...] = get_args(Priority)

ReviewerVerdict = Literal["no", "with_fixes", "yes"]
VERDICTS: tuple[ReviewerVerdict, ...] = get_args(ReviewerVerdict)

STATIC = "static"  # the built-in reviewer's name

Tier = Literal["informational", "moderate", "important", "critical"]
Outcome = Literal["pass", "blocked", "incomplete", "bypassed"]
