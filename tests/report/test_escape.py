import pytest
from hypothesis import given, settings

from reviewer.report.escape import (
    code_block,
    is_verbatim,
    markdown_code,
    markdown_prose,
    markdown_text,
    one_line,
    terminal_text,
)
from tests.report.rendering import FRAGMENTS, Page, assert_safe_in_a_log, hostile

thorough = settings(max_examples=400)


@pytest.mark.parametrize(
    "raw",
    [
        *("@maintainer", "#12", "https://example.com", "![x](y)", "<!-- x -->", "</details>", "$x$", "*x*"),
        *("::error::x", "a ##[error]", "\x1b[2J", "\u202e", "```suggestion\nx\n```"),
    ],
)
def test_the_checks_notice_text_that_is_not_escaped(raw):
    with pytest.raises((AssertionError, IndexError)):
        Page(raw).assert_inert()


@thorough
@given(hostile)
def test_a_line_stays_one_paragraph_of_text_and_code(text):
    for escape in (markdown_text, markdown_code):
        page = Page(escape(text))
        page.assert_inert()
        assert set(page.tags) <= {"p", "code", "span"}
        assert "\n" not in page.source


@thorough
@given(hostile)
def test_a_line_stays_in_its_table_cell(text):
    page = Page(f"| a | b | c |\n|-|-|-|\n| {markdown_text(text)} | {markdown_code(text)} | last |")
    page.assert_inert()
    assert "<td>last</td>\n</tr>\n</tbody>" in page.html
    assert page.tags.count("td") == 3


@thorough
@given(hostile)
def test_escaping_loses_no_character(text):
    def visible(string):
        return "".join(c for c in string if not c.isspace() and c != "\u200b")

    expected = visible(one_line(text))
    assert visible(Page(markdown_code(text)).text) == expected
    assert visible(Page(markdown_text(text)).text).replace("`", "") == expected.replace("`", "")


@thorough
@given(hostile)
def test_prose_and_code_stay_in_their_fold(text):
    page = Page(f"<details>\n\n{markdown_prose(text)}\n\n{code_block(text)}\n\n</details>\n\nafter")
    page.assert_inert()
    assert page.unfolded.strip() == "after"
    assert set(page.tags) <= {"details", "p", "code", "span", "pre", "ul", "ol", "li"}


def test_every_pair_of_fragments_is_inert():
    Page("\n\n".join(markdown_prose(a + b) for a in FRAGMENTS for b in FRAGMENTS)).assert_inert()


@thorough
@given(hostile)
def test_a_log_or_terminal_gets_no_command_and_no_control(text):
    assert_safe_in_a_log(terminal_text(text))


@pytest.mark.parametrize("text", ["\u200b::error::x", ":\u200b:error::x", "#\u200b#[error]", "a\r::error::x", "###["])
def test_invisible_characters_do_not_smuggle_a_command(text):
    assert_safe_in_a_log(terminal_text(text))


def test_inline_code_reads_as_code():
    page = Page(markdown_text("`a | b` and ``x`y`` beat `List<T>`, see https://example.com/a_b."))
    assert page.code == ["a | b", "x`y", "List<T>", "https://example.com/a_b"]


def test_plain_words_are_left_alone():
    for text in ("Set OPENAI_API_KEY (401); it costs $10.", "Größe, 大小 and std::vector"):
        assert markdown_text(text) == terminal_text(text) == text


def test_prose_keeps_paragraphs_lists_and_code():
    page = Page(markdown_prose("First.\n\n* one\n* two\n\n```python\nif a:\n    b()\n```\n1. step"))
    assert page.tags == ["p", "ul", "li", "li", "pre", "code", "ol", "li"]
    assert page.code == ["if a:\n    b()\n"]


def test_controls_are_spelt_out():
    assert terminal_text("a\u202eb\x1b[1m\r\nc") == "a<U+202E>b<U+001B>[1m\nc"


@given(hostile)
def test_verbatim_code_comes_back_unchanged(text):
    shown = "".join(Page(code_block(text + "x")).code)
    assert (shown == text + "x\n") == is_verbatim(text + "x")
