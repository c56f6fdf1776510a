"""Turns flags into the change, the config and the panel."""

import argparse
import contextlib
import os
import secrets
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

from reviewer.agent.cache import ReplyCache
from reviewer.agent.progress import Progress
from reviewer.change.encoding import UNDECODABLE, decode_text, not_utf8
from reviewer.change.git import Git
from reviewer.change.limits import MAX_DIFF_BYTES, MAX_INPUT_BYTES
from reviewer.change.model import Change, Snapshot
from reviewer.change.sources import from_index, from_nothing, from_patch, from_refs, from_worktree
from reviewer.cli.console import say
from reviewer.cli.settings import read_config
from reviewer.config.settings import CONFIG_PATH, Config
from reviewer.errors import InputError
from reviewer.panel.panel import Panel
from reviewer.plan.file_types import is_left_by_tools
from reviewer.providers.keys import needs_key
from reviewer.redaction.files import is_secret_file
from reviewer.review import Job
from reviewer.wording import count


@contextlib.contextmanager
def open_job(args: argparse.Namespace, environ: Mapping[str, str]) -> Iterator[Job]:
    spec = read_spec(args.spec)
    with open_snapshot(args, environ) as snapshot:
        config, source = read_config(args, snapshot.trusted, environ)
        yield Job(snapshot=snapshot, config=config, config_source=source, spec=spec)


@contextlib.contextmanager
def open_snapshot(args: argparse.Namespace, environ: Mapping[str, str]) -> Iterator[Snapshot]:
    if args.head is not None and args.base is None:
        raise InputError("--head needs --base: name what the change would be merged into, such as --base main.")
    if args.untracked and (args.staged or any(flag is not None for flag in (args.diff, args.pr, args.head))):
        raise InputError("--untracked is for the working tree. Leave out --staged, --diff, --pr and --head.")
    if args.pr is not None:
        from reviewer.github.pull import open_pull_request

        with open_pull_request(args.pr, environ) as snapshot:
            yield snapshot
    elif args.diff is not None:
        yield _patch(args.diff)
    elif args.staged:
        yield _staged(Git.discover(Path.cwd()), environ)
    elif args.head is not None:
        yield from_refs(Git.discover(Path.cwd()), args.base, args.head)
    else:
        include = (lambda path: not (is_secret_file(path) or is_left_by_tools(path))) if args.untracked else None
        yield from_worktree(Git.discover(Path.cwd()), args.base, include)


def _patch(name: str) -> Snapshot:
    if name != "-":
        data = read_bytes(Path(name), "--diff", MAX_INPUT_BYTES)
    elif sys.stdin is None or sys.stdin.isatty():
        raise InputError("--diff - reads a patch from standard input. Pipe one in: git diff | reviewer run --diff -")
    else:
        data = sys.stdin.buffer.read(MAX_INPUT_BYTES + 1)
    project = _project()
    return from_patch(data, project.directory, "standard input" if name == "-" else name, project.environ)


def _staged(git: Git, environ: Mapping[str, str]) -> Snapshot:
    """One hook of pre-commit serves both stages. In a push nothing is staged, and it names the commits instead."""
    if head := environ.get("PRE_COMMIT_TO_REF"):
        return from_refs(git, environ.get("PRE_COMMIT_FROM_REF", ""), head)
    if branch := environ.get("PRE_COMMIT_LOCAL_BRANCH"):
        return from_nothing(git, branch)
    return from_index(git)


def project_root() -> Path:
    return _project().directory


def _project() -> Git:
    """At the working directory; but in a repository, at its top, unless this folder has settings of its own."""
    try:
        git = Git.discover(Path.cwd())
    except InputError:
        return Git(Path.cwd())
    return Git(Path.cwd(), git.environ) if Path(CONFIG_PATH).parent.is_dir() else git


def read_spec(path: Path | None) -> str | None:
    if path is None:
        return None
    if not (text := read_text(path, "--spec")).strip():
        raise InputError(f"{path} is empty. Write what the change should do, or leave out --spec.")
    return text.replace("\r\n", "\n")


def read_text(path: Path, flag: str) -> str:
    text = decode_text(read_bytes(path, flag))
    if text is None:
        raise InputError(f"{path} is not a text file. Give {flag} plain text, saved as UTF-8.")
    if UNDECODABLE in text:
        say(f"warning: {not_utf8([str(path)])}")
    return text


def read_bytes(path: Path, flag: str, most: int = MAX_DIFF_BYTES) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(most + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path after {flag}.") from None
    if len(data) > most:
        raise InputError(f"{path} is larger than {most // 10**6:,} MB. Give {flag} a smaller file.")
    return data


def build_panel(
    args: argparse.Namespace, config: Config, environ: Mapping[str, str], progress: Progress | None = None
) -> Panel:
    return Panel(config, environ, cache=open_cache(args, config, environ), progress=progress)


def open_cache(args: argparse.Namespace, config: Config, environ: Mapping[str, str]) -> ReplyCache:
    home = Path(environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")) / "consensus-review"  # noqa: PTH111
    secret = None if all(map(needs_key, config.reviewers)) else _own_secret(home / "secret")
    return ReplyCache(args.cache_dir or home / "replies", environ, args.fresh, fallback_secret=secret)


def announce(change: Change, panel: Panel) -> None:
    base = f" (base {change.base[:12]})" if change.base else ""
    say(f"Reviewing {change.label}{base}: {count(len(change.files), 'file')}. The code goes to {panel.destinations()}.")


def _own_secret(path: Path) -> str | None:
    """Signs the replies of a server that has no key. It stays in the user's own folder, whatever --cache-dir says."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with contextlib.suppress(FileExistsError), open(path, "x", opener=lambda p, f: os.open(p, f, 0o600)) as file:
            file.write(secrets.token_hex(32))
        return path.read_text(errors="replace") or None
    except OSError:
        return None
