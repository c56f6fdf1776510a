"""Lookups and regressions, from the replies to each format."""

import json
from dataclasses import replace

from reviewer.chairman.chairman import merge_replies
from reviewer.chairman.replies import Failure, Lookup, PanelMember, Replies, Reply
from reviewer.report.json_report import render_json
from reviewer.report.markdown import render_finding, render_markdown
from reviewer.report.terminal import render_terminal
from reviewer.terms import LENSES
from tests.builders import claim, finding, report, reviewer_result
from tests.fakes.scripted import added
from tests.report.rendering import Page

READ = Lookup("read_file", '{"path": "shop/tax.py"}', 1_200)
SEARCH = Lookup("search", '{"pattern": "("}', 40, failed=True)
MEMBERS = tuple(PanelMember(name, "anthropic", "model", LENSES) for name in ("claude", "gpt"))


def merged(*received, failures=()):
    replies = Replies(members=MEMBERS, chunks=(("shop/orders.py",),) * 2, received=received, failures=failures)
    return merge_replies(replies, [added("shop/orders.py", "x = 1")])


def test_a_reviewer_keeps_its_lookups_in_order_also_those_that_led_to_no_answer():
    reply = Reply(reviewer="claude", chunk=1, lookups=(SEARCH, READ))
    claude, gpt = merged(reply, failures=(Failure("claude", 0, "no answer", lookups=(READ,)),)).reviewers
    assert (claude.lookups, gpt.lookups) == ((READ, SEARCH, READ), ())


def test_every_format_that_lists_reviewers_lists_their_lookups():
    review = report(reviewers=(reviewer_result(lookups=(SEARCH, *[READ] * 6)), reviewer_result("gpt")))
    page = Page(render_markdown(review))
    assert '| claude | `read_file` | `{"path": "shop/tax.py"}` | 1,200 bytes |' in page.source
    assert "Lookups (7)" in page.text and "read_file" not in page.unfolded
    screen = render_terminal(review, colour=False, width=80)
    assert 'claude made 7 lookups\n  search {"pattern": "("}: failed\n' in screen
    assert "2 more in the JSON report" in screen and "gpt made" not in screen
    listed = json.loads(render_json(review))["reviewers"][0]["lookups"]
    assert listed[1] == {"tool": "read_file", "arguments": READ.arguments, "bytes": 1_200, "failed": False}


def test_a_finding_is_a_regression_if_a_source_that_counts_says_so():
    def is_regression(said):
        replies = Reply(reviewer="claude", claims=(claim(impact="Richer."),)), Reply(reviewer="gpt", claims=(said,))
        [found] = merged(*replies).findings
        return found.regression

    said = claim("gpt", regression=True)
    assert is_regression(said)
    assert not is_regression(replace(said, regression=False))
    assert not is_regression(replace(said, preexisting=True))


def test_a_regression_is_marked():
    assert "· regression" in render_finding(finding(regression=True))
    assert "regression" not in render_finding(finding())
