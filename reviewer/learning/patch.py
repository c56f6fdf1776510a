"""Rules as a patch to the config, which adds lines and keeps the file's comments and layout."""

import difflib
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

import yaml

from reviewer.config.document import DocumentError, read_document
from reviewer.errors import InputError
from reviewer.learning.rules import Rule
from reviewer.report.wording import clip

KEY = "false_positives"
MAX_REASON_LENGTH = 160


def config_patch(path: str, before: str | None, rules: Sequence[Rule]) -> str:
    """`before` is a valid config, or None where there is no such file."""
    text = before or ""
    text += "\n" if text.strip("\ufeff") and not text.endswith("\n") else ""
    newline = "\r\n" if "\r\n" in text else "\n"
    with suppress(yaml.YAMLError, DocumentError):
        after = _with_rules(text, rules)
        after = re.sub(r"\r?\n", newline, after)
        # Reading it back proves that the texts stayed texts, and that no other setting changed.
        old, new = (read_document(each.removeprefix("\ufeff")).plain() for each in (text, after))
        notes = [{"text": _one_line(rule.text), "paths": list(rule.paths)} for rule in rules]
        if isinstance(old, dict) and new == old | {KEY: notes + (old.get(KEY) or [])}:
            return _diff(path, before, after)
    entries = "".join(_entries(rules, "  ", is_flow=False))
    raise InputError(f"The layout of {path} takes no patch. Add these entries to {KEY} by hand:\n{entries}")


def _with_rules(text: str, rules: Sequence[Rule]) -> str:
    root = yaml.compose(text, yaml.SafeLoader)
    pairs = root.value if isinstance(root, yaml.MappingNode) else []
    key, value = next((pair for pair in pairs if pair[0].value == KEY), (None, None))
    indent = " " * (pairs[0][0].start_mark.column if pairs else 0)
    is_flow = isinstance(root, yaml.MappingNode) and bool(root.flow_style)
    flow, block = ("".join(_entries(rules, f"{indent}  ", is_flow=style)) for style in (True, False))

    if key is None or value is None:
        if root and is_flow:
            return _insert(text, root.start_mark.index + 1, f"\n{indent}{KEY}: [\n{flow}{indent}]{',' * bool(pairs)} ")
        end = re.search(r"^\.\.\.\s*$|\Z", text, re.MULTILINE)
        gap = "\n" if pairs else ""
        return _insert(text, end.start() if end else len(text), f"{gap}{indent}{KEY}:\n{block}")
    if isinstance(value, yaml.SequenceNode) and value.flow_style and (value.value or is_flow):
        return _insert(text, value.start_mark.index + 1, f"\n{flow}{indent}  ")
    if isinstance(value, yaml.SequenceNode) and value.value:
        block = "".join(_entries(rules, " " * value.start_mark.column, is_flow=False))
    else:  # `[]`, `null` or nothing
        text = text[: value.start_mark.index].rstrip(" ") + text[value.end_mark.index :]
    return _insert(text, text.index("\n", key.end_mark.index) + 1, block)


def _insert(text: str, at: int, addition: str) -> str:
    return text[:at] + addition + text[at:]


def _entries(rules: Sequence[Rule], indent: str, *, is_flow: bool) -> Iterator[str]:
    """JSON's strings are YAML's too. The cases stand in comments, so that they cost no tokens in a review."""
    for rule in rules:
        for each in rule.precedents:
            how = "dismissed by" if each.kind == "dismissal" else "appeal won by"
            citation = f"{each.name}, {how} {each.who} on {each.at:%Y-%m-%d}: {clip(each.reason, MAX_REASON_LENGTH)}"
            yield f"{indent}# {_one_line(citation)}\n"
        text, paths = (json.dumps(value, ensure_ascii=False) for value in (_one_line(rule.text), rule.paths))
        yield (
            f"{indent}{{text: {text}, paths: {paths}}},\n"
            if is_flow
            else f"{indent}- text: {text}\n{indent}  paths: {paths}\n"
        )


def _one_line(text: str) -> str:
    """Without what could end a comment or steer a terminal."""
    return " ".join("".join(character if character.isprintable() else " " for character in text).split())


def _diff(path: str, before: str | None, after: str) -> str:
    old, new = (re.findall(r".*\n|.+", text) for text in (before or "", after))
    tab = "\t" * (" " in path)
    lines = difflib.unified_diff(old, new, "/dev/null" if before is None else f"a/{path}{tab}", f"b/{path}{tab}")
    header = f"diff --git a/{path} b/{path}\n" + ("new file mode 100644\n" if before is None else "")
    return header + "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines
    )
