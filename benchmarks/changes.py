"""Real changes: source releases of Sphinx, committed one over the other."""

import random
import re
import subprocess
import sys
import tarfile
import tempfile
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tests.repos import Repo

RELEASES = {"small": ("9.0.2", "9.0.4"), "medium": ("9.0.4", "9.1.0"), "large": ("8.0.0", "9.1.0")}
LEFT_OUT = ("sphinx/locale", "PKG-INFO")  # translations, and what only a release has
BULKY_FOLDERS = ("search", "domains")  # without them, the package's part of the large change is about 30 chunks
_HUNK = re.compile(r"@@ -\S+ \+(\d+)")

Lines = Counter[tuple[int, str]]  # added lines, by their number and text


@dataclass(frozen=True)
class Change:
    """The branch `name` against the branch `name-base`. It is read with plain git, not with the parser under test."""

    repo: Repo
    name: str

    @property
    def base(self) -> str:
        return f"{self.name}-base"

    @cached_property
    def statuses(self) -> list[tuple[str, str, str]]:
        """Each file's status letter, old path and path."""
        fields = iter(self._diff("--name-status", "-z").split("\0")[:-1])
        return [(kind[0], old := next(fields), next(fields) if kind[0] == "R" else old) for kind in fields]

    @cached_property
    def patches(self) -> dict[str, str]:
        texts = re.split(r"^(?=diff --git )", self._diff(), flags=re.MULTILINE)[1:]
        return {path: text for (_, _, path), text in zip(self.statuses, texts, strict=True)}

    def text(self, path: str) -> str:
        return self.repo.git_bytes("show", f"{self.name}:{path}").decode()

    def size(self, paths: Iterable[str]) -> int:
        return sum(len(self.patches[path].encode()) for path in paths)

    def added_lines(self, paths: Collection[str]) -> Lines:
        lines: Lines = Counter()
        for path in paths:
            number = 0
            for line in self.patches[path].split("\n"):
                if hunk := _HUNK.match(line):
                    number = int(hunk[1])
                elif number and line.startswith(("+", " ")):
                    if line[0] == "+" and line[1:].strip():
                        lines[number, line[1:].strip()] += 1
                    number += 1
        return lines

    def _diff(self, *flags: str) -> str:
        data = self.repo.git_bytes("diff", "-M", *flags, self.base, self.name)
        return "\n".join(map(_decode, data.split(b"\n")))


def import_releases(directory: Path) -> None:
    """Downloads each release that the repository in `directory` lacks, and tags its tree with its version."""
    repo = Repo(directory)
    missing = {version for pair in RELEASES.values() for version in pair} - set(repo.git("tag").split())
    for version in sorted(missing):
        with tempfile.TemporaryDirectory() as scratch:
            flags = ("--quiet", "--no-deps", "--no-binary", "sphinx", "--ignore-requires-python", "--dest", scratch)
            subprocess.run([sys.executable, "-m", "pip", "download", *flags, f"sphinx=={version}"], check=True)
            with tarfile.open(next(Path(scratch).glob("*.tar.gz"))) as archive:
                archive.extractall(scratch, filter="data")
            repo.git("read-tree", "--empty")
            excluded = (f":!{path}" for path in LEFT_OUT)
            repo.git(f"--work-tree={scratch}/sphinx-{version}", "add", "--force", ".", *excluded)
            repo.git("tag", version, repo.git("write-tree"))
    if missing:
        repo.git("gc", "--quiet")


def between(repo: Repo, name: str, old_tree: str, new_tree: str) -> Change:
    change = Change(repo, name)
    repo.git("branch", "--force", change.base, repo.git("commit-tree", "-m", "Before", old_tree))
    repo.git("branch", "--force", name, repo.git("commit-tree", "-m", "After", "-p", change.base, new_tree))
    return change


def package_copies(repo: Repo, copies: int) -> Change:
    """The large change within a part of the `sphinx` package, in this many folders side by side."""
    trees = []
    for version in RELEASES["large"]:
        repo.git("read-tree", "--empty")
        for copy in range(copies):
            repo.git("read-tree", f"--prefix=sphinx{copy or ''}/", f"{version}:sphinx")
        repo.git("rm", "-r", "--quiet", "--force", "--cached", *(f"sphinx*/{name}/*" for name in BULKY_FOLDERS))
        trees.append(repo.git("write-tree"))
    return between(repo, f"copies-{copies}", *trees)


def some_files(repo: Repo, count: int) -> Change:
    """The medium change, in this many of the package's modules chosen at random."""
    old, new = RELEASES["medium"]
    modified = repo.git("diff", "--name-only", "--diff-filter=M", old, new, "--", "sphinx/*.py").split("\n")
    repo.git("read-tree", old)
    for path in random.Random(0).sample(modified, count):
        repo.git("update-index", "--cacheinfo", f"100644,{repo.git('rev-parse', f'{new}:{path}')},{path}")
    return between(repo, f"files-{count}", old, repo.git("write-tree"))


def pushed(change: Change, name: str, path: str, text: str) -> Change:
    """The change with one more commit, which writes one file."""
    repo, after = change.repo, Change(change.repo, name)
    with tempfile.TemporaryDirectory() as directory:
        file = Path(directory, "pushed")
        file.write_text(text)
        blob = repo.git("hash-object", "-w", str(file))
    repo.git("read-tree", change.name)
    repo.git("update-index", "--add", "--cacheinfo", f"100644,{blob},{path}")
    repo.git(
        "branch", "--force", name, repo.git("commit-tree", "-m", "Push", "-p", change.name, repo.git("write-tree"))
    )
    repo.git("branch", "--force", after.base, change.base)
    return after


def _decode(line: bytes) -> str:
    try:
        return line.decode()
    except UnicodeDecodeError:
        return line.decode("cp1252", errors="replace")
