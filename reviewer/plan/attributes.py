"""What a tree's `.gitattributes` files say about generated and vendored code."""

import re
from collections.abc import Callable
from typing import NamedTuple

from reviewer.change.model import Tree
from reviewer.config.patterns import attribute_matcher

_RULE = re.compile(r'\s*(?:"([^"]+)"|([^\s#]\S*))\s(.*)')
_SETTING = re.compile(r"([-!]?)linguist-(generated|vendored)(?:=(\S*))?")


class _Rule(NamedTuple):
    matches: Callable[[str], bool]
    marks: dict[str, bool | None]


class LinguistAttributes:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._rules: dict[str, list[_Rule]] = {}

    def of(self, path: str) -> dict[str, bool | None]:
        """`generated` and `vendored`, where they are set or unset. Deeper files and later lines win, as in git."""
        marks: dict[str, bool | None] = {}
        folder = ""
        for part in path.split("/"):
            for rule in self._rules_in(folder):
                if rule.matches(path[len(folder) :]):
                    marks |= rule.marks
            folder += part + "/"
        return marks

    def _rules_in(self, folder: str) -> list[_Rule]:
        if folder not in self._rules:
            text = self._tree.read(folder + ".gitattributes") or ""
            self._rules[folder] = [rule for line in text.split("\n") if (rule := _read_rule(line))]
        return self._rules[folder]


def _read_rule(line: str) -> _Rule | None:
    rule = _RULE.match(line)
    if not rule or line.startswith("[attr]"):
        return None
    marks: dict[str, bool | None] = {}
    for setting in filter(None, map(_SETTING.fullmatch, rule[3].split())):
        prefix, name, value = setting.groups()
        marks[name] = None if prefix == "!" else not prefix and value != "false"
    return _Rule(attribute_matcher(rule[1] or rule[2]), marks) if marks else None
