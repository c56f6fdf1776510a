import re

from hypothesis import given

from reviewer.report.compact import render_compact
from tests.builders import finding, report
from tests.report import samples
from tests.report.rendering import assert_safe_in_a_log, hostile


def test_each_finding_that_counts_is_one_line_worst_first():
    first, second, third = render_compact(samples.blocked()).splitlines()
    assert first.startswith("shop/orders.py:42: P0 SQL injection through `order_id`. `find_order` formats")
    assert first.endswith(f"[blocking, confirmed by the validator, id {samples.INJECTION.id}]")
    assert second.startswith("shop/stock.py:17: P1 ") and third.startswith("shop/orders.py:80: P2 ")


def test_no_findings_make_no_line():
    assert render_compact(samples.clean()) == ""


def test_a_finding_without_a_place_still_has_a_file_and_a_line():
    lines = render_compact(report(finding(path="a  b.py", line=None), finding(path=None, line=None))).splitlines()
    assert [line.partition(" P1")[0] for line in lines] == ["a  b.py:1:", "shop/orders.py:1:"]


def test_a_title_that_opens_the_description_is_not_said_twice():
    assert render_compact(report(finding(title="It leaks", description="It leaks. Close it."))).count("leaks") == 1


@given(hostile)
def test_untrusted_text_adds_no_line(text):
    output = render_compact(samples.saying(text))
    assert_safe_in_a_log(output)
    assert [bool(re.match(r".*:\d+: P1 ", line)) for line in output.splitlines()] == [True, True]
