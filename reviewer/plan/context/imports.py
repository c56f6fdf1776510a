"""Which file an import statement means, in any of the languages. Only names are compared, so it is not proof."""

import posixpath
import re
from functools import lru_cache
from itertools import chain

_PACKAGE_FILES = ("__init__", "index", "mod", "lib", "main")  # these stand for their directory
_MODULE_PATH = re.compile(r"[\w-]+(?:(?:[./]|::)[\w-]+)*")
_SEPARATOR = re.compile(r"[./]|::")
_RELATIVE = re.compile(r"""['"](?:[.~@#]+/|\.+['"])|from \.|\b(?:crate|super)::|include\s*"|require_relative""")


@lru_cache(maxsize=8192)
def module_parts(path: str) -> tuple[str, ...]:
    """The path as an import spells it."""
    *directories, name = path.split("/")
    stem = name.removesuffix(".d.ts").rsplit(".", 1)[0]
    by_directory = directories and (stem in _PACKAGE_FILES or name.endswith(".go"))
    return tuple(directories) if by_directory else (*directories, stem)


@lru_cache(maxsize=8192)
def words_of(statement: str) -> frozenset[str]:
    return frozenset(chain.from_iterable(_module_paths(statement)))


def imports_file(importer: str, statement: str, path: str) -> bool:
    *directories, module = module_parts(path)
    directory = directories[-1] if directories else None
    for parts in _module_paths(statement) if module in statement else ():
        # Python and Go name a package on the way to another module; other languages go on to a name or a suffix.
        if module not in (parts[-1:] if path.endswith((".py", ".go")) else parts):
            continue
        parent = ([None, *parts][::-1])[parts[::-1].index(module) + 1]
        if parent in (None, "crate", "super", "self"):
            is_near = posixpath.dirname(importer) == "/".join(directories) or _RELATIVE.search(statement)
            if is_near or directory in (None, "src", "lib", *words_of(statement)):
                return True
        elif directory in (parent, None, "src"):  # the name of a crate or a Go module is not in its paths
            return True
    return False


def imports_package(statement: str, path: str) -> bool:
    """Whether it imports from a package above the file, which may pass on what the file defines."""
    return any(parts[-1] in module_parts(path)[:-1] for parts in _module_paths(statement))


@lru_cache(maxsize=8192)
def _module_paths(statement: str) -> tuple[list[str], ...]:
    return tuple(_SEPARATOR.split(found) for found in _MODULE_PATH.findall(statement))
