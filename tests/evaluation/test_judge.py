import pytest

from reviewer.chairman.findings import Claim
from reviewer.evaluation.cases import Bug
from reviewer.evaluation.judge import closest_bug

BUGS = (
    Bug(
        at=["tax.py:8", "invoice.py:20-22"],
        description="compute_tax now returns a tuple, but its caller renewal_invoice still adds the result to a "
        "Decimal, so every subscription renewal raises TypeError.",
    ),
    Bug(at=["tax.py:9"], description="Fix rounding of half cents"),
)
TUPLE = "Returning a tuple breaks the renewal caller: adding it to a Decimal raises TypeError."


@pytest.mark.parametrize(
    ("path", "line", "description", "expected"),
    [
        ("tax.py", 8, TUPLE, 0),
        ("invoice.py", 25, TUPLE, 0),
        ("invoice.py", 90, TUPLE, 0),
        (None, None, TUPLE, 0),
        ("other.py", 8, TUPLE, None),
        ("tax.py", 8, "compute_tax has no docstring or type annotations.", None),
        ("tax.py", 8, "quantize uses banker's rounding here, so some totals are too low.", 1),
        ("tax.py", 60, "quantize uses banker's rounding here, so some totals are too low.", None),
    ],
)
def test_a_finding_needs_both_the_place_and_the_words(path, line, description, expected):
    assert closest_bug(Claim(reviewer="a", path=path, line=line, description=description), BUGS) == expected
