"""Which files are reviewed. Only a path and the trusted settings decide, never what the change writes in a file.

A wrong skip is a false pass, so the built-in rules name only what people do not write by hand.
"""

import re
from collections.abc import Sequence
from functools import cache

from reviewer.change.model import SUBMODULE_MODE, SYMLINK_MODE, FileChange, Tree
from reviewer.config.gate import Gate
from reviewer.config.patterns import decider
from reviewer.plan.attributes import LinguistAttributes
from reviewer.redaction.files import is_secret_file

_LOCK_FILE = re.compile(
    r"""(Cargo|Gemfile|Pipfile|Podfile|Chart|MODULE\.bazel|bun|composer|conan|deno|flake|mix|pdm|pixi|poetry|pubspec
        |renv|stack\.yaml|uv|yarn)\.lock
      | package-lock\.json | npm-shrinkwrap\.json | pnpm-lock\.yaml | bun\.lockb | packages\.lock\.json
      | go(\.work)?\.sum | Package\.resolved | gradle\.lockfile | \.terraform\.lock\.hcl | pylock(\.[^.]+)?\.toml""",
    re.VERBOSE,
)
_MINIFIED = (".min.js", ".min.mjs", ".min.css")
_GENERATED_NAME = re.compile(
    r""".+( \.pb(\.gw)?\.go | \.pb\.(cc|h|swift|dart) | _pb2(_grpc)?\.pyi? | _pb\.(js|d\.ts) | \.(js|mjs|css|d\.ts)\.map
          | \.(g|freezed)\.dart | \.(g|Designer)\.cs | \.generated\.\w+ )
      | zz_generated[._].*\.go | \.pnp\.(cjs|loader\.mjs)""",
    re.VERBOSE,
)
_GENERATED_FOLDERS = {"__generated__"}
_VENDORED_FOLDERS = {"node_modules", "bower_components", "site-packages", "_vendor"}
# These names also serve for a project's own code, such as a shop's app/vendor/. They count only at the top of
# the repository, or beside a manifest of the tool that fills them.
_VENDORED_BESIDE = {
    "vendor": ("go.mod", "composer.json", "Gemfile", "Cargo.toml"),
    "third_party": (),
    "third-party": (),
    "Pods": ("Podfile",),
}
_BUNDLES = (".js", ".mjs", ".cjs", ".css", ".d.ts")


class Selector:
    def __init__(self, exclude: Sequence[str], trusted: Tree, gate: Gate | None = None) -> None:
        self.gate = gate or Gate()
        self._excluded = decider(exclude)
        self._attributes = LinguistAttributes(trusted)
        self._has = cache(trusted.exists)
        self.path_reason = cache(self._find_path_reason)

    def skip_reason(self, file: FileChange) -> str | None:
        """Why no model is shown this file, or None if it is reviewed."""
        return self.unwanted(file) or nothing_to_read(file)

    def may_read(self, path: str) -> bool:
        """Whether a file outside the diff may be shown to a model."""
        return not is_secret_file(path) and self.path_reason(path) is None

    def unwanted(self, file: FileChange) -> str | None:
        if file.kind == "renamed" and file.old_path and not self.path_reason(file.old_path):
            return None  # leaving the reviewed paths is a deletion
        reason = self.path_reason(file.path)
        if not self._excluded(file.path) and {file.old_mode, file.new_mode} & {SYMLINK_MODE, SUBMODULE_MODE}:
            return None  # one line, and it decides what code runs
        return reason

    def _find_path_reason(self, path: str) -> str | None:
        excluded = self._excluded(path)
        if excluded is not None:
            return "excluded by the config" if excluded else None
        marks = self._attributes.of(path)
        for kind in ("vendored", "generated"):
            if marks.get(kind):
                return f"{kind}, by .gitattributes"
        if path.startswith(".github/"):
            return None
        if marks.get("vendored") is None and self._is_vendored(path):
            return "vendored"
        return self._generated_reason(path) if marks.get("generated") is None else None

    def _is_vendored(self, path: str) -> bool:
        return not _VENDORED_FOLDERS.isdisjoint(path.split("/")[:-1]) or any(
            self._is_in_output_folder(path, folder, manifests) for folder, manifests in _VENDORED_BESIDE.items()
        )

    def _generated_reason(self, path: str) -> str | None:
        *folders, name = path.split("/")
        if _LOCK_FILE.fullmatch(name):
            return "lock file"
        if name.endswith(_MINIFIED):
            return "minified"
        if _GENERATED_NAME.fullmatch(name) or not _GENERATED_FOLDERS.isdisjoint(folders):
            return "generated"
        if name.endswith(_BUNDLES) and self._is_in_output_folder(path, "dist", ("package.json",)):
            return "generated"
        return None

    def _is_in_output_folder(self, path: str, folder: str, manifests: Sequence[str]) -> bool:
        parent, found, _ = f"/{path}".partition(f"/{folder}/")
        return bool(found) and (not parent or any(self._has(f"{parent[1:]}/{name}") for name in manifests))


def nothing_to_read(file: FileChange) -> str | None:
    if file.binary:
        return "binary"
    if file.hunks or file.note:
        return None
    if file.kind in ("added", "deleted"):
        return "empty file"
    if file.old_mode and file.new_mode and file.old_mode != file.new_mode:
        return f"only the mode changed, from {file.old_mode} to {file.new_mode}"
    return f"{file.kind} without changes" if file.old_path else "no lines changed"
