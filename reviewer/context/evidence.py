"""Signs that a name in one file means the definition in another. Names are all that is matched, so nothing is proof."""

import re
from collections.abc import Iterable
from functools import lru_cache

from reviewer.context.languages import language_of

_IMPORT = re.compile(
    r"""\s*+(?:import\b|from\s+\S+\s+import\b|(?:pub\S*\s+)?(?:use|mod)\s|using\s+[\w. ]+;|\#\s*include\b|require"""
    r"""|(?:export\b.*|\}\s*)from\s*["']|(?:const|let|var|\}).*\b(?:require|import)\(|(?:\w+\s)?"[\w.-]+/[\w./-]+"\s*$)"""
)
# Files that stand for their directory.
_PACKAGE_FILES = ("__init__", "index", "mod", "lib", "main")
_WORD = re.compile(r"[A-Za-z0-9_]+")


def is_import(line: str) -> bool:
    return _IMPORT.match(line) is not None


def words(text: str) -> list[str]:
    return _WORD.findall(text)


@lru_cache(maxsize=4096)
def module_parts(path: str) -> tuple[str, ...]:
    """The path as an import spells it."""
    *directories, name = path.split("/")
    stem = name.partition(".")[0] if name.endswith(".d.ts") else name.rpartition(".")[0]
    by_directory = directories and (stem in _PACKAGE_FILES or name.endswith(".go"))
    return tuple(directories) if by_directory else (*directories, stem)


def module_name(path: str) -> str:
    """The word to search for, to find those who import the file."""
    return max(words(module_parts(path)[-1]), key=len, default="")


def directory_of(path: str) -> str:
    return path.rpartition("/")[0]


def import_strength(importer: str, lines: Iterable[str], path: str) -> int:
    """2 where one of the lines imports the file beyond doubt, 1 where it names a module of the same name, else 0."""
    *directories, module = module_parts(path)
    strength = 0
    for line in lines:
        found = module in line and re.search(rf"(?:([\w-]+)(?:[./]|::))?(?<![\w-]){re.escape(module)}(?![\w-])", line)
        if not found:
            continue
        parent = found[1]
        if directories and (parent == directories[-1] or directories[-1] in words(line[: found.start()])[-3:]):
            return 2
        if parent is None and directory_of(importer) == "/".join(directories):
            return 2
        if parent is None or parent in ("crate", "super", "self") or not directories:
            strength = 1
    return strength


def neighbourhood(user: str, path: str) -> int:
    """2 where the language lets the two files see each other's names without an import, 1 in one directory, else 0."""
    if directory_of(user) != directory_of(path):
        return 0
    language = language_of(path)
    return 2 if language and language.scope != "file" else 1


def distance(first: str, second: str) -> int:
    """Steps from one file's directory to the other's."""
    left, right = first.split("/")[:-1], second.split("/")[:-1]
    shared = next((index for index, pair in enumerate(zip(left, right, strict=False)) if pair[0] != pair[1]), None)
    return len(left) + len(right) - 2 * (min(len(left), len(right)) if shared is None else shared)


def is_distinctive(name: str) -> bool:
    """Of several words, so that a library is unlikely to use it too."""
    return re.search(r"[a-z0-9][A-Z]|[A-Za-z0-9]_[A-Za-z]", name) is not None


def resembles(variable: str, type_name: str) -> bool:
    """Whether the variable is named after the type, as `order` or `_order_repository` after `OrderRepository`."""
    variable = variable.replace("_", "").lower()
    type_name = type_name.replace("_", "").lower()
    return min(len(variable), len(type_name)) > 2 and (variable in type_name or variable.endswith(type_name))
