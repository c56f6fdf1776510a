"""Text from a pull request or a model stays text: in Markdown, on a terminal and in an Actions log."""

import re
from collections.abc import Iterator

_BREAK = "\u200b"  # a zero-width space

# Controls but tab and line feed, bidirectional controls, line separators, lone surrogates and invisible tags.
_HIDDEN = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069"
    r"\ud800-\udfff\ufeff\ufffe\uffff\U000e0000-\U000e007f]"
)
# The runner takes `::` at the start of a line and `##[` anywhere for a command. A culture-aware comparison in .NET
# overlooks zero-width characters, so we look past everything outside ASCII, and break the command with a real space.
_COMMAND = re.compile(r"^[^!-~\n]*:[^\x00-\x7f]*(?=:)|#[^\x00-\x7f]*#[^\x00-\x7f]*(?=\[)", re.MULTILINE)

_SYNTAX = re.compile(r"[\\`*\[\]|~#]|(?<![^\W_])_|_(?![^\W_])")
_BLOCK_START = re.compile(r"^(?:\d+(?=[.)](?: |$))|(?=[-+=:]))")
# GitHub finds mentions, references, addresses and emoji in the rendered text, where a backslash no longer helps.
_LINKED = re.compile(r"@(?=\S)|#(?=\d)|gh-(?=\d)|:(?=//)|www(?=\.)|(?<!\w):(?=[\w+-]+:)", re.IGNORECASE)
_CLOSES_MATH = re.compile(r"(?<=\S)\$")
# A model's own code spans; also addresses and commit ids, which as code make no link and can still be copied.
_CODE = re.compile(
    r"(?<!`)(?P<ticks>`{1,2})(?!`)(?P<code>.+?)(?<!`)(?P=ticks)(?!`)"
    r"|\b(?:https?://|www\.)[^\s`]*[\w/]"
    r"|(?<![\w-])(?=\d*[a-f])(?=[a-f]*\d)[0-9a-f]{7,40}(?![\w-])"
)
_FENCE = re.compile(r"\s*(`{3,})[^`]*")
_LIST_ITEM = re.compile(r"\s*(?:[-*+]|(\d{1,3})[.)])\s+(\S.*)")


def one_line(text: str) -> str:
    return " ".join(_visible(text).split())


def terminal_text(text: str) -> str:
    """Also inert in an Actions log. Keeps line feeds and tabs; other controls are spelt out, as in `<U+001B>`."""
    return _COMMAND.sub(r"\g<0> ", _visible(text))


def terminal_line(text: str) -> str:
    return terminal_text(one_line(text))


def markdown_text(text: str) -> str:
    """One line, safe in a table cell. Of the text's own Markdown, only `inline code` is kept."""
    line = one_line(text)
    parts = []
    position = 0
    for match in _CODE.finditer(line):
        between = _inert(line[position : match.start()])
        parts += [between or (_BREAK if position else ""), markdown_code(match["code"] or match[0])]
        position = match.end()
    parts.append(_inert(line[position:]))
    return terminal_text(_BLOCK_START.sub(r"\g<0>\\", "".join(parts)))


def markdown_code(text: str) -> str:
    """One line as inline code, safe in a table cell and as the text of a link."""
    line = one_line(text)
    # No spelling of a pipe in a code span is right both in and out of a table, and `]:` can define a link.
    if "`" in line or "|" in line or "]:" in line:
        return f"<code>{_inert(line)}</code>"
    return _literal(f"`{line}`") if line else ""


def markdown_prose(text: str) -> str:
    """Paragraphs, which keep their lists, inline code and fenced code. Put a blank line before and after."""
    return "\n".join(_prose_lines(iter(_visible(text).strip().split("\n"))))


def code_block(text: str, language: str = "") -> str:
    """A fence that the text cannot close. The language is the caller's own word, never a model's."""
    body = _literal(text).removesuffix("\n")
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", body))])
    return f"{fence}{language}\n{body}\n{fence}"


def is_verbatim(text: str) -> bool:
    """Whether `code_block` shows this text unchanged, as it must for a suggestion that one click commits."""
    return _literal(text) == text


def _visible(text: str) -> str:
    return _HIDDEN.sub(lambda match: f"<U+{ord(match[0]):04X}>", text.replace("\r\n", "\n"))


def _literal(code: str) -> str:
    # Markers are looked for in a comment's source, where a fence hides nothing.
    return terminal_text(code).replace("<!--", f"<{_BREAK}!--")


def _inert(text: str) -> str:
    text = _SYNTAX.sub(r"\\\g<0>", _LINKED.sub(rf"\g<0>{_BREAK}", text))
    text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return _CLOSES_MATH.sub("<span>$</span>", text)


def _prose_lines(lines: Iterator[str]) -> Iterator[str]:
    for line in lines:
        if fence := _FENCE.fullmatch(line):
            code = []
            for inner in lines:
                if inner.strip().startswith(fence[1]):
                    break
                code.append(inner)
            # Without its language, which could be `suggestion`, `mermaid` or `math`.
            yield code_block("\n".join(code))
        elif item := _LIST_ITEM.fullmatch(line):
            yield f"{item[1] + '.' if item[1] else '-'} {markdown_text(item[2])}"
        else:
            yield markdown_text(line)
