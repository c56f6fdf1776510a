"""The repository and version of the Action that this package was installed from, by the installer's own record."""

import json
import re
from collections.abc import Mapping
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path
from urllib.parse import unquote, urlsplit

from reviewer.change.git import Git, GitError

_ON_GITHUB = re.compile(
    r"(?:\w+://)?(?:[^@/]+@)?(?P<host>[\w.-]+)(?::\d+)?[:/](?P<name>[\w-]+/[\w.-]+?)(?:\.git)?"
    r"(?:/|/releases/download/(?P<tag>[^/]+)/.+|/archive/(?:refs/\w+/)?(?P<archived>.+)\.(?:zip|tar\.gz))?"
)


def installed_action(environ: Mapping[str, str]) -> str | None:
    """OWNER/REPO@REF, or None for a package that came from anywhere but GitHub or a clone of it."""
    try:
        record = json.loads(distribution("consensus-review").read_text("direct_url.json") or "{}")
        url, checkout = record.get("url", ""), record.get("vcs_info", {})
        ref = checkout.get("requested_revision") or checkout.get("commit_id")
        if url.startswith("file:"):
            url, ref = _clone(Path(unquote(urlsplit(url).path)), ref)
    except (PackageNotFoundError, GitError):
        return None
    match = _ON_GITHUB.fullmatch(url)
    if not match or match["host"] not in ("github.com", urlsplit(environ.get("GITHUB_SERVER_URL", "")).hostname):
        return None
    ref = ref or match["tag"] or match["archived"]
    return f"{match['name']}@{ref}" if ref else None


def _clone(directory: Path, ref: str | None) -> tuple[str, str]:
    git = Git(directory)
    # A copy inside another project's repository did not come from that project's remote.
    is_top = not git.text("rev-parse", "--show-prefix")
    return git.text("config", "remote.origin.url") if is_top else "", ref or git.text("rev-parse", "HEAD")
