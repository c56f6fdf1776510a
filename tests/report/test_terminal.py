import re

from hypothesis import given
from hypothesis import strategies as st

from reviewer.plan.model import FileResult
from reviewer.report.terminal import render_terminal
from tests.builders import finding, report
from tests.report import samples
from tests.report.rendering import assert_safe_in_a_log, hostile


def plain(review, width=100):
    return render_terminal(review, colour=False, width=width, dismiss_command="reviewer dismiss {id} --reason TEXT")


def test_a_block_is_explained_first_and_lesser_findings_take_a_line():
    text = plain(samples.blocked())
    first_screen = "\n".join(text.split("\n")[:16])
    for phrase in ("Blocked", "SQL injection", "shop/orders.py:42-44", "2/3: claude, gpt; did not identify: gemini"):
        assert phrase in first_screen
    assert f"reviewer dismiss {samples.INJECTION.id} --reason TEXT" in first_screen
    assert "\n  P2  shop/orders.py:80 One query per order line (1/3)\n\n" in text
    for phrase in ("Line 5 rejects", "Dismissed by maintainer", "skipped (lock file): uv.lock", "(12,000 cached)"):
        assert phrase in text


def test_a_clean_pass_is_short():
    assert plain(report()) == (
        "Consensus Review: Pass\n"
        "Nothing blocks this change.\n"
        "claude: ready to merge; gemini: ready to merge; gpt: ready to merge\n"
        "\n"
        "Files: 1 reviewed, 0 skipped\n"
    )


def test_an_outage_gives_each_reason_and_advice():
    text = plain(samples.unanswered())
    assert text.startswith("Consensus Review: Incomplete, not reviewed\n")
    for phrase in ("claude: unavailable · timed out", "HTTP 503", "rate limited", "Retry"):
        assert phrase in text


def test_a_bypass_keeps_the_findings():
    text = plain(samples.bypassed())
    assert "Bypassed by maintainer until 2026-12-26 09:30 UTC: Checkout is down" in text
    assert "SQL injection" in text


def test_text_wraps_but_a_command_does_not():
    long = [line for line in plain(samples.blocked(), 50).split("\n") if len(line) > 50]
    assert long == [f"      If this is wrong: reviewer dismiss {samples.INJECTION.id} --reason TEXT"]


def test_wrapping_brings_no_command_to_the_start_of_a_line():
    assert_safe_in_a_log(plain(report(finding(description="word ::error::x " * 30)), 43))


@given(hostile, st.integers(0, 130))
def test_colour_is_the_only_control(text, width):
    review = samples.saying(text)
    coloured = render_terminal(review, colour=True, width=width)
    uncoloured = render_terminal(review, colour=False, width=width)
    assert_safe_in_a_log(uncoloured)
    assert coloured != uncoloured
    assert re.sub(r"\x1b\[[\d;]+m", "", coloured) == uncoloured


def test_a_remark_on_a_reviewed_file_is_shown():
    files = (FileResult(path="a.py", status="reviewed"), FileResult(path="n.ipynb", status="reviewed", reason="cut"))
    screen = render_terminal(report(files=files), colour=False, width=80)
    assert "reviewed (cut): n.ipynb" in screen and "a.py" not in screen
