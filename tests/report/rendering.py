"""Reads our output as GitHub would: its own Markdown parser, then what it links in the resulting text."""

import re
import unicodedata
from html.parser import HTMLParser

import cmarkgfm
from cmarkgfm.cmark import Options
from hypothesis import strategies as st

FRAGMENTS = [
    *("`", "``", "```", "~~~", "~", "\\", "|", "*", "**", "_", "#", "-", "+", "=", ":", ">", "<", "&", "!", "$", "."),
    *("[", "]", "(", ")", " ", "    ", "\n", "\n\n", "\r", "\t", "a", "1", "é", "漢", "😀", "\u200b", "\u00a0"),
    *("@maintainer", "@org/team", "&#64;maintainer", "#12", "GH-12", "org/repo#12", "a@example.com", "3f2a9c1"),
    *("https://example.com/a", "ftp://example.com", "www.example.com", "![x](https://example.com/x.png)", "[x]: /y"),
    *("<img src=x>", "</details>", "</code>", "<!-- consensus-review -->", "<!--", "[^1]", "$x$", ":tada:", "../"),
    *("::error::x", "\n::stop-commands::x", "##[error]x", "\x1b[2J", "\x9b", "\x00", "\u202e", "\u2028", "\ud800"),
    *("\n# ", "\n- ", "\n1. ", "\n---\n", "\n===\n", "\n|-|\n", "\n- [x] ", "\n> [!NOTE]\n", "\n```suggestion\n"),
]
hostile = st.lists(st.sampled_from(FRAGMENTS), max_size=12).map("".join)

VOID = {"br", "hr", "img", "input"}
LINKED_BY_GITHUB = re.compile(r"@\w|#\d|\bGH-\d|://|www\.|(?<!\w):\w+:|(?<![\w-])3f2a9c1(?![\w-])|\$\S+\$", re.I)


class Page(HTMLParser):
    """Fails on any tag that is not closed in order."""

    def __init__(self, markdown):
        super().__init__()
        self.source = markdown
        self.open, self.tags, self.links, self.prose, self.code, self.comments = [], [], [], [], [], []
        self._shown, self._unfolded = [], []
        options = Options.CMARK_OPT_UNSAFE | Options.CMARK_OPT_FOOTNOTES
        self.html = cmarkgfm.github_flavored_markdown_to_html(markdown, options=options)
        self.feed(self.html)
        self.close()
        assert self.open == []
        self.text, self.unfolded = "".join(self._shown), "".join(self._unfolded)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        if tag == "a":
            self.links.append(dict(attrs)["href"])
        if tag not in VOID:
            self.open.append(tag)

    def handle_endtag(self, tag):
        if tag not in VOID:
            assert self.open.pop() == tag

    def handle_comment(self, data):
        self.comments.append(data)

    def handle_data(self, data):
        (self.code if "code" in self.open else self.prose).append(data)
        shown = data.replace("\u200b", "")
        self._shown.append(shown)
        if self.open.count("details") <= self.open.count("summary"):
            self._unfolded.append(shown)

    def assert_inert(self, own_links="\0"):
        assert [link for link in self.links if not link.startswith(own_links) or "/../" in link] == []
        assert not {"img", "input", "em", "del", "h1"} & set(self.tags) - self._own_emphasis()
        assert self.comments == []
        assert "<!--" not in self.source
        assert "lang=" not in re.sub(r">[^<]*", ">", self.html)
        assert [text for text in self.prose if LINKED_BY_GITHUB.search(text)] == []
        assert_safe_in_a_log(self.source)

    def _own_emphasis(self):
        return {"em"} if "JSON report" in self.source else set()


def assert_safe_in_a_log(text):
    text.encode()
    assert [c for c in set(text) if unicodedata.category(c) in {"Cc", "Zl", "Zp"} and c not in "\n\t"] == []
    assert "\u202e" not in text
    for line in text.replace("\u200b", "").split("\n"):
        assert not line.lstrip().startswith("::")
        assert "##[" not in line
