"""Which frameworks a file is written for, by the nearest manifest of its language."""

import json
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cache

from reviewer.change.model import Tree

# Each has a folder under prompts/frameworks/. Prompts list them in this order.
FRAMEWORKS = {
    "javascript": "JavaScript and TypeScript",
    "react": "React",
    "nextjs": "Next.js",
    "express": "Express",
    "nestjs": "NestJS",
    "django": "Django",
    "fastapi": "FastAPI",
    "flask": "Flask",
    "rails": "Rails",
    "spring": "Spring",
    "go": "Go",
}
NODE_PACKAGES = {
    "react": ("react",),
    "next": ("react", "nextjs"),
    "express": ("express",),
    "@nestjs/core": ("nestjs",),
    "@nestjs/common": ("nestjs",),
}
PYTHON_REQUIREMENT = re.compile(r"""(?im)(?:^[ \t]*|["'])(django|fastapi|flask)[ \t]*(?:[\[<>=!~;@("'#\r]|$)""")


def _node(manifest: str) -> Collection[str]:
    try:
        package = json.loads(manifest)
    except (ValueError, RecursionError):
        return ()
    if not isinstance(package, dict):
        return ()
    groups = (package.get(key) for key in ("dependencies", "devDependencies", "peerDependencies"))
    names = (name for group in groups if isinstance(group, dict) for name in group)
    return [framework for name in names for framework in NODE_PACKAGES.get(name, ())]


def _python(manifest: str) -> Collection[str]:
    lines = (line for line in manifest.split("\n") if not line.lstrip().startswith(("#", "keywords")))
    return [name.lower() for line in lines for name in PYTHON_REQUIREMENT.findall(line)]


def _ruby(manifest: str) -> Collection[str]:
    return ("rails",) if re.search(r"""(?m)^[ \t]*gem[ (]+["'](rails|railties)["']""", manifest) else ()


def _java(manifest: str) -> Collection[str]:
    return ("spring",) if re.search(r"org\.springframework|spring[-.]boot", manifest) else ()


@dataclass(frozen=True, slots=True)
class Ecosystem:
    suffixes: tuple[str, ...]
    manifest: str  # a pattern for its path from the package's folder
    declared: Callable[[str], Collection[str]]


ECOSYSTEMS = (
    Ecosystem((".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts"), r"package\.json", _node),
    Ecosystem(
        (".py", ".html", ".jinja", ".jinja2"),
        r"pyproject\.toml|setup\.(?:py|cfg)|Pipfile|requirements/?[^/]*\.(?:txt|in)",
        _python,
    ),
    Ecosystem((".rb", ".erb", ".haml", ".slim", ".rake"), r"Gemfile", _ruby),
    Ecosystem((".java", ".kt", ".properties"), r"pom\.xml|build\.gradle(?:\.kts)?", _java),
)
# These hold for a language, with or without a manifest.
LANGUAGES = {"javascript": (*ECOSYSTEMS[0].suffixes, ".vue", ".svelte"), "go": (".go",)}


def folders_above(path: str) -> Iterator[str]:
    """For `a/b/c.py`: `a/b/`, `a/` and the empty string."""
    end = len(path)
    while end >= 0:
        end = path.rfind("/", 0, end)
        yield path[: end + 1]


def detect(paths: Collection[str], tree: Tree, tree_paths: Collection[str]) -> Mapping[str, frozenset[str]]:
    """The frameworks of each of the paths, which need not exist in the tree."""

    @cache
    def manifests(ecosystem: Ecosystem) -> Mapping[str, list[str]]:
        pattern = re.compile(rf"(?:^|(?<=/))(?:{ecosystem.manifest})$")
        by_folder: dict[str, list[str]] = {}
        for path in tree_paths:
            if match := pattern.search(path):
                by_folder.setdefault(path[: match.start()], []).append(path)
        return by_folder

    @cache
    def declared(ecosystem: Ecosystem, folder: str) -> frozenset[str]:
        texts = (tree.read(path) or "" for path in manifests(ecosystem)[folder])
        return frozenset(name for text in texts for name in ecosystem.declared(text))

    def of_file(path: str) -> frozenset[str]:
        found = frozenset(name for name, suffixes in LANGUAGES.items() if path.endswith(suffixes))
        for ecosystem in ECOSYSTEMS:
            if path.endswith(ecosystem.suffixes):
                for folder in folders_above(path):
                    if folder in manifests(ecosystem):
                        return found | declared(ecosystem, folder)
        return found

    return {path: of_file(path) for path in paths}
