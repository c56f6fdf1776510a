"""Signs that a name in one file means the definition in another. Names are all that is matched, so nothing is proof."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain

from reviewer.plan.context.languages import language_of

_IMPORT = re.compile(
    r"""\s*+(?:import\b|from\s+\S+\s+import\b|(?:pub\S*\s+)?(?:use|mod)\s|using\s+[\w. ]+;|\#\s*include\b|require"""
    r"""|(?:export\b.*|\}\s*)from\s*["']|(?:const|let|var|\}).*\b(?:require|import)\(|(?:\w+\s)?"[\w.-]+/[\w./-]+"\s*$)"""
)
# Files that stand for their directory.
_PACKAGE_FILES = ("__init__", "index", "mod", "lib", "main")
_WORD = re.compile(r"[A-Za-z0-9_]+")
_WORD_BREAK = re.compile(r"[a-z0-9][A-Z]|[A-Za-z0-9]_[A-Za-z]")
_RELATIVE = re.compile(r"""['"](?:[.~@#]+/|\.+['"])|from \.|\b(?:crate|super)::""")
_MODULE_PATH = re.compile(r"[\w-]+(?:(?:[./]|::)[\w-]+)*")
_SEPARATOR = re.compile(r"[./]|::")

OWN = ("self", "this", "cls", "Self", "super", "base")  # what code calls its own object


def is_import(line: str) -> bool:
    return _IMPORT.match(line) is not None


@lru_cache(maxsize=8192)
def module_parts(path: str) -> tuple[str, ...]:
    """The path as an import spells it."""
    *directories, name = path.split("/")
    stem = name.partition(".")[0] if name.endswith(".d.ts") else name.rpartition(".")[0]
    by_directory = directories and (stem in _PACKAGE_FILES or name.endswith(".go"))
    return tuple(directories) if by_directory else (*directories, stem)


def module_name(path: str) -> str:
    """The word to search for, to find those who import the file."""
    return max(_WORD.findall(module_parts(path)[-1]), key=len, default="")


def directory_of(path: str) -> str:
    return path.rpartition("/")[0]


@lru_cache(maxsize=8192)
def _module_paths(statement: str) -> tuple[list[str], ...]:
    return tuple(_SEPARATOR.split(found) for found in _MODULE_PATH.findall(statement))


@lru_cache(maxsize=8192)
def import_words(statement: str) -> frozenset[str]:
    return frozenset(chain.from_iterable(_module_paths(statement)))


def is_relative(statement: str) -> bool:
    """Whether the import starts from its own file or from the project's root."""
    return _RELATIVE.search(statement) is not None


def import_strength(importer: str, statements: Iterable[str], path: str) -> int:
    """2 where one of the statements imports the file beyond doubt, 1 where it names such a module, else 0."""
    *directories, module = module_parts(path)
    directory = directories[-1] if directories else None
    strength = 0
    for statement in statements:
        for parts in _module_paths(statement) if module in statement else ():
            if module not in parts:
                continue
            position = len(parts) - 1 - parts[::-1].index(module)
            if path.endswith((".py", ".go")) and position < len(parts) - 1:
                continue  # a package on the way to another module
            parent = parts[position - 1] if position else None
            if parent in (None, "crate", "super", "self"):
                # `from shop import orders`, or a relative import between neighbours.
                if directory in import_words(statement) or directory_of(importer) == "/".join(directories):
                    return 2
                strength = 1
            elif parent == directory:
                return 2
            elif directory is None or path.endswith(".rs"):  # the module or crate is not named in the path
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
    return _WORD_BREAK.search(name) is not None


def resembles(variable: str, type_name: str) -> bool:
    """Whether the variable is named after the type, as `order` or `_order_repository` after `OrderRepository`."""
    variable = variable.replace("_", "").lower()
    type_name = type_name.replace("_", "").lower()
    return min(len(variable), len(type_name)) > 2 and (variable in type_name or variable.endswith(type_name))
