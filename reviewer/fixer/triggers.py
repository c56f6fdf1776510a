"""When a change is worth a fixer that nobody asked for. It never decides whether a change is reviewed."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reviewer.chairman.findings import Finding
from reviewer.change.model import FileChange
from reviewer.config.patterns import matcher
from reviewer.plan.focus import PROSE_SUFFIXES, is_configuration, is_security_sensitive
from reviewer.review import Job
from reviewer.wording import some

FEW_FILES = 3

_OPT_IN = re.compile(r"^[\s>*`-]*review_pipeline[*`]*:[ \t*`]*true\b", re.IGNORECASE | re.MULTILINE)
_MANIFEST = re.compile(
    r"package\.json|pyproject\.toml|setup\.py|go\.mod|Cargo\.toml|pom\.xml|build\.gradle(\.kts)?|Gemfile"
    r"|composer\.json|pubspec\.yaml|mix\.exs|Package\.swift|.+\.csproj"
)
_PINS = re.compile(r".+\.(lockb?|lockfile|resolved)|.+[-.]lock\.\w+|go\.sum|Pipfile|(requirements|constraints).*\.txt")


class Trigger(NamedTuple):
    applies: bool
    reason: str


def find_trigger(job: Job, findings: Sequence[Finding]) -> Trigger:
    """`findings` are those that the fixer would get."""
    files = job.snapshot.change.files
    paths = [path for file in files for path in (file.path, file.old_path) if path]
    if job.spec and _OPT_IN.search(job.spec):
        return Trigger(True, "opted in (the spec has `review_pipeline: true`)")
    if sensitive := list(filter(is_security_sensitive, paths)):
        return Trigger(True, f"security-sensitive change ({some(sensitive)})")
    if any(finding.category == "security" for finding in findings):
        return Trigger(True, "security-sensitive change (a P0 or P1 security finding)")
    if exemption := _exemption(files):
        return Trigger(False, f"exempt: {exemption}")
    if reasons := list(_scope(files, list(filter(matcher(job.config.pipeline.shared), paths)))):
        return Trigger(True, "; ".join(reasons))
    return Trigger(False, "no trigger holds")


def _exemption(files: Sequence[FileChange]) -> str | None:
    kinds = {_kind(file.path) for file in files}
    if kinds and "code" not in kinds:
        return f"only {' and '.join(sorted(kinds))} changed"
    return "a change to a single file" if len(files) == 1 and files[0].kind == "modified" else None


def _scope(files: Sequence[FileChange], shared: Sequence[str]) -> Iterator[str]:
    if len(files) > FEW_FILES:
        yield f"more than {FEW_FILES} files ({len(files):,})"
    if new := [f.path for f in files if f.kind == "added" and _MANIFEST.fullmatch(posixpath.basename(f.path))]:
        yield f"new foundation ({some(new)})"
    if shared:
        yield f"shared package ({some(shared)})"


def _kind(path: str) -> str:
    name = posixpath.basename(path)
    if _MANIFEST.fullmatch(name) or _PINS.fullmatch(name):
        return "dependencies"
    if is_configuration(path):
        return "configuration"
    return "documentation" if path.endswith(PROSE_SUFFIXES) else "code"
