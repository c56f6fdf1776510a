"""Which findings stand beside the code, and that their full text stands once on the page."""

from dataclasses import replace

import pytest

from reviewer.chairman.findings import Ruling
from reviewer.report.annotations import render_annotations
from reviewer.report.inline import inline_findings
from reviewer.report.markdown import render_finding, render_markdown
from reviewer.verdict.decision import Grounds, Score
from tests.builders import decision, finding, report
from tests.report import samples
from tests.report.rendering import Page

CONFIRMED, UNSURE = Ruling(ruling="confirmed"), Ruling(ruling="unsure")
LOW, MODERATE = Score(2.0, "informational", False), Score(5.0, "moderate", False)


@pytest.mark.parametrize(
    ("fields", "reviewers", "score", "wanted"),
    [
        ({"blocking": True}, 3, LOW, True),
        ({"priority": "P1", "ruling": UNSURE}, 3, LOW, True),
        ({"by": ("claude", "gpt")}, 3, LOW, True),
        ({"ruling": CONFIRMED}, 3, LOW, True),
        ({"ruling": UNSURE}, 3, MODERATE, False),
        ({}, 3, MODERATE, False),
        ({"priority": "P0", "status": "dismissed"}, 3, MODERATE, False),
        ({"ruling": UNSURE}, 1, MODERATE, False),
        ({"ruling": CONFIRMED}, 1, LOW, True),
        ({}, 1, MODERATE, True),
        ({}, 1, LOW, False),
        ({"priority": "P3"}, 1, MODERATE, False),
        ({"blocking": True}, 1, LOW, True),
    ],
)
def test_who_gets_an_inline_comment(fields, reviewers, score, wanted):
    found = finding(**{"priority": "P2"} | fields)
    review = report(found, score=score, gate=decision([found], grounds=Grounds(dispatched=reviewers)))
    assert inline_findings(review) == [found] * wanted


def test_the_summary_is_brief_about_what_has_an_inline_comment_and_only_about_that():
    grave = samples.INJECTION
    text = Page(render_markdown(samples.blocked(), dismiss_command=samples.DISMISS, commented={grave.id})).text
    assert not any(words in text for words in ("returns every order", grave.remediation, "JSON report"))
    for words in ("SQL injection", "shop/orders.py:42", "in its inline comment", f"dismiss {grave.id}"):
        assert words in text
    assert samples.RACE.description in text and text.count("in its inline comment") == 1


def test_an_annotation_has_the_full_text_only_where_no_comment_has_it():
    review = report(samples.INJECTION, samples.RACE, samples.SLOW)
    assert ["returns every order" in command for command in render_annotations(review)] == [True, False, False]
    error, warning = render_annotations(review, commented={samples.INJECTION.id, samples.SLOW.id})
    assert "SQL injection" in error and "returns every order" not in error
    assert samples.RACE.description in warning


def test_code_that_one_click_cannot_commit_is_shown_as_plain_code():
    body = render_finding(replace(samples.INJECTION, suggestion="```suggestion\nreturn 0\n```"), with_suggestion=True)
    assert "```\nreturn 0\n```" in body and "```suggestion" not in body
